#include "emit/line_rows.h"

#include <algorithm>

namespace pleat {

/// An instruction with no location continues the one before it, unless it starts a block.
std::vector<LineRow> lineRowsOf(const Function &function) {
  const auto &locations = function.debugInfo->locations;
  std::vector<LineRow> rows{{0, FunctionDebugInfo::openingLocation}};
  uint32_t passed = 0;
  for (const BlockId block : function.order) {
    bool isAtStart = block != function.order.front();
    const uint32_t start = passed;
    for (const Value node : function.code(block)) {
      if (const uint32_t location = function[node].location; location != 0) {
        const auto &last = locations[rows.back().location];
        const bool isFirst = rows.size() == 1,
                   isNewLine = locations[location].line != last.line || locations[location].file != last.file;
        if (location != rows.back().location)
          rows.push_back({isAtStart ? start : passed, location, isFirst || isNewLine || isAtStart, isFirst});
        isAtStart = false;
      }
      ++passed;
    }
  }
  rows.push_back({passed, 0});
  return rows;
}

} // namespace pleat

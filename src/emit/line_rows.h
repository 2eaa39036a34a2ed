// Finds the rows of a function's line table: the points in its code where the source location changes.
#pragma once

#include "ir/debug_info.h"

namespace pleat {

struct LineRow {
  /// At first, how many of the function's nodes precede it. The emitter makes it an offset into the code or,
  /// for assembly, the number of a label.
  uint32_t position;
  uint32_t location;
  bool startsStatement = true;
  bool endsPrologue = false;
};

/// The first row is at the function's start. The last is at its end, and has no location.
std::vector<LineRow> lineRowsOf(const Function &function);

/// Tells an emitter when it has come to a row.
class RowCursor {
public:
  void start(std::span<LineRow> rows) {
    rows_ = rows;
    passed_ = 0;
  }
  /// Visits the rows that start here. Call it before each node, and once more at the end.
  template <class Visitor>
  void advance(Visitor visit) {
    for (; !rows_.empty() && rows_.front().position == passed_; rows_ = rows_.subspan(1))
      visit(rows_.front());
    ++passed_;
  }

private:
  std::span<LineRow> rows_;
  uint32_t passed_ = 0;
};

} // namespace pleat

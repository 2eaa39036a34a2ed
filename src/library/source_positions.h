// The debug information of a FunctionBuilder: one unit, its functions, and lines.
#pragma once

#include "ir/function_debug_info.h"

#include <llvm/ADT/StringMap.h>

namespace pleat {

class SourcePositions {
public:
  /// Gives the module its debug information.
  SourcePositions(Module &module, const std::string &file);

  /// For Node::location. A function starts at the first place that is asked for.
  uint32_t locationAt(Function &function, const std::string &file, unsigned line, unsigned column);

private:
  uint32_t numberOf(const std::string &file);
  DebugEntryId addEntry(uint16_t tag, DebugEntryId parent, std::initializer_list<DebugAttribute> attributes);

  const Module &module_;
  DebugInfo &info_;
  llvm::StringMap<uint32_t> files_;
};

} // namespace pleat

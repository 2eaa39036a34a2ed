// The debug information of a FunctionBuilder's function: one unit, one function, and lines.
#pragma once

#include "ir/function_debug_info.h"

#include <llvm/ADT/StringMap.h>

namespace pleat {

class SourcePositions {
public:
  /// Gives the module and its only function their debug information. The function starts at this line.
  SourcePositions(Module &module, Function &function, const std::string &file, unsigned line);

  /// For Node::location.
  uint32_t locationAt(const std::string &file, unsigned line, unsigned column);

private:
  uint32_t numberOf(const std::string &file);

  DebugInfo &module_;
  FunctionDebugInfo &function_;
  llvm::StringMap<uint32_t> files_;
};

} // namespace pleat

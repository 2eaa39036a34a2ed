// gdb's JIT interface: a list of symbol files in the process's memory, which a debugger watches.
#pragma once

#include "library/symbol_file.h"

#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h>

namespace pleat {

/// A debugger knows the file's code for as long as this exists.
class DebuggerEntry {
public:
  explicit DebuggerEntry(SymbolFile file);
  DebuggerEntry(const DebuggerEntry &) = delete;
  DebuggerEntry &operator=(const DebuggerEntry &) = delete;
  ~DebuggerEntry();

private:
  SymbolFile file_;
  jit_code_entry link_ = {};
};

} // namespace pleat

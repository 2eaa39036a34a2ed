// jit-PID.dump, from which `perf inject --jit` takes functions with their code, lines and unwind tables.
#pragma once

#include "library/profiled_function.h"
#include "library/symbol_file.h"

namespace pleat {

/// The functions must be linked, and must not have run yet. Throws CompileError.
void appendToJitdump(const std::string &folder, llvm::ArrayRef<ProfiledFunction> functions,
                     const SymbolFile &file);

} // namespace pleat

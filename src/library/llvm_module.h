// What the two ways to compile one of LLVM's modules share. All of it throws CompileError.
#pragma once

#include "import/import.h"
#include "library/compilation.h"

namespace pleat {

/// The result refers to `compilation`.
ImportOptions importOptionsOf(const Compilation &compilation, const CompileOptions &options);

/// Warnings go to the module's context, as those of LLVM's own code generator do.
std::string compileModule(llvm::Module &module, Compilation &compilation, const ImportOptions &options);

} // namespace pleat

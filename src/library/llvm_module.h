// The steps shared by the two overloads of `compile` in pleat/llvm.h. They throw CompileError.
#pragma once

#include "import/import.h"
#include "library/compilation.h"

namespace pleat {

/// The result refers to `compilation`.
ImportOptions importOptionsOf(const Compilation &compilation, const CompileOptions &options);

/// Warnings go to the module's context, as those of LLVM's own code generator do.
std::string compileModule(llvm::Module &module, Compilation &compilation, const ImportOptions &options);

} // namespace pleat

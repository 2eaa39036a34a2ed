// The steps shared by the two overloads of `compile` in pleat/llvm.h. They throw CompileError.
#pragma once

#include "library/compilation.h"
#include "load/importer.h"

namespace pleat {

/// The result refers to `compilation`.
LoadOptions loadOptionsOf(const Compilation &compilation, const CompileOptions &options);

/// Warnings go to the module's context, as those of LLVM's own code generator do.
std::string compileModule(llvm::Module &module, Compilation &compilation, const LoadOptions &options);

} // namespace pleat

// Compiles LLVM's modules. The caller must use the same shared libLLVM as Pleat does.
#pragma once

#include "pleat/pleat.h"

namespace llvm {
class Module;
} // namespace llvm

namespace pleat {

/// The bytes of an ELF object, or assembly. The module keeps its contents, but no other thread may use its
/// context meanwhile.
PLEAT_API Result<std::string> compile(llvm::Module &module, const CompileOptions &options = {});

} // namespace pleat

// Compiles LLVM's modules. The caller must use the same shared libLLVM as Pleat does.
#pragma once

#include "pleat/pleat.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace pleat {

/// The bytes of an ELF object, or assembly. The module keeps its contents, but no other thread may use its
/// context meanwhile.
PLEAT_API Result<std::string> compile(llvm::Module &module, const CompileOptions &options = {});

/// The same, with the triple, the processor, the level and the options of one of LLVM's own code generators
/// in place of those in `options`. It fails if the machine or LLVM's command line asks for something that
/// Pleat lacks.
PLEAT_API Result<std::string> compile(llvm::Module &module, const llvm::TargetMachine &machine,
                                      const CompileOptions &options = {});

/// The same, for a machine that splits the debug information. `split` gets the contents of the .dwo file,
/// which otherwise stay in the object. In assembly they always do.
PLEAT_API Result<std::string> compile(llvm::Module &module, const llvm::TargetMachine &machine,
                                      const CompileOptions &options, std::string &split);

} // namespace pleat

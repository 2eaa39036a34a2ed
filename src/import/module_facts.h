// What an LLVM module says about its object file as a whole: by its triple, its flags and its named metadata.
#pragma once

#include "import/import.h"

#include <llvm/TargetParser/Triple.h>

namespace pleat {

/// The options', or else the module's, or else the host's.
llvm::Triple tripleOf(const llvm::Module &source, const ImportOptions &options);

void readModuleFacts(const llvm::Module &source, const Target &target, const ImportOptions &options,
                     const llvm::Triple &triple, Module &module);

/// Adds the note that tells the linker which control-flow protections the code allows, if it has any. Returns
/// whether the targets of indirect branches must be marked.
bool addProtectionNote(const llvm::Module &source, const Machine &machine, Module &module);

} // namespace pleat

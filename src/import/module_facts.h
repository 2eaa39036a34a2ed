// What an LLVM module says about its object file as a whole: by its triple, its flags and its named metadata.
#pragma once

#include "import/options.h"
#include "ir/module.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace pleat {

/// The options', or else the module's, or else the host's.
llvm::Triple tripleOf(const llvm::Module &source, const ImportOptions &options);

void readModuleFacts(const llvm::Module &source, const ImportOptions &options, const llvm::Triple &triple,
                     Module &module);

} // namespace pleat

// A module's flags, as text. LLVM's own accessors would crash on a flag of the wrong shape.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

namespace pleat {

/// A value is a number in decimal, a string, or "on" for anything else.
void forEachModuleFlag(const llvm::Module &module,
                       llvm::function_ref<void(llvm::StringRef name, std::string value)> visit);
/// Empty if the module lacks the flag.
std::string moduleFlag(const llvm::Module &module, llvm::StringRef name);

} // namespace pleat

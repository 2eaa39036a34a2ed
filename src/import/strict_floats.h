// LLVM's constrained intrinsics. Each becomes the plain operation, with the flags that make it strict.
#pragma once

#include "import/translation.h"

namespace pleat {

bool isConstrained(llvm::Intrinsic::ID id);
/// The intrinsic that a constrained one stands for. Any other is returned as it is.
llvm::Intrinsic::ID withoutConstraints(llvm::Intrinsic::ID id);
bool ignoresFloatExceptions(const Item &call);
/// Returns false, and makes no code, if it must stay a call by name.
bool importConstrained(Translation &in, const Item &call);

} // namespace pleat

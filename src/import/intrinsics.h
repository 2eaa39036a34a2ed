// The intrinsics that mean the same on every target. Each becomes operations, or nothing:
//
//     %c = call i8 @llvm.ucmp(i32 %a, i32 %b)    =>    sub (zext (ugt %a, %b)), (zext (ult %a, %b))
//
// Each function here returns false, and makes no code, for an intrinsic that it does not know. One that none
// knows stays a call by name, for `lower`.
#pragma once

#include "import/translation.h"

namespace pleat {

/// Any of them. `id` is the call's own, or else the one that a constrained intrinsic stands for.
bool importIntrinsic(Translation &in, const Item &call, llvm::Intrinsic::ID id);

// The families that it asks.
bool importVectorIntrinsic(Translation &in, const Item &call, llvm::Intrinsic::ID id);
bool importFixedPoint(Translation &in, const Item &call, llvm::Intrinsic::ID id);

} // namespace pleat

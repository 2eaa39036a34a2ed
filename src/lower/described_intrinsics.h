// The intrinsics that a description defines, by an instruction or by generic operations.
#pragma once

#include "lower/intrinsics.h"

namespace pleat {

/// One name may have several entries: for different features, arguments or results.
std::span<const TargetIntrinsic> intrinsicsNamed(const Target &target, std::string_view name);
/// Whether the description defines it for the function's features.
bool isDescribed(const Lowering &code, const IntrinsicCall &call);
IntrinsicResults applyDescribedIntrinsic(Lowering &code, const IntrinsicCall &call);
Value applyIntrinsic(Lowering &code, const TargetIntrinsic &intrinsic, llvm::ArrayRef<Value> arguments);
/// Converts between the types that LLVM and the description give one argument or result.
Value reinterpret(Lowering &code, Value value, Type type);

} // namespace pleat

// The types that an operation accepts, where the verifier and the reader of descriptions ask the same.
#pragma once

#include "ir/operation.h"
#include "ir/type.h"

#include <llvm/ADT/ArrayRef.h>

namespace pleat {

/// Whether the operation is one of those that a pass makes only if the target has a rule for it.
constexpr bool isOptional(Op op) {
  return isOneOf(op, {Op::LaneSigns, Op::PairLookup, Op::SumOfDistances, Op::SDotProduct, Op::UDotProduct,
                      Op::UpperHalf, Op::JoinHalves, Op::FloatFromBits, Op::FloatToBits});
}

/// For an operation that isOptional: why it cannot have these types, or null if it can.
const char *findOptionalTypeError(Op op, Type result, llvm::ArrayRef<Type> operands);

} // namespace pleat

// The one constant folder. It works out operations on constants, and removes those that a constant operand
// makes trivial. Each function returns the value that stands for the operation, or none if it must be done at
// run time. An operation that would trap is never folded. One whose result is poison may give any number.
//
//   udiv 100, 6   ->  16           add %x, 0         ->  %x
//   ult %x, 0     ->  false        select 1, %x, %y  ->  %x
#pragma once

#include "ir/function.h"

#include <llvm/ADT/FloatingPointMode.h>

namespace pleat {

/// For an operation that is about to be made. The result is one of the operands or a new Constant, so it
/// never takes more to select than the operands do. It folds integer operations on Constants, whether scalars
/// or splats, with elements of up to 64 bits, and integer identities and selects of any width. The constant
/// of an operation that commutes must come second. It is quick to say no, and allocates nothing.
Value fold(Function &function, Op op, Type type, std::span<const Value> operands);

/// The commonest integer operations, on two Constants of up to 64 bits. Only the result's low bits count. For
/// an operation with one operand, `right` is `left` again. Nothing for any other operation.
std::optional<uint64_t> computeOnWords(Op op, const Node &left, const Node &right);

/// For a node of any computation and type whose operands are all Constant, Data or Undefined. The result is a
/// new Constant or Data. Floats round to nearest, and a strict node is not folded.
Value foldConstants(Function &function, Value node);

/// For a strict floating-point node with constant operands, which runs in this rounding mode or, if that is
/// Dynamic, in any. It folds only if the result is the same in every mode that is possible, no denormal
/// number is involved, and nothing is raised that the node must raise. The caller then deletes the node, or
/// clears its Node::MustRaise.
Value foldStrictFloat(Function &function, Value node, llvm::RoundingMode rounding);

} // namespace pleat

// Scalar comparisons, and the branches, selects and extensions that use them. A comparison of legal operands
// stays as it is. Targets differ in which comparisons they can branch on, select on or put in a register, so
// each user looks for an equivalent form that one of its rules takes. On a target that has only "set if less
// than":
//
//   %c: i1 = sge %a, %b               %c: i1 = slt %a, %b
//   %r: i64 = zext %c                 %t: i64 = zext %c
//                                     %r: i64 = xor %t, i64 1
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Two floating-point comparisons of the same operands that together make a third.
struct TwoTests {
  Op combination; ///< And or Or.
  Op first, second;
};

/// Legalizes a comparison of scalars or vectors. The result for scalars may be any i1, not only a comparison.
Value legalizeComparison(Legalizer &core, Value node);
/// The And or the Or of two i1 as a chain, if a condition rule takes that. Otherwise no value.
Value chainComparisons(Legalizer &core, Op join, Value first, Value second);
/// A way to make a floating-point comparison from two that are available, if there is one.
std::optional<TwoTests> twoTestsFor(Op op, llvm::function_ref<bool(Op)> isAvailable);
/// A scalar comparison as a legal integer: 0 if it fails, and 1 or, for SignBits, -1 if it holds.
Value extendComparison(Legalizer &core, Value comparison, Extension extension, Type type);
/// Ends the open block with a branch on any i1. The edges' arguments must be legal; see Legalizer::edgeTo.
void branch(Legalizer &core, Value condition, Edge ifTrue, Edge ifFalse);
/// Legalizes a Select of any type. If the target has no way to select, it branches.
Value legalizeSelect(Legalizer &core, Value node);

} // namespace pleat::legalize

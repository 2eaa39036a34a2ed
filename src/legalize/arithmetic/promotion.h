// Integer operations that are done in a wider type, because their own type is illegal or the target lacks the
// operation at that width; and truncations and extensions.
//
//   %r: i8 = lshr %x, i8 3            %w: i32 = and %x, i32 255
//                                     %r: i32 = lshr %w, i32 3       ; known to be zero-extended
//
// What is recorded about a carrier's upper bits must hold even if the value is poison, so nothing here relies
// on a flag such as NoUnsignedWrap.
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// The wider type in which to compute a node of a Promoted type. A mask keeps the lane width that one of its
/// operands already has.
Type carrierFor(Legalizer &core, Value node);
/// The narrowest legal integer that is wider than `type` and has rules for the operation, or void.
Type widerWithRules(Legalizer &core, Op op, Type type);
/// Computes an And, Or, Xor or Select in `wide`. An extension that both operands have carries over to the
/// result.
Value promoteBitwise(Legalizer &core, Value node, Type wide);
/// Computes integer arithmetic in `wide`, extending the operands only as far as the operation needs.
Value promote(Legalizer &core, Value node, Type wide);
/// Compares the operands after extending them to `wide`.
Value promoteComparison(Legalizer &core, Value node, Type wide);
/// Legalizes a Truncate, ZeroExtend, SignExtend or AnyExtend.
Value legalizeResize(Legalizer &core, Value node);

} // namespace pleat::legalize

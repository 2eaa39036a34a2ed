// Arithmetic on an array machine, whose vectors all have one lane width (see TypeShapes::arrayType). A vector
// of wider lanes is Halved: one vector has the low half of each lane, and another the high half. Most
// operations on it are those of wide_integers.h. This family has the others, sums of lanes, and constant
// vectors that are cheaper to compute than to load.
//
//   %s: v128i32 = add %a, %b          %s.low: v128i16 = add %a.low, %b.low
//                                     %t: v128i16 = add %a.high, %b.high
//                                     %c: v128i16 = uaddo %a.low, %b.low     ; -1 for a carry
//                                     %s.high: v128i16 = sub %t, %c
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// The low or the high half of a scalar, or of each lane of a Halved vector.
BoundValue elementHalf(Legalizer &core, Value value, bool isHigh);
/// Does an operation that only moves elements twice: on their low halves, and on their high halves.
Value moveHalvedLanes(Legalizer &core, Value node);
/// Adds or subtracts Halved vectors. The carry is a mask, so it is -1 where it is set. A target with a carry
/// flag has rules that match exactly this sequence.
Value addHalvedLanes(Legalizer &core, Value node);
/// Truncates a Halved vector, or extends a vector to a Halved one. Neither type is Promoted.
Value resizeHalvedLanes(Legalizer &core, Value node);
/// A reduction by the instruction that adds up lanes. Returns no value if that cannot do it.
Value reduceArray(Legalizer &core, Op op, BoundValue vector);
/// After the walk, replaces constant vectors by code that computes them. The code goes in the entry block,
/// because reloading a spilled vector is cheaper than computing it again.
void computeLaneConstants(Legalizer &core);

} // namespace pleat::legalize

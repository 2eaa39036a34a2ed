// Integers that are wider than any register, as operations on their low and high halves. The width is a power
// of two: other widths are promoted first. The same code serves vectors whose lanes are wider than any that
// the target has.
//
//   %s: i128 = add %a, %b             %s.low: i64 = add %a.low, %b.low
//                                     %c: i1 = ult %s.low, %b.low
//                                     %t: i64 = add %a.high, %b.high
//                                     %u: i64 = zext %c
//                                     %s.high: i64 = add %t, %u
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Computes integer arithmetic on the two pieces of its operands.
Value splitInteger(Legalizer &core, Value node);
/// Compares two values by their pieces. The result has i1 lanes.
Value splitComparison(Legalizer &core, Value node);
/// Divides, or takes a remainder, by long division in a loop. It serves the types for which the library has
/// no function.
Value divideByLoop(Legalizer &core, Value node);

} // namespace pleat::legalize

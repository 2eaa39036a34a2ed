// Moves lanes on a target whose instructions take half a register as an operand, which it shows by its rules
// for UpperHalf. Any lane of a register is then as near as any other. So the lanes of a short vector are
// moved in the whole register, and those of a long one are never moved half by half.
//
//   %r: v4i16 = shuffle %a, %b [0, 4, 1, 5]    %t: v8i16 = permute (resize %a), (resize %b)
//                                              %r: v4i16 = resize %t
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// On such a target, the vector of the same elements that fills the register of this legal one. Otherwise
/// void.
Type wholeRegisterFor(Legalizer &core, Type type);
/// The same as halfTypeOf, but void on such a target.
Type separateHalfOf(Legalizer &core, Type type);
/// The same lane in the vector that its source is a half of, if there is one.
Lane laneOfWhole(Legalizer &core, Lane lane);
/// `pickLanes` for a short vector, for whole halves, and for one repeated lane. In other cases it returns no
/// value, and leaves the lanes in as few sources as pays.
Value pickInWholeRegister(Legalizer &core, Type type, Lanes &lanes);

} // namespace pleat::legalize

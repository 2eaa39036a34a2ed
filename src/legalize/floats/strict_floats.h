// Rewrites for strict code, where the usual ones would raise too many or too few floating-point exceptions.
// For example, the library's "less than" raises invalid for a quiet NaN, so a quiet comparison must keep NaNs
// away from it:
//
//   %c: i1 = folt %a, %b strict       %u: i1 = funo %a, %b           ; a quiet call
//                                     %x: f128 = select %u, f128 0, %a
//                                     %y: f128 = select %u, f128 0, %b
//                                     %l: i1 = folt %x, %y signals   ; a signalling call
//                                     ; %c is %l and not %u
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// The library's order comparisons are signalling and its other comparisons are quiet. This makes up for the
/// difference if the node needs the other kind. `signalling` names a signalling comparison of the library.
/// Returns no value if the caller should go on to make the usual call.
Value compareStrictlyByLibrary(Legalizer &core, Value node, std::string_view signalling);
/// Converts a float to an integer, raising only what the conversion should. Returns no value if the library's
/// function for these types does that.
Value floatToIntegerStrictly(Legalizer &core, Value node);

} // namespace pleat::legalize

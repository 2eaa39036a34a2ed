// Moves integers between their own width and a wider one. A narrow integer that no register class holds lies
// in the low bits of a wider one, its carrier. Pieces::known records what the carrier's other bits hold, so
// an extension costs nothing if they are already right:
//
//   %q: i5 = udiv %a, %b              %q: i32 = udiv %a.zext, %b.zext
//   %w: i32 = zext %q                 ; %w is %q
//   %s: i32 = sext %q                 %t: i32 = shl %q, i32 27
//                                     %s: i32 = ashr %t, i32 27
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// The value of `type` that is in the low bits of each element of `carrier`. `known` is a set of Extensions
/// that says what the other bits hold.
BoundValue narrowed(Legalizer &core, Type type, Value carrier, uint8_t known = AnyBits);
/// The set of Extensions that `extended` can give this value at no cost.
uint8_t knownExtension(Legalizer &core, Value value);
/// The value in the elements of `wide`, which are no narrower than its own.
BoundValue extended(Legalizer &core, Value value, Extension extension, Type wide);
/// Keeps the low `bits` of each element, and fills the rest with zeros or with copies of the sign.
BoundValue extendedInPlace(Legalizer &core, BoundValue carrier, unsigned bits, Extension extension);
/// Truncates or extends the value, whichever the type calls for.
BoundValue resized(Legalizer &core, Value value, Extension extension, Type to);

} // namespace pleat::legalize

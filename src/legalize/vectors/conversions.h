// Conversions of a vector's lanes to another width, or between integers and floats. Without an instruction
// for the conversion, integers are widened by interleaving them with zeros or signs, and narrowed by a
// packing instruction or by taking every other lane.
//
//   %w: v4i32 = zext %x    ; v4i16    %t: v8i16 = permute %x, v8i16 0        ; interleaves
//                                     %w: v4i32 = bitcast %t
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Truncates or extends a vector's integer lanes. Neither type is Promoted.
Value resizeVector(Legalizer &core, Value node);
/// Changes the width of lanes that are all ones or all zeros.
BoundValue resizeMask(Legalizer &core, Value mask, Type to);
/// Legalizes a conversion of vectors to, from or between floats.
Value convertVector(Legalizer &core, Value node);

} // namespace pleat::legalize

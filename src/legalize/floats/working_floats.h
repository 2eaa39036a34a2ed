// Floats that no register class holds, on a processor that can still convert their bits to and from a wider
// format, the working float. They are carried as integers, and each operation is done in the working float:
//
//   %s: f32 = fadd %a, %b             %x: f80 = floatfrombits %a     ; %a and %b are i32
//                                     %y: f80 = floatfrombits %b
//                                     %z: f80 = fadd %x, %y
//                                     %s: i32 = floattobits %z
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// The wider float in which the target computes with a float that it cannot hold, or void.
Type workingFloatFor(Legalizer &core, Type type);
/// Converts between floats by way of a working float. Returns no value unless one of the two types has a
/// working float that can hold the other.
Value convertByWorkingFloat(Legalizer &core, BoundValue source, Type to);
/// An FExtend, which is folded if the value is a constant.
BoundValue widenedFloat(Legalizer &core, Value value, Type wide);

} // namespace pleat::legalize

// Scalar floating-point arithmetic, comparisons and conversions that the target lacks. Each is done in a
// wider format, built from a related conversion, or left to libgcc and libm.
//
//   %c: i1 = folt %a, %b     ; f128   %r: i32 = call __lttf2(%a, %b)
//                                     %c: i1 = slt %r, i32 0
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Legalizes scalar floating-point arithmetic that no rule takes.
Value legalizeFloatArithmetic(Legalizer &core, Value node);
/// Compares two scalar floats in a wider format if there is one for them, and otherwise by calls of libgcc.
Value compareByLibrary(Legalizer &core, Value node);
/// Legalizes a scalar FExtend or FTruncate.
Value changePrecision(Legalizer &core, Value node);
/// A conversion to unsigned integers from two conversions to signed ones, for scalars and vectors.
Value floatToUnsignedBySigned(Legalizer &core, BoundValue source, Type type);
/// Legalizes a scalar FloatToSigned or FloatToUnsigned.
Value floatToInteger(Legalizer &core, Value node);
/// Converts a float to an integer with integer arithmetic alone, by shifting the significand as the exponent
/// says.
Value floatToWideInteger(Legalizer &core, Value node);
/// Legalizes a scalar SignedToFloat or UnsignedToFloat.
Value integerToFloat(Legalizer &core, Value node);

} // namespace pleat::legalize

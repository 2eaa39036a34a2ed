// The 16-bit floats, f16 and bf16, where the target has no instructions for them. Vectors are computed in
// f32. Conversions use vector instructions that convert the bits if the target has those, and arithmetic if
// the library has no function for them:
//
//   %h: bf16 = fptrunc %x    ; f32    %b: i32 = bitcast %x
//                                     %r: i32 = add %b, ...          ; 0x7fff, and 1 more if bit 16 is set
//                                     %h: i32 = lshr %r, i32 16      ; with a Select for NaNs
//
// The arithmetic for f16 rounds and raises exceptions through operations on wider floats, so it is right in
// every rounding mode.
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Arithmetic or a comparison on a legal vector of 16-bit floats, in vectors of f32. Returns no value for
/// other nodes, or if those would do no better.
Value computeInSingles(Legalizer &core, Value node);
/// The same for a conversion from or to a vector of 16-bit floats, if registers hold such vectors.
Value convertBySingles(Legalizer &core, Value node);
/// Does an FExtend from f16, or an FTruncate from f32 to f16, with vector instructions that convert the bits.
/// Returns no value for other nodes, or if the target has no such instruction.
Value convertHalfFloatsInLanes(Legalizer &core, Value node);
/// Converts a scalar f16 to f32 by arithmetic.
BoundValue extendHalfFloat(Legalizer &core, BoundValue source);
/// Converts a wider scalar float to f16 by arithmetic.
BoundValue truncateToHalfFloat(Legalizer &core, BoundValue source);
/// Converts a wider float, or a vector of them, to bf16 by arithmetic, rounding to nearest. libgcc has
/// functions for this only from version 13 on.
BoundValue truncateToBrainFloat(Legalizer &core, BoundValue source);
/// A FusedMulAdd of bf16, computed in f64. The product is exact there. An addend that is so small that it can
/// only break a tie is replaced by a larger one with the same effect, which makes the sum exact too.
BoundValue fuseBrainFloats(Legalizer &core, Value node);

} // namespace pleat::legalize

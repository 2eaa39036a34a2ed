// Constants of any type and width. Like other values, one of an illegal type has pieces. `emit` folds what it
// can, so a rewrite needs no special case for a piece that happens to be constant:
//
//   %y: i128 = and %x, i128 255       %y.low: i64 = and %x.low, i64 255      ; %y.high is i64 0
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// The bits of a Constant or Data node, with the first lane lowest.
llvm::APInt bitsOf(Legalizer &core, Value value);
/// A constant with these bits.
BoundValue literal(Legalizer &core, Type type, const llvm::APInt &bits);
/// A constant with this element in every lane.
BoundValue uniform(Legalizer &core, Type type, const llvm::APInt &element);
/// A constant with only the top bit of each lane set.
BoundValue signBit(Legalizer &core, Type type);
/// A constant with the low `count` bits of each lane set.
BoundValue lowBits(Legalizer &core, Type type, unsigned count);
/// A constant with each lane truncated or extended.
BoundValue resizeLiteral(Legalizer &core, Value value, Extension extension, Type to);
/// A float constant that is a quiet NaN in every lane.
BoundValue quietNaN(Legalizer &core, Type type);
/// A float constant that is 2 to the power of `exponent` in every lane.
BoundValue powerOfTwo(Legalizer &core, Type type, int exponent);

} // namespace pleat::legalize

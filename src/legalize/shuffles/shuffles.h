// Builds a vector of any type from any lanes of other vectors. Each lane is traced to the legal vector that
// holds it. Each legal piece of the result is then made from two sources at a time (permutations.h) or, as a
// last resort, lane by lane.
//
//   %r: v4i32 = shuffle %a, %a [0, 4, 1, 5]    ; %a is a v8i32
//
//   %r: v4i32 = permute %a.low, %a.high        ; interleaves
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Legalizes a Shuffle of any types.
Value legalizeShuffle(Legalizer &core, Value node);
/// The same lane in the piece that holds it, as far as the pieces have the same element type.
Lane resolveLane(Legalizer &core, Lane lane);
/// A vector of any type whose lanes are the given ones. Their sources are vectors or scalars of its element
/// type.
BoundValue pickLanes(Legalizer &core, Type type, Lanes lanes);

} // namespace pleat::legalize

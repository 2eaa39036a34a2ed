// Vector operations that work lane by lane. A vector that is too long is split, and one that
// is too short is widened. An operation that the target lacks is expanded or, failing that, done on each lane
// as a scalar.
//
//   %s: v8i32 = add %a, %b            %s.low: v4i32 = add %a.low, %b.low
//                                     %s.high: v4i32 = add %a.high, %b.high
//
// Without mask registers, a vector of i1 is carried in wider lanes that are all ones or all zeros.
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Legalizes lane-wise arithmetic or a Select on vectors that no rule takes.
Value legalizeLanewise(Legalizer &core, Value node);
/// Does the node's operation separately on the first `lowLanes` lanes and on the rest.
Value splitVector(Legalizer &core, Value node, unsigned lowLanes);
/// Does the node's operation on vectors of more lanes, and drops the extra lanes of the result.
Value widenVector(Legalizer &core, Value node, unsigned lanes);
/// Does the node's operation on each lane as a scalar.
Value scalarize(Legalizer &core, Value node);
/// Legalizes a comparison of vectors.
Value compareVectors(Legalizer &core, Value node);
/// Legalizes a Select whose condition is a vector.
Value selectLanes(Legalizer &core, Value node);

} // namespace pleat::legalize

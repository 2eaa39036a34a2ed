// Bounds on the lanes of vectors. C computes in int, so lanes are often wider than their numbers need.
#pragma once

#include "prepare/rewriter.h"

namespace pleat {

inline bool hasLaneRange(Type type) {
  return type.isVector() && type.isInteger() && type.elementBits() >= 8 && type.elementBits() <= 64;
}

/// The range that the rewriter has noted for the vector, or else what the few nodes before it show. Its
/// elements must have at most 64 bits.
LaneRange laneRangeOf(const LocalRewriter &rewriter, Value vector, unsigned depth = 4);

/// Marks a truncation whose lanes already fit, so that the legalizer can pack them without masking them
/// first.
void noteLosslessTruncation(LocalRewriter &rewriter, Value node);

} // namespace pleat

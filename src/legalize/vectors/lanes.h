// Takes lanes out of vectors and puts them in, one lane or a run of lanes at a time. Without an instruction
// for the lane, it is reached through a permutation, a wider lane or the stack.
//
//   %b: i8 = extractlane %v, i32 5    %w: v8i16 = bitcast %v
//                                     %p: i16 = extractlane %w, i32 2
//                                     %s: i16 = lshr %p, i16 8
//                                     %b: i8 = trunc %s
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

struct LaneState {
  /// By value: a copy, in no block, of the operation that it was legalized from. See rememberOrigin.
  IdVector<Value, Value> origins;

  void clear() { origins.clear(); }
};

/// One lane of a vector. A scalar counts as a vector of one lane.
BoundValue extract(Legalizer &core, Value vector, unsigned lane);
/// `count` lanes from `first` on. Lanes past the end of the vector are unspecified.
BoundValue slice(Legalizer &core, Value vector, unsigned first, unsigned count);
/// The lanes of `low` followed by those of `high`.
BoundValue concatenate(Legalizer &core, Value low, Value high);
/// The node that rememberOrigin recorded for the value, or no value.
Value originOf(Legalizer &core, Value value);
/// The value's origin if it has one, and otherwise the value itself.
Value definitionOf(Legalizer &core, Value value);
/// Records that `value` was legalized from `node`, and returns `value`. A later rewrite can then still
/// recognize an InsertLane, a Splat, or a minimum or maximum, whatever it has become.
Value rememberOrigin(Legalizer &core, Value value, Value node);
/// Legalizes an ExtractLane, whether or not its index is constant.
Value legalizeExtractLane(Legalizer &core, Value node);
/// The same for an InsertLane.
Value legalizeInsertLane(Legalizer &core, Value node);

} // namespace pleat::legalize

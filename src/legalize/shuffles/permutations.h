// Rearranges the bytes of one or two legal vectors. It uses the target's permutation instructions if a short
// search (permutation_search.h) finds a sequence of them, or else its lookups (lookups.h), or else works in
// stages with masks and shifts.
//
//   %r: v4i32 = shuffle %a, %b [0, 5, 1, 4]    %t: v4i32 = permute %a, %b    ; lanes 0, 4, 1, 5
//                                              %r: v4i32 = permute %t        ; lanes 0, 3, 2, 1
#pragma once

#include "legalize/legalizer.h"
#include "legalize/shuffles/permutation_search.h"

#include <deque>

namespace pleat::legalize {

struct PermutationState {
  std::deque<PermutationSearch> searches; ///< They keep their answers from one function to the next.
  std::vector<Value> placed;              ///< The function's Permute nodes, oldest first.

  void clear() { placed.clear(); }
};

/// The search over the target's permutations for vectors of this size and register class.
PermutationSearch &searchFor(Legalizer &core, Type type);
/// Places a Permute node, unless a recent one in the block is equal to it. Shuffles of the same sources often
/// begin with the same step, and no later pass would merge them.
Value placePermutation(Legalizer &core, Value node);
/// Rearranges the bytes with at most `mostSteps` permutation instructions, or returns no value.
Value tryPermute(Legalizer &core, BoundValue left, BoundValue right, const ByteMask &mask,
                 unsigned mostSteps = 3);
/// Rearranges the bytes by any means. Returns no value if the lanes have to be moved one by one.
Value permute(Legalizer &core, BoundValue left, BoundValue right, const ByteMask &mask);
/// The same for one source. The mask must have no zeroByte.
Value permuteOne(Legalizer &core, BoundValue source, const ByteMask &mask);

} // namespace pleat::legalize

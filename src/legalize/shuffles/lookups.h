// Rearranges bytes with the instructions that take a vector of indices. Some of them work on each block of a
// long register separately, so a byte that must cross into another block needs a second step.
//
//   %r: v16i8 = shuffle %a, %a [15, 14, ...]   %r: v16i8 = lookup %a, v16i8 data "0f0e..."
#pragma once

#include "legalize/legalizer.h"
#include "legalize/shuffles/permutation_search.h"

namespace pleat::legalize {

/// The entry of Target::laneLookups that performs the permutation of one source, and its vector of indices.
std::optional<std::pair<uint32_t, llvm::APInt>> findLookup(Legalizer &core, Type type, const ByteMask &mask);
/// Rearranges one source by a single permutation, else by a lookup, else by several permutations: two of them
/// cost about as much as a lookup and its constant. Returns no value if none of these works.
Value permuteOrLookUp(Legalizer &core, BoundValue source, const ByteMask &mask);
/// Rearranges two sources with one PairLookup, or returns no value.
Value lookUpInPair(Legalizer &core, BoundValue left, BoundValue right, const ByteMask &mask);
/// `pickLanes` for narrow lanes from several vectors: a lookup in each source puts its lanes in place with
/// zeros in between, and the results are ORed. Any constant lanes must be zero. Returns no value if the
/// target cannot do that, or if there may be a shorter way.
Value pickByLookups(Legalizer &core, Type type, const Lanes &lanes, llvm::ArrayRef<Value> sources);
/// Rearranges one source with a step that moves large units between blocks and steps that stay within blocks,
/// or returns no value.
Value permuteAcrossBlocks(Legalizer &core, BoundValue source, const ByteMask &mask);
/// Permutes each source on its own and merges the results. `leftOwn` and `rightOwn` say which bytes each
/// source gives, and `mask` which bytes are zero. Returns no value if there is no short way.
Value permuteAndMerge(Legalizer &core, BoundValue left, const ByteMask &leftOwn, BoundValue right,
                      const ByteMask &rightOwn, const ByteMask &mask);

} // namespace pleat::legalize

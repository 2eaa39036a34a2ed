// The local rewrites that are algorithms or searches, and so cannot be rules. Each takes a node that is not
// yet placed, and returns a better value for it or none.
// Memory is little-endian, as it is everywhere in the IR.
#pragma once

#include "prepare/rewriter.h"

namespace pleat {

// division.cpp
Value rewriteDivision(LocalRewriter &rewriter, Value node);

// interleaving.cpp. The first takes an extension of a Shuffle, and the second a Shuffle.
Value extendField(LocalRewriter &rewriter, Value extension);
Value joinFields(LocalRewriter &rewriter, Value shuffle);

// vector_sums.cpp
inline bool isSumOfLanes(const Node &node) {
  return node.op == Op::Reduce && node.immediate == static_cast<int64_t>(Op::Add);
}
/// Takes a whole function after the other rewrites, and is worthwhile only if that has a sum of lanes.
void regroupSums(Function &function, const Target &target);

// loads.cpp
/// Whether the value is a load, of which a part that lies within it could be loaded here instead.
bool canLoadPart(LocalRewriter &rewriter, Value value, Type part, uint64_t firstBit);
/// For an ExtractLane, and for a Shuffle that repeats one lane, if the vector is loaded.
Value loadExtractedLane(LocalRewriter &rewriter, Value node);
Value splatFromMemory(LocalRewriter &rewriter, Value node);
/// For an Or of adjacent loads, shifted into place.
Value mergeLoads(LocalRewriter &rewriter, Value node);
/// For a Store that changes one byte of what was loaded. True if it has written the replacement.
bool narrowUpdate(LocalRewriter &rewriter, Value store);

} // namespace pleat

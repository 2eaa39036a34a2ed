// The local rewrites. Each takes a node that is not yet placed, and returns a better value for it or none.
// Memory is little-endian, as it is everywhere in the IR.
#pragma once

#include "prepare/rewriter.h"

namespace pleat {

// arithmetic.cpp. The node is a scalar integer of at most 64 bits, with any constant operand second.
Value rewriteArithmetic(LocalRewriter &rewriter, Value node);
/// These two take vectors as well.
Value multiplyByConstant(LocalRewriter &rewriter, Value value, int64_t factor);
Value rewriteFunnelShift(LocalRewriter &rewriter, Value node);

// conditions.cpp
Value rewriteComparison(LocalRewriter &rewriter, Value node);
Value rewriteSelect(LocalRewriter &rewriter, Value node);
Value rewriteFreeze(LocalRewriter &rewriter, Value node);

// floats.cpp. The node is an FMul or an FMulAdd that is not strict.
Value rewriteFloat(LocalRewriter &rewriter, Value node);

// division.cpp
Value rewriteDivision(LocalRewriter &rewriter, Value node);

// vectors.cpp. The node makes or takes a vector, whose elements have at most 64 bits.
Value rewriteVector(LocalRewriter &rewriter, const Target &target, Value node);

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
/// The bits of `value` from `shift` up, read straight from memory if that is where they come from.
Value loadPart(LocalRewriter &rewriter, Value value, unsigned shift, Type part);
/// For an Or of adjacent loads, shifted into place.
Value mergeLoads(LocalRewriter &rewriter, Value node);
/// For a Store that changes one byte of what was loaded. True if it has written the replacement.
bool narrowUpdate(LocalRewriter &rewriter, Value store);

} // namespace pleat

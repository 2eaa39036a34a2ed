// What the rewrites of vectors ask: whether lanes hold narrower numbers, and what work on those would cost.
#pragma once

#include "prepare/rewriter.h"

namespace pleat {

inline bool hasLaneRange(Type type) {
  return type.isVector() && type.isInteger() && type.elementBits() >= 8 && type.elementBits() <= 64;
}

/// The range that the rewriter has noted for the vector, or else what the few nodes before it show. Its
/// elements must have at most 64 bits.
LaneRange laneRangeOf(const LocalRewriter &rewriter, Value vector, unsigned depth = 4);

/// The value before its extension from `narrow`, or a constant that fits; or none.
Value unextended(LocalRewriter &rewriter, Value value, Op extension, Type narrow);

struct NarrowPair {
  Value left, right;
  bool isSigned;
};

/// The operands of a node, if both are extended alike from one type.
std::optional<NarrowPair> narrowOperands(LocalRewriter &rewriter, Value node);

/// The cost for a register full of such lanes, if the target has the operation.
std::optional<unsigned> costOfLanes(const LocalRewriter &rewriter, Op op, Type vector);

// vector_products.cpp
Value rewriteVectorProduct(LocalRewriter &rewriter, const Target &target, Value node);
/// The upper halves of a product that has been through rewriteVectorProduct, as lanes of type `narrow`; or
/// none.
Value upperHalves(LocalRewriter &rewriter, Value product, Type narrow);

} // namespace pleat

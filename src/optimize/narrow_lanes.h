// What the rewrites of vectors ask: whether lanes hold narrower numbers, and what work on those would cost.
#pragma once

#include "optimize/rewriter.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {

/// Of the lanes read as signed numbers.
struct LaneRange {
  int64_t least, most;

  bool fitsSigned(unsigned bits) const { return llvm::isIntN(bits, least) && llvm::isIntN(bits, most); }
  bool fitsUnsigned(unsigned bits) const { return least >= 0 && llvm::isUIntN(bits, most); }
};

/// From the few nodes that lead up to the vector, whose elements have at most 64 bits.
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

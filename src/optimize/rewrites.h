// The local rewrites. Each takes a node that is not yet placed, and returns a better value for it or none.
// Memory is little-endian, as it is everywhere in the IR.
#pragma once

#include "optimize/rewriter.h"

namespace pleat {

// arithmetic.cpp. The node is a scalar integer of at most 64 bits, with any constant operand second.
Value rewriteArithmetic(Rewriter &rewriter, Value node);
/// These two take vectors as well.
Value multiplyByConstant(Rewriter &rewriter, Value value, int64_t factor);
Value rewriteFunnelShift(Rewriter &rewriter, Value node);

// conditions.cpp
Value rewriteComparison(Rewriter &rewriter, Value node);
Value rewriteSelect(Rewriter &rewriter, Value node);
Value rewriteFreeze(Rewriter &rewriter, Value node);

// division.cpp
Value rewriteDivision(Rewriter &rewriter, Value node);

// loads.cpp
/// The bits of `value` from `shift` up, read straight from memory if that is where they come from.
Value loadPart(Rewriter &rewriter, Value value, unsigned shift, Type part);
/// For an Or of adjacent loads, shifted into place.
Value mergeLoads(Rewriter &rewriter, Value node);
/// For a Store that changes one byte of what was loaded. True if it has written the replacement.
bool narrowUpdate(Rewriter &rewriter, Value store);

} // namespace pleat

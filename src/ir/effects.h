// The one place that says whether a generic instruction may be deleted, merged or moved.
#pragma once

#include "ir/function.h"

namespace pleat {

/// It runs even if nothing uses its result, and keeps its order among its like.
inline bool hasSideEffects(const Node &node) {
  return has(node.op, OpInfo::WritesMemory | OpInfo::HasEffects | OpInfo::Terminates) ||
         (node.op != Op::Reference && (node.flags & (Node::Volatile | Node::MustRaise)) != 0);
}

/// No access to memory may pass it. Strict operations only accumulate flags, so they commute with each other
/// and with every load and store.
inline bool ordersMemory(const Node &node) { return hasSideEffects(node) && !node.is(Node::StrictFloat); }

/// No strict operation may pass it: it may set the modes, or read or clear the flags.
inline bool mayAccessFloatEnvironment(const Node &node) { return has(node.op, OpInfo::HasEffects); }

/// Its users repeat it, which raises nothing new unless the environment has been accessed in between.
inline bool isStrictScalarComparison(const Node &node) {
  return isFloatComparison(node.op) && node.is(Node::StrictFloat) && node.type == i1;
}

/// Its result depends on memory or on the floating-point environment, so it must not pass an instruction that
/// orders memory. Passes count those instructions, and compare the counts ("epochs") at the two places.
inline bool dependsOnMemory(const Node &node) {
  return has(node.op, OpInfo::ReadsMemory) ? !node.is(Node::Invariant) : node.is(Node::StrictFloat);
}

/// Its result depends on its operands alone: it may be merged with an equal one that dominates it, or
/// computed again wherever it dominates.
inline bool isPure(const Node &node) { return !hasSideEffects(node) && !dependsOnMemory(node); }

/// Its user may compute it again.
inline bool isRepeatable(const Node &node) { return isPure(node) || isStrictScalarComparison(node); }

/// It may also run where the original would not have.
inline bool isSpeculatable(const Node &node) {
  return isPure(node) && (!has(node.op, OpInfo::MayTrap) || node.is(Node::Invariant));
}

} // namespace pleat

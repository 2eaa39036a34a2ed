// The one place that says whether a generic instruction may be deleted, merged or moved.
#pragma once

#include "ir/function.h"

namespace pleat {

/// It runs even if nothing uses its result, and keeps its order among its like.
inline bool hasSideEffects(const Node &node) {
  return has(node.op, OpInfo::WritesMemory | OpInfo::HasEffects | OpInfo::Terminates) ||
         (node.op != Op::Reference && (node.flags & (Node::Volatile | Node::StrictFloat)) != 0);
}

/// Its result depends on memory, so it must not pass an instruction with side effects. Passes count those
/// instructions, and compare the counts ("epochs") at the two places.
inline bool dependsOnMemory(const Node &node) {
  return has(node.op, OpInfo::ReadsMemory) && !node.is(Node::Invariant);
}

/// Its result depends on its operands alone: it may be merged with an equal one that dominates it, or
/// computed again wherever it dominates.
inline bool isPure(const Node &node) { return !hasSideEffects(node) && !dependsOnMemory(node); }

/// It may also run where the original would not have.
inline bool isSpeculatable(const Node &node) {
  return isPure(node) && (!has(node.op, OpInfo::MayTrap) || node.is(Node::Invariant));
}

} // namespace pleat

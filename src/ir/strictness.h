#pragma once

#include "ir/function.h"

namespace pleat {

/// Makes the floating-point operations among the nodes from `firstNode` on strict, unless they are already.
/// `effects` is of Node::MustRaise and Node::Signals.
inline void makeStrict(Function &function, size_t firstNode, uint16_t effects) {
  for (Node &node : std::span(function.nodes).subspan(firstNode))
    if (usesFloatEnvironment(node.op == Op::Reduce ? static_cast<Op>(node.immediate) : node.op) &&
        !node.is(Node::StrictFloat))
      node.flags |= Node::StrictFloat | effects;
}

} // namespace pleat

// What the selector's parts share. selector.h explains the method, and lists the parts.
#pragma once

#include "target/pass.h"

namespace pleat {

class Selector;
class UseAnalysis;

/// How far the backward walk has come, and what it has made for the current node.
struct Cursor {
  BlockId block;
  uint32_t epoch = 0;             ///< The current node's Usage::epoch, or 0 if no load may sink to here.
  uint32_t location = 0;          ///< The place in the source that new instructions get.
  std::span<const Value> earlier; ///< The block's code before the current node.
  std::vector<Value> group;       ///< The instructions for the current node, in the order in which they run.
};

/// The base of each part. A part keeps its own state to itself, and calls the others through `selector_`.
class SelectorPart {
public:
  explicit SelectorPart(Selector &selector);

protected:
  const Convention &conventionOf(const Signature &signature) const {
    return target_.conventions[signature.convention];
  }

  Selector &selector_;
  Cursor &cursor_;
  UseAnalysis &uses_;
  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  Function &function_;
  const ControlFlow &flow_;
  const Type pointer_;
};

/// Whether the value is generic and belongs to no block, so that each user must have it computed. During
/// selection that is not only a constant or an address, but also any expression that the selector has built
/// on such values, such as the load of an address from the global offset table.
inline bool isBlockless(const Function &function, Value value) {
  const Node &node = function[value];
  return !node.block && isGeneric(node.op) && node.op != Op::Parameter && node.op != Op::Result &&
         node.op != Op::MoveStackAddress;
}

} // namespace pleat

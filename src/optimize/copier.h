// Copies code from one function to another, with whatever its nodes refer to, and nothing else. That serves
// to inline a function, and to store one without the nodes that its steps have left behind.
#pragma once

#include "optimize/debug/copier.h"
#include "optimize/editing.h"

namespace pleat::optimize {

class Copier {
public:
  /// Replaces `to`. The order of `from` must be up to date, and it must have been swept.
  void copyWhole(const Function &from, Function &to);

  /// The code that is copied from now on is inlined at the location, which is one of `to`'s.
  void start(const Function &from, Function &to, std::optional<uint32_t> callLocation);
  void map(Value original, Value copy) { values_[original] = copy; }
  void map(BlockId original, BlockId copy) { blocks_[original] = copy; }
  /// For a node that has been copied, or is blockless.
  Value copyOf(Value value) { return values_[value] ? values_[value] : copyBlockless(value); }
  /// It makes the block and its parameters when first asked.
  BlockId copyOf(BlockId block) { return blocks_[block] ? blocks_[block] : addBlockFor(block); }
  uint32_t locationOf(const Node &node) { return debug_.copyLocation(node.location); }
  /// Appends the copy to the builder's block. None if it needs no instruction.
  Value copyInstruction(Value original, Builder &builder);
  /// Gives the builder's block the same edges, and a loop's header the same pragmas.
  void copyEdges(BlockId block, Builder &builder);

private:
  Value copyBlockless(Value value);
  void copyObjects();
  BlockId addBlockFor(BlockId block);
  SymbolId copyOf(SymbolId symbol);
  ValueLayout copyOf(ValueLayout layout);
  Signature copyOf(Signature signature);
  Range copyList(Range list);
  Value copyBind(Value bind);
  void copyCall(const Node &original, Value copy);

  const Function *from_ = nullptr;
  Function *to_ = nullptr;
  IdVector<Value, Value> values_;
  IdVector<BlockId, BlockId> blocks_;
  IdVector<StackObjectId, StackObjectId> objects_;
  std::vector<uint32_t> pads_;
  std::vector<SymbolId> localSymbols_;
  std::vector<std::pair<size_t, Value>> binds_; ///< Each with its place in the schedule.
  DebugCopier debug_;
};

/// Replaces `to`, which keeps its memory, by a copy that shares nothing.
void assign(Function &to, const Function &from);

} // namespace pleat::optimize

// Copies blocks within a function, for threading, rotation and unrolling.
//
// The caller copies groups of blocks, and leads some edges to the copies. A value that is used outside its
// group then has several definitions, and `finish` merges those.
#pragma once

#include "optimize/workbench.h"

namespace pleat::optimize {

class Duplicator {
public:
  explicit Duplicator(Workbench &bench) : bench_(bench), function_(bench.function) {}

  void start();
  /// Gives the copy of the first block, which dominates the others. Edges within the group lead to the
  /// copies, but for those to the first block. A group may be copied again, but no other group may share its
  /// blocks.
  BlockId copy(std::span<const BlockId> group);
  /// These two answer for the latest copy.
  BlockId copyOf(BlockId block) const { return blocks_[block].copy; }
  Value copyOf(Value value) const {
    return value.index < values_.size() && values_[value].generation == generation_ ? values_[value].copy
                                                                                    : value;
  }
  /// Returns whether anything was copied.
  bool finish();

private:
  struct BlockFacts {
    BlockId group, copy;
  };
  struct ValueFacts {
    uint32_t generation = 0;
    Value copy;
    SsaBuilder::VariableId variable;
  };

  Value addCopy(Value original, const Node &node);
  Range copyList(Range list);
  void copyInstruction(Value original, Builder &builder);
  void redirectUses(Range list, BlockId block, bool onlyObserves);

  Workbench &bench_;
  Function &function_;
  uint32_t generation_ = 0;
  IdVector<BlockId, BlockFacts> blocks_;
  IdVector<Value, ValueFacts> values_; ///< Empty until something is copied.
  std::vector<std::pair<Value, Value>> copies_;
};

} // namespace pleat::optimize

// Moves the prologue off the paths that need no frame. The frame exists in the blocks that the prologue's
// block dominates, and an epilogue lies on every way out of them.
#pragma once

#include "ir/control_flow.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat {

class ShrinkWrapper {
public:
  ShrinkWrapper(Function &function, const ControlFlow &flow) : function_(function), flow_(flow) {}

  /// A block that dominates the given ones and runs at most once; none if there are none.
  BlockId choosePrologueBlock(std::span<const BlockId> framed);
  /// Leads the edges that leave the frame through new blocks, whose code `addEpilogue` appends to the
  /// schedule.
  void addExits(BlockId prologueBlock, llvm::function_ref<void(BlockId)> addEpilogue);

private:
  bool isSuitable(BlockId candidate);

  Function &function_;
  const ControlFlow &flow_;
  std::vector<BlockId> exits_; ///< The blocks outside the frame that edges from it lead to.
};

} // namespace pleat

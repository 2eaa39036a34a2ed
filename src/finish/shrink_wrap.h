// Moves the prologue off the paths that need no frame. The frame exists in the blocks that the prologue's
// block dominates, and an epilogue lies on every way out of them.
//
//   b0: prologue                       b0: branch r0, b1, b2
//       branch r0, b1, b2              b1: prologue
//   b1: call @f               ==>          call @f
//       jump b2                            epilogue
//   b2: epilogue                           jump b2
//       ret                            b2: ret
#pragma once

#include "ir/control_flow.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat {

class ShrinkWrapper {
public:
  ShrinkWrapper(Function &function, const ControlFlow &flow) : function_(function), flow_(flow) {}

  /// A block that dominates all the blocks that need the frame, and runs at most once. None if no block needs
  /// it.
  BlockId choosePrologueBlock(std::span<const BlockId> framed);
  /// Leads the edges that leave the frame through new blocks, and calls `addEpilogue` for each of those.
  void addExits(BlockId prologueBlock, llvm::function_ref<void(BlockId)> addEpilogue);

private:
  bool isSuitable(BlockId candidate);

  Function &function_;
  const ControlFlow &flow_;
  std::vector<BlockId> exits_; ///< The blocks outside the frame that edges from it lead to.
};

} // namespace pleat

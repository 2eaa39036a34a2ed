// An unwind directive holds for the instructions that follow it in memory, but the frame changes along the
// edges of the control flow graph. So a block that is placed after an epilogue, for one, must say again that
// the frame exists. This finds the unwind state at the head of each block, and restates it where the block
// before leaves another.
#pragma once

#include "ir/block_editor.h"
#include "target/machine.h"

namespace pleat {

class UnwindStates {
public:
  UnwindStates(const Target &target, Function &function, BlockEditor &editor)
      : target_(target), function_(function), editor_(editor) {}

  /// Every block but the entry must come after one of its predecessors in the function's order.
  void compute();
  /// The block comes next in memory. Inserts the directives that it needs at the editor's position.
  void enter(BlockId block);
  /// The block's code, or a copy of it, is now the last in memory.
  void leave(BlockId block) { current_ = exits_[block]; }

private:
  /// The canonical frame address is `base + offset`, and the registers in `saved` are in the frame.
  struct State {
    Register base;
    int32_t offset;
    RegisterSet saved;
    bool isSigned = false; ///< Of the return address.
  };
  uint32_t stateAfter(BlockId block);

  const Target &target_;
  Function &function_;
  BlockEditor &editor_;
  std::vector<State> states_;
  IdVector<BlockId, uint32_t> entries_, exits_; ///< These index states_.
  uint32_t current_ = 0;
  std::array<int32_t, RegisterSet::capacity> savedOffsets_ = {};
};

} // namespace pleat

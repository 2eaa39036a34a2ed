// Unwind directives hold from one instruction to the next in memory, but the frame follows the edges. This
// finds the state at the head of each block, and restates it where the block before leaves another.
#pragma once

#include "ir/block_editor.h"
#include "target/machine.h"

namespace pleat {

class UnwindStates {
public:
  UnwindStates(const Target &target, Function &function, BlockEditor &editor)
      : target_(target), function_(function), editor_(editor) {}

  /// Wants every block after one of its predecessors in the function's order.
  void compute();
  /// Appends to the schedule what the block needs, coming next in memory.
  void enter(BlockId block);
  /// The block's code has been appended, perhaps as a copy.
  void leave(BlockId block) { current_ = exits_[block]; }

private:
  struct State {
    Register base;
    int32_t offset;
    RegisterSet saved;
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

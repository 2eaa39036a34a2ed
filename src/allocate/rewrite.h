// Applies an Allocation to the function, in one walk. Operands become registers or are folded into memory
// operands, moves become instructions, and blocks lose their parameters. A critical edge with moves gets a
// block of its own.
#pragma once

#include "allocate/allocation.h"
#include "allocate/debug_notes.h"
#include "ir/block_editor.h"
#include "ir/control_flow.h"

namespace pleat {

class Rewriter {
public:
  Rewriter(const Target &target, Function &function, const ControlFlow &flow, DebugNotes &notes)
      : target_(target), function_(function), flow_(flow), notes_(notes) {}
  void run(const Allocation &allocation);

  /// For each call and return: the registers of its arguments, which its operands no longer list.
  IdVector<Value, RegisterSet> passed;

private:
  void rewriteBlock(BlockId block);
  void rewriteInstruction(Value instruction, size_t position);
  void splitEdge(EdgeId edge);
  void addMoves(Range moves);
  Value rematerialize(Value value, Location to);
  void foldConstant(Value instruction, const Fold &entry, Value load);
  void fold(Value instruction, const Fold &entry, Value anchor);
  Value spillSlotAddress(StackObjectId slot) { return function_.addressOf(slot, target_.machine().pointer); }

  const Target &target_;
  Function &function_;
  const ControlFlow &flow_;
  DebugNotes &notes_;
  BlockEditor editor_{function_};
  const Allocation *allocation_ = nullptr;
  const Allocation::Around *nextAround_ = nullptr;
  std::vector<EdgeId> criticalEdges_;
};

} // namespace pleat

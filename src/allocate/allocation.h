// What the allocator decides, before any code is changed: where each operand is, and which moves go where.
// The rewriter applies it.
#pragma once

#include "target/machine.h"

namespace pleat {

/// Where a value is: in a register, in a spill slot, or nowhere.
struct Location {
  static constexpr uint32_t firstSpillSlot = RegisterSet::capacity;
  /// The value is kept nowhere. Its instruction is repeated wherever it is needed.
  static constexpr uint32_t nowhere = ~0U;
  uint32_t index = nowhere;

  static Location of(Register reg) { return {static_cast<uint32_t>(reg)}; }
  static Location of(StackObjectId slot) { return {firstSpillSlot + slot.index}; }
  bool isRegister() const { return index < firstSpillSlot; }
  bool isRematerialized() const { return index == nowhere; }
  bool isSpillSlot() const { return !isRegister() && !isRematerialized(); }
  Register asRegister() const { return static_cast<Register>(index); }
  StackObjectId asSpillSlot() const { return StackObjectId(index - firstSpillSlot); }
  bool operator==(const Location &) const = default;
};

/// A copy, spill, reload or rematerialization that takes one instruction. So one end is a register, unless a
/// rematerialized value can be written straight to a spill slot.
struct Move {
  Location from, to;
  Value value; ///< Gives the register class, and the instruction to repeat if `from` is nowhere.
  uint16_t bytes = 0;
};

struct Allocation {
  /// The location of each register operand, by its position in Function::values. An operand in a spill slot
  /// is folded into its instruction, and so is the pooled constant behind a rematerialized input. An
  /// instruction whose output is nowhere is dropped.
  std::vector<Location> operands;
  std::vector<Move> moves;

  /// The moves before and after an instruction: two runs of `moves`, each in the order of execution.
  struct Around {
    Value instruction;
    Range before, after;
  };
  std::vector<Around> aroundInstructions; ///< In the order of the code; only those that have moves.
  IdVector<EdgeId, Range> onEdges;        ///< Runs of `moves`.
};

} // namespace pleat

// Tells the debug information what the registers no longer show: which value an instruction defines, and
// which spill slot it touches. debug/contents.h follows the values from there.
#pragma once

#include "allocate/allocation.h"
#include "ir/function_debug_info.h"

namespace pleat {

class DebugNotes {
public:
  DebugNotes(const Target &target, const Function &function) : target_(target), function_(function) {}

  /// Numbers the values that the terms name. False if the function has no debug information.
  bool start();
  bool isWatched(Value value) const { return numberOf(value) != 0; }

  void noteArrival(BlockId block, Value parameter, Location location);
  /// For an instruction that still has values as its operands.
  void noteOutputs(Value instruction, const Allocation &allocation);
  // These two also accept a function without debug information.
  void noteDefinition(Value instruction, Value value, Location location, bool isFirstOperand) {
    if (info_)
      addDefinition(instruction, value, location, isFirstOperand);
  }
  void noteTransfer(Value instruction, const Move &move) {
    if (info_ && (move.from.isSpillSlot() || move.to.isSpillSlot()))
      addTransfer(instruction, move);
  }

private:
  uint32_t numberOf(Value value) const { return value.index < numbers_.size() ? numbers_[value] : 0; }
  /// The registers of a stack change their names with every push and pop, so nothing is followed there.
  bool isInStack(Location location) const {
    return location.isRegister() &&
           target_.registerClasses[target_.info(location.asRegister()).registerClass].isStack;
  }
  void addDefinition(Value instruction, Value value, Location location, bool isFirstOperand);
  void addTransfer(Value instruction, const Move &move);

  const Target &target_;
  const Function &function_;
  FunctionDebugInfo *info_ = nullptr;
  IdVector<Value, uint32_t> numbers_;
};

} // namespace pleat

// The values and the states of the selected code, as variables.
#pragma once

#include "check/symbols.h"

namespace pleat::check {

class SelectedValues : Versions {
public:
  SelectedValues(const Versions &versions, const FrameMap &map, Equalities &equalities, Symbols &symbols,
                 StateSet usedStates);

  /// The reads and writes that follow go to this script.
  void recordIn(Equalities::Script &script) { script_ = &script; }

  /// The term has only the bytes that the value's type gives a meaning.
  Term read(Value value);
  void write(Value value, Term term);
  Term addressOf(const Node &stackAddress);
  Term readState(unsigned state) { return equalities_.read(*script_, states_[state]); }
  void writeStates(StateSet states, Term term);
  /// The stack pointer, as it must be at a call.
  Term readStackPointer() { return equalities_.read(*script_, stackPointer_); }
  void writeStackPointer(Term term) { Equalities::write(*script_, stackPointer_, term); }
  /// Notes what an Entry will find in the register.
  void arrive(Register reg, Term term) { Equalities::write(*script_, arrivalIn(reg), term); }

  /// For an Entry or a MoveStackAddress.
  void define(Value instruction);
  void take(EdgeId edge);

private:
  bool testsBeforeSetting(BlockId block) const;
  uint32_t bytesOf(Value value) const;
  VariableId variableOf(Value value);
  VariableId arrivalIn(Register reg);

  const FrameMap &map_;
  Equalities &equalities_;
  Symbols &symbols_;
  const StateSet usedStates_;
  Equalities::Script *script_ = nullptr;
  IdVector<Value, VariableId> variables_;
  std::vector<VariableId> states_;
  IdVector<BlockId, uint8_t> inheritsStates_; ///< It tests a condition that an earlier block has set.
  std::map<Register, VariableId> arrivals_;
  VariableId stackPointer_;
};

} // namespace pleat::check

// The register operands of selected instructions, as the allocator sees them.
#pragma once

#include "target/machine.h"

#include <algorithm>

namespace pleat {

struct OperandView {
  uint32_t position; ///< In Function::values.
  uint8_t slot;      ///< noIndex for an argument or a result of a call, a return or the Entry.
  Slot::Role role;
  Register fixed; ///< The only register that will do, if any.
  bool isInRun = false;

  /// Its value is moved into its register just before the instruction, or out of it just after.
  bool isPinned() const { return fixed != Register::None || isInRun; }
  bool isOutput() const { return role < Slot::Role::Input; }
};

/// Calls `visit(OperandView, Value)` for each operand that names a value.
template <class Visitor>
void forEachRegisterOperand(const Target &target, const Function &function, Value instruction,
                            Visitor visit) {
  const Node &node = function[instruction];
  const auto slots = slotsOf(target, function, node);
  uint32_t position = node.operands.first;
  const uint32_t end = node.operands.end();
  for (size_t index = 0; index < slots.size(); ++index, ++position)
    if (const Value value = function.values[position];
        slots[index].role != Slot::Role::Other && value.isNode())
      visit(OperandView{position, static_cast<uint8_t>(index), slots[index].role, slots[index].fixed,
                        slots[index].runPosition != 0},
            value);
  for (unsigned pair = 0; position < end; position += 2, ++pair) {
    const auto role =
        pair < (node.flags & MachineFlags::outputPairMask) ? Slot::Role::Output : Slot::Role::Input;
    visit(OperandView{position + 1, noIndex, role, function.values[position].asRegister()},
          function.values[position + 1]);
  }
}

/// The input that must be in the same register as this output, or none.
inline Value tiedInputOf(const Target &target, const Function &function, Value instruction,
                         unsigned outputSlot) {
  const Slot &slot = slotsOf(target, function, function[instruction])[outputSlot];
  return slot.role == Slot::Role::TiedOutput ? function.operand(instruction, slot.tie) : Value();
}

/// Whether the tied input is another input too, of a form that overwrites the tied register before it has
/// read its other inputs. The value is then needed in two registers.
inline bool isReadTwiceApart(const Target &target, const Function &function, Value instruction, Value tied) {
  const Op op = function[instruction].op;
  return !isGeneric(op) && target.form(op).hasEarlyTie &&
         std::ranges::count(function.operands(instruction), tied) > 1;
}

} // namespace pleat

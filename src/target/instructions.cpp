#include "target/instructions.h"

#include <algorithm>

namespace pleat {

Value createInstruction(const Target &target, Function &function, Op op, Register output,
                        std::initializer_list<Value> inputs, const MachineAddress &address) {
  const Form &form = target.form(op);
  const Value node = function.create(op, Type(), {}, Node::pack(0, address.displacement));
  function[node].operands.count = form.slots.count;
  function.values.resize(function[node].operands.end());
  const std::span<Value> slots = function.operands(node);
  const Value *input = inputs.begin();
  for (const Operand &operand : form.operands.of(target.operands)) {
    if (operand.outputSlot != noIndex)
      slots[operand.outputSlot] = Value::of(output);
    if (operand.kind == Operand::Kind::Address) {
      slots[operand.inputSlot + baseSlot] = address.base;
      slots[operand.inputSlot + indexSlot] = address.index;
      slots[operand.inputSlot + anchorSlot] = address.anchor;
    } else if (operand.inputSlot != noIndex) {
      assert(input != inputs.end());
      slots[operand.inputSlot] = *input++;
    }
  }
  return node;
}

const AddressMode &addressModeOf(const Target &target, Op form) {
  const auto operands = target.form(form).operands.of(target.operands);
  return target.addressModes[std::ranges::find(operands, Operand::Kind::Address, &Operand::kind)->detail];
}

bool holdsDisplacement(const Target &target, Op form, int64_t displacement) {
  const AddressMode &mode = addressModeOf(target, form);
  return displacement >= mode.min && displacement <= mode.max &&
         (mode.multipleOf <= 1 || displacement % mode.multipleOf == 0);
}

} // namespace pleat

#include "target/short_forms.h"

#include "target/immediates.h"

namespace pleat {
namespace {

bool suitsShortSlot(const Target &target, const Slot &slot, Value value) {
  if (value.isRegister())
    return target.takes(slot, value.asRegister());
  return !value ||
         !(target.registersOf(slot) & target.registerClasses[slot.registerClass].allocatable).empty();
}

bool suitsShortAddress(const Instruction &instruction, const AddressMode &mode, const Slot *slots,
                       const Value *parts) {
  const Target &target = instruction.target;
  if (parts[indexSlot] ? (mode.scales >> instruction.scaleLog2() & 1) == 0 : mode.needsIndex)
    return false;
  // The frame is not laid out yet. Its busiest objects will lie nearest to the stack pointer.
  if (parts[anchorSlot])
    return instruction.function[parts[anchorSlot]].op == Op::StackAddress &&
           target.takes(slots[baseSlot], target.machine().stackPointer);
  return (parts[baseSlot] || !mode.needsBase) && mode.holdsDisplacement(instruction.displacement());
}

} // namespace

bool fitsShortForm(const Instruction &instruction, const ShortForm &entry, ShortSlots &slots) {
  const Target &target = instruction.target;
  const Function &function = instruction.function;
  const Form &form = target.form(entry.form);
  if ((form.features & ~function.attributes.features) != 0)
    return false;
  const Slot *const kinds = &target.slots[form.slots.first];
  for (unsigned slot = 0; slot < instruction.form.slots.count; ++slot) {
    const Value value = instruction.slots[slot];
    if (const unsigned to = entry.slots[slot]; to != noIndex) {
      if (kinds[to].role != Slot::Role::Other && !suitsShortSlot(target, kinds[to], value))
        return false;
      slots[to] = value;
    } else if (value.isRegister() ? value.asRegister() != target.machine().zero
                                  : !function.isConstant(value, 0)) {
      return false;
    }
  }
  for (const Operand &operand : form.operands.of(target.operands)) {
    if (operand.inputSlot == noIndex)
      continue;
    const Value &input = slots[operand.inputSlot];
    if (operand.kind == Operand::Kind::Immediate) {
      if (!function.isConstant(input) ||
          !holdsNumber(target.computedNumbers, target.immediates[operand.detail], function[input].immediate))
        return false;
    } else if (operand.kind == Operand::Kind::Address) {
      if (!suitsShortAddress(instruction, target.addressModes[operand.detail], kinds + operand.inputSlot,
                             &input))
        return false;
    } else if (operand.outputSlot != noIndex && input.isRegister() && input != slots[operand.outputSlot]) {
      return false;
    }
  }
  return true;
}

Instruction Shortened::shorten(const Instruction &original) {
  for (const ShortForm &entry : original.form.shortForms.of(original.target.shortForms))
    if (fitsShortForm(original, entry, slots_)) {
      Instruction shortest(original.target, original.function, original.node,
                           original.target.form(entry.form));
      shortest.slots = slots_.data();
      return shortest;
    }
  return original;
}

} // namespace pleat

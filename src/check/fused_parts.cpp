#include "check/fused_parts.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::check {

Unfuser::Unfuser(const Target &target) : target_(target) {
  for (const Fusion &fusion : target.fusions)
    byForm_.try_emplace(static_cast<unsigned>(fusion.form), &fusion);
}

FusedParts Unfuser::addParts(Function &laidOut) const {
  FusedParts parts;
  for (const BlockId block : laidOut.order)
    for (const Value instruction : laidOut.code(block))
      if (byForm_.contains(static_cast<unsigned>(laidOut[instruction].op)) &&
          !parts.contains(instruction.index))
        split(laidOut, instruction, parts[instruction.index]);
  return parts;
}

void Unfuser::split(Function &function, Value instruction, llvm::SmallVectorImpl<Value> &parts) const {
  const Fusion *fusion = byForm_.lookup(static_cast<unsigned>(function[instruction].op));
  if (!fusion)
    return parts.push_back(instruction);
  for (const Fusion::Part &part : fusion->parts)
    split(function, createPart(function, instruction, part), parts);
}

Value Unfuser::createPart(Function &function, Value fused, const Fusion::Part &part) const {
  const Node whole = function[fused];
  const Form &form = target_.form(part.form);
  llvm::SmallVector<Value, 8> slots(form.slots.count);
  int32_t displacement = 0;
  for (const auto [operand, place] : llvm::zip(form.operands.of(target_.operands), part.places)) {
    if (place == noIndex) {
      slots[operand.inputSlot] = function.constant(i64, part.number);
      continue;
    }
    const Operand &origin = target_.operands[target_.form(whole.op).operands.first + place];
    if (operand.outputSlot != noIndex)
      slots[operand.outputSlot] = function.operand(fused, origin.outputSlot);
    if (operand.inputSlot == noIndex)
      continue;
    const bool isAddress = origin.kind == Operand::Kind::Address;
    for (unsigned slot = 0; slot < (isAddress ? addressSlotCount : 1); ++slot)
      slots[operand.inputSlot + slot] = function.operand(fused, origin.inputSlot + slot);
    if (isAddress)
      displacement = whole.offset() + part.number;
    if (Value &number = slots[operand.inputSlot]; operand.kind == Operand::Kind::Immediate && part.negates)
      number = function.constant(i64, -function[number].immediate);
  }
  return function.create(part.form, Type(), slots, Node::pack(whole.index(), displacement));
}

} // namespace pleat::check

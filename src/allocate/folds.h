// Looks in the target's fold table for a form that takes a spilled operand straight from memory.
#pragma once

#include "target/instructions.h"

namespace pleat {

/// The fold that puts a spill slot in place of the register in the form's `slot`, or null. `transfer` is how
/// the value is spilled: a fold may read fewer bytes than that, but must write exactly as many.
inline const Fold *findFold(const Target &target, const Form &form, unsigned slot, const Transfer &transfer,
                            FeatureSet features) {
  for (const Fold &fold : form.folds.of(target.folds)) {
    const Operand &operand = target.operands[form.operands.first + fold.operand];
    if (fold.kind == Fold::Kind::Broadcast)
      continue;
    const bool isLoad = fold.kind == Fold::Kind::Load;
    if ((isLoad ? operand.inputSlot : operand.outputSlot) == slot &&
        (!isLoad || operand.outputSlot == noIndex) &&
        (isLoad ? fold.bytes <= transfer.bytes : fold.bytes == transfer.bytes) &&
        fold.alignment <= transfer.alignment && (target.form(fold.form).features & ~features) == 0)
      return &fold;
  }
  return nullptr;
}

/// The forms that copy, spill and reload the value.
inline const Transfer &transferFor(const Target &target, const Function &function, Value value) {
  const Type type = function.typeOf(value);
  return transferFor(target, target.registerClassOf(type), type.bytes(), function.attributes.features);
}

/// The fold for an operand that is not in a register, or null. A rematerialized value has no spill slot, and
/// can be folded only if it is loaded from the constant pool.
inline const Fold *findFold(const Target &target, const Function &function, Op form, unsigned slot,
                            Value value, bool isRematerialized) {
  const Transfer &transfer = transferFor(target, function, value);
  const Fold *fold = findFold(target, target.form(form), slot, transfer, function.attributes.features);
  if (!fold || !isRematerialized)
    return fold;
  const Node &load = function[value];
  return fold->kind == Fold::Kind::Load && !isGeneric(load.op) &&
                 (load.flags & MachineFlags::isPooled) != 0 && load.type.bytes() == transfer.bytes &&
                 &addressModeOf(target, load.op) == &addressModeOf(target, fold->form)
             ? fold
             : nullptr;
}

} // namespace pleat

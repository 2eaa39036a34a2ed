// What the allocator decides, before any code is changed: where each operand is, and which moves go where.
// The checker proves it, and the rewriter applies it.
#pragma once

#include "target/instructions.h"

namespace pleat {

struct Location {
  static constexpr uint32_t firstSlot = RegisterSet::capacity;
  /// Nowhere: the value is made again by repeating its instruction.
  static constexpr uint32_t remade = ~0U;
  uint32_t index = remade;

  static Location of(Register reg) { return {static_cast<uint32_t>(reg)}; }
  static Location of(StackObjectId slot) { return {firstSlot + slot.index}; }
  bool isRegister() const { return index < firstSlot; }
  bool isRemade() const { return index == remade; }
  bool isSlot() const { return !isRegister() && !isRemade(); }
  Register asRegister() const { return static_cast<Register>(index); }
  StackObjectId asSlot() const { return StackObjectId(index - firstSlot); }
  bool operator==(const Location &) const = default;
};

/// One instruction: at least one end is a register, unless a remade value goes straight to a slot.
struct Move {
  Location from, to;
  Value value; ///< What is remade.
  uint16_t bytes = 0;
};

struct Allocation {
  /// For each register operand, by its position in Function::values. An operand in a slot is folded into
  /// its instruction, and so is the constant behind an input that is remade. An instruction whose output is
  /// remade is dropped.
  std::vector<Location> operands;
  std::vector<Move> moves;

  /// Runs of `moves`, which happen one after the other.
  struct Around {
    Value instruction;
    Range before, after;
  };
  std::vector<Around> aroundInstructions; ///< In the order of the code; only those that have moves.
  IdVector<EdgeId, Range> onEdges;
};

/// The entry of the fold table that puts a spill slot in place of a register, or null. It reads no more than
/// the transfer would, and if it writes, it writes just as much.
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

inline const Transfer &transferFor(const Target &target, const Function &function, Value value) {
  const Type type = function.typeOf(value);
  return transferFor(target, target.registerClassOf(type), type.bytes(), function.attributes.features);
}

/// The same for an input whose home is its slot or, if it is remade, the constant that it is loaded from.
inline const Fold *findFold(const Target &target, const Function &function, Op form, unsigned slot,
                            Value value, bool isRemade) {
  const Transfer &transfer = transferFor(target, function, value);
  const Fold *fold = findFold(target, target.form(form), slot, transfer, function.attributes.features);
  if (!fold || !isRemade)
    return fold;
  const Node &load = function[value];
  return fold->kind == Fold::Kind::Load && !isGeneric(load.op) &&
                 (load.flags & MachineFlags::isPooled) != 0 && load.type.bytes() == transfer.bytes &&
                 &addressModeOf(target, load.op) == &addressModeOf(target, fold->form)
             ? fold
             : nullptr;
}

} // namespace pleat

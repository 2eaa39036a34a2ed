// The forward walk of the copy remover. It also finds the registers that each block reads and writes.
#include "allocate/copies.h"

#include <algorithm>

namespace pleat {

void CopyRemover::Equalities::add(const Equality &equality) {
  if (count == list.size())
    std::ranges::copy(all().last(--count), list.begin());
  list[count++] = equality;
  mentioned.insert(equality.copy);
  if (!equality.slot)
    mentioned.insert(equality.original);
}

void CopyRemover::Equalities::forget(auto isStale) {
  count = std::remove_if(list.begin(), list.begin() + count, isStale) - list.begin();
  if (count == 0)
    mentioned = {};
}

/// Notes the equality that a copy, spill or reload makes. False if it holds already, so that the transfer can
/// go.
bool CopyRemover::noteTransfer(Value transfer, Equalities &known) {
  const Node &node = function_[transfer];
  const Form &form = target_.form(node.op);
  const auto operands = function_.operands(transfer);
  Equality made{Register::None, Register::None, static_cast<uint16_t>(node.type.bytes()), {}};
  if (form.addressSlot == noIndex) {
    made.copy = operands[0].asRegister();
    made.original = operands[1].asRegister();
  } else {
    made.copy = operands[form.addressSlot == 0 ? addressSlotCount : 0].asRegister();
    made.slot = StackObjectId(function_[operands[form.addressSlot + anchorSlot]].index());
  }
  for (const Equality &old : known.all())
    if (old.bytes >= made.bytes && old.slot == made.slot &&
        ((old.copy == made.copy && old.original == made.original) ||
         (old.copy == made.original && old.original == made.copy)))
      return false;
  if (form.is(Form::Stores))
    known.forget([&](const Equality &old) { return old.slot == made.slot; });
  else if (known.mentioned.contains(made.copy))
    known.forget([&](const Equality &old) { return old.copy == made.copy || old.original == made.copy; });
  // Inline assembly may have an operand in a reserved register, which other instructions cannot all take.
  if (tracked_.contains(made.copy) && (made.slot || tracked_.contains(made.original)))
    known.add(made);
  return true;
}

/// Lets the instruction read the originals of the copies among its inputs.
void CopyRemover::readOriginals(Value instruction, const Equalities &known) {
  const Node &node = function_[instruction];
  if (isGeneric(node.op) || target_.form(node.op).hasEarlyTie)
    return;
  const auto slots = target_.form(node.op).slots.of(target_.slots);
  const auto operands = function_.operands(instruction);
  for (size_t index = 0; index < slots.size(); ++index) {
    if (slots[index].role == Slot::Role::EarlyOutput)
      return;
    if (slots[index].role != Slot::Role::Input || slots[index].isPinned() || !operands[index].isRegister() ||
        !general_.contains(operands[index].asRegister()))
      continue;
    for (const Equality &equality : known.all())
      if (equality.copy == operands[index].asRegister() && !equality.slot) {
        if ((!isCopy(node) || Value::of(equality.original) != operands[0]) &&
            target_.takes(slots[index], equality.original))
          operands[index] = Value::of(equality.original);
        break;
      }
  }
}

void CopyRemover::propagate(BlockId block) {
  BlockFacts &facts = facts_[block];
  Equalities known = inherited_[facts.inherited];
  const std::span<const Value> code = editor_.open(block);
  for (size_t position = 0; position < code.size(); ++position) {
    const Value instruction = code[position];
    const Node &node = function_[instruction];
    Footprint<RegisterSet> registers = registersOf(instruction);
    // The register with a call's target must stay, since its convention or an epilogue may depend on it.
    if (!(registers.reads & known.mentioned).empty() && !isGeneric(node.op) &&
        !target_.form(node.op).is(Form::Calls | Form::Jumps)) {
      readOriginals(instruction, known);
      registers = registersOf(instruction);
    }
    const RegisterSet changed = registers.changes();
    if (isFormWith(node, MachineFlags::isTransfer)) {
      if (!noteTransfer(instruction, known)) {
        editor_.remove(position);
        continue;
      }
      facts.hasCopies |= isCopy(node);
    } else if (known.count != 0) {
      if (!(changed & known.mentioned).empty())
        known.forget([&](const Equality &old) {
          return changed.contains(old.copy) || (!old.slot && changed.contains(old.original));
        });
      if (const Convention *called = calledConvention(target_, node); called && called->preservedBytes != 0)
        known.forget([&](const Equality &old) { return old.bytes > called->preservedBytes; });
      // An instruction into which a spill has been folded writes a spill slot too.
      if (query_.effectsOf(instruction).any(Effects::WritesMemory))
        if (const StackObjectId stored = query_.memoryOf(instruction).stackObject)
          known.forget([&](const Equality &old) { return old.slot == stored; });
    }
    facts.liveIn = facts.liveIn | (registers.reads - facts.written);
    facts.written = facts.written | changed;
  }
  editor_.commit();
  // The moves that follow the call do not happen on the way to the landing pad.
  if (function_[function_.terminator(block)].op == Op::Try) {
    facts.written = {};
    facts.hasCopies = false;
  }
  if (known.count == 0)
    return;
  const auto position = static_cast<uint32_t>(inherited_.size());
  for (const EdgeId edge : function_.successors(block))
    if (isOnlyWayIn(block, edge)) {
      facts_[function_[edge].to].inherited = position;
      inherited_.resize(position + 1, known);
    }
}

} // namespace pleat

#include "allocate/copies.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <ranges>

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

CopyRemover::CopyRemover(PassContext &context)
    : target_(context.target), function_(context.function), flow_(context.controlFlow),
      query_(target_, context.module, function_) {
  for (const RegisterClass &registers : target_.registerClasses) {
    for (const Register reg : registers.extraRegisters.of(target_.registerLists))
      tracked_.insert(reg);
    if (!registers.isStack)
      for (const Register reg : registers.allocationOrder.of(target_.registerLists))
        tracked_.insert(reg);
  }
  general_ = tracked_ & target_.registerClasses[target_.registerClassOf(target_.machine().pointer)].members;
}

void CopyRemover::run(const IdVector<Value, RegisterSet> &passed) {
  if (function_.attributes.callsReturnsTwice)
    return;
  passed_ = &passed;
  flow_.update(function_);
  facts_.assign(function_.blocks.size(), {});
  inherited_.resize(1);
  for (const BlockId block : function_.order)
    propagate(block);
  findLiveness();
  for (const BlockId block : function_.order)
    if (facts_[block].hasCopies)
      sweep(block);
}

/// An exception leaves its block before the end.
bool CopyRemover::isOnlyWayIn(BlockId block, EdgeId edge) const {
  return flow_.predecessors(function_[edge].to).size() == 1 &&
         (function_[function_.terminator(block)].op != Op::Try || edge == function_.successors(block)[0]);
}

/// False if the transfer changes nothing.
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
  if (tracked_.contains(made.copy))
    known.add(made);
  return true;
}

void CopyRemover::readOriginals(Value instruction, const Equalities &known) {
  const Node &node = function_[instruction];
  if (isGeneric(node.op))
    return;
  const auto slots = target_.form(node.op).slots.of(target_.slots);
  const auto operands = function_.operands(instruction);
  for (size_t index = 0; index < slots.size(); ++index) {
    if (slots[index].role == Slot::Role::EarlyOutput)
      return;
    if (slots[index].role != Slot::Role::Input || slots[index].fixed != Register::None ||
        !operands[index].isRegister() || !general_.contains(operands[index].asRegister()))
      continue;
    for (const Equality &equality : known.all())
      if (equality.copy == operands[index].asRegister() && !equality.slot) {
        if (!isCopy(node) || Value::of(equality.original) != operands[0])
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
    // A call's target is where its convention, or the epilogue before a tail call, wants it.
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

RegisterSet CopyRemover::liveOutOf(BlockId block) const {
  RegisterSet live;
  for (const EdgeId edge : function_.successors(block))
    live = live | facts_[function_[edge].to].liveIn;
  return live;
}

/// What has not settled after a few rounds counts as live everywhere.
void CopyRemover::findLiveness() {
  constexpr unsigned maxRounds = 12;
  for (unsigned round = 0; round < maxRounds; ++round) {
    bool isSettled = true;
    for (const BlockId block : function_.order | std::views::reverse) {
      BlockFacts &facts = facts_[block];
      const RegisterSet added = liveOutOf(block) - facts.written - facts.liveIn;
      facts.liveIn = facts.liveIn | added;
      if (round == 0 || !added.empty())
        for (const ControlFlow::Predecessor &from : flow_.predecessors(block))
          isSettled &= flow_.position(from.block) < flow_.position(block);
    }
    if (isSettled)
      return;
  }
  for (BlockFacts &facts : facts_)
    facts.liveIn = query_.allRegisters();
}

/// If the instruction makes what a later copy takes away, it takes over that copy's destination.
bool CopyRemover::writeDirectly(Value instruction, const Footprint<RegisterSet> &registers) {
  const Node &node = function_[instruction];
  const bool isPlain = node.op == Op::MoveStackAddress ||
                       (!isGeneric(node.op) && target_.form(node.op).outputCount == 1 &&
                        target_.slots[target_.form(node.op).slots.first].role == Slot::Role::Output &&
                        target_.slots[target_.form(node.op).slots.first].fixed == Register::None &&
                        !target_.form(node.op).is(Form::Calls));
  for (const LastCopy &copy : lastCopies_)
    if (isPlain && function_.operand(instruction, 0) == Value::of(copy.from)) {
      function_.operands(instruction)[0] = Value::of(copy.to);
      editor_.remove(copy.position);
      lastCopies_.clear();
      return true;
    }
  const RegisterSet touched = registers.reads | registers.changes();
  llvm::erase_if(lastCopies_, [&](const LastCopy &copy) {
    return touched.contains(copy.from) || touched.contains(copy.to);
  });
  return false;
}

bool CopyRemover::sink(Value copy, BlockId block) {
  const Register to = function_.operand(copy, 0).asRegister(), from = function_.operand(copy, 1).asRegister();
  BlockId wanting;
  for (const EdgeId edge : function_.successors(block)) {
    if (!facts_[function_[edge].to].liveIn.contains(to))
      continue;
    if (wanting || !isOnlyWayIn(block, edge))
      return false;
    wanting = function_[edge].to;
  }
  if (!wanting)
    return false;
  facts_[wanting].liveIn.erase(to);
  facts_[wanting].liveIn.insert(from);
  facts_[wanting].hasCopies |= function_[function_.terminator(wanting)].op != Op::Try;
  sunk_.emplace_back(wanting, copy);
  return true;
}

void CopyRemover::sweep(BlockId block) {
  const std::span<const Value> code = editor_.open(block);
  const bool branches = function_[block].successors.count == 2;
  RegisterSet live = liveOutOf(block), readLater, writtenLater;
  lastCopies_.clear();
  sunk_.clear();
  for (size_t position = code.size(); position-- > 0;) {
    const Value instruction = code[position];
    Footprint<RegisterSet> registers = registersOf(instruction);
    if (!lastCopies_.empty() && writeDirectly(instruction, registers)) {
      const Register old = *registers.writes;
      registers = registersOf(instruction);
      live = live | registers.changes();
      writtenLater.insert(old);
    }
    if (isCopy(function_[instruction])) {
      const Register to = *registers.writes, from = *registers.reads;
      if (tracked_.contains(to) && (!live.contains(to) || to == from)) {
        editor_.remove(position);
        continue;
      }
      if (branches && general_.contains(to) && !(readLater | writtenLater).contains(to) &&
          !writtenLater.contains(from) && sink(instruction, block)) {
        editor_.remove(position);
        live = (live - registers.changes()) | registers.reads;
        continue;
      }
      if (general_.contains(to) && !live.contains(from))
        lastCopies_.push_back({from, to, position});
    }
    live = (live - registers.changes()) | registers.reads;
    readLater = readLater | registers.reads;
    writtenLater = writtenLater | registers.changes();
  }
  editor_.commit();
  for (const EdgeId edge : function_.successors(block)) {
    editor_.open(function_[edge].to);
    for (const auto &[wanting, copy] : sunk_ | std::views::reverse)
      if (wanting == function_[edge].to)
        editor_.add(copy);
    editor_.commit();
  }
}

} // namespace pleat

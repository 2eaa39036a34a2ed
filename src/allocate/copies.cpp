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

CopyRemover::CopyRemover(const Target &target, Function &function, ControlFlow &flow)
    : target_(target), function_(function), flow_(flow) {
  for (const RegisterClass &registers : target.registerClasses) {
    all_ = all_ | registers.members;
    for (const Register reg : registers.extraRegisters.of(target.registerLists)) {
      all_.insert(reg);
      tracked_.insert(reg);
    }
    if (!registers.isStack)
      for (const Register reg : registers.allocationOrder.of(target.registerLists))
        tracked_.insert(reg);
  }
  general_ = tracked_ & target.registerClasses[target.registerClassOf(target.machine().pointer)].members;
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

inline CopyRemover::Access CopyRemover::accessOf(Value instruction) const {
  const Node &node = function_[instruction];
  Access access;
  unsigned outputs = node.op == Op::MoveStackAddress ? 1 : 0;
  if (!isGeneric(node.op)) {
    const Form &form = target_.form(node.op);
    outputs = form.outputCount;
    if (form.is(Form::Calls))
      access.writes = all_ - calledConvention(target_, node)->preserved;
    if (form.is(Form::Calls) || (node.flags & MachineFlags::leavesFunction) != 0)
      access.reads = (*passed_)[instruction];
  } else if (has(node.op, OpInfo::HasEffects)) {
    return {all_, all_};
  }
  const Value *operands = &function_.values[node.operands.first];
  for (unsigned slot = 0; slot < node.operands.count; ++slot)
    if (operands[slot].isRegister())
      (slot < outputs ? access.writes : access.reads).insert(operands[slot].asRegister());
  return access;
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
  Range &code = function_[block].code;
  uint32_t kept = code.first;
  for (const Value instruction : function_.code(block)) {
    const Node &node = function_[instruction];
    Access access = accessOf(instruction);
    // A call's target is where its convention, or the epilogue before a tail call, wants it.
    if (!(access.reads & known.mentioned).empty() && !isGeneric(node.op) &&
        !target_.form(node.op).is(Form::Calls | Form::Jumps)) {
      readOriginals(instruction, known);
      access = accessOf(instruction);
    }
    if (isTransfer(node)) {
      if (!noteTransfer(instruction, known))
        continue;
      facts.hasCopies |= isCopy(node);
    } else if (known.count != 0) {
      if (!(access.writes & known.mentioned).empty())
        known.forget([&](const Equality &old) {
          return access.writes.contains(old.copy) || (!old.slot && access.writes.contains(old.original));
        });
      if (!isGeneric(node.op) && target_.form(node.op).is(Form::Stores) &&
          target_.form(node.op).addressSlot != noIndex)
        if (const Value anchor =
                function_.operand(instruction, target_.form(node.op).addressSlot + anchorSlot);
            anchor && function_[anchor].op == Op::StackAddress)
          known.forget([&](const Equality &old) { return old.slot.index == function_[anchor].index(); });
    }
    facts.liveIn = facts.liveIn | (access.reads - facts.written);
    facts.written = facts.written | access.writes;
    function_.schedule[kept++] = instruction;
  }
  code.count = kept - code.first;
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
    facts.liveIn = all_;
}

/// If the instruction makes what a later copy takes away, it takes over that copy's destination.
bool CopyRemover::writeDirectly(Value instruction, const Access &access) {
  const Node &node = function_[instruction];
  const bool isPlain = node.op == Op::MoveStackAddress ||
                       (!isGeneric(node.op) && target_.form(node.op).outputCount == 1 &&
                        target_.slots[target_.form(node.op).slots.first].role == Slot::Role::Output &&
                        target_.slots[target_.form(node.op).slots.first].fixed == Register::None &&
                        !target_.form(node.op).is(Form::Calls));
  for (const LastCopy &copy : lastCopies_)
    if (isPlain && function_.operand(instruction, 0) == Value::of(copy.from)) {
      function_.operands(instruction)[0] = Value::of(copy.to);
      function_.schedule[copy.position] = {};
      lastCopies_.clear();
      return true;
    }
  const RegisterSet touched = access.reads | access.writes;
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
  const Range code = function_[block].code;
  const bool branches = function_[block].successors.count == 2;
  RegisterSet live = liveOutOf(block), readLater, writtenLater;
  lastCopies_.clear();
  sunk_.clear();
  for (uint32_t position = code.end(); position-- > code.first;) {
    const Value instruction = function_.schedule[position];
    Access access = accessOf(instruction);
    if (!lastCopies_.empty() && writeDirectly(instruction, access)) {
      const Register old = *access.writes;
      access = accessOf(instruction);
      live = live | access.writes;
      writtenLater.insert(old);
    }
    if (isCopy(function_[instruction])) {
      const Register to = *access.writes, from = *access.reads;
      if (tracked_.contains(to) && (!live.contains(to) || to == from)) {
        function_.schedule[position] = {};
        continue;
      }
      if (branches && general_.contains(to) && !(readLater | writtenLater).contains(to) &&
          !writtenLater.contains(from) && sink(instruction, block)) {
        function_.schedule[position] = {};
        live = (live - access.writes) | access.reads;
        continue;
      }
      if (general_.contains(to) && !live.contains(from))
        lastCopies_.push_back({from, to, position});
    }
    live = (live - access.writes) | access.reads;
    readLater = readLater | access.reads;
    writtenLater = writtenLater | access.writes;
  }
  const auto remaining = code.of(function_.schedule);
  function_[block].code.count -= std::ranges::remove(remaining, Value()).size();
  for (const EdgeId edge : function_.successors(block)) {
    const BlockId to = function_[edge].to;
    const auto first = static_cast<uint32_t>(function_.schedule.size());
    for (const auto &[wanting, copy] : sunk_ | std::views::reverse)
      if (wanting == to)
        function_.schedule.push_back(copy);
    if (function_.schedule.size() == first)
      continue;
    const Range old = function_[to].code;
    for (uint32_t position = old.first; position < old.end(); ++position)
      function_.schedule.push_back(function_.schedule[position]);
    function_[to].code = {first, static_cast<uint32_t>(function_.schedule.size() - first)};
  }
}

} // namespace pleat

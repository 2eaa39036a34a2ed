// The backward walk of the copy remover, and the liveness of registers that it needs.
#include "allocate/copies.h"

#include <llvm/ADT/STLExtras.h>

#include <ranges>

namespace pleat {

RegisterSet CopyRemover::liveOutOf(BlockId block) const {
  RegisterSet live;
  for (const EdgeId edge : function_.successors(block))
    live = live | facts_[function_[edge].to].liveIn;
  return live;
}

/// Completes each block's liveIn. If that takes more than a few rounds, every register counts as live
/// everywhere.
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

/// If the instruction defines the source of one of lastCopies_, it writes that copy's destination instead,
/// and the copy goes. Otherwise this forgets the copies whose registers it touches.
bool CopyRemover::writeDirectly(Value instruction, const Footprint<RegisterSet> &registers) {
  const Node &node = function_[instruction];
  const bool isPlain = node.op == Op::MoveStackAddress ||
                       (!isGeneric(node.op) && target_.form(node.op).outputCount == 1 &&
                        target_.slots[target_.form(node.op).slots.first].role == Slot::Role::Output &&
                        target_.slots[target_.form(node.op).slots.first].fixed == Register::None &&
                        !target_.form(node.op).is(Form::Calls));
  for (const LastCopy &copy : lastCopies_)
    if (isPlain && function_.operand(instruction, 0) == Value::of(copy.from) &&
        (isGeneric(node.op) || target_.takes(target_.slots[target_.form(node.op).slots.first], copy.to))) {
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

/// Moves the copy to the head of a successor, if just one needs it and has no other predecessor.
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

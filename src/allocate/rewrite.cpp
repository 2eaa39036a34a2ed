#include "allocate/rewrite.h"
#include "allocate/folds.h"

#include "allocate/operands.h"
#include "target/instructions.h"

namespace pleat {

void Rewriter::run(const Allocation &allocation) {
  allocation_ = &allocation;
  nextAround_ = allocation.aroundInstructions.data();
  criticalEdges_.clear();
  if (passed.size() < function_.nodes.size())
    passed.resize(function_.nodes.size());
  for (const BlockId block : function_.order)
    rewriteBlock(block);
  for (const EdgeId edge : criticalEdges_)
    splitEdge(edge);
  function_.parameters = {};
  function_.phase = Phase::Allocated;
}

/// The moves of an edge go before its jump or, after a branch, at the head of a successor that has no other
/// predecessor.
void Rewriter::rewriteBlock(BlockId block) {
  const std::span<const Value> code = editor_.open(block);
  const bool endsWithJump = function_[function_.terminator(block)].op == Op::Jump;
  if (const auto predecessors = flow_.predecessors(block); predecessors.size() == 1)
    if (function_[function_.terminator(predecessors[0].block)].op != Op::Jump)
      addMoves(allocation_->onEdges[predecessors[0].edge]);
  const auto *const lastAround =
      allocation_->aroundInstructions.data() + allocation_->aroundInstructions.size();
  for (size_t position = 0; position < code.size(); ++position) {
    const Value instruction = code[position];
    const Allocation::Around *around =
        nextAround_ != lastAround && nextAround_->instruction == instruction ? nextAround_++ : nullptr;
    editor_.seek(position);
    if (around)
      addMoves(around->before);
    if (endsWithJump && position + 1 == code.size())
      addMoves(allocation_->onEdges[function_.successors(block)[0]]);
    rewriteInstruction(instruction, position);
    if (around) {
      editor_.seek(position + 1);
      addMoves(around->after);
    }
  }
  editor_.commit();
  for (const EdgeId edge : function_.successors(block)) {
    function_[edge].arguments = {};
    if (!endsWithJump && !allocation_->onEdges[edge].empty() &&
        flow_.predecessors(function_[edge].to).size() > 1)
      criticalEdges_.push_back(edge);
  }
  function_[block].parameters = {};
}

void Rewriter::splitEdge(EdgeId edge) {
  const BlockId block = addJumpBlock(function_, function_[edge].to);
  function_[edge].to = block;
  editor_.open(block);
  addMoves(allocation_->onEdges[edge]);
  editor_.commit();
}

void Rewriter::rewriteInstruction(Value instruction, size_t position) {
  Node &node = function_[instruction];
  if (function_.debugInfo && !isRematerializable(node) && node.op != Op::Move)
    notes_.noteOutputs(instruction, *allocation_);
  if (node.op == Op::Entry)
    return editor_.remove(position);
  if (isRematerializable(node)) {
    // The original node must stay unchanged, since every rematerialization copies it.
    const Location to = allocation_->operands[node.operands.first];
    return to.isRematerialized() ? editor_.remove(position)
                                 : editor_.replace(position, rematerialize(instruction, to));
  }
  const Fold *entry = nullptr;
  Location home;
  Value folded;
  if (!isGeneric(node.op) && target_.form(node.op).is(Form::Calls | Form::Jumps)) {
    passed[instruction] = {};
    const auto pairs = function_.operands(instruction).subspan(target_.form(node.op).slots.count);
    for (size_t pair = node.flags & MachineFlags::outputPairMask; 2 * pair < pairs.size(); ++pair)
      passed[instruction].insert(pairs[2 * pair].asRegister());
  }
  const Value moved = node.op == Op::Move ? function_.operand(instruction, 0) : Value();
  node.operands.count = slotsOf(target_, function_, node).size();
  forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
    const Location location = allocation_->operands[operand.position];
    if (location.isRegister()) {
      function_.values[operand.position] = Value::of(location.asRegister());
    } else if (!entry) {
      entry = findFold(target_, function_, node.op, operand.slot, value, location.isRematerialized());
      home = location;
      folded = value;
      assert(entry);
    }
  });
  if (node.op == Op::Move) {
    const Value to = function_.operand(instruction, 0), from = function_.operand(instruction, 1);
    const Transfer &transfer = transferFor(target_, target_.info(to.asRegister()).registerClass,
                                           target_.machine().pointer.bytes(), function_.attributes.features);
    const Op form = copyFormFor(target_, transfer, to.asRegister(), from.asRegister());
    const Value copy = createInstruction(target_, function_, form, to.asRegister(), {from});
    editor_.replace(position, copy);
    function_.replace(instruction, copy);
    if (moved.isNode())
      notes_.noteDefinition(copy, moved, Location::of(to.asRegister()), true);
  } else if (entry) {
    if (home.isSpillSlot())
      fold(instruction, *entry, spillSlotAddress(home.asSpillSlot()));
    else
      foldConstant(instruction, *entry, folded);
  }
}

/// The instruction takes over the address of the load from the constant pool, and its memory descriptor.
void Rewriter::foldConstant(Value instruction, const Fold &entry, Value load) {
  fold(instruction, entry,
       function_.operand(load, target_.form(function_[load].op).addressSlot + anchorSlot));
  function_[instruction].immediate = function_[load].immediate;
}

/// Changes the instruction to the fold's form, with `anchor` as the address in place of one register.
void Rewriter::fold(Value instruction, const Fold &entry, Value anchor) {
  Node &node = function_[instruction];
  const Form &folded = target_.form(entry.form);
  const auto from = target_.form(node.op).operands.of(target_.operands),
             to = folded.operands.of(target_.operands);
  const Range slots{static_cast<uint32_t>(function_.values.size()), folded.slots.count};
  function_.values.resize(slots.end());
  const auto before = node.operands.of(function_.values), after = slots.of(function_.values);
  for (size_t index = 0; index < to.size(); ++index) {
    if (index == entry.operand) {
      after[to[index].inputSlot + anchorSlot] = anchor;
      continue;
    }
    if (to[index].inputSlot != noIndex)
      after[to[index].inputSlot] = before[from[index].inputSlot];
    if (to[index].outputSlot != noIndex)
      after[to[index].outputSlot] = before[from[index].outputSlot];
  }
  node.op = entry.form;
  node.operands = slots;
}

/// A copy of the value's instruction, memory descriptor included, that writes to `to`.
Value Rewriter::rematerialize(Value value, Location to) {
  const Value copy = function_.nodes.append(function_[value]);
  function_[copy].operands = function_.copyValues(function_[value].operands);
  if (to.isRegister())
    function_.operands(copy)[0] = Value::of(to.asRegister());
  else
    fold(copy,
         *findFold(target_, target_.form(function_[value].op), 0, transferFor(target_, function_, value),
                   function_.attributes.features),
         spillSlotAddress(to.asSpillSlot()));
  notes_.noteDefinition(copy, value, to, true);
  return copy;
}

void Rewriter::addMoves(Range moves) {
  for (const Move &move : moves.of(allocation_->moves)) {
    const RegisterClass &registers =
        target_.registerClasses[target_.registerClassOf(function_.typeOf(move.value))];
    // A register stack is only ever loaded and stored at its top.
    auto registerOf = [&](Location location) {
      return registers.isStack ? *registers.members : location.asRegister();
    };
    if (move.from.isRematerialized()) {
      editor_.add(
          rematerialize(move.value, move.to.isRegister() ? Location::of(registerOf(move.to)) : move.to));
      continue;
    }
    const Transfer &transfer = transferFor(target_, &registers - target_.registerClasses.data(), move.bytes,
                                           function_.attributes.features);
    Value made;
    if (move.from.isSpillSlot())
      made = createInstruction(target_, function_, transfer.load, registerOf(move.to), {},
                               {.anchor = spillSlotAddress(move.from.asSpillSlot())});
    else if (move.to.isSpillSlot())
      made = createInstruction(target_, function_, transfer.store, Register::None,
                               {Value::of(registerOf(move.from))},
                               {.anchor = spillSlotAddress(move.to.asSpillSlot())});
    else
      made = createInstruction(target_, function_, transfer.move, move.to.asRegister(),
                               {Value::of(move.from.asRegister())});
    function_[made].flags = MachineFlags::isTransfer;
    function_[made].type = i8.withLanes(transfer.bytes);
    notes_.noteTransfer(made, move);
    editor_.add(made);
  }
}

} // namespace pleat

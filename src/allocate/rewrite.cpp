#include "allocate/rewrite.h"

#include "allocate/live_ranges.h"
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

void Rewriter::rewriteBlock(BlockId block) {
  const auto first = static_cast<uint32_t>(function_.schedule.size());
  const Range code = function_[block].code;
  const bool endsWithJump = function_[function_.terminator(block)].op == Op::Jump;
  if (const auto predecessors = flow_.predecessors(block); predecessors.size() == 1)
    if (function_[function_.terminator(predecessors[0].block)].op != Op::Jump)
      addMoves(allocation_->onEdges[predecessors[0].edge]);
  const auto *const lastAround =
      allocation_->aroundInstructions.data() + allocation_->aroundInstructions.size();
  for (uint32_t position = code.first; position < code.end(); ++position) {
    const Value instruction = function_.schedule[position];
    const Allocation::Around *around =
        nextAround_ != lastAround && nextAround_->instruction == instruction ? nextAround_++ : nullptr;
    if (around)
      addMoves(around->before);
    if (endsWithJump && position + 1 == code.end())
      addMoves(allocation_->onEdges[function_.successors(block)[0]]);
    rewriteInstruction(instruction);
    if (around)
      addMoves(around->after);
  }
  for (const EdgeId edge : function_.successors(block)) {
    function_[edge].arguments = {};
    if (!endsWithJump && !allocation_->onEdges[edge].empty() &&
        flow_.predecessors(function_[edge].to).size() > 1)
      criticalEdges_.push_back(edge);
  }
  function_[block].parameters = {};
  function_[block].code = {first, static_cast<uint32_t>(function_.schedule.size() - first)};
}

void Rewriter::splitEdge(EdgeId edge) {
  const BlockId block = function_.addBlock();
  const auto first = static_cast<uint32_t>(function_.schedule.size());
  addMoves(allocation_->onEdges[edge]);
  function_.schedule.push_back(function_.create(Op::Jump, Type()));
  function_[block].code = {first, static_cast<uint32_t>(function_.schedule.size() - first)};
  const Edge onward{function_[edge].to};
  function_.setSuccessors(block, {&onward, 1});
  function_[edge].to = block;
  function_.order.push_back(block);
}

void Rewriter::rewriteInstruction(Value instruction) {
  Node &node = function_[instruction];
  if (node.op == Op::Entry)
    return;
  if (isRematerializable(node)) {
    // The original stays as it is, as the model for its copies.
    if (const Location to = allocation_->operands[node.operands.first]; !to.isRemade())
      function_.schedule.push_back(remake(instruction, to));
    return;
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
  node.operands.count = slotsOf(target_, function_, node).size();
  forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
    const Location location = allocation_->operands[operand.position];
    if (location.isRegister()) {
      function_.values[operand.position] = Value::of(location.asRegister());
    } else if (!entry) {
      entry = findFold(target_, function_, node.op, operand.slot, value, location.isRemade());
      home = location;
      folded = value;
      assert(entry);
    }
  });
  if (node.op == Op::Move) {
    const Value to = function_.operand(instruction, 0), from = function_.operand(instruction, 1);
    const Op form = transferFor(target_, target_.info(to.asRegister()).registerClass,
                                target_.machine().pointer.bytes(), function_.attributes.features)
                        .move;
    instruction = createInstruction(target_, function_, form, to.asRegister(), {from});
  } else if (entry) {
    if (home.isSlot())
      fold(instruction, *entry, slotAddress(home.asSlot()));
    else
      foldConstant(instruction, *entry, folded);
  }
  function_.schedule.push_back(instruction);
}

void Rewriter::foldConstant(Value instruction, const Fold &entry, Value load) {
  fold(instruction, entry,
       function_.operand(load, target_.form(function_[load].op).addressSlot + anchorSlot));
  function_[instruction].immediate = function_[load].immediate;
}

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

Value Rewriter::remake(Value value, Location to) {
  const Value copy = function_.nodes.append(function_[value]);
  function_[copy].operands = function_.copyValues(function_[value].operands);
  if (to.isRegister())
    function_.operands(copy)[0] = Value::of(to.asRegister());
  else
    fold(copy,
         *findFold(target_, target_.form(function_[value].op), 0, transferFor(target_, function_, value),
                   function_.attributes.features),
         slotAddress(to.asSlot()));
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
    if (move.from.isRemade()) {
      function_.schedule.push_back(
          remake(move.value, move.to.isRegister() ? Location::of(registerOf(move.to)) : move.to));
      continue;
    }
    const Transfer &transfer = transferFor(target_, &registers - target_.registerClasses.data(), move.bytes,
                                           function_.attributes.features);
    Value made;
    if (move.from.isSlot())
      made = createInstruction(target_, function_, transfer.load, registerOf(move.to), {},
                               {.anchor = slotAddress(move.from.asSlot())});
    else if (move.to.isSlot())
      made = createInstruction(target_, function_, transfer.store, Register::None,
                               {Value::of(registerOf(move.from))}, {.anchor = slotAddress(move.to.asSlot())});
    else
      made = createInstruction(target_, function_, transfer.move, move.to.asRegister(),
                               {Value::of(move.from.asRegister())});
    function_[made].flags = MachineFlags::isTransfer;
    function_[made].type = i8.withLanes(transfer.bytes);
    function_.schedule.push_back(made);
  }
}

} // namespace pleat

#include "target/instructions.h"

#include <algorithm>

namespace pleat {

Value createInstruction(const Target &target, Function &function, Op op, Register output,
                        std::initializer_list<Value> inputs, const MachineAddress &address) {
  const Form &form = target.form(op);
  const Value node = function.create(op, Type(), {}, Node::pack(0, address.displacement));
  function[node].operands.count = form.slots.count;
  function.values.resize(function[node].operands.end());
  const std::span<Value> slots = function.operands(node);
  const Value *input = inputs.begin();
  for (const Operand &operand : form.operands.of(target.operands)) {
    if (operand.outputSlot != noIndex)
      slots[operand.outputSlot] = Value::of(output);
    if (operand.kind == Operand::Kind::Address) {
      slots[operand.inputSlot + baseSlot] = address.base;
      slots[operand.inputSlot + indexSlot] = address.index;
      slots[operand.inputSlot + anchorSlot] = address.anchor;
    } else if (operand.inputSlot != noIndex) {
      assert(input != inputs.end());
      slots[operand.inputSlot] = *input++;
    }
  }
  return node;
}

const AddressMode &addressModeOf(const Target &target, const Form &form) {
  const auto operands = form.operands.of(target.operands);
  return target.addressModes[std::ranges::find(operands, Operand::Kind::Address, &Operand::kind)->detail];
}

bool holdsDisplacement(const Target &target, Op form, int64_t displacement) {
  return addressModeOf(target, form).holdsDisplacement(displacement);
}

bool isSameButForMode(const Target &target, Op form, Op other) {
  return form == other || std::ranges::any_of(target.form(form).otherModes.of(target.numbers),
                                              [&](uint32_t index) { return Target::formOp(index) == other; });
}

Op findOtherMode(const Target &target, Op form, FeatureSet features, llvm::function_ref<bool(Op)> suits) {
  for (const uint32_t index : target.form(form).otherModes.of(target.numbers))
    if ((target.forms[index].features & ~features) == 0 && suits(Target::formOp(index)))
      return Target::formOp(index);
  return noForm;
}

uint8_t conditionOnResult(const Target &target, const Function &function, Value instruction, size_t test,
                          unsigned bits) {
  const Form &form = target.form(function[instruction].op);
  const auto spoils = [&](const Operand &operand) {
    if (operand.outputSlot == 0 || (operand.kind == Operand::Kind::Address && form.is(Form::Stores)))
      return operand.type.bits() != bits;
    return operand.kind == Operand::Kind::Immediate &&
           function.isConstant(function.operand(instruction, operand.inputSlot), 0);
  };
  const uint8_t condition = form.resultConditions[test];
  return condition == noIndex || std::ranges::any_of(form.operands.of(target.operands), spoils) ? noIndex
                                                                                                : condition;
}

Op copyFormFor(const Target &target, const Transfer &transfer, Register to, Register from) {
  const auto slots = target.form(transfer.move).slots.of(target.slots);
  const Machine &machine = target.machine();
  return (to == machine.stackPointer && !target.takes(slots[0], to)) ||
                 (from == machine.stackPointer && !target.takes(slots[1], from))
             ? machine.stackPointerCopy
             : transfer.move;
}

Type typeOfOutput(const Target &target, const TargetIntrinsic &intrinsic, uint64_t slot) {
  const Step &last = target.steps[target.rules[intrinsic.rule].steps.end() - 1];
  if (isGeneric(last.op) || last.resultSlot != 0 || slot >= target.form(last.op).outputCount)
    return {};
  return std::ranges::find(target.form(last.op).operands.of(target.operands), slot, &Operand::outputSlot)
      ->type;
}

const Step *soleStepOf(const Target &target, const Rule &rule,
                       std::initializer_list<PatternNode::Kind> leaves) {
  const auto pattern = rule.pattern.of(target.patterns);
  if (rule.steps.count != 1 || rule.isGuarded ||
      (leaves.size() == 0 && pattern[0].kind != PatternNode::Kind::Immediate) ||
      !std::ranges::equal(pattern.subspan(1), leaves, {}, &PatternNode::kind))
    return nullptr;
  const Step &step = target.steps[rule.steps.first];
  const auto arguments = step.arguments.of(target.stepArguments);
  return !isGeneric(step.op) && arguments.size() == std::max<size_t>(leaves.size(), 1) &&
                 std::ranges::all_of(
                     arguments,
                     [](const StepArgument &each) { return each.kind == StepArgument::Kind::Capture; })
             ? &step
             : nullptr;
}

} // namespace pleat

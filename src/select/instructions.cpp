#include "select/instructions.h"

#include "select/selector.h"

#include <algorithm>

namespace pleat {

void Request::reorder(const Variant &variant) {
  const Request original = *this;
  form = variant.form;
  foldable = 0;
  for (unsigned index = 0; index < std::size(variant.sources); ++index) {
    inputs[index] = original.inputs[variant.sources[index]];
    foldable |= (original.foldable >> variant.sources[index] & 1) << index;
  }
}

/// Some instructions, such as a fused multiply-add, come in variants that take three inputs in different
/// orders and overwrite the first. The best variant can fold a load and overwrites a value that dies here.
void InstructionBuilder::chooseVariant(Request &request) const {
  const auto merit = [&](const Variant &variant) {
    const Value overwritten = request.inputs[variant.sources[0]];
    const bool dies =
        !isBlockless(function_, overwritten) &&
        (!uses_.isCounted(overwritten) ||
         (uses_.hasOneUse(overwritten) && (!uses_[overwritten].elsewhere || !flow_.loopOf(cursor_.block))));
    const Op op = function_[overwritten].op;
    const bool accumulates = op == Op::Parameter || (request.result && op == function_[request.result].op);
    const bool folds =
        std::ranges::any_of(target_.form(variant.form).folds.of(target_.folds), [&](const Fold &fold) {
          const unsigned source = variant.sources[fold.operand];
          return (request.foldable >> source & 1) != 0 &&
                 selector_.memory.isSinkableLoad(selector_.memory.originOfLowBytes(request.inputs[source]));
        });
    return (folds ? 4 : 0) + (dies ? 2 : 0) + (dies && accumulates ? 1 : 0);
  };
  Variant best{request.form, {0, 1, 2}};
  for (const Variant &variant : target_.form(request.form).variants.of(target_.variants))
    if (merit(variant) > merit(best))
      best = variant;
  request.reorder(best);
}

/// Gives a node whose `immediate` is exactly the number that the instruction holds. That differs from the
/// constant's own if the field is unsigned, since a Constant is sign-extended.
Value InstructionBuilder::immediateOperand(const Operand &operand, Value constant) {
  const Node &node = function_[constant];
  if (node.op != Op::Constant)
    return constant;
  const std::optional<int64_t> number = immediateFor(target_, target_.immediates[operand.detail], node);
  assert(number && "a rule gave an instruction an immediate that does not fit");
  return *number == node.immediate ? constant : function_.constant(i64, *number);
}

/// How many low bits of the input the instruction needs, if `resultBits` of its result are read.
unsigned InstructionBuilder::bitsReadOf(const Request &request, const Operand &operand,
                                        unsigned resultBits) const {
  unsigned bits = operand.readBits != 0 ? operand.readBits : Usage::allBits;
  if (!operand.followsResult)
    return bits;
  if (const auto *width = std::ranges::lower_bound(followedWidths, resultBits); width != followedWidths.end())
    bits = std::min(bits, *width);
  const Form &form = target_.form(request.form);
  if (form.withImmediate == noForm)
    return bits;
  const auto operands = form.operands.of(target_.operands);
  const Operand &immediate = *std::ranges::find(operands, Operand::Kind::Immediate, &Operand::kind);
  const Node &constant = function_[request.inputs[&immediate - operands.data()]];
  if (constant.op != Op::Constant)
    return bits;
  const auto number =
      static_cast<uint64_t>(*immediateFor(target_, target_.immediates[immediate.detail], constant));
  const uint64_t needed =
      form.withImmediate == Op::And ? std::bit_width(number) : operand.type.bits() - number;
  return std::clamp<uint64_t>(needed, 1, bits);
}

Value InstructionBuilder::registerOperand(const Form &form, const Operand &operand, Value input,
                                          unsigned readBits) {
  if (input.isRegister())
    return input;
  const Register zero = target_.machine().zero;
  if (zero != Register::None && function_.isConstant(input, 0) && form.registers == Form::Registers::Any) {
    const Slot &slot = target_.slots[form.slots.first + operand.inputSlot];
    if (slot.role == Slot::Role::Input && !slot.isPinned() && target_.takes(slot, zero))
      return Value::of(zero);
  }
  return selector_.constants.inRegister(input, readBits);
}

Value InstructionBuilder::build(Request &request) {
  if (!target_.form(request.form).variants.empty())
    chooseVariant(request);
  if (selector_.masks.awaits(request.result))
    selector_.masks.applyMask(request);
  if (request.foldable != 0 && !target_.form(request.form).folds.empty())
    selector_.memory.foldLoad(request);
  const unsigned resultBits = request.result ? uses_.readBitsOf(request.result) : Usage::allBits;
  if (const Form &chosen = target_.form(request.form); resultBits <= chosen.wholeAgreesOn) {
    request.form = chosen.whole;
    selector_.debug.noteUnreadBits();
  }
  if (!target_.form(request.form).otherModes.empty() && !request.address)
    selector_.addresses.chooseMode(request);
  const Form &form = target_.form(request.form);
  const auto operands = form.operands.of(target_.operands);
  std::array<Value, 2 * Request::maxOperands> slots = {};
  const Access access = form.is(Form::Loads | Form::Stores) ? request.access : Access();
  int64_t immediate = Node::pack(access);
  Value comparison;
  for (unsigned index = 0; index < operands.size(); ++index) {
    const Operand &operand = operands[index];
    if (operand.inputSlot == noIndex)
      continue;
    const Value input = request.inputs[index];
    Value *slot = &slots[operand.inputSlot];
    switch (operand.kind) {
    case Operand::Kind::Register:
      *slot = registerOperand(form, operand, input, bitsReadOf(request, operand, resultBits));
      break;
    case Operand::Kind::Immediate: *slot = immediateOperand(operand, input); break;
    case Operand::Kind::Label: *slot = input; break;
    case Operand::Kind::Condition: comparison = input; break;
    case Operand::Kind::Address: {
      const Address address =
          request.address ? *request.address
                          : selector_.addresses.match(input, target_.addressModes[operand.detail], true);
      slot[baseSlot] = address.base.isNode() ? selector_.constants.inRegister(address.base) : address.base;
      slot[indexSlot] = address.index ? selector_.constants.inRegister(address.index) : Value();
      slot[anchorSlot] = address.anchor;
      immediate = Node::pack(access, address.scaleLog2, static_cast<int32_t>(address.displacement));
      break;
    }
    }
  }
  // The comparison is selected last, so that nothing can overwrite the state before this instruction reads
  // it.
  if (comparison)
    slots[form.conditionSlot] = comparison.isLiteral()
                                    ? comparison
                                    : selector_.rules.selectCondition(comparison, request.takesOpposite);

  const bool overwritesResult = request.result && (request.resultSlot == 0 || form.outputCount == 0);
  const Value node = overwritesResult ? request.result : function_.create(request.form, Type());
  for (const Operand &operand : operands) {
    if (operand.outputSlot == noIndex)
      continue;
    Value &output = slots[operand.outputSlot];
    if (request.result && operand.outputSlot == request.resultSlot) {
      output = request.result;
      function_[output].op = Op::Result;
      function_[output].operands = {};
    } else {
      output = operand.outputSlot == 0 ? node : function_.create(Op::Result, Type());
      function_[output].type = operand.type;
    }
    function_[output].block = cursor_.block;
  }
  Range range = function_.addValues(std::span(slots).first(form.slots.count));
  range.count += function_.addValues(request.pairs).count;
  function_[node] = {request.form, request.flags, function_.typeOf(node), range,
                     immediate,    cursor_.block, cursor_.location};
  cursor_.group.push_back(node);
  return request.resultSlot == noIndex ? Value() : slots[request.resultSlot];
}

Value InstructionBuilder::addPseudo(Op op, Value node, Value output, Value input) {
  const Value operands[] = {output, input};
  function_[node] = {
      op, 0, function_.typeOf(node), function_.addValues(operands), 0, cursor_.block, cursor_.location};
  cursor_.group.push_back(node);
  return node;
}

} // namespace pleat

// Makes one instruction from a Request, with a load folded into it if the fold table allows.
#include "ir/effects.h"
#include "select/selector.h"

#include <algorithm>

namespace pleat {

bool Selector::isSinkableLoad(Value value) const {
  return function_[value].op == Op::Load && isSinkable(value);
}

bool Selector::isSinkable(Value value) const {
  const Node &node = function_[value];
  if (hasSideEffects(node))
    return false;
  if (!node.block)
    return true;
  return hasOneUse(value) && node.block == block_ && epoch_ != 0 &&
         (usage_[value].epoch == epoch_ || !dependsOnMemory(node));
}

/// Switches to the form that has the load's or the store's memory in place of a register.
void Selector::foldIn(Request &request, const Fold &fold, Value access) const {
  const Access folded = function_[access].access();
  const bool hasAccess =
      target_.form(request.form).is(Form::Loads) || target_.form(request.form).is(Form::Stores);
  request.access = hasAccess ? request.access.mergedWith(folded) : folded;
  request.form = fold.form;
  request.inputs[fold.operand] = function_.operands(access).back();
}

/// Gives the operand's place to the memory that `loaded` comes from.
bool Selector::tryFold(Request &request, unsigned operand, Value loaded) {
  if (function_[loaded].op == Op::MaskedLoad)
    return tryMaskedLoadFold(request, operand, loaded);
  if (function_[loaded].op != Op::Load && function_.typeOf(loaded).isVector() &&
      tryBroadcastFold(request, operand, loaded))
    return true;
  if (function_[loaded].op == Op::Splat)
    return false;
  for (const Fold &fold : target_.form(request.form).folds.of(target_.folds)) {
    if (fold.kind != Fold::Kind::Load || fold.operand != operand ||
        (target_.form(fold.form).features & ~function_.attributes.features) != 0)
      continue;
    if (function_[loaded].op != Op::Load) {
      if (fold.bytes > function_.typeOf(loaded).bytes())
        continue;
      loaded = poolLoad(loaded);
    }
    const Node &load = function_[loaded];
    if (fold.bytes > load.type.bytes() || fold.alignment > load.alignment())
      continue;
    foldIn(request, fold, loaded);
    return true;
  }
  return false;
}

/// Looks through conversions that only this value's one user needs.
Value Selector::originOfLowBytes(Value value) const {
  for (;; value = function_.operand(value, 0)) {
    const Node &node = function_[value];
    const bool keepsLowBytes = node.op == Op::Bitcast || node.op == Op::Resize ||
                               node.op == Op::ScalarToVector ||
                               (node.op == Op::Truncate && !node.type.isVector());
    if (!keepsLowBytes || !hasOneUse(value) || node.block != block_)
      return value;
  }
}

/// Of the orders in which a form can take its three inputs, takes one that overwrites a value which dies
/// here, and that can fold a load.
void Selector::chooseVariant(Request &request) const {
  const auto merit = [&](const Variant &variant) {
    const Value overwritten = request.inputs[variant.sources[0]];
    const bool dies = !isFloating(overwritten) &&
                      (!hasUsage(overwritten) ||
                       (hasOneUse(overwritten) && (!usage_[overwritten].elsewhere || !flow_.loopOf(block_))));
    const Op op = function_[overwritten].op;
    const bool accumulates = op == Op::Parameter || (request.result && op == function_[request.result].op);
    const bool folds =
        std::ranges::any_of(target_.form(variant.form).folds.of(target_.folds), [&](const Fold &fold) {
          const unsigned source = variant.sources[fold.operand];
          return (request.foldable >> source & 1) != 0 &&
                 isSinkableLoad(originOfLowBytes(request.inputs[source]));
        });
    return (folds ? 4 : 0) + (dies ? 2 : 0) + (dies && accumulates ? 1 : 0);
  };
  Variant best{request.form, {0, 1, 2}};
  for (const Variant &variant : target_.form(request.form).variants.of(target_.variants))
    if (merit(variant) > merit(best))
      best = variant;
  reorder(request, best);
}

void Selector::reorder(Request &request, const Variant &variant) {
  const Request original = request;
  request.form = variant.form;
  request.foldable = 0;
  for (unsigned index = 0; index < std::size(variant.sources); ++index) {
    request.inputs[index] = original.inputs[variant.sources[index]];
    request.foldable |= (original.foldable >> variant.sources[index] & 1) << index;
  }
}

void Selector::foldLoad(Request &request) {
  const Form &form = target_.form(request.form);
  const auto operands = form.operands.of(target_.operands);
  for (auto index = static_cast<unsigned>(operands.size()); index-- > 0;) {
    if ((request.foldable >> index & 1) == 0 || operands[index].kind != Operand::Kind::Register)
      continue;
    const Value input = request.inputs[index];
    const Value loaded = originOfLowBytes(input);
    const Node &node = function_[input];
    if (const Op op = function_[loaded].op;
        !isSinkableLoad(loaded) && op != Op::MaskedLoad && op != Op::Splat) {
      Match match;
      const bool isPooled =
          node.op == Op::Data || (node.op == Op::Constant && !findConstantRule(input, match));
      if (!isPooled)
        continue;
      if (const BlockId before = hoistingTarget(); before && hoist(input, before))
        continue;
    }
    if (tryFold(request, index, loaded))
      return;
    const uint8_t slot = operands[index].inputSlot;
    if (slot != form.commutes[0] && slot != form.commutes[1])
      continue;
    unsigned other = 0;
    while (operands[other].inputSlot != (form.commutes[0] ^ form.commutes[1] ^ slot))
      ++other;
    const Value otherInput = request.inputs[other];
    if (tryFold(request, other, loaded)) {
      request.inputs[index] = otherInput;
      return;
    }
  }
}

/// A node whose `immediate` is the very number that the instruction holds.
Value Selector::immediateOperand(const Operand &operand, Value constant) {
  const Node &node = function_[constant];
  if (node.op != Op::Constant)
    return constant;
  const std::optional<int64_t> number = immediateFor(target_.immediates[operand.detail], node);
  assert(number && "a rule gave an instruction an immediate that does not fit");
  return *number == node.immediate ? constant : function_.constant(i64, *number);
}

Value Selector::registerOperand(const Form &form, const Operand &operand, Value input) {
  if (input.isRegister())
    return input;
  const Register zero = target_.machine().zero;
  if (zero != Register::None && function_.isConstant(input, 0) && form.registers == Form::Registers::Any) {
    const Slot &slot = target_.slots[form.slots.first + operand.inputSlot];
    if (slot.role == Slot::Role::Input && slot.fixed == Register::None &&
        slot.registerClass == target_.info(zero).registerClass)
      return Value::of(zero);
  }
  return inRegister(input);
}

/// Returns the value of the wanted output.
Value Selector::build(Request &request) {
  if (!target_.form(request.form).variants.empty())
    chooseVariant(request);
  if (masking_.work && masking_.work == request.result)
    applyMask(request);
  if (request.foldable != 0 && !target_.form(request.form).folds.empty())
    foldLoad(request);
  const Form &form = target_.form(request.form);
  const auto operands = form.operands.of(target_.operands);
  std::array<Value, 2 * maxOperands> slots = {};
  const Access access = form.is(Form::Loads) || form.is(Form::Stores) ? request.access : Access();
  int64_t immediate = Node::pack(access);
  Value comparison;
  for (unsigned index = 0; index < operands.size(); ++index) {
    const Operand &operand = operands[index];
    if (operand.inputSlot == noIndex)
      continue;
    const Value input = request.inputs[index];
    Value *slot = &slots[operand.inputSlot];
    switch (operand.kind) {
    case Operand::Kind::Register: *slot = registerOperand(form, operand, input); break;
    case Operand::Kind::Immediate: *slot = immediateOperand(operand, input); break;
    case Operand::Kind::Label: *slot = input; break;
    case Operand::Kind::Condition: comparison = input; break;
    case Operand::Kind::Address: {
      const Address address = request.address
                                  ? *request.address
                                  : matchAddress(input, target_.addressModes[operand.detail], true);
      slot[baseSlot] = address.base.isNode() ? inRegister(address.base) : address.base;
      slot[indexSlot] = address.index ? inRegister(address.index) : Value();
      slot[anchorSlot] = address.anchor;
      immediate = Node::pack(access, address.scaleLog2, static_cast<int32_t>(address.displacement));
      break;
    }
    }
  }
  // Last, so that nothing comes between the state's producer and this consumer.
  if (comparison)
    slots[form.conditionSlot] = comparison.isLiteral() ? comparison : selectCondition(comparison);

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
    function_[output].block = block_;
  }
  Range range = function_.addValues(std::span(slots).first(form.slots.count));
  range.count += function_.addValues(request.pairs).count;
  function_[node] = {request.form, request.flags, function_.typeOf(node), range, immediate,
                     block_,       location_};
  group_.push_back(node);
  return request.resultSlot == noIndex ? Value() : slots[request.resultSlot];
}

/// Turns `node` into a Move or a MoveStackAddress.
Value Selector::addPseudo(Op op, Value node, Value output, Value input) {
  const Value operands[] = {output, input};
  function_[node] = {op, 0, function_.typeOf(node), function_.addValues(operands), 0, block_, location_};
  group_.push_back(node);
  return node;
}

} // namespace pleat

#include "describe/goals/keys.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::model {

class DigestCache : public llvm::DenseMap<const void *, uint64_t> {};

namespace {

using prove::Key;
using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

template <class... Numbers>
Key &addAll(Key &key, Numbers... numbers) {
  (key.add(static_cast<uint64_t>(numbers)), ...);
  return key;
}

uint64_t remembered(const Description &description, const void *subject,
                    llvm::function_ref<void(Key &)> fill) {
  if (!description.digests)
    description.digests = std::make_shared<DigestCache>();
  if (const auto known = description.digests->find(subject); known != description.digests->end())
    return known->second;
  Key key("");
  fill(key);
  return (*description.digests)[subject] = key.value();
}

void addImmediate(Key &key, const Description &description, unsigned index) {
  const ImmediateKind &kind = description.tables.immediates[index];
  addAll(key, kind.min, kind.max, kind.multipleOf);
  if (kind.isComplemented)
    addAll(key, kind.isComplemented);
  for (const ComputedNumber &each : kind.computed.of(description.tables.computedNumbers))
    addAll(key, each.number);
}

void addState(Key &key, const Description &description, unsigned index) {
  const StateSemantics &state = description.semantics.states[index];
  addAll(key, index, state.type.raw(), state.usual.has_value(), state.usual.value_or(0));
}

void addConditions(Key &key, const Description &description) {
  for (const ExpressionRef test : description.semantics.conditions)
    key.add(digestOf(description, test));
}

uint64_t digestOfMachine(const Description &description) {
  return remembered(description, &description.tables.machines[0], [&](Key &key) {
    addAll(key, description.pointer().raw(), scratchBytes);
    for (const FloatUnit &unit : description.semantics.floatUnits) {
      addState(addAll(key, unit.roundingShift, unit.isStandard), description, unit.control);
      for (const uint8_t code : unit.roundingCodes)
        key.add(code);
    }
  });
}

uint64_t digestOfForm(const Description &description, unsigned index) {
  const FormSemantics &form = description.semantics.forms[index];
  return remembered(description, &form, [&](Key &key) {
    const Form &record = description.tables.forms[index];
    addAll(key, form.operands.size(), form.statements.size(), form.signals, form.floatUnit, record.alignment,
           record.skipsDisabledLanes);
    for (const OperandSemantics &operand : form.operands) {
      addAll(key, operand.kind, operand.type.raw(), operand.wholeRegister.raw(), operand.upper,
             operand.needsExtension, operand.isInput, operand.isOutput);
      if (operand.kind == Operand::Kind::Immediate)
        addImmediate(key, description, operand.detail);
      else if (operand.kind == Operand::Kind::Condition)
        addConditions(key, description);
    }
    for (const Statement &statement : form.statements) {
      addAll(key, statement.kind, statement.index, statement.isInBank, digestOf(description, statement.value),
             digestOf(description, statement.address), digestOf(description, statement.guard));
      if (statement.kind == Statement::Kind::SetState)
        addState(key, description, statement.index);
    }
    for (const ExpressionRef cause : form.causes)
      key.add(digestOf(description, cause));
  });
}

} // namespace

uint64_t digestOf(const Description &description, ExpressionRef expression) {
  if (!expression)
    return 0;
  return remembered(description, expression, [&](Key &key) {
    addAll(key, expression->kind, expression->type.raw(), expression->index, expression->leaf,
           expression->operands.size(), description.keepsExtended(expression->type));
    key.add(infoOf(expression->op).spelling).add(expression->bits);
    for (const ExpressionRef operand : expression->operands)
      key.add(digestOf(description, operand));
    for (const int32_t source : expression->mask)
      expression->is(Op::Reduce) ? key.add(infoOf(expression->reducesBy()).spelling) : addAll(key, source);
    if (expression->is(Kind::State))
      addState(key, description, expression->index);
    else if (expression->is(Kind::Step))
      key.add(expression->detail);
    else if (expression->is(Leaf::Immediate))
      addImmediate(key, description, expression->detail);
    else if (expression->is(Leaf::Condition) || expression->is(Kind::Condition))
      addConditions(key, description);
  });
}

Key keyOf(const Description &description, llvm::StringRef subject, llvm::ArrayRef<unsigned> forms) {
  Key key(subject);
  key.add(digestOfMachine(description));
  for (const unsigned form : forms)
    key.add(digestOfForm(description, form));
  return key;
}

} // namespace pleat::model

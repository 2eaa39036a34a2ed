#include "legalize/legalizer.h"

#include "ir/error.h"
#include "ir/fold.h"
#include "legalize/dispatch.h"
#include "target/mismatch.h"

#include <algorithm>

namespace pleat::legalize {

Legalizer::Legalizer(PassContext &context, FamilyStates states)
    : target(context.target), module(context.module), options(context.options), function(context.function),
      states_(std::move(states)), matcher_(target, function) {}

void Legalizer::begin() {
  chooseCapabilities(isStrict() ? Capabilities::Floats::Quiet : Capabilities::Floats::Loose);
  floatEffects_ = 0;
  expansionDepth_ = 0;
  pieces_.clear();
}

void Legalizer::setFloatEffects(uint16_t effects) {
  floatEffects_ = effects;
  chooseCapabilities((effects & Node::Signals) != 0 ? Capabilities::Floats::Signalling
                                                    : Capabilities::Floats::Quiet);
}

void Legalizer::chooseCapabilities(Capabilities::Floats floats) {
  const FeatureSet features = function.attributes.features;
  const auto found = std::ranges::find_if(capabilities_, [&](const Capabilities &known) {
    return known.features() == features && known.floats() == floats;
  });
  can_ = found != capabilities_.end() ? &*found : &capabilities_.emplace_back(target, features, floats);
}

bool Legalizer::isSelectable(Value node) const {
  Match match;
  return isFreeConversion(target, function, node) || matcher_.findPure(RuleKind::Selection, node, match);
}

BoundValue Legalizer::emit(Op op, Type type, llvm::ArrayRef<Value> operands, int64_t immediate,
                           uint16_t flags) {
  if (operands.size() == 2 && isLiteral(operands[0]) && !isLiteral(operands[1]))
    if (const auto swapped = withSwappedOperands(op))
      return emit(*swapped, type, {operands[1], operands[0]}, immediate, flags);
  if (const Value folded = fold(function, op, type, operands))
    return bind(folded);
  const Value node = create(op, type, operands, immediate, flags);
  return bind(isPlainlyLegal(node) ? place(node) : legalizeNode(*this, node));
}

BoundValue Legalizer::emitLike(Value node, Type type, llvm::ArrayRef<Value> operands) {
  return emit(opOf(node), type, operands, 0, function[node].flags & (Node::FloatEffects | Node::NoNaNs));
}

Value Legalizer::create(Op op, Type type, std::span<const Value> operands, int64_t immediate,
                        uint16_t flags) {
  if (floatEffects_ != 0 && usesFloatEnvironment(op) && (flags & Node::StrictFloat) == 0)
    flags |= floatEffects_;
  const Value node = function.create(op, type, operands, immediate, flags);
  function[node].location = location_;
  return node;
}

Value Legalizer::trySelect(Op op, Type type, llvm::ArrayRef<Value> operands) {
  const Value node = create(op, type, operands);
  return isSelectable(node) ? place(node) : Value();
}

Value Legalizer::tryExpansion(Value node) {
  Match match;
  const Rule *rule = matcher_.findPure(RuleKind::Expansion, node, match);
  if (!rule)
    return {};
  if (constexpr unsigned maxDepth = 64; ++expansionDepth_ > maxDepth)
    throw CompileError("the description's expansions of " + std::string(infoOf(opOf(node)).spelling) +
                       " on " + typeOf(node).name() + " lead back to themselves");
  Values results;
  for (const Step &step : rule->steps.of(target.steps)) {
    Values operands;
    for (const StepArgument &argument : step.arguments.of(target.stepArguments)) {
      switch (argument.kind) {
      case StepArgument::Kind::Capture: operands.push_back(match.captures[argument.index]); break;
      case StepArgument::Kind::Step: operands.push_back(results[argument.index]); break;
      case StepArgument::Kind::Constant:
        operands.push_back(createConstant(target, function, target.constants[argument.index]));
        break;
      case StepArgument::Kind::Undefined:
        operands.push_back(undefined(target.constants[argument.index].type));
        break;
      default: unsupported(node);
      }
    }
    results.push_back(step.op == Op::Alias ? operands[0]
                                           : emit(step.op, step.type, operands, step.immediate()));
  }
  --expansionDepth_;
  return results.back();
}

Value Legalizer::tryRules(Value node) {
  if (!typeOf(node).isNone() && !can_->isLegal(typeOf(node)))
    return {};
  for (const Value value : function.operands(node))
    if (!can_->isLegal(typeOf(value)))
      return {};
  return isSelectable(node) ? place(node) : tryExpansion(node);
}

void Legalizer::unsupported(Value node) const { throw CompileError(explainMismatch(target, function, node)); }

void Legalizer::resolveInputs(Value node) {
  for (Value &value : function.operands(node))
    value = function.resolve(value);
  if (has(opOf(node), OpInfo::Terminates))
    for (const EdgeId edge : function.successors(builder.block()))
      for (Value &value : function.arguments(edge))
        value = function.resolve(value);
}

} // namespace pleat::legalize

#include "select/rules.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "ir/fold.h"
#include "select/selector.h"
#include "target/mismatch.h"

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

/// Far more than any description needs, and far less than the stack holds.
constexpr unsigned maxRuleDepth = 64;

/// Covering such a node gains more than it costs to compute it a second time for its other users.
bool isCheapToRepeat(const Node &node, Op root) {
  // Below a product, these operations tell the rule that a factor is narrow.
  const bool narrows = node.op == Op::And || node.op == Op::Shl || node.op == Op::LShr || node.op == Op::AShr;
  // Arithmetic that takes one lane as it lies needs no instruction to extract it.
  if (node.op == Op::ExtractLane)
    return has(root, OpInfo::FloatArithmetic);
  return node.type.isVector() &&
         (node.op == Op::Splat || node.op == Op::UpperHalf || node.op == Op::ZeroExtend ||
          node.op == Op::SignExtend || (root == Op::Mul && narrows));
}

bool isDescribedAccess(Op op) {
  return op == Op::Load || op == Op::Store || isGenericWith(op, OpInfo::Masked | OpInfo::Atomic);
}

/// Such an access is an ordinary one. It is an intrinsic only because no operation has several values.
bool onlyAccessesRun(const Target &target, const Rule &rule) {
  const Op op = target.steps[rule.steps.first].op;
  return rule.steps.count == 1 && !isGeneric(op) && target.form(op).hasRuns &&
         !target.form(op).is(Form::HasEffects);
}

/// The descriptor for a rule's instructions: that of its root, if any, merged with those of the loads that it
/// covers. Nothing is known of what an intrinsic with effects does, so it counts as volatile.
Access accessOf(const Target &target, const Function &function, const Rule &rule, Value root,
                const Match &match) {
  std::optional<Access> access;
  if (root && isDescribedAccess(function[root].op))
    access = function[root].access();
  else if (root && function[root].op == Op::IntrinsicWithEffects && !onlyAccessesRun(target, rule))
    access = {.isVolatile = true};
  for (const Value covered : match.covered)
    if (const Node &node = function[covered]; isDescribedAccess(node.op))
      access = access ? access->mergedWith(node.access()) : node.access();
  return access.value_or(Access());
}

/// Whether the step takes an address in scratch memory: directly, or as earlier steps have computed it.
bool usesScratch(const Target &target, std::span<const Step> steps, size_t position) {
  return std::ranges::any_of(
      steps[position].arguments.of(target.stepArguments), [&](const StepArgument &argument) {
        if (argument.kind != StepArgument::Kind::Step)
          return argument.kind == StepArgument::Kind::Scratch;
        const Op op = steps[argument.index].op;
        const bool loads = isGeneric(op) ? has(op, OpInfo::ReadsMemory) : target.form(op).is(Form::Loads);
        return !loads && usesScratch(target, steps, argument.index);
      });
}

[[noreturn]] void refuseLoop(const Target &target, const Rule &rule) {
  const PatternNode &root = target.patterns[rule.pattern.first];
  const std::string what =
      root.kind == PatternNode::Kind::Operation ? std::string(infoOf(root.op).spelling) : "a constant";
  throw CompileError("the description's rules for " + what + " on " + root.type.name() +
                     " lead back to themselves; end one of them in instructions");
}

} // namespace

void RuleApplier::select(Value node) {
  Match match;
  bool isExclusive = false;
  const Rule *rule = &chooseRule(RuleKind::Selection, node, match, isExclusive);
  if (function_[node].op == Op::Select && exchangesArms(*rule, node, match))
    rule = &chooseRule(RuleKind::Selection, node, match, isExclusive);
  apply(*rule, node, match, isExclusive);
}

/// How well the value suits an input that the instruction overwrites.
unsigned RuleApplier::meritAsOverwritten(Value value) const {
  if (isBlockless(function_, value)) // It needs a register of its own anyway, unless it is zero.
    return function_.isConstant(value, 0) ? 0 : 2;
  if (function_[value].op == Op::Parameter && flow_.loopOf(function_[value].block) &&
      flow_.loopOf(function_[value].block) == flow_.loopOf(cursor_.block))
    return 3; // The result is likely its next value.
  return uses_.hasOneUse(value) && (!uses_[value].elsewhere || !flow_.loopOf(cursor_.block)) ? 2 : 1;
}

/// If the rule overwrites one arm of a select that the other would suit better, inverts the select. The
/// comparison must be a scalar one in the pattern, since its inverse is in no block's code.
bool RuleApplier::exchangesArms(const Rule &rule, Value select, const Match &match) {
  const Step &last = target_.steps[rule.steps.end() - 1];
  const Value comparison = function_.operand(select, 0), ifTrue = function_.operand(select, 1),
              ifFalse = function_.operand(select, 2);
  if (isGeneric(last.op) || match.covered.size() != 1 || function_.typeOf(comparison) != i1 ||
      match.covered[0] != comparison || !isIntegerComparison(function_[comparison].op) ||
      last.arguments.empty() ||
      target_.slots[target_.form(last.op).slots.first].role != Slot::Role::TiedOutput)
    return false;
  const StepArgument &tied = target_.stepArguments[last.arguments.first];
  if (tied.kind != StepArgument::Kind::Capture)
    return false;
  const Value overwritten = match.captures[tied.index];
  if ((overwritten != ifTrue && overwritten != ifFalse) ||
      meritAsOverwritten(overwritten) >= meritAsOverwritten(overwritten == ifTrue ? ifFalse : ifTrue))
    return false;
  const Value inverse = function_.nodes.append(function_[comparison]);
  function_[inverse].op = *invertedComparison(function_[comparison].op);
  const Range before =
      std::exchange(function_[select].operands, function_.addValues(std::array{inverse, ifFalse, ifTrue}));
  if (Match other; selector_.matcher.findPure(RuleKind::Selection, select, other))
    return true;
  function_[select].operands = before;
  return false;
}

void RuleApplier::selectIntrinsic(Value node) {
  Match match;
  std::ranges::copy(function_.operands(node), match.captures.begin());
  apply(target_.rules[target_.intrinsics[function_[node].immediate].rule], node, match,
        function_[node].op == Op::Intrinsic);
}

/// Whether the loads that the rule covers can sink to the root, and the memory is as aligned as the rule's
/// instructions need.
bool RuleApplier::isSafe(const Rule &rule, Value root, const Match &match) const {
  uint64_t alignment = ~uint64_t{0};
  if (const Node &node = function_[root];
      node.op == Op::Load || node.op == Op::MaskedLoad || has(node.op, OpInfo::Stores))
    alignment = node.alignment();
  for (const Value covered : match.covered) {
    const Node &node = function_[covered];
    if (isRepeatable(node) && node.op != Op::Load)
      continue;
    if (!selector_.memory.isSinkableLoad(covered) ||
        (function_[root].op == Op::Store && function_[root].is(Node::Volatile)))
      return false;
    alignment = std::min(alignment, node.alignment());
  }
  return alignment == ~uint64_t{0} ||
         std::ranges::all_of(rule.steps.of(target_.steps), [&](const Step &step) {
           return isGeneric(step.op) || target_.form(step.op).alignment <= alignment;
         });
}

unsigned RuleApplier::timesUsed(const Rule &rule, unsigned capture) const {
  unsigned count = 0;
  for (const Step &step : rule.steps.of(target_.steps))
    for (const StepArgument &argument : step.arguments.of(target_.stepArguments))
      count += argument.kind == StepArgument::Kind::Capture && argument.index == capture;
  return count;
}

/// Whether the rule spends more instructions on a constant than a loop would that has it in a register.
bool RuleApplier::losesToHoisting(const Rule &rule, Value root, const Match &match) const {
  const auto instructions = std::ranges::count_if(rule.steps.of(target_.steps),
                                                  [](const Step &step) { return !isGeneric(step.op); });
  return isOneOf(function_[root].op, {Op::Add, Op::And, Op::Or, Op::Xor}) &&
         function_.typeOf(root).isScalarInteger() &&
         std::cmp_greater(instructions, match.covered.size() + 1) && selector_.constants.hoistingTarget();
}

/// Whether it is a scalar extension that its load will do for nothing.
bool RuleApplier::extendsLoad(Value value) const {
  const Node &node = function_[value];
  return (node.op == Op::ZeroExtend || node.op == Op::SignExtend) && !node.type.isVector() &&
         selector_.memory.isSinkableLoad(function_.operand(value, 0));
}

/// A pattern may cover a node more than once, as it does the product in `a * b + a * b`.
bool RuleApplier::isUsedOutside(Value covered, const Match &match) const {
  return !uses_.hasOneUse(covered) &&
         (!uses_.isCounted(covered) || uses_[covered].count != std::ranges::count(match.covered, covered));
}

/// A rule is unprofitable if it covers just such an extension, or a node that must be computed anyway for
/// other users, unless that is a comparison or is cheap. So is one that compares a load with itself, which
/// would keep the load from folding.
bool RuleApplier::isProfitable(const Rule &rule, Value root, const Match &match) const {
  for (const Value covered : match.covered) {
    const Node &node = function_[covered];
    if (!has(node.op, OpInfo::Compares) && !isCheapToRepeat(node, function_[root].op) && node.block &&
        (isUsedOutside(covered, match) || node.block != function_[root].block))
      return false;
    if (has(node.op, OpInfo::Compares) && selector_.carries.testsWords(covered))
      return false;
  }
  if (match.covered.size() == 1 && extendsLoad(match.covered[0]) && function_[root].op != Op::Mul)
    return false;
  if (rule.steps.count > 1 && rule.operandOps[1] == Op::Constant && losesToHoisting(rule, root, match))
    return false;
  if (!has(function_[root].op, OpInfo::Compares) || !match.covered.empty())
    return true;
  return !selector_.memory.isSinkableLoad(match.captures[0]) || !uses_.hasOneUse(root) ||
         timesUsed(rule, 0) < 2;
}

/// Rules are listed best first. Takes the first that is safe and profitable, or else the first that is safe.
const Rule &RuleApplier::chooseRule(RuleKind kind, Value root, Match &match, bool &isExclusive) {
  const bool isRepeated = kind == RuleKind::Condition && !uses_.hasOneUse(root);
  auto isAcceptable = [&](const Rule &rule) {
    isExclusive =
        !isRepeated && std::ranges::all_of(match.covered, [&](Value node) { return uses_.hasOneUse(node); });
    const bool coversLoad =
        std::ranges::any_of(match.covered, [&](Value node) { return !isRepeatable(function_[node]); });
    return (isExclusive || !coversLoad) && isSafe(rule, root, match);
  };
  const Rule *rule = selector_.matcher.find(kind, root, match, [&](const Rule &candidate) {
    return isProfitable(candidate, root, match) && isAcceptable(candidate);
  });
  if (!rule)
    rule = selector_.matcher.find(kind, root, match, isAcceptable);
  if (!rule)
    throw CompileError(explainMismatch(target_, function_, root));
  return *rule;
}

Value RuleApplier::selectCondition(Value comparison, bool givesOpposite) {
  const auto answer = [&](unsigned condition) {
    return Value::literal(givesOpposite ? target_.conditions[condition].inverse : condition);
  };
  if (selector_.carries.testsWords(comparison))
    return answer(selector_.carries.selectCondition(comparison).asLiteral());
  if (const Value condition = selector_.memory.testByUpdate(comparison))
    return answer(condition.asLiteral());
  Match match;
  bool isExclusive = false;
  const Rule &rule = chooseRule(RuleKind::Condition, comparison, match, isExclusive);
  apply(rule, Value(), match, isExclusive);
  if (rule.steps.count == 1 && match.covered.empty())
    selector_.tidier.noteTest(comparison, givesOpposite, cursor_.group.back());
  return answer(rule.condition);
}

Value RuleApplier::scratchAddress(uint32_t offset) {
  if (!scratch_)
    scratch_ = function_.stackObjects.append({.size = scratchBytes, .alignment = scratchAlignment});
  return function_.addressOf(scratch_, pointer_, static_cast<int32_t>(offset));
}

void RuleApplier::apply(const Rule &rule, Value result, Match &match, bool isExclusive) {
  // If rules lead back to themselves, the error names the one at half the depth, which is sure to be in the
  // cycle. The innermost one may be only a step of another.
  if (++ruleDepth_ == maxRuleDepth / 2)
    loopingRule_ = &rule;
  else if (ruleDepth_ > maxRuleDepth)
    refuseLoop(target_, *loopingRule_);
  const Access access = accessOf(target_, function_, rule, result, match);
  const auto steps = rule.steps.of(target_.steps);
  if (steps.size() > 1) {
    // Computing a blockless expression may overwrite the state, which may be live between the steps. So it is
    // done before them.
    for (const PatternNode &leaf : rule.pattern.of(target_.patterns))
      if (leaf.kind == PatternNode::Kind::Any && leaf.capture != noIndex)
        if (Value &value = match.captures[leaf.capture];
            isBlockless(function_, value) && !function_.operands(value).empty())
          value = selector_.constants.inRegister(value);
  }
  std::array<Value, maxSteps> results, instructions;
  auto valueOf = [&](const StepArgument &argument) {
    switch (argument.kind) {
    case StepArgument::Kind::Capture:
    case StepArgument::Kind::Opposite: return match.captures[argument.index];
    case StepArgument::Kind::Step: return results[argument.index];
    case StepArgument::Kind::Output:
      return function_.operand(instructions[argument.index % maxSteps], argument.index / maxSteps);
    case StepArgument::Kind::Constant:
      return createConstant(target_, function_, target_.constants[argument.index]);
    case StepArgument::Kind::Undefined: return function_.undefined(target_.constants[argument.index].type);
    case StepArgument::Kind::Condition: return Value::literal(argument.index);
    default: return scratchAddress(argument.index);
    }
  };
  bool mayFold = isExclusive;
  for (size_t position = 0; position < steps.size(); ++position) {
    const Step &step = steps[position];
    const auto arguments = step.arguments.of(target_.stepArguments);
    const bool isLast = position + 1 == steps.size();
    // The rule's scratch memory is not what the descriptor describes.
    const Access stepAccess = access == Access() || usesScratch(target_, steps, position) ? Access() : access;
    if (isGeneric(step.op)) {
      llvm::SmallVector<Value, 4> operands;
      for (const StepArgument &argument : arguments)
        operands.push_back(valueOf(argument));
      const Value node = function_.create(step.op, step.type, operands, step.immediate());
      if (!isLast && step.type != i1 && !operands.empty() &&
          isOneOf(function_[operands.back()].op, {Op::Constant, Op::Data}) &&
          (results[position] = foldConstants(function_, node)))
        continue;
      function_[node].block = cursor_.block;
      if (isDescribedAccess(step.op))
        function_[node].setAccess(stepAccess);
      // The step may use a captured load more than once, so none is sinkable meanwhile.
      const uint32_t epoch = std::exchange(cursor_.epoch, 0);
      if (step.op == Op::Alias)
        function_.replace(node, selector_.constants.inRegister(operands[0]));
      else if (step.type != i1) // A comparison is selected with its user.
        selector_.select(node);
      cursor_.epoch = epoch;
      mayFold = false;
      results[position] = node;
      if (isLast && result && !step.type.isNone())
        function_.replace(result, results[position]);
      continue;
    }
    const Form &form = target_.form(step.op);
    Request request{.form = step.op,
                    .result = isLast ? result : Value(),
                    .resultSlot = step.resultSlot,
                    .access = stepAccess};
    const auto operands = form.operands.of(target_.operands);
    const StepArgument *argument = arguments.data();
    for (unsigned index = 0; index < operands.size(); ++index) {
      if (operands[index].inputSlot == noIndex || operands[index].kind == Operand::Kind::Label)
        continue;
      request.inputs[index] = valueOf(*argument);
      request.takesOpposite |= argument->kind == StepArgument::Kind::Opposite;
      const bool isOnlyUse = argument->kind == StepArgument::Kind::Capture && mayFold &&
                             operands[index].kind == Operand::Kind::Register &&
                             timesUsed(rule, argument->index) == 1;
      if (isOnlyUse || argument->kind == StepArgument::Kind::Constant)
        request.foldable |= 1U << index;
      ++argument;
    }
    results[position] = selector_.instructions.build(request);
    instructions[position] = cursor_.group.back();
    // A later step may read more of the register than the operand's type.
    if (!request.result && results[position] && step.type.bits() > function_.typeOf(results[position]).bits())
      function_[results[position]].type = step.type;
    mayFold &= !form.is(Form::Stores);
  }
  --ruleDepth_;
}

} // namespace pleat

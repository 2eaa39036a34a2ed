#include "describe/check_rules.h"

#include "describe/accesses.h"
#include "describe/goals/goals.h"
#include "describe/patterns.h"
#include "describe/trial.h"

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

/// Hand-written rules get more samples, since a sequence has more ways to be subtly wrong than one
/// instruction.
constexpr unsigned ruleRounds = 2 * sampleRounds;

} // namespace

void RuleChecker::checkPattern(ExpressionRef pattern) const {
  if (!pattern->is(Kind::Operation) && !pattern->is(Kind::Constant) && !pattern->is(Leaf::Immediate))
    fail("the pattern must be an operation or a constant");
  if (contains(pattern,
               [](ExpressionRef part) { return part->is(Op::Shuffle) || part->is(Kind::Undefined); }))
    fail("a pattern cannot match a shuffle or an undefined value");
  if (pattern->type == i1 && !pattern->has(OpInfo::Compares) && !isChain(pattern))
    fail("a pattern that gives i1 is a comparison, or the and or the or of a ConditionOperand and a "
         "comparison");
  const Type key = keyTypeOf(pattern);
  if (!key.isNone() && !description.isLegal(key))
    fail("no register class holds " + key.name() +
         ", so the rule would never apply; add the type to a class, or delete the rule");
}

void RuleChecker::checkSteps(const DraftRule &rule) const {
  for (const DraftStep &step : rule.steps) {
    if (rule.kind == RuleKind::Expansion && !isGeneric(step.op))
      fail("an Expansion has only generic steps; make it a Rule");
    if (rule.kind != RuleKind::Expansion && !step.type.isNone() && step.type != i1 &&
        !description.isLegal(step.type))
      fail("a step gives " + step.type.name() +
           ", which no register class holds; make the rule an Expansion");
    for (const ExpressionRef argument : step.arguments)
      if (isGeneric(step.op) && argument->is(Kind::Condition))
        fail("only an instruction can take a Condition");
    if (!isGeneric(step.op) && description.tables.forms[formIndex(step.op)].is(Form::Calls | Form::Jumps))
      fail("a step cannot call, jump or return");
  }
  if (rule.pattern->is(Kind::Operation) && isAtomicAccess(rule.pattern->op) &&
      llvm::count_if(rule.steps, [&](const DraftStep &step) {
        return isGeneric(step.op) ? isAtomicAccess(step.op)
                                  : description.semantics.forms[formIndex(step.op)].isAtomic;
      }) != 1)
    fail("the pattern is atomic, so exactly one step must be; add (atomic) to its instruction's semantics");
  if (rule.kind == RuleKind::Condition && rule.pattern->type != i1)
    fail("only a rule for a scalar comparison may end with a Condition");
  if (rule.kind != RuleKind::Condition && isChain(rule.pattern))
    fail("a rule for a chain of comparisons must end with a Condition");
}

void RuleChecker::checkAgreement(DraftRule &rule, llvm::ArrayRef<llvm::StringRef> leafNames) const {
  const ExpressionList inputs = inputsOf(rule.pattern);
  if (static_cast<size_t>(llvm::count_if(
          inputs, [](ExpressionRef input) { return input->is(Kind::Capture); })) != leafNames.size())
    fail("a named leaf has been simplified out of the pattern");
  prove::Claim claim =
      claimOfRule(description, rule, rule.kind == RuleKind::Expansion ? "expansion" : "written rule",
                  {leafNames.begin(), leafNames.end()});
  rule.claim = claim.key;
  const bool needsSamples = !isProved(description, claim);
  description.claims.require(
      std::move(claim), [checker = *this](const std::string &cause) { checker.failAsWrong(cause); },
      formsOf(rule));
  if (!needsSamples)
    return;
  Trial trial(description, rule, ruleRounds);
  if (rule.kind == RuleKind::Condition) {
    if ((trial.conditionsEqualTo(rule.pattern) >> rule.condition & 1) == 0)
      fail("the rule is wrong: after its steps, the Condition does not always equal the comparison; choose "
           "another Condition, or other steps");
    return;
  }
  Trial::Disagreement disagreement;
  if (trial.refines(rule.pattern, &disagreement))
    return;
  std::string message = disagreement.cause;
  for (const auto &[input, value] : disagreement.inputs)
    message += "\n  with " + (input->is(Kind::Capture) ? "$" + leafNames[input->index].str() : "a load") +
               " = " + value.text();
  failAsWrong(message);
}

void RuleChecker::failAsWrong(const std::string &cause) const {
  fail("the rule is wrong: " + cause +
       "\n  correct the steps, or the semantics of the instructions that they use");
}

} // namespace pleat::model

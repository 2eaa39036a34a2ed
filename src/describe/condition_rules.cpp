// Derives condition rules: for each form that writes state, which generic comparisons some Condition equals
// afterwards.
//
//   (slt i32:$a, i32:$b)               -> cmp $a, $b; then the condition "less"
//   (eq (and i32:$a, i32:$b), 0)       -> test $a, $b; then the condition "equal"
#include "describe/binding.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

/// A condition rule does not use its form's outputs. This ranks such a form behind any that has none.
constexpr unsigned outputPenalty = 40;

class ConditionFinder {
public:
  ConditionFinder(Description &description, unsigned form, llvm::ArrayRef<ExpressionRef> uses)
      : description_(description), pool_(description.semantics.pool), form_(description.tables.forms[form]),
        meaning_(description.semantics.forms[form]), binding_(description, form, uses, noIndex) {}

  void run() {
    const llvm::ArrayRef<unsigned> inputs = binding_.inputs();
    if (!binding_.isViable() || inputs.empty() || inputs.size() > 2)
      return;
    const Type type = meaning_.operands[inputs[0]].type;
    const ExpressionRef a = binding_.leaf(inputs[0], type), b = binding_.leaf(inputs.back(), type);
    if (!a || !b || type == i1 || type.isVector())
      return;
    const ExpressionRef zero = pool_.constant(type, 0), one = pool_.constant(type, 1);
    if (form_.outputCount == 0 && type.isInteger() &&
        (a == b || (a->is(PatternNode::Kind::Any) && b->is(PatternNode::Kind::Any))))
      compare(a, zero, OpInfo::ComparesIntegers);
    if (a == b && type.isFloat())
      compare(a, zero, OpInfo::ComparesFloats);
    if (a == b)
      return;
    const unsigned family = type.isFloat() ? OpInfo::ComparesFloats : OpInfo::Compares;
    compare(a, b, family);
    compare(b, a, family);
    if (type.isFloat())
      return;

    const auto make = [&](Op op, ExpressionRef left, ExpressionRef right) {
      return pool_.operation(op, type, {left, right});
    };
    for (const Op op : {Op::And, Op::Add, Op::Sub, Op::Or})
      if (op == Op::And || op == Op::Add || !b->is(PatternNode::Kind::Immediate))
        compare(make(op, a, b), zero, resultTests);
    // Tests of one bit. The instruction may take the bit's number modulo the width.
    for (const ExpressionRef bit : {b, make(Op::And, b, pool_.constant(type, type.bits() - 1))}) {
      if (bit != b && b->is(PatternNode::Kind::Immediate))
        continue;
      compare(make(Op::And, make(Op::LShr, a, bit), one), zero, {Op::Eq, Op::Ne});
      if (b->is(PatternNode::Kind::Immediate))
        continue;
      compare(make(Op::And, a, make(Op::Shl, one, bit)), zero, {Op::Eq, Op::Ne});
      compare(make(Op::And, make(Op::Shl, one, bit), a), zero, {Op::Eq, Op::Ne});
    }
  }

private:
  void compare(ExpressionRef left, ExpressionRef right, unsigned family) {
    for (const Op op : genericOperations)
      if (has(op, family))
        compare(left, right, llvm::ArrayRef(op));
  }

  /// Tries each of the comparisons that takes these operands.
  void compare(ExpressionRef left, ExpressionRef right, llvm::ArrayRef<Op> comparisons) {
    if (left->is(PatternNode::Kind::Immediate))
      return;
    for (const Op op : comparisons) {
      if (findTypeError(op, i1, {left, right}))
        continue;
      const ExpressionRef pattern = pool_.operation(op, i1, {left, right});
      const std::optional<DraftStep> step = binding_.stepFor(pattern);
      const uint64_t conditions = step ? binding_.trialFor(pattern, *step).conditionsEqualTo(pattern) : 0;
      if (conditions == 0)
        continue;
      DraftRule rule{RuleKind::Condition, pattern, {*step}};
      rule.penalty = form_.outputCount * outputPenalty;
      rule.condition = simplestCondition(description_, conditions);
      description_.rules.push_back(std::move(rule));
    }
  }

  Description &description_;
  ExpressionPool &pool_;
  const Form &form_;
  const FormSemantics &meaning_;
  OperandBinding binding_;
};

/// Returns whether it found any rule.
bool deriveConditionRulesOf(Description &description, unsigned index) {
  const Form &form = description.tables.forms[index];
  if (form.writes == 0 || (form.properties & ~(Form::Loads | Form::KeepsUpperBits)) != 0)
    return false;
  ExpressionList uses;
  for (const Statement &statement : description.semantics.forms[index].statements)
    if (statement.kind == Statement::Kind::SetState)
      uses.append({statement.value, statement.guard});
  const size_t before = description.rules.size();
  ConditionFinder(description, index, uses).run();
  return description.rules.size() > before;
}

} // namespace

void deriveConditionRules(Description &description) {
  const auto loads = [&](unsigned index) { return description.tables.forms[index].is(Form::Loads); };
  std::vector<bool> isUseful(description.formCount());
  for (unsigned index = 0; index < description.formCount(); ++index)
    isUseful[index] = !loads(index) && deriveConditionRulesOf(description, index);
  const std::vector<bool> isFold = findLoadFolds(description, isUseful);
  for (unsigned index = 0; index < description.formCount(); ++index)
    if (loads(index) && !isFold[index])
      deriveConditionRulesOf(description, index);
}

} // namespace pleat::model

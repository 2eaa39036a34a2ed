#include "select/strict_comparisons.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "select/selector.h"
#include "target/mismatch.h"

#include <algorithm>

namespace pleat {
namespace {

/// Bounds the search for a later comparison, to keep the time linear. Missing one costs only an instruction.
constexpr size_t maxSearched = 16;

} // namespace

void StrictComparisons::noteComparisonOf(Value user) {
  if (const auto operands = function_.operands(user);
      !operands.empty() && isStrictScalarComparison(function_[operands[0]]))
    comparisons_.push_back(operands[0]);
}

bool StrictComparisons::selectForExceptions(Value node) {
  const Node original = function_[node];
  if (mayAccessFloatEnvironment(original))
    comparisons_.clear();
  if (!isStrictScalarComparison(original))
    return false;
  const std::array operands{function_.operand(node, 0), function_.operand(node, 1)};
  const auto raisesAsMuch = [&](Value later) {
    return (function_[later].is(Node::Signals) || !original.is(Node::Signals)) &&
           std::ranges::is_permutation(function_.operands(later), operands);
  };
  if (std::ranges::any_of(std::span(comparisons_).last(std::min(comparisons_.size(), maxSearched)),
                          raisesAsMuch))
    return true;
  // Every predicate raises the same exceptions for the same operands, so take any that the target has.
  for (const Op op : {Op::FUnordered, Op::FOLt, Op::FOGt}) {
    const Value test = function_.create(op, i1, operands, 0, original.flags);
    function_[test].block = cursor_.block;
    if (Match match; selector_.matcher.findPure(RuleKind::Condition, test, match)) {
      selector_.rules.selectCondition(test);
      return true;
    }
    for (const LegalType &legal : target_.legalTypes)
      if (Match match; selector_.matcher.findPure(
              RuleKind::Selection, function_.create(Op::ZeroExtend, legal.type, {test}), match)) {
        selector_.selectNew(Op::ZeroExtend, legal.type, {test});
        return true;
      }
  }
  throw CompileError(explainMismatch(target_, function_, node));
}

} // namespace pleat

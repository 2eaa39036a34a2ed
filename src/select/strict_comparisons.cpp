// A comparison is made by its users, and by nobody if it has none. One whose exceptions count is also made in
// its own place, unless a user that is sure to run in the same environment raises them all.
#include "ir/effects.h"
#include "ir/error.h"
#include "select/selector.h"
#include "target/mismatch.h"

#include <algorithm>

namespace pleat {
namespace {

/// Keeps the time linear. To miss one only costs an instruction.
constexpr size_t maxSearched = 16;

} // namespace

void Selector::noteComparisonOf(Value user) {
  if (const auto operands = function_.operands(user);
      !operands.empty() && isStrictScalarComparison(function_[operands[0]]))
    comparisons_.push_back(operands[0]);
}

/// Returns false if the node is no such comparison, and is still to be selected.
bool Selector::selectForExceptions(Value node) {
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
  // All tests of the same operands raise the same.
  for (const Op op : {Op::FUnordered, Op::FOLt, Op::FOGt}) {
    const Value test = function_.create(op, i1, operands, 0, original.flags);
    function_[test].block = block_;
    if (Match match; matcher_.findPure(RuleKind::Condition, test, match)) {
      selectCondition(test);
      return true;
    }
    for (const LegalType &legal : target_.legalTypes)
      if (Match match; matcher_.findPure(RuleKind::Selection,
                                         function_.create(Op::ZeroExtend, legal.type, {test}), match)) {
        selectNew(Op::ZeroExtend, legal.type, {test});
        return true;
      }
  }
  throw CompileError(explainMismatch(target_, function_, node));
}

} // namespace pleat

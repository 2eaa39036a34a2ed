#include "select/carries.h"

#include "ir/error.h"
#include "select/selector.h"
#include "target/immediates.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {
namespace {

/// About what it costs to put a constant in a register, or to give a word that nothing needs.
constexpr unsigned wastePenalty = 15;

} // namespace

const CarryStep &CarrySelector::stepFor(const Job &job) const {
  const CarryStep *best = nullptr;
  unsigned leastCost = ~0U;
  const Node &right = function_[job.right];
  for (const CarryStep &step : target_.carrySteps) {
    const Form &form = target_.form(step.form);
    if (step.operation != job.operation || (step.takes != noIndex) != job.takesCarry ||
        (job.givesCarry && step.gives == noIndex) || (job.givesSign && step.signedLess == noIndex) ||
        (job.givesWord && form.outputCount == 0))
      continue;
    const auto operands = form.operands.of(target_.operands);
    const auto immediate = std::ranges::find(operands, Operand::Kind::Immediate, &Operand::kind);
    const bool hasImmediate = immediate != operands.end();
    if (hasImmediate &&
        (right.op != Op::Constant || !immediateFor(target_, target_.immediates[immediate->detail], right)))
      continue;
    const unsigned cost = form.cost + (right.op == Op::Constant && !hasImmediate ? wastePenalty : 0) +
                          (form.outputCount != 0 && !job.givesWord ? wastePenalty : 0);
    if (cost < leastCost) {
      best = &step;
      leastCost = cost;
    }
  }
  assert(best && "the table has a step that does everything");
  return *best;
}

/// Whether the candidate is that word of the sum or difference of which `top` is a higher one.
bool CarrySelector::isLowerWord(Value candidate, Value top, size_t words) const {
  const Op op = function_[top].op;
  const auto ours = function_.operands(top).first(2 * words), theirs = function_.operands(candidate);
  if (words > 1)
    return function_[candidate].op == op && std::ranges::equal(ours, theirs);
  return function_[candidate].op == (op == Op::SumWord ? Op::Add : Op::Sub) &&
         (op == Op::SumWord ? std::ranges::is_permutation(ours, theirs) : std::ranges::equal(ours, theirs));
}

/// Returns the last step.
const CarryStep &CarrySelector::addChain(Value node, bool mayFold) {
  const Op op = function_[node].op;
  const bool compares = op == Op::WordsULt || op == Op::WordsSLt;
  llvm::SmallVector<Value, 8> inputs(function_.operands(node).begin(), function_.operands(node).end());
  const size_t count = inputs.size() / 2;
  // The lower words stand just before this one, so nothing can have used them yet.
  llvm::SmallVector<Value, 4> lower(count);
  std::span<const Value> earlier = compares ? std::span<const Value>() : cursor_.earlier;
  for (size_t word = count - 1;
       word-- > 0 && !earlier.empty() && isLowerWord(earlier.back(), node, word + 1);) {
    if (uses_[earlier.back()].isDemanded)
      lower[word] = earlier.back();
    earlier = earlier.first(earlier.size() - 1);
  }
  // Computing a blockless expression may overwrite the state.
  for (Value &input : inputs)
    if (isBlockless(function_, input) && !function_.operands(input).empty())
      input = selector_.constants.inRegister(input);

  const CarryStep *step = nullptr;
  for (size_t word = 0; word < count; ++word) {
    const bool isTop = word + 1 == count;
    Job job{.operation = op == Op::SumWord ? Op::Add : Op::Sub,
            .left = inputs[2 * word],
            .right = inputs[2 * word + 1],
            .takesCarry = word != 0,
            .givesCarry = !isTop || op == Op::WordsULt,
            .givesSign = isTop && op == Op::WordsSLt,
            .givesWord = isTop ? !compares : static_cast<bool>(lower[word])};
    if (job.operation == Op::Add && function_.isConstant(job.left))
      std::swap(job.left, job.right);
    step = &stepFor(job);
    const Form &form = target_.form(step->form);
    Request request{.form = step->form,
                    .result = isTop && !compares ? node : Value(),
                    .resultSlot = form.outputCount != 0 ? uint8_t{0} : noIndex};
    Value next = job.left;
    for (unsigned index = 0; index < form.operands.count; ++index) {
      if (target_.operands[form.operands.first + index].inputSlot == noIndex)
        continue;
      request.inputs[index] = std::exchange(next, job.right);
      request.foldable |= mayFold && uses_.hasOneUse(request.inputs[index]) ? 1U << index : 0;
    }
    const Value made = selector_.instructions.build(request);
    if (lower[word]) {
      uses_[lower[word]].isDemanded = false;
      function_.replace(lower[word], made);
    }
  }
  return *step;
}

void CarrySelector::select(Value node) {
  if (target_.carrySteps.empty())
    throw CompileError("no instructions add or subtract with a carry");
  if (isOneOf(function_[node].op, {Op::SumWord, Op::DifferenceWord})) {
    addChain(node, true);
    return;
  }
  // Something needs the answer of a comparison in a register.
  const Value zero = function_.constant(pointer_, 0), one = function_.constant(pointer_, 1);
  const Value test = function_.create(Op::Ne, i1, {function_.nodes.append(function_[node]), zero});
  function_[test].block = cursor_.block;
  function_.replace(node, selector_.selectNew(Op::Select, pointer_, {test, one, zero}));
}

Value CarrySelector::selectCondition(Value comparison) {
  const Value words = function_.operand(comparison, 0);
  const CarryStep &last = addChain(words, uses_.hasOneUse(comparison) && uses_.hasOneUse(words));
  const uint8_t less = function_[words].op == Op::WordsSLt ? last.signedLess : last.gives;
  return Value::literal(function_[comparison].op == Op::Ne ? less : target_.conditions[less].inverse);
}

} // namespace pleat

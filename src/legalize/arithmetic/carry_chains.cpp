#include "legalize/arithmetic/carry_chains.h"

namespace pleat::legalize {
namespace {

/// The operands of a sum's words grow as the square of their number. A longer integer is split first.
constexpr unsigned maxChainWords = 16;

Values wordsOf(Legalizer &core, Value value) {
  Values words;
  core.flatten(value, words);
  return words;
}

Value fromWords(Legalizer &core, Type type, llvm::ArrayRef<Value> words) {
  if (words.size() == 1)
    return words[0];
  const Type half = core.can().shapeOf(type).first;
  const Value low = fromWords(core, half, words.take_front(words.size() / 2));
  return core.fromPieces(type, {low, fromWords(core, half, words.drop_front(words.size() / 2))});
}

} // namespace

bool hasCarryChain(const Legalizer &core, Type type) {
  const Type word = core.pointer();
  return !core.target.carrySteps.empty() && type.isScalarInteger() && std::has_single_bit(type.bits()) &&
         core.can().widestInteger() == word && type.bits() <= maxChainWords * word.bits() &&
         core.can().supportsCondition(Op::Select, word, Op::Ne, word);
}

Value sumByChain(Legalizer &core, Value node) {
  const Type word = core.pointer();
  Op op = core.opOf(node);
  const Values left = wordsOf(core, core.operand(node, 0));
  Values right = wordsOf(core, core.operand(node, 1));
  // Taking a small number off needs no words of ones.
  if (op == Op::Add && core.isConstant(right[0]) && core.function[right[0]].immediate < 0 &&
      llvm::all_of(llvm::drop_begin(right), [&](Value each) { return core.isConstant(each, -1); })) {
    op = Op::Sub;
    const Value magnitude = -core.bind(right[0]);
    right.assign(right.size(), core.constant(word, 0));
    right[0] = magnitude;
  }
  Values chained, words;
  for (const auto [one, other] : llvm::zip(left, right)) {
    // The chain starts at the first word that may carry.
    if (!chained.empty() || !(core.isConstant(other, 0) || (op == Op::Add && core.isConstant(one, 0))))
      chained.append({one, other});
    words.push_back(
        chained.size() <= 2
            ? Value(core.bind(one).apply(op, other))
            : core.place(core.create(op == Op::Add ? Op::SumWord : Op::DifferenceWord, word, chained)));
  }
  return fromWords(core, core.typeOf(node), words);
}

Value compareByChain(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const bool isSwapped = isOneOf(op, {Op::UGt, Op::ULe, Op::SGt, Op::SLe});
  const Values left = wordsOf(core, core.operand(node, isSwapped ? 1 : 0)),
               right = wordsOf(core, core.operand(node, isSwapped ? 0 : 1));
  Values chained;
  for (const auto [one, other] : llvm::zip(left, right))
    chained.append({one, other});
  const Value isLess =
      core.place(core.create(isSignedComparison(op) ? Op::WordsSLt : Op::WordsULt, core.pointer(), chained));
  return core.bind(isLess).is(isOneOf(op, {Op::ULt, Op::UGt, Op::SLt, Op::SGt}) ? Op::Ne : Op::Eq, 0);
}

} // namespace pleat::legalize

// The part of Simplifier that knows a comparison of floats as the set of orders for which it holds.
#include "ir/evaluate.h"
#include "optimize/values/simplifier.h"

namespace pleat::optimize {
namespace {

enum FloatOrder : unsigned { Below = 1, Level = 2, Above = 4, Unordered = 8, AnyOrder = 15 };

/// By their sets. The evaluator says which is which.
const std::array<Op, AnyOrder> &floatComparisons() {
  static const std::array<Op, AnyOrder> table = [] {
    constexpr int64_t one = 0x3f800000, two = 0x40000000, notANumber = 0x7fc00000;
    std::array<Op, AnyOrder> made{};
    for (Op op = Op::FOEq; isFloatComparison(op); op = static_cast<Op>(static_cast<unsigned>(op) + 1)) {
      unsigned orders = 0;
      for (const auto [order, left] :
           {std::pair(Below, int64_t{0}), {Level, one}, {Above, two}, {Unordered, notANumber}})
        if (const std::optional<Datum> holds =
                evaluate(op, i1, {Datum::splat(f32, left), Datum::splat(f32, one)});
            holds && !holds->bits.isZero())
          orders |= order;
      made[orders] = op;
    }
    return made;
  }();
  return table;
}

unsigned floatOrdersOf(Op comparison) {
  return llvm::find(floatComparisons(), comparison) - floatComparisons().begin();
}

} // namespace

/// A constant may rule out all the orders for which the comparison holds, or all the others.
Value Simplifier::compareFloats(Value node) {
  const std::optional<Datum> bits = datumOf(function, operand(node, 1));
  if (!bits || !bits->isExact())
    return {};
  const llvm::APFloat limit(floatSemanticsOf(bits->type), bits->bits);
  unsigned possible = limit.isNaN() ? Unordered : AnyOrder;
  if (limit.isInfinity())
    possible &= limit.isNegative() ? ~Below : ~Above;
  if (function[operand(node, 0)].op == Op::FAbs && limit.isZero())
    possible &= ~Below;
  const unsigned holding = floatOrdersOf(function[node].op) & possible;
  return holding == 0 || holding == possible ? function.constant(i1, holding == 0 ? 0 : -1) : Value();
}

/// Takes an And, an Or, or a Select that stands for one. Two comparisons of the same floats make one.
Value Simplifier::joinFloatComparisons(Value node) {
  const Op op = function[node].op;
  const auto isTruth = [&](unsigned position, bool truth) {
    return function.isConstant(operand(node, position)) &&
           (function[operand(node, position)].immediate != 0) == truth;
  };
  const bool isEither = op == Op::Or || (op == Op::Select && isTruth(1, true));
  if (!isEither && op != Op::And && !(op == Op::Select && isTruth(2, false)))
    return {};
  const Value first = operand(node, 0), second = operand(node, op == Op::Select && isEither ? 2 : 1);
  if (!isFloatComparison(function[second].op) ||
      ((function[first].flags | function[second].flags) & Node::StrictFloat) != 0)
    return {};
  const Value left = operand(first, 0), right = operand(first, 1);
  const auto compares = [&](Value one, Value other) {
    return areAlike(function, operand(second, 0), one) && areAlike(function, operand(second, 1), other);
  };
  const std::optional<Op> aligned = compares(left, right)   ? std::optional(function[second].op)
                                    : compares(right, left) ? withSwappedOperands(function[second].op)
                                                            : std::nullopt;
  if (!aligned)
    return {};
  const unsigned ours = floatOrdersOf(function[first].op), theirs = floatOrdersOf(*aligned);
  const unsigned orders = isEither ? ours | theirs : ours & theirs;
  return orders == 0 || orders == AnyOrder ? function.constant(i1, orders == 0 ? 0 : -1)
                                           : make(floatComparisons()[orders], i1, {left, right});
}

} // namespace pleat::optimize

// Scalar comparisons and their users. A comparison of legal operands is placed as it is. Each user then
// looks for a form of it that a rule takes, since what can be branched on, selected on or put in a register
// differs.
#include "legalize/legalizer.h"

namespace pleat::legalize {

Value Legalizer::lowerComparison(Value node) {
  const Type compared = operand(node, 0).type();
  if (compared.isVector())
    return compareVectors(node);
  // What is left of a comparison of vectors that were split into scalars.
  if (typeOf(node) != i1)
    return extended(emitLike(node, i1, operandsOf(node)), SignBits, typeOf(node));
  const Shape shape = can_->shapeOf(compared);
  switch (shape.kind) {
  case Kind::Promoted: return promoteComparison(node, shape.first);
  case Kind::Split: return splitComparison(node);
  case Kind::Softened: return compareByLibrary(node);
  default:
    // Its users must not be the ones to call the library.
    if (function_[node].is(Node::StrictFloat) && !can_->canTest(Op::FUnordered, compared) &&
        !can_->canTest(Op::FOLt, compared))
      return compareByLibrary(node);
    return builder_.place(node);
  }
}

Term Legalizer::asComparison(Value condition) {
  if (isComparison(condition))
    return term(condition);
  Value tested = condition;
  if (has(opOf(condition), OpInfo::Blockless)) {
    // A narrower test might be restated, and so folded again.
    tested = resized(condition, ZeroBits, can_->widestInteger());
  } else if (typeOf(condition) == i1) {
    const Pieces pieces = piecesOf(condition);
    tested = pieces.known != AnyBits ? pieces.first : term(pieces.first) & 1;
  }
  // Not `emit`, which might fold it into a constant.
  const Value node = create(Op::Ne, i1, std::array<Value, 2>{tested, constant(typeOf(tested), 0)});
  return asComparison(lowerComparison(node));
}

bool Legalizer::forEachVariant(Value comparison, llvm::function_ref<bool(Value, bool)> accept) {
  const Node original = function_[comparison];
  const Value left = operand(comparison, 0), right = operand(comparison, 1);
  const auto offer = [&](Op op, Value first, Value second, bool isInverted) {
    return accept(
        builder_.place(create(op, i1, std::array{first, second}, 0, original.flags & ~Node::MustRaise)),
        isInverted);
  };
  const auto inverse = invertedComparison(original.op);
  const auto swapped = withSwappedOperands(original.op);
  return accept(comparison, false) || (swapped && offer(*swapped, right, left, false)) ||
         (inverse &&
          (offer(*inverse, left, right, true) || offer(*withSwappedOperands(*inverse), right, left, true)));
}

std::optional<Legalizer::TwoTests> Legalizer::twoTestsFor(Op op, llvm::function_ref<bool(Op)> isAvailable) {
  static constexpr struct {
    Op whole;
    TwoTests tests;
  } table[] = {
      {Op::FOEq, {Op::And, Op::FUEq, Op::FOrdered}}, {Op::FOEq, {Op::And, Op::FOLe, Op::FOGe}},
      {Op::FONe, {Op::And, Op::FUNe, Op::FOrdered}}, {Op::FONe, {Op::Or, Op::FOLt, Op::FOGt}},
      {Op::FOLt, {Op::And, Op::FULt, Op::FOrdered}}, {Op::FOGt, {Op::And, Op::FUGt, Op::FOrdered}},
      {Op::FOLe, {Op::And, Op::FULe, Op::FOrdered}}, {Op::FOLe, {Op::Or, Op::FOLt, Op::FOEq}},
      {Op::FOGe, {Op::And, Op::FUGe, Op::FOrdered}}, {Op::FOGe, {Op::Or, Op::FOGt, Op::FOEq}},
      {Op::FOrdered, {Op::Or, Op::FOLt, Op::FOGe}},
  };
  for (const auto &[whole, tests] : table) {
    if ((op != whole && op != invertedComparison(whole)) || !isAvailable(tests.first) ||
        !isAvailable(tests.second))
      continue;
    if (op == whole)
      return tests;
    return TwoTests{tests.combination == Op::And ? Op::Or : Op::And, *invertedComparison(tests.first),
                    *invertedComparison(tests.second)};
  }
  return std::nullopt;
}

/// The same condition from other comparisons, or no value if the target can test this one.
Value Legalizer::simplifyComparison(Value comparison) {
  const Op op = opOf(comparison);
  const Term left = operand(comparison, 0), right = operand(comparison, 1);
  const Type type = left.type();
  if (can_->canTest(op, type))
    return {};
  if (const Value expansion = tryExpansion(comparison))
    return expansion;
  if (isFloatComparison(op)) {
    const auto tests = twoTestsFor(op, [&](Op test) { return can_->canTest(test, type); });
    if (!tests)
      return compareByLibrary(comparison);
    const Term first = left.is(tests->first, right);
    return first.apply(tests->combination, left.is(tests->second, right));
  }
  if (!isIntegerComparison(op))
    return expandOverflow(comparison);
  if (type != can_->widestInteger()) {
    Type wider = can_->integerOfAtLeast(type.bits() + 1);
    while (wider != can_->widestInteger() && !can_->canTest(op, wider))
      wider = can_->integerOfAtLeast(wider.bits() + 1);
    return promoteComparison(comparison, wider);
  }
  if (op == Op::Eq || op == Op::Ne) {
    if (can_->canTest(Op::ULt, type))
      return (left ^ right).is(op == Op::Eq ? Op::ULt : Op::UGe, 1);
    return {};
  }
  const Op other = withOtherSignedness(op);
  if (!can_->canTest(other, type))
    return {};
  const Term flipped = left ^ signBit(type);
  return flipped.is(other, right ^ signBit(type));
}

/// 1 or 0, if one rule can compute that or its opposite.
Value Legalizer::tryMaterialize(Value comparison, Type type) {
  Value result;
  const auto attempt = [&](Type computed) {
    return can_->takesComparisons(Op::ZeroExtend, computed) &&
           forEachVariant(comparison, [&](Value variant, bool isInverted) {
             const Value bit = trySelect(Op::ZeroExtend, computed, {variant});
             if (bit)
               result = resized(term(bit) ^ isInverted, ZeroBits, type);
             return static_cast<bool>(bit);
           });
  };
  if (attempt(type))
    return result;
  for (const Type computed : can_->integers())
    if (computed != type && attempt(computed))
      break;
  return result;
}

Value Legalizer::extendComparison(Value comparison, Extension extension, Type type) {
  if (extension == SignBits) {
    if (const Value selected = trySelect(Op::SignExtend, type, {comparison}))
      return selected;
    return -extended(comparison, ZeroBits, type);
  }
  if (const Value bit = tryMaterialize(comparison, type))
    return bit;
  if (const Value simpler = simplifyComparison(comparison))
    return extended(simpler, ZeroBits, type);
  const Term left = operand(comparison, 0), right = operand(comparison, 1);
  const Op op = opOf(comparison);
  if (op == Op::Eq || op == Op::Ne)
    if (const Value small = (left ^ right).is(op == Op::Eq ? Op::ULt : Op::UGe, 1); isComparison(small))
      if (const Value bit = tryMaterialize(small, type))
        return bit;
  return selectByBranch(comparison, constant(type, 1), constant(type, 0));
}

/// Another way to put a comparison that its user's rules do not take; no value if there is none.
Value Legalizer::restateComparison(Value comparison) {
  if (const Value simpler = simplifyComparison(comparison))
    return simpler;
  const Type word = can_->widestInteger();
  const Op op = opOf(comparison);
  const Term left = operand(comparison, 0), right = operand(comparison, 1);
  if (op == Op::Eq || op == Op::Ne) {
    if (left.type() != word)
      return promoteComparison(comparison, word);
    return function_.isConstant(right, 0) ? Value() : (left ^ right).is(op, 0);
  }
  const Value bit = tryMaterialize(comparison, word);
  return bit ? term(bit).is(Op::Ne, 0) : Value();
}

/// Ends the open block. The edges' arguments are legal.
void Legalizer::branch(Value condition, Edge ifTrue, Edge ifFalse) {
  const Value comparison = asComparison(condition);
  const bool isDone = forEachVariant(comparison, [&](Value variant, bool isInverted) {
    if (!trySelect(Op::Branch, Type(), {variant}))
      return false;
    function_.setSuccessors(builder_.block(),
                            isInverted ? std::array{ifFalse, ifTrue} : std::array{ifTrue, ifFalse});
    return true;
  });
  if (isDone)
    return;

  const Op op = opOf(comparison);
  const Term left = operand(comparison, 0), right = operand(comparison, 1);
  const auto canTest = [&](Op test) { return can_->canTest(test, left.type()); };
  if (const auto tests = canTest(op) ? std::nullopt : twoTestsFor(op, canTest)) {
    // Either test can decide for one of the edges. The first test takes most of that edge's share.
    const bool needsBoth = tests->combination == Op::And;
    Edge &shared = needsBoth ? ifFalse : ifTrue, &other = needsBoth ? ifTrue : ifFalse;
    Edge early = shared;
    early.arguments = function_.copyValues(shared.arguments);
    early.probability *= 0.9F;
    const Edge onward{function_.addBlock(), {}, 1 - early.probability, shared.isMeasured};
    other.probability /= onward.probability;
    shared.probability = 1 - other.probability;
    branch(left.is(tests->first, right), needsBoth ? onward : early, needsBoth ? early : onward);
    builder_.open(onward.to);
    return branch(left.is(tests->second, right), ifTrue, ifFalse);
  }
  const Value restated = restateComparison(comparison);
  if (!restated)
    unsupported(comparison);
  branch(restated, ifTrue, ifFalse);
}

Value Legalizer::lowerSelect(Value node) {
  const Type type = typeOf(node);
  Term condition = operand(node, 0);
  const Term ifTrue = operand(node, 1), ifFalse = operand(node, 2);
  if (const Value folded = fold(Op::Select, type, operandsOf(node)))
    return folded;
  if (type == i1 && condition.type() == i1) {
    // Unlike And and Or, a Select ignores poison in the arm that it does not pick. Bit 0 of the result is
    // right all the same, and nothing is known of the other bits unless it is known for poison too.
    if (function_.isConstant(ifFalse, 0))
      return condition & ifTrue;
    if (function_.isConstant(ifTrue, -1))
      return condition | ifFalse;
  }
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return promoteBitwise(node, carrierFor(node));
  if (condition.type().isVector())
    return selectLanes(node);

  condition = asComparison(condition);
  if (shape.kind != Kind::Legal) {
    const Pieces first = piecesOf(ifTrue), second = piecesOf(ifFalse);
    const Value low = condition.select(first.first, second.first);
    return fromPieces(type, {low, first.second ? condition.select(first.second, second.second) : Value()});
  }
  if (can_->hasRules(Op::Select, type)) {
    Value result;
    forEachVariant(condition, [&](Value variant, bool isInverted) {
      result = trySelect(Op::Select, type,
                         {variant, isInverted ? ifFalse : ifTrue, isInverted ? ifTrue : ifFalse});
      return static_cast<bool>(result);
    });
    if (!result)
      result = tryExpansion(create(Op::Select, type, std::array<Value, 3>{condition, ifTrue, ifFalse}));
    if (result)
      return result;
  }
  if (type.isScalarInteger()) {
    if (const Type wider = widerWithRules(Op::Select, type);
        !wider.isNone() && !can_->hasRules(Op::Select, type))
      return promoteBitwise(node, wider);
    if (can_->hasRules(Op::Select, type))
      if (const Value restated = restateComparison(condition))
        return term(restated).select(ifTrue, ifFalse);
  }
  return selectByBranch(condition, ifTrue, ifFalse);
}

Value Legalizer::selectByBranch(Value condition, Value ifTrue, Value ifFalse) {
  const BlockId otherwise = function_.addBlock(), join = function_.addBlock();
  const Value result = addParameters(join, {typeOf(ifTrue)})[0];
  branch(condition, edgeTo(join, {ifTrue}, 0.5F), edgeTo(otherwise, {}, 0.5F));
  builder_.open(otherwise);
  builder_.jump(join, {&ifFalse, 1});
  builder_.open(join);
  return result;
}

} // namespace pleat::legalize

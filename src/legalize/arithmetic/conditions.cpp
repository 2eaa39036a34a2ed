#include "legalize/arithmetic/conditions.h"

#include "ir/fold.h"
#include "legalize/arithmetic/expansions.h"
#include "legalize/arithmetic/promotion.h"
#include "legalize/arithmetic/wide_integers.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/floats/scalar_floats.h"
#include "legalize/vectors/lanewise.h"

namespace pleat::legalize {
namespace {

/// A placed comparison of legal operands that holds when the i1 `condition` is true.
BoundValue asComparison(Legalizer &core, Value condition) {
  if (core.isComparison(condition))
    return core.bind(condition);
  Value tested = condition;
  if (has(core.opOf(condition), OpInfo::Blockless)) {
    // Test the widest integer: a narrower test might be restated by `emit`, and fold back into a constant.
    tested = resized(core, condition, ZeroBits, core.can().widestInteger());
  } else if (core.typeOf(condition) == i1) {
    const Pieces pieces = core.piecesOf(condition);
    tested = pieces.known != AnyBits ? pieces.first : core.bind(pieces.first) & 1;
  }
  // Not `emit`, which might fold it into a constant.
  const Value node =
      core.create(Op::Ne, i1, std::array<Value, 2>{tested, core.constant(core.typeOf(tested), 0)});
  return asComparison(core, legalizeComparison(core, node));
}

/// Offers the comparison, its swapped form and their inverses to `accept`, until it returns true. The second
/// argument says whether the variant is inverted. Rejected variants remain as dead code.
bool forEachVariant(Legalizer &core, Value comparison, llvm::function_ref<bool(Value, bool)> accept) {
  const Node original = core.function[comparison];
  const Value left = core.operand(comparison, 0), right = core.operand(comparison, 1);
  const auto offer = [&](Op op, Value first, Value second, bool isInverted) {
    return accept(
        core.place(core.create(op, i1, std::array{first, second}, 0, original.flags & ~Node::MustRaise)),
        isInverted);
  };
  if (isChain(original))
    return accept(comparison, false);
  // No rule would match any of them.
  if (!core.can().isCompared(core.typeOf(left)))
    return false;
  const auto inverse = invertedComparison(original.op);
  const auto swapped = withSwappedOperands(original.op);
  return accept(comparison, false) || (swapped && offer(*swapped, right, left, false)) ||
         (inverse &&
          (offer(*inverse, left, right, true) || offer(*withSwappedOperands(*inverse), right, left, true)));
}

/// The same condition in terms of other comparisons. Returns no value if the target can test this one, or if
/// there is no other way.
Value simplifyComparison(Legalizer &core, Value comparison) {
  const Op op = core.opOf(comparison);
  const BoundValue left = core.operand(comparison, 0), right = core.operand(comparison, 1);
  const Type type = left.type();
  if (type == i1 || core.can().canTest(op, type))
    return {};
  if (const Value expansion = core.tryExpansion(comparison))
    return expansion;
  if (isFloatComparison(op)) {
    const auto tests = twoTestsFor(op, [&](Op test) { return core.can().canTest(test, type); });
    if (!tests)
      return compareByLibrary(core, comparison);
    const BoundValue first = left.is(tests->first, right);
    return first.apply(tests->combination, left.is(tests->second, right));
  }
  if (!isIntegerComparison(op))
    return expandOverflow(core, comparison);
  if (type != core.can().widestInteger()) {
    Type wider = core.can().integerOfAtLeast(type.bits() + 1);
    while (wider != core.can().widestInteger() && !core.can().canTest(op, wider))
      wider = core.can().integerOfAtLeast(wider.bits() + 1);
    return promoteComparison(core, comparison, wider);
  }
  if (op == Op::Eq || op == Op::Ne) {
    if (core.can().canTest(Op::ULt, type))
      return (left ^ right).is(op == Op::Eq ? Op::ULt : Op::UGe, 1);
    return {};
  }
  const Op other = withOtherSignedness(op);
  if (!core.can().canTest(other, type))
    return {};
  const BoundValue flipped = left ^ signBit(core, type);
  return flipped.is(other, right ^ signBit(core, type));
}

/// The comparison as 1 or 0 of `type`, if a single rule computes that or its opposite. Otherwise no value.
/// Given `isOpposite`, it leaves an opposite as it is, and says so there.
Value tryMaterialize(Legalizer &core, Value comparison, Type type, bool *isOpposite = nullptr) {
  Value result;
  const auto attempt = [&](Type computed) {
    return core.can().takesComparisons(Op::ZeroExtend, computed) &&
           forEachVariant(core, comparison, [&](Value variant, bool isInverted) {
             const Value bit = core.trySelect(Op::ZeroExtend, computed, {variant});
             if (bit && isOpposite)
               *isOpposite = std::exchange(isInverted, false);
             if (bit)
               result = resized(core, core.bind(bit) ^ isInverted, ZeroBits, type);
             return static_cast<bool>(bit);
           });
  };
  if (attempt(type))
    return result;
  for (const Type computed : core.can().integers())
    if (computed != type && attempt(computed))
      break;
  return result;
}

/// An equivalent condition to try when the user's rules take no variant of this comparison, or no value.
Value restateComparison(Legalizer &core, Value comparison) {
  if (const Value simpler = simplifyComparison(core, comparison))
    return simpler;
  const Type word = core.can().widestInteger();
  const Op op = core.opOf(comparison);
  const BoundValue left = core.operand(comparison, 0), right = core.operand(comparison, 1);
  if (op == Op::Eq || op == Op::Ne) {
    if (left.type() != word)
      return promoteComparison(core, comparison, word);
    return core.isConstant(right, 0) ? Value() : (left ^ right).is(op, 0);
  }
  bool isOpposite = false;
  const Value bit = tryMaterialize(core, comparison, word, &isOpposite);
  return bit ? core.bind(bit).is(isOpposite ? Op::Eq : Op::Ne, 0) : Value();
}

unsigned comparisonsIn(Legalizer &core, Value condition) {
  return isChain(core.function[condition]) ? 1 + comparisonsIn(core, core.operand(condition, 0)) : 1;
}

/// How many instructions the comparison costs by coming last in a chain, where it has fewer forms to choose
/// from: one for a constant that the chain's rule wants in a register, and one for a mask that it tests.
unsigned costAsLast(Legalizer &core, Value comparison, const Rule &chain) {
  const Value right = core.operand(comparison, 1);
  return unsigned{core.opOf(right) == Op::Constant &&
                  core.target.patterns[chain.pattern.end() - 1].kind == PatternNode::Kind::Any} +
         unsigned{core.opOf(core.operand(comparison, 0)) == Op::And && core.isConstant(right, 0)};
}

Value selectByBranch(Legalizer &core, Value condition, Value ifTrue, Value ifFalse) {
  const BlockId otherwise = core.function.addBlock(), join = core.function.addBlock();
  const Value result = core.addParameters(join, {core.typeOf(ifTrue)})[0];
  branch(core, condition, core.edgeTo(join, {ifTrue}, 0.5F), core.edgeTo(otherwise, {}, 0.5F));
  core.builder.open(otherwise);
  core.builder.jump(join, {&ifFalse, 1});
  core.builder.open(join);
  return result;
}

} // namespace

Value legalizeComparison(Legalizer &core, Value node) {
  const Type compared = core.operand(node, 0).type();
  if (compared.isVector())
    return compareVectors(core, node);
  // Splitting a vector comparison down to single lanes leaves scalar comparisons whose result is a wide mask.
  if (core.typeOf(node) != i1)
    return extended(core, core.emitLike(node, i1, core.operandsOf(node)), SignBits, core.typeOf(node));
  const Shape shape = core.can().shapeOf(compared);
  switch (shape.kind) {
  case Kind::Promoted: return promoteComparison(core, node, shape.first);
  case Kind::Split: return splitComparison(core, node);
  case Kind::Softened: return compareByLibrary(core, node);
  default:
    // A strict comparison that needs the library makes the call here, once. Otherwise each user would make
    // its own, in another floating-point environment.
    if (core.function[node].is(Node::StrictFloat) && !core.can().canTest(Op::FUnordered, compared) &&
        !core.can().canTest(Op::FOLt, compared))
      return compareByLibrary(core, node);
    return core.place(node);
  }
}

Value chainComparisons(Legalizer &core, Op join, Value first, Value second) {
  // Each user repeats the whole chain.
  constexpr unsigned mostComparisons = 6;
  const auto suits = [&](Value value) {
    return core.isComparison(value) && !core.function[value].is(Node::StrictFloat);
  };
  if (!core.can().chainsComparisons() || !suits(first) || !suits(second) ||
      comparisonsIn(core, first) + comparisonsIn(core, second) > mostComparisons)
    return {};
  for (Value *part : {&first, &second})
    while (const Value simpler = core.isComparison(*part) ? simplifyComparison(core, *part) : Value())
      *part = simpler;
  if (!suits(first) || !suits(second))
    return {};
  Value best;
  unsigned leastCost = UINT_MAX;
  for (const auto &parts : {std::array{first, second}, std::array{second, first}}) {
    if (leastCost == 0 || isChain(core.function[parts[1]]))
      continue;
    const Value chain = core.create(join, i1, parts);
    Match match;
    const Rule *rule = Matcher(core.target, core.function).findPure(RuleKind::Condition, chain, match);
    if (const unsigned cost = rule ? costAsLast(core, parts[1], *rule) : UINT_MAX; cost < leastCost) {
      best = chain;
      leastCost = cost;
    }
  }
  return best ? core.place(best) : Value();
}

std::optional<TwoTests> twoTestsFor(Op op, llvm::function_ref<bool(Op)> isAvailable) {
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

Value extendComparison(Legalizer &core, Value comparison, Extension extension, Type type) {
  if (extension == SignBits) {
    if (const Value selected = core.trySelect(Op::SignExtend, type, {comparison}))
      return selected;
    return -extended(core, comparison, ZeroBits, type);
  }
  if (const Value bit = tryMaterialize(core, comparison, type))
    return bit;
  if (const Value simpler = simplifyComparison(core, comparison))
    return extended(core, simpler, ZeroBits, type);
  const BoundValue left = core.operand(comparison, 0), right = core.operand(comparison, 1);
  const Op op = core.opOf(comparison);
  if (op == Op::Eq || op == Op::Ne)
    if (const Value small = (left ^ right).is(op == Op::Eq ? Op::ULt : Op::UGe, 1); core.isComparison(small))
      if (const Value bit = tryMaterialize(core, small, type))
        return bit;
  return selectByBranch(core, comparison, core.constant(type, 1), core.constant(type, 0));
}

void branch(Legalizer &core, Value condition, Edge ifTrue, Edge ifFalse) {
  const Value comparison = asComparison(core, condition);
  const bool isDone = forEachVariant(core, comparison, [&](Value variant, bool isInverted) {
    if (!core.trySelect(Op::Branch, Type(), {variant}))
      return false;
    core.function.setSuccessors(core.builder.block(),
                                isInverted ? std::array{ifFalse, ifTrue} : std::array{ifTrue, ifFalse});
    return true;
  });
  if (isDone)
    return;

  const Op op = core.opOf(comparison);
  const BoundValue left = core.operand(comparison, 0), right = core.operand(comparison, 1);
  const auto canTest = [&](Op test) { return core.can().canTest(test, left.type()); };
  if (const auto tests = canTest(op) ? std::nullopt : twoTestsFor(op, canTest)) {
    // Branch twice. One successor is reached from both branches, and the first branch gets most of its
    // probability.
    const bool needsBoth = tests->combination == Op::And;
    Edge &shared = needsBoth ? ifFalse : ifTrue, &other = needsBoth ? ifTrue : ifFalse;
    Edge early = shared;
    early.arguments = core.function.copyValues(shared.arguments);
    early.probability *= 0.9F;
    const Edge onward{core.function.addBlock(), {}, 1 - early.probability, shared.isMeasured};
    other.probability /= onward.probability;
    shared.probability = 1 - other.probability;
    branch(core, left.is(tests->first, right), needsBoth ? onward : early, needsBoth ? early : onward);
    core.builder.open(onward.to);
    return branch(core, left.is(tests->second, right), ifTrue, ifFalse);
  }
  const Value restated = restateComparison(core, comparison);
  if (!restated)
    core.unsupported(comparison);
  branch(core, restated, ifTrue, ifFalse);
}

Value legalizeSelect(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  BoundValue condition = core.operand(node, 0);
  const BoundValue ifTrue = core.operand(node, 1), ifFalse = core.operand(node, 2);
  if (const Value folded = fold(core.function, Op::Select, type, core.operandsOf(node)))
    return folded;
  if (type == i1 && condition.type() == i1) {
    // A Select ignores poison in the arm that it does not pick, and And and Or do not. That is safe here: bit
    // 0 of the result is right whatever bits the poison has, and what is known of the upper bits holds for
    // poison too.
    if (core.isConstant(ifFalse, 0))
      return condition & ifTrue;
    if (core.isConstant(ifTrue, -1))
      return condition | ifFalse;
  }
  const Shape shape = core.can().shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return promoteBitwise(core, node, carrierFor(core, node));
  if (condition.type().isVector())
    return selectLanes(core, node);

  condition = asComparison(core, condition);
  if (shape.kind != Kind::Legal) {
    const Pieces first = core.piecesOf(ifTrue), second = core.piecesOf(ifFalse);
    const Value low = condition.select(first.first, second.first);
    return core.fromPieces(type,
                           {low, first.second ? condition.select(first.second, second.second) : Value()});
  }
  if (core.can().hasRules(Op::Select, type)) {
    Value result;
    forEachVariant(core, condition, [&](Value variant, bool isInverted) {
      result = core.trySelect(Op::Select, type,
                              {variant, isInverted ? ifFalse : ifTrue, isInverted ? ifTrue : ifFalse});
      return static_cast<bool>(result);
    });
    if (!result)
      result =
          core.tryExpansion(core.create(Op::Select, type, std::array<Value, 3>{condition, ifTrue, ifFalse}));
    if (result)
      return result;
  }
  if (type.isScalarInteger()) {
    if (const Type wider = widerWithRules(core, Op::Select, type);
        !wider.isNone() && !core.can().hasRules(Op::Select, type))
      return promoteBitwise(core, node, wider);
    if (core.can().hasRules(Op::Select, type))
      if (const Value restated = restateComparison(core, condition))
        return core.bind(restated).select(ifTrue, ifFalse);
  } else if (core.can().supportsCondition(Op::Select, type, Op::Ne, core.can().widestInteger())) {
    if (const Value simpler = simplifyComparison(core, condition))
      return core.bind(simpler).select(ifTrue, ifFalse);
  }
  return selectByBranch(core, condition, ifTrue, ifFalse);
}

} // namespace pleat::legalize

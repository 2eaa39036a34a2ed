// Holds the prover to the evaluator: terms, their simplification and their SMT-LIB all mean what it computes.
#include "prove/float_bits.h"
#include "prove/prover.h"

#include <gtest/gtest.h>

#include <random>

namespace pleat::prove {
namespace {

using llvm::APFloat;
using llvm::APInt;

constexpr Type half = Type::floating(16), extended = Type::floating(80);

struct Signature {
  Op op;
  Type result;
  std::vector<Type> operands;
  std::vector<int32_t> mask = {};
};

std::vector<Signature> floatSignatures(Type type) {
  std::vector<Signature> all;
  for (const Op op : genericOperations)
    if (has(op, OpInfo::FloatArithmetic | OpInfo::ComparesFloats))
      all.push_back({op, isFloatComparison(op) ? i1 : type, std::vector(infoOf(op).operandCount, type)});
  for (const Type integer : {i8, i32, i64}) {
    for (const Op op : {Op::FloatToSigned, Op::FloatToUnsigned})
      all.push_back({op, integer, {type}});
    for (const Op op : {Op::SignedToFloat, Op::UnsignedToFloat})
      all.push_back({op, type, {integer}});
  }
  if (type != f32)
    all.push_back({type.bits() < 32 ? Op::FExtend : Op::FTruncate, f32, {type}});
  if (type != f32)
    all.push_back({type.bits() < 32 ? Op::FTruncate : Op::FExtend, type, {f32}});
  return all;
}

std::vector<Signature> allSignatures() {
  const Type v4i8 = i8.withLanes(4), v3i8 = i8.withLanes(3), v8i8 = i8.withLanes(8), v2i16 = i16.withLanes(2);
  std::vector<Signature> all{
      {Op::Bitcast, v2i16, {v4i8}},
      {Op::Bitcast, v4i8, {i32}},
      {Op::Freeze, v4i8, {v4i8}},
      {Op::Splat, v4i8, {i8}},
      {Op::ScalarToVector, v4i8, {i8}},
      {Op::BuildVector, v2i16, {i16, i16}},
      {Op::Shuffle, v4i8, {v3i8, v3i8}, {5, -1, 0, 3}},
      {Op::Resize, v4i8, {v3i8}},
      {Op::LaneSigns, i16, {v4i8}},
      {Op::SumOfDistances, v8i8, {v8i8, v8i8}},
      {Op::SDotProduct, i32, {i32, i32}},
      {Op::UDotProduct, i32, {i32, i32}},
      {Op::UpperHalf, v4i8, {v8i8}},
      {Op::JoinHalves, v8i8, {v4i8, v4i8}},
      {Op::SumWord, i8, {i8, i8, i8, i8, i8, i8}},
      {Op::DifferenceWord, i8, {i8, i8, i8, i8}},
      {Op::WordsULt, i8, {i8, i8, i8, i8}},
      {Op::WordsSLt, i8, {i8, i8, i8, i8}},
      {Op::FloatFromBits, f32, {i16}},
      {Op::FloatToBits, i16, {f32}},
      {Op::Reduce, i16, {v4i8}},
      {Op::Reduce, i8, {v3i8}, {static_cast<int32_t>(Op::SMax)}},
      {Op::Select, v4i8, {v4i8, v4i8, v4i8}},
      {Op::Select, v4i8, {i1, v4i8, v4i8}},
      {Op::ZeroExtend, i16.withLanes(4), {v3i8}},
  };
  for (const Type vector : {v3i8, v4i8})
    all.insert(all.end(), {{Op::ExtractLane, i8, {vector, i32}},
                           {Op::InsertLane, vector, {vector, i8, i32}},
                           {Op::Lookup, vector, {vector, vector}},
                           {Op::PairLookup, vector, {vector, vector, vector}},
                           {Op::RotateLanes, vector, {vector, i16}}});
  for (const Type type : {i1, Type::integer(5), i8, i32, v2i16, Type::integer(96)}) {
    for (const Op op : genericOperations)
      if (has(op, OpInfo::IntegerArithmetic | OpInfo::ComparesIntegers | OpInfo::TestsOverflow))
        all.push_back({op, type, std::vector(infoOf(op).operandCount, type)});
    const Type wider = type.withElement(Type::integer(type.elementBits() + 9));
    for (const Op op : {Op::ZeroExtend, Op::SignExtend, Op::AnyExtend})
      all.push_back({op, wider, {type}});
    all.push_back({Op::Truncate, type, {wider}});
  }
  for (const Type type : {half, Type(Type::Kind::BrainFloat, 16), f32, f64, extended})
    llvm::append_range(all, floatSignatures(type));
  return all;
}

class Dice {
public:
  unsigned below(size_t limit) { return random_() % limit; }

  APInt lane(Type type) {
    const unsigned width = type.bits();
    const APInt any(width, {random_(), random_(), random_(), random_()});
    if (type.isInteger()) {
      const APInt choices[] = {any, APInt(64, below(10)).zextOrTrunc(width), APInt::getAllOnes(width),
                               APInt::getSignMask(width), any.ashr(below(width))};
      return choices[below(std::size(choices))];
    }
    const llvm::fltSemantics &format = floatSemanticsOf(type);
    APFloat number(static_cast<double>(random_() >> below(64)) / (1 << below(4)));
    bool isInexact = false;
    number.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
    const APFloat choices[] = {number,
                               number,
                               APFloat(format, any),
                               APFloat::getOne(format),
                               APFloat::getZero(format),
                               APFloat::getInf(format),
                               APFloat::getQNaN(format),
                               APFloat::getSNaN(format),
                               APFloat::getLargest(format),
                               APFloat::getSmallest(format),
                               APFloat::getSmallestNormalized(format)};
    APFloat value = choices[below(std::size(choices))];
    if (value.isFinite() && below(3) == 0)
      value.next(below(2) == 0);
    // A NaN of 80 bits that lacks its integer bit keeps that defect in the evaluator's results.
    if (value.isNaN() && type == extended)
      value = value.isSignaling() ? APFloat::getSNaN(format) : APFloat::getQNaN(format);
    return (below(3) == 0 ? -value : value).bitcastToAPInt();
  }

  Datum datum(Type type, bool isExact) {
    Datum value = Datum::splat(type, 0);
    const unsigned width = type.elementBits();
    for (unsigned at = 0; at < type.lanes(); ++at) {
      const unsigned kind = isExact ? 2 : below(8);
      const APInt loose = kind == 0   ? APInt::getAllOnes(width)
                          : kind == 1 ? lane(type.element())
                                      : APInt(width, 0);
      value.bits.insertBits(lane(type.element()) & ~loose, at * width);
      value.unspecified.insertBits(loose, at * width);
      value.poison.setBitVal(at, kind == 0);
    }
    return value;
  }

private:
  std::mt19937_64 random_; // NOLINT(bugprone-random-generator-seed)
};

/// Computes terms without the simplifier.
struct Valuation {
  llvm::DenseMap<const TermNode *, APInt> values;

  APInt operator()(Term term) {
    for (const Term part : subterms(term))
      if (!values.contains(part.node())) {
        std::vector<APInt> operands;
        for (const Term operand : part->operands)
          operands.push_back(values.at(operand.node()));
        values[part.node()] = compute(*part.node(), operands);
      }
    return values.at(term.node());
  }

  Term variableFor(Terms &terms, const APInt &value) {
    const Term variable = terms.variable(value.getBitWidth());
    values[variable.node()] = value;
    return variable;
  }
};

TEST(Prove, OperationsOnTermsAgreeWithTheEvaluator) {
  Dice dice;
  for (const auto &[op, type, operandTypes, mask] : allSignatures()) {
    for (unsigned round = 0; round < 40; ++round) {
      Terms terms;
      Valuation valueOf;
      std::vector<Datum> data;
      std::vector<Symbolic> symbols;
      std::string trace = std::string(infoOf(op).spelling) + " to " + type.name();
      for (const Type operand : operandTypes) {
        const Datum &datum = data.emplace_back(dice.datum(operand, round % 4 != 0));
        trace += " of " + datum.text();
        for (SymbolicLane &lane : symbols.emplace_back(Symbolic::of(terms, datum)).lanes)
          for (Term *part : {&lane.bits, &lane.unspecified, &lane.poison})
            if (part == &lane.bits ? dice.below(4) != 0 : round % 8 == 0)
              *part = valueOf.variableFor(terms, (*part)->bits);
      }
      SCOPED_TRACE(trace);
      FloatEnvironment environment{static_cast<llvm::RoundingMode>(dice.below(roundingModeCount))};
      SymbolicFloats floats{
          valueOf.variableFor(terms, APInt(2, static_cast<unsigned>(environment.rounding)))};
      const std::optional<Datum> wanted = pleat::evaluate(op, type, data, mask, &environment);
      const Evaluation actual = evaluate(op, type, symbols, mask, &floats);
      ASSERT_EQ(llvm::any_of(actual.traps, [&](Term trap) { return valueOf(trap).isOne(); }), !wanted);
      if (!wanted)
        continue;
      Datum result(type, valueOf(actual.value.bits()));
      result.unspecified = valueOf(actual.value.unspecified());
      for (const auto &[at, lane] : llvm::enumerate(actual.value.lanes))
        result.poison.setBitVal(at, valueOf(lane.poison).isOne());
      ASSERT_TRUE(result.refines(*wanted) && wanted->refines(result))
          << result.text() << " for " << wanted->text();
      uint64_t raised = 0;
      for (const Term flags : floats.raised)
        raised |= valueOf(flags).getZExtValue();
      ASSERT_EQ(raised, environment.raised);
      floats.raised.push_back(actual.value.bits());
      for (const Term term : floats.raised)
        ASSERT_TRUE(valueOf(withWholeNumbersOnBits(term)[0]) == valueOf(term));
    }
  }
}

TEST(Prove, SimplificationKeepsValues) {
  using enum TermKind;
  Dice dice;
  for (unsigned round = 0; round < 300; ++round) {
    Terms terms;
    Valuation valueOf;
    std::vector<Term> made;
    for (const Type type : {i1, i1, i8, i8, i16})
      made.push_back(valueOf.variableFor(terms, dice.lane(type)));
    const auto any = [&](unsigned width) {
      const Term term = made[made.size() - 1 - dice.below(dice.below(made.size()) + 1)];
      switch (dice.below(5)) {
      case 0: return terms.constant(dice.lane(Type::integer(width)));
      case 1: return term.sext(width);
      default: return term.zext(width);
      }
    };
    while (made.size() < 120) {
      static constexpr unsigned widths[] = {1, 3, 8, 8, 16};
      const unsigned width = widths[dice.below(std::size(widths))];
      const auto kind = static_cast<TermKind>(static_cast<int>(Not) + dice.below(int(Rounded) - int(Not)));
      TermNode node{kind, width, {any(width), any(width)}};
      if (kind == Not || kind == Repeat)
        node.operands = {any(kind == Not ? width : 1)};
      else if (kind == Choose)
        node.operands.insert(node.operands.begin(), any(1));
      else if (kind == Extract)
        node = {kind, width, {any(16)}, dice.below(17 - width)};
      else if (kind == Concat || kind == Eq || kind == ULt || kind == SLt)
        node.width = kind == Concat ? 2 * width : 1;
      const Term term = made.emplace_back(terms.like(Term(&node), node.operands));
      std::vector<APInt> operands;
      for (const Term operand : node.operands)
        operands.push_back(valueOf(operand));
      ASSERT_TRUE(valueOf(term) == compute(node, operands)) << "kind " << int(kind) << " in round " << round;
      ASSERT_TRUE(valueOf(term.sext(40)) == valueOf(term).sext(40));
    }
  }
}

/// Asks the solver whether any of the terms can have another value than `compute` gives, where the variables
/// have theirs.
Status askWhetherOthersArePossible(Valuation &valueOf, llvm::ArrayRef<Term> results) {
  Terms &terms = results[0].terms();
  const auto hasItsValue = [&](Term term) {
    return terms.intern({TermKind::Eq, 1, {term, terms.constant(valueOf(term))}});
  };
  TermList truths{terms.truth(false)};
  for (const Term result : results)
    truths[0] |= ~hasItsValue(result);
  for (const Term part : subterms(results))
    if (part.is(TermKind::Variable))
      truths.push_back(hasItsValue(part));
  const Question question(withWholeNumbersOnBits(truths));
  return solve(question, 500'000'000).status;
}

TEST(Prove, TheSolverRoundsAndRaisesAsTheEvaluatorDoes) {
  Dice dice;
  for (const Type type : {half, extended})
    for (const auto &[op, result, operandTypes, mask] : floatSignatures(type)) {
      Terms terms;
      Valuation valueOf;
      TermList results;
      for (unsigned round = 0; round < (type == half || op == Op::FTruncate ? 24 : 2); ++round) {
        std::vector<Symbolic> operands;
        for (const Type operand : operandTypes)
          operands.push_back(Symbolic::fromBits(operand, valueOf.variableFor(terms, dice.lane(operand))));
        SymbolicFloats floats{valueOf.variableFor(terms, APInt(2, dice.below(roundingModeCount)))};
        const Term bits = evaluate(op, result, operands, {}, &floats).value.bits();
        if (bits.is(TermKind::Rounded) && isKnownToSolver(bits))
          results.append({bits, floats.raised[0]});
      }
      if (!results.empty())
        EXPECT_EQ(askWhetherOthersArePossible(valueOf, results), Status::Proved)
            << infoOf(op).spelling << " from " << operandTypes[0].name() << " to " << result.name();
    }
}

TEST(Prove, TheSolverComputesIntegersAsTheEvaluatorDoes) {
  using enum TermKind;
  Dice dice;
  Terms terms;
  Valuation valueOf;
  TermList results;
  for (unsigned round = 0; round < 20; ++round) {
    const Term a = valueOf.variableFor(terms, dice.lane(i8)), b = valueOf.variableFor(terms, dice.lane(i8));
    const Term p = a.ult(b), q = a.slt(b);
    results.append({~a, a + b, a - b, a.sext(12), a.extract(3, 2), a.eq(b), p ^ q, p.choose(a, b), a & b,
                    a | b, a ^ b, a * b, a.shift(Shl, b), a.shift(LShr, b), a.shift(AShr, b)});
    for (const TermKind kind : {UDiv, URem, SDiv, SRem})
      results.push_back(a.divide(kind, b));
  }
  EXPECT_EQ(askWhetherOthersArePossible(valueOf, results), Status::Proved);
}

Verdict decideDivisionBySeven(int64_t factor) {
  Goal goal;
  const Symbolic x = goal.input("$x", i64);
  const auto apply = [&](Op op, const Symbolic &a, const Symbolic &b) {
    return evaluate(op, i64, {a, b}).value;
  };
  const auto number = [&](int64_t value) { return Symbolic::of(goal.terms, Datum::splat(i64, value)); };
  const Symbolic high = apply(Op::UMulHigh, x, number(factor));
  const Symbolic sum = apply(Op::Add, apply(Op::LShr, apply(Op::Sub, x, high), number(1)), high);
  goal.requireRefinement(apply(Op::LShr, sum, number(2)), apply(Op::UDiv, x, number(7)), "it is",
                         "that gives");
  return Prover().decide(goal);
}

TEST(Prove, DivisionByAConstantIsDecidedOnIntegers) {
  EXPECT_EQ(decideDivisionBySeven(0x2492492492492493).status, Status::Proved);
  EXPECT_EQ(decideDivisionBySeven(0x2492492492492492).status, Status::Refuted);
}

TEST(Prove, FindsTheOneValueThatIsWrittenNowhere) {
  Goal goal;
  const Term x = goal.input("$x", i32).bits();
  goal.forbid({(x * x.number(0x01234567) + x.number(99)).eq(0x01234567U * 0x5eed1234U + 99)}, "it happens");
  const Verdict verdict = Prover().decide(goal);
  EXPECT_EQ(verdict.status, Status::Refuted);
  EXPECT_EQ(verdict.counterexample, "it happens\n  with $x = i32 0x5eed1234");
}

TEST(Prove, UnknownFunctionsAreEqualOnlyOnEqualArguments) {
  for (const bool areEqual : {true, false}) {
    Goal goal;
    const Term x = goal.input("$x", i32).bits(), y = goal.input("$y", i32).bits();
    const Term sum = (x ^ y) + (x & y) * x.number(areEqual ? 2 : 4);
    goal.forbid({goal.terms.apply(0, 8, sum).ne(goal.terms.apply(0, 8, x + y))}, "they differ");
    EXPECT_EQ(Prover().decide(goal).status, areEqual ? Status::Proved : Status::Refuted);
  }
}

} // namespace
} // namespace pleat::prove

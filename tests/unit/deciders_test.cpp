// Holds the prover's own deciders to `compute`. They are trusted, so none may prove what some input refutes.
#include "ir/evaluate.h"
#include "prove/abstraction.h"
#include "prove/rounding.h"
#include "prove/solver.h"

#include <gtest/gtest.h>

#include <random>

namespace pleat::prove {
namespace {

using llvm::APFloat;
using llvm::APInt;
using enum TermKind;

/// Makes random terms of a few narrow variables, so that all inputs can be tried.
class TermMaker {
public:
  TermMaker(unsigned seed, llvm::ArrayRef<unsigned> widths) : random_(seed) {
    for (const unsigned width : widths)
      made.push_back(variables.emplace_back(terms.variable(width)));
  }

  unsigned below(size_t limit) { return random_() % limit; }
  Term constant(unsigned width) { return terms.constant(width, below(3) == 0 ? below(8) : below(1 << 16)); }
  Term any(unsigned width) {
    const Term term = made[made.size() - 1 - below(below(made.size()) + 1)];
    return below(5) == 0 ? constant(width) : below(3) == 0 ? term.sext(width) : term.zext(width);
  }

  Term make(llvm::ArrayRef<TermKind> kinds) {
    const unsigned width = std::array{1, 4, 4, 6, 8, 12}[below(6)];
    const TermKind kind = kinds[below(kinds.size())];
    TermNode node{kind, width, {any(width), any(width)}};
    if (kind == Not)
      node.operands.pop_back();
    else if (kind == Choose)
      node.operands.insert(node.operands.begin(), any(1));
    else if (kind == Extract)
      node = {kind, width, {any(12)}, below(13 - width)};
    else if (kind == Concat || kind == Eq || kind == ULt || kind == SLt)
      node.width = kind == Concat ? 2 * width : 1;
    return made.emplace_back(terms.like(Term(&node), node.operands));
  }

  Terms terms;
  TermList variables;
  std::vector<Term> made;

private:
  std::mt19937 random_;
};

APInt valueAt(Term term, llvm::ArrayRef<Term> variables, llvm::ArrayRef<APInt> values) {
  llvm::DenseMap<const TermNode *, APInt> known;
  for (const auto &[variable, value] : llvm::zip(variables, values))
    known[variable.node()] = value;
  for (const Term part : subterms(term))
    if (!part.is(Variable)) {
      std::vector<APInt> operands;
      for (const Term operand : part->operands)
        operands.push_back(known.at(operand.node()));
      known[part.node()] = compute(*part.node(), operands);
    }
  return known.at(term.node());
}

Status tryAllInputs(const Question &question) {
  return trySamples(question, std::vector<std::optional<APInt>>(question.variables.size())).status;
}

/// Returns whether algebra has proved it.
bool expectSoundDeciders(const TermList &truths) {
  const Question question(conjunctsOf(truths));
  const Status status = tryAllInputs(question);
  const Answer answer = decideByDiagrams(question, 1'000'000);
  EXPECT_EQ(answer.status, status) << question.text();
  EXPECT_TRUE(answer.status != Status::Refuted || question.holdsFor(answer.values)) << question.text();
  if (const TermList cut = withPairsCut(question, 1'000'000); !cut.empty() && status == Status::Refuted)
    EXPECT_NE(decideByDiagrams(Question(cut), 1'000'000).status, Status::Proved) << question.text();
  const bool isProved = failsByAlgebra(question.conjuncts);
  EXPECT_TRUE(!isProved || status == Status::Proved) << question.text();
  return isProved;
}

TEST(Deciders, AgreeWithTryingAllInputs) {
  static constexpr TermKind kinds[] = {Add,    Sub, Mul, Extract, Concat, UDiv, URem, SDiv, SRem, Not,
                                       Choose, Eq,  ULt, SLt,     And,    Or,   Xor,  Shl,  LShr, AShr};
  unsigned provedByAlgebra = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    TermMaker maker(seed, std::array<std::vector<unsigned>, 3>{{{8}, {4, 4}, {3, 3, 2}}}[seed % 3]);
    for (unsigned count = 2 + maker.below(8); count > 0; --count)
      maker.make(llvm::ArrayRef(kinds).take_front(seed % 2 == 0 ? 10 : std::size(kinds)));
    // A term can have any value that it has for some input. So any wrong bound or identity shows.
    const Term last = maker.made.back(), other = maker.any(last.width());
    std::vector<APInt> values;
    for (const Term variable : maker.variables)
      values.push_back(maker.constant(variable.width())->bits);
    const Term reached = maker.terms.constant(valueAt(last, maker.variables, values));
    for (const Term truth : {last.eq(reached), last.ne(reached), last.ne(other), other.ult(last)})
      if (!truth.isConstant())
        provedByAlgebra += expectSoundDeciders({truth}) ? 1 : 0;
  }
  EXPECT_GT(provedByAlgebra, 20U);
}

TEST(Deciders, AlgebraProvesJustTheReciprocalsThatAreExact) {
  unsigned exact = 0;
  for (const int64_t divisor : {3, 5, 7, 10, 19, 100})
    for (unsigned shift = 8; shift < 16; ++shift)
      for (const int64_t error : {0, 1, 2}) {
        Terms terms;
        const Term x = terms.variable(8), wide = x.zext(24);
        const Term quotient = (wide * wide.number((1 << shift) / divisor + error)).extract(8, shift);
        const Term differ = quotient.ne(x.divide(UDiv, x.number(divisor)));
        const bool isProved = expectSoundDeciders({differ});
        EXPECT_EQ(isProved, tryAllInputs(Question(differ)) == Status::Proved) << divisor << " " << shift;
        exact += isProved ? 1 : 0;
      }
  EXPECT_GT(exact, 10U);
}

TEST(Deciders, AlgebraProvesJustTheRightTestOfDivisibility) {
  for (const int64_t divisor : {3, 6, 7, 20})
    for (const int64_t error : {-1, 0, 1}) {
      Terms terms;
      const unsigned zeros = std::countr_zero<uint64_t>(divisor);
      const Term x = terms.variable(8),
                 scaled = x * terms.constant(APInt(8, divisor >> zeros).multiplicativeInverse());
      const Term rotated = concat({scaled, scaled}).extract(8, zeros);
      const Term isSmall = rotated.ult(x.number(255 / divisor + 1 + error));
      EXPECT_EQ(expectSoundDeciders({isSmall ^ x.divide(URem, x.number(divisor)).eq(0)}), error == 0)
          << divisor;
    }
}

TEST(Deciders, AlgebraProvesAHighProductFromItsHalves) {
  for (const bool keepsCarry : {true, false}) {
    Terms terms;
    const Term a = terms.variable(64), b = terms.variable(64);
    const auto low = [](Term x) { return x.zext(32).zext(64); };
    const auto high = [](Term x) { return x.extract(32, 32).zext(64); };
    const Term first = high(a) * low(b) + (keepsCarry ? high(low(a) * low(b)) : a.number(0));
    const Term sum = high(a) * high(b) + high(low(a) * high(b) + low(first)) + high(first);
    EXPECT_EQ(failsByAlgebra(sum.ne((a.zext(128) * b.zext(128)).extract(64, 64))), keepsCarry);
  }
}

/// Often near the ends of a narrower format's range, and with few digits, so that there are ties.
APInt sampleOf(Type type, std::mt19937_64 &random) {
  const unsigned width = type.bits(), zeros = random() % width;
  const APInt digits =
      APInt(width, {random(), random()}).lshr(zeros).shl(random() % 2 == 0 ? zeros : 0) - random() % 2;
  if (type.isInteger())
    return digits;
  const llvm::fltSemantics &format = floatSemanticsOf(type);
  APFloat number(format);
  number.convertFromAPInt(digits.trunc(APFloat::semanticsPrecision(format)), false, APFloat::rmTowardZero);
  const int limit = std::array{0, 15, 127, APFloat::semanticsMaxExponent(format)}[random() % 4];
  const int exponent = (random() % 2 == 0 ? limit : -limit) + static_cast<int>(random() % 32) - 28;
  if (!number.isZero())
    number = scalbn(number, exponent - ilogb(number), APFloat::rmTowardZero);
  const APFloat specials[] = {APFloat::getZero(format),    APFloat::getInf(format),
                              APFloat::getQNaN(format),    APFloat::getSNaN(format),
                              APFloat::getLargest(format), APFloat::getSmallest(format)};
  if (const size_t choice = random() % 24; choice < std::size(specials))
    number = specials[choice];
  return (random() % 2 == 0 ? -number : number).bitcastToAPInt();
}

TEST(Deciders, FloatsOnBitsRoundAndRaiseAsTheEvaluatorDoes) {
  const Type formats[] = {Type::floating(16), Type(Type::Kind::BrainFloat, 16), f32, f64, Type::floating(80)};
  std::vector<FloatOperation> operations;
  for (const Type to : formats) {
    operations.insert(operations.end(), {{Op::FAdd, to, to},
                                         {Op::FMul, to, to},
                                         {Op::SignedToFloat, i1, to},
                                         {Op::SignedToFloat, i64, to},
                                         {Op::UnsignedToFloat, i32, to}});
    for (const Type from : formats)
      if (from.bits() != to.bits())
        operations.push_back({from.bits() < to.bits() ? Op::FExtend : Op::FTruncate, from, to});
  }
  std::mt19937_64 random; // NOLINT(bugprone-random-generator-seed)
  for (const FloatOperation &operation : operations) {
    Terms terms;
    TermList operands{terms.variable(2)};
    while (static_cast<int>(operands.size()) <= infoOf(operation.op).operandCount)
      operands.push_back(terms.variable(operation.from.bits()));
    const Term both =
        concat({terms.floating(Rounded, operation, operands), terms.floating(Raised, operation, operands)});
    const Question differs(both.ne(withArithmeticOnBits(withConversionsOnBits(both))[0]));
    for (unsigned round = 0; round < 150; ++round) {
      std::vector<APInt> values;
      for (const Term variable : differs.variables)
        values.push_back(variable == operands[0] ? APInt(2, random() % 4) : sampleOf(operation.from, random));
      ASSERT_FALSE(differs.holdsFor(values)) << infoOf(operation.op).spelling << " " << operation.from.name()
                                             << " to " << operation.to.name() << " in round " << round;
    }
  }
}

} // namespace
} // namespace pleat::prove

// The optimizer's bounds, against the evaluator on samples.
#include "ir/evaluate.h"
#include "optimize/values/bounds.h"

#include <gtest/gtest.h>

#include <random>

namespace pleat::optimize {
namespace {

/// A few numbers, often near a place where something wraps, and the bounds that hold them all.
struct BoundedNumbers {
  BoundedNumbers(std::mt19937_64 &random, unsigned bits) : bounds(Bounds::any(bits)) {
    const uint64_t centres[] = {0, 5, uint64_t{1} << (bits - 1), random(), uint64_t{1} << random() % bits};
    const uint64_t centre = centres[random() % std::size(centres)], spread = uint64_t{1} << random() % 5;
    for (size_t count = 1 + random() % 3; numbers.size() < count;) {
      numbers.push_back(
          Datum::splat(Type::integer(bits), static_cast<int64_t>(centre + random() % spread - spread / 2)));
      const Bounds own = Bounds::exactly(bits, numbers.back().bits.getSExtValue());
      bounds = numbers.size() == 1 ? own : bounds.joinedWith(own);
    }
  }

  std::vector<Datum> numbers;
  Bounds bounds;
};

bool liesWithin(const Datum &number, const Bounds &bounds) {
  const int64_t value = number.bits.getSExtValue();
  const uint64_t pattern = number.bits.getZExtValue();
  return bounds.least <= value && value <= bounds.most && bounds.lowest <= pattern &&
         pattern <= bounds.highest && (pattern & ~bounds.mayBeOne) == 0;
}

void forRandomOperands(auto check) {
  std::mt19937_64 random(1);
  for (const unsigned bits : {4, 8, 32, 64})
    for (unsigned round = 0; round < 1500; ++round) {
      const BoundedNumbers left(random, bits), right(random, bits);
      for (const Datum &a : left.numbers)
        for (const Datum &b : right.numbers)
          check(a, left.bounds, b, right.bounds);
    }
}

TEST(Bounds, HoldEveryResult) {
  forRandomOperands([](const Datum &a, const Bounds &left, const Datum &b, const Bounds &right) {
    const auto check = [&](Op op, Type type, llvm::ArrayRef<Datum> operands) {
      const std::optional<Datum> result = evaluate(op, type, operands);
      EXPECT_TRUE(
          !result || !result->isExact() ||
          liesWithin(*result, Bounds::of(op, 0, type.bits(), left, operands.size() == 1 ? left : right)))
          << static_cast<unsigned>(op) << " of " << a.text() << " and " << b.text();
    };
    using enum Op;
    for (const Op op : {Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, UDiv, URem, SDiv, SRem, SMin, SMax,
                        UMin, UMax, USubSaturate})
      check(op, a.type, {a, b});
    for (const Op op : {PopCount, LeadingZeros, TrailingZeros, LeadingZerosNonzero, TrailingZerosNonzero})
      check(op, a.type, a);
    check(Truncate, Type::integer(a.type.bits() / 2), a);
    if (a.type != i64)
      for (const Op op : {ZeroExtend, SignExtend})
        check(op, i64, a);
  });
}

TEST(Bounds, DecideAndAssumeOnlyWhatIsTrue) {
  forRandomOperands([](const Datum &a, const Bounds &left, const Datum &b, const Bounds &right) {
    using enum Op;
    const auto holds = [&](Op op) { return !evaluate(op, i1, {a, b}).value_or(a).bits.isZero(); };
    const std::array comparisons{Eq, Ne, SLt, SLe, SGt, SGe, ULt, ULe, UGt, UGe};
    for (const Op op : comparisons) {
      EXPECT_NE(left.compare(op, right), !holds(op));
      if (!holds(op))
        continue;
      Bounds narrowed = left;
      narrowed.assume(op, right);
      EXPECT_TRUE(liesWithin(a, narrowed));
      for (const Op asked : comparisons)
        EXPECT_NE(implies(op, asked), !holds(asked));
    }
    for (const auto [op, isSigned, test] : {std::tuple(Add, true, SAddOverflow),
                                            {Add, false, UAddOverflow},
                                            {Sub, true, SSubOverflow},
                                            {Sub, false, ULt},
                                            {Mul, true, SMulOverflow},
                                            {Mul, false, UMulOverflow}})
      EXPECT_FALSE(left.neverWraps(op, isSigned, right) && holds(test));
  });
}

} // namespace
} // namespace pleat::optimize

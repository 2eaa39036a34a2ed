#include "describe/rewrite_draft.h"
#include "prove/term.h"

#include <gtest/gtest.h>

namespace pleat {
namespace {

// The matcher computes conditions on numbers, and the proof on terms. A difference would let a rewrite apply
// where it was not proved.
TEST(Rewrites, NumbersAndTermsAgree) {
  constexpr int64_t edges[] = {0,  1,  2,   3,         8,        63, 64, 65, 0x80000000, 0x123456789abc,
                               -1, -2, -64, INT64_MAX, INT64_MIN};
  prove::Terms terms;
  for (const Op op : numberOperations)
    for (const int64_t first : edges)
      for (const int64_t second : edges) {
        const prove::Term result = model::computeNumber(op, terms.constant(64, first),
                                                        terms.constant(64, second), terms.constant(64, 77));
        ASSERT_TRUE(result.isConstant());
        ASSERT_EQ(result->bits.getSExtValue(), computeNumber(op, first, second, 77))
            << infoOf(op).spelling << ' ' << first << ", " << second;
      }
}

TEST(Rewrites, NumbersFitTheirBits) {
  const auto compute = [](Op op, int64_t left, int64_t right) { return computeNumber(op, left, right, 0); };
  for (unsigned bits = 1; bits <= 64; ++bits)
    for (const int64_t edge :
         {int64_t{0}, llvm::minIntN(bits), llvm::maxIntN(bits), computeNumber(Op::Shl, 1, bits, 0)})
      for (const int64_t step : {-1, 0, 1}) {
        const int64_t number = compute(Op::Add, edge, step);
        EXPECT_EQ(fitsBits<int64_t>(true, number, bits, 0, 1, compute) != 0, llvm::isIntN(bits, number));
        EXPECT_EQ(fitsBits<int64_t>(false, number, bits, 0, 1, compute) != 0,
                  number >= 0 && llvm::isUIntN(bits, number));
      }
}

} // namespace
} // namespace pleat

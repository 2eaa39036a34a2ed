#include "ir/evaluate.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

namespace pleat {
namespace {

constexpr Type v4i32 = i32.withLanes(4);

Datum number(Type type, int64_t value) { return Datum::splat(type, value); }
Datum number(double value) { return Datum::splat(f64, std::bit_cast<int64_t>(value)); }

Datum lanes(std::initializer_list<uint32_t> elements) {
  Datum result = number(i32.withLanes(elements.size()), 0);
  for (unsigned lane = 0; const uint32_t element : elements)
    result.bits.insertBits(element, 32 * lane++, 32);
  return result;
}

std::string show(Op op, Type type, llvm::ArrayRef<Datum> operands, llvm::ArrayRef<int32_t> mask = {}) {
  const std::optional<Datum> result = evaluate(op, type, operands, mask);
  return result ? result->text() : "trap";
}

TEST(Evaluate, IntegersWrapAtTheirWidth) {
  const Type i24 = Type::integer(24), i128 = Type::integer(128);
  EXPECT_EQ(show(Op::Add, i24, {number(i24, -1), number(i24, 3)}), "i24 0x000002");
  EXPECT_EQ(show(Op::SMulHigh, i8, {number(i8, -128), number(i8, 127)}), "i8 0xc0");
  EXPECT_EQ(show(Op::UMulHigh, i128, {number(i128, -1), number(i128, 16)}),
            "i128 0x0000000000000000000000000000000f");
  EXPECT_EQ(show(Op::FunnelRight, i8, {number(i8, 0x12), number(i8, 0x34), number(i8, 12)}), "i8 0x23");
  EXPECT_EQ(show(Op::FunnelLeft, i8, {number(i8, 0x12), number(i8, 0x34), number(i8, 8)}), "i8 0x12");
  EXPECT_EQ(show(Op::SAddSaturate, i8, {number(i8, 100), number(i8, 100)}), "i8 0x7f");
  EXPECT_EQ(show(Op::SMulOverflow, i1, {number(i8, -128), number(i8, -1)}), "i1 0x1");
}

TEST(Evaluate, DivisionTraps) {
  EXPECT_EQ(show(Op::UDiv, i8, {number(i8, 1), number(i8, 0)}), "trap");
  EXPECT_EQ(show(Op::SRem, i8, {number(i8, -128), number(i8, -1)}), "trap");
  EXPECT_EQ(show(Op::UDiv, i8, {number(i8, 1), Datum::undefined(i8)}), "trap");
  EXPECT_EQ(show(Op::UDiv, v4i32, {number(v4i32, 1), lanes({1, 1, 0, 1})}), "trap");
  EXPECT_EQ(show(Op::SDiv, i8, {number(i8, -7), number(i8, 2)}), "i8 0xfd");
}

TEST(Evaluate, PoisonSpreadsByLaneButNotFromAnUnchosenArm) {
  const Datum shifted = *evaluate(Op::Shl, v4i32, {number(v4i32, 1), lanes({4, 32, 0, 31})});
  EXPECT_EQ(shifted.text(), "v4i32 0x00000010, poison, 0x00000001, 0x80000000");
  EXPECT_EQ(show(Op::And, v4i32, {shifted, number(v4i32, 0)}),
            "v4i32 0x00000000, poison, 0x00000000, 0x00000000");
  EXPECT_EQ(show(Op::Bitcast, i64.withLanes(2), {shifted}), "v2i64 poison, 0x8000000000000001");
  EXPECT_EQ(show(Op::Select, v4i32, {lanes({~0U, 0, 0, 0}), shifted, number(v4i32, 7)}),
            "v4i32 0x00000010, 0x00000007, 0x00000007, 0x00000007");
  EXPECT_EQ(show(Op::FloatToUnsigned, i8, {number(256.0)}), "i8 poison");
  EXPECT_EQ(show(Op::FloatToUnsigned, i8, {number(-0.5)}), "i8 0x00");
}

TEST(Evaluate, UnspecifiedBitsSpreadOnlyWhereTheyMatter) {
  const Datum loose = *evaluate(Op::AnyExtend, i16, {number(i8, 0x12)});
  EXPECT_EQ(loose.text(), "i16 0x??12");
  EXPECT_EQ(show(Op::And, i16, {loose, number(i16, 0x0fff)}), "i16 0x0?12");
  EXPECT_EQ(show(Op::Add, i16, {loose, number(i16, 1)}), "i16 0x??13");
  EXPECT_EQ(show(Op::LShr, i16, {loose, number(i16, 4)}), "i16 0x0??1");
  EXPECT_EQ(show(Op::Eq, i1, {loose, number(i16, 0x12)}), "i1 0x?");
  EXPECT_TRUE(number(i16, 0x7712).refines(loose));
  EXPECT_FALSE(number(i16, 0x7713).refines(loose));
  EXPECT_FALSE(loose.refines(number(i16, 0x12)));
}

TEST(Evaluate, ANaNHasAnyPayloadButIsStillANaN) {
  const Datum result = *evaluate(Op::FSub, f64, {number(INFINITY), number(INFINITY)});
  EXPECT_TRUE(number(f64, -1).refines(result));
  EXPECT_FALSE(number(INFINITY).refines(result));
  EXPECT_EQ(show(Op::FUnordered, i1, {result, number(1.0)}), "i1 0x1");
  EXPECT_EQ(show(Op::FMinNum, f64, {result, number(1.0)}), number(1.0).text());
}

TEST(Evaluate, FloatsAgreeWithTheHost) {
  std::mt19937_64 random(1);
  for (unsigned round = 0; round < 2000; ++round) {
    const auto a = std::bit_cast<double>(random() >> (round % 16 == 0 ? 12 : 1));
    const double b = std::ldexp(static_cast<double>(static_cast<int32_t>(random())), -2);
    if (!std::isfinite(a))
      continue;
    EXPECT_EQ(show(Op::FSqrt, f64, {number(a)}), number(std::sqrt(a)).text());
    EXPECT_EQ(show(Op::FSqrt, f64, {number(b * b)}), number(std::sqrt(b * b)).text());
    EXPECT_EQ(show(Op::FusedMulAdd, f64, {number(a), number(b), number(-a)}),
              number(std::fma(a, b, -a)).text());
    EXPECT_EQ(show(Op::Round, f64, {number(b)}), number(std::round(b)).text());
    EXPECT_EQ(show(Op::RoundEven, f64, {number(b)}), number(std::nearbyint(b)).text());
  }
}

TEST(Evaluate, LanesMove) {
  const Datum low = lanes({0, 1, 2, 3}), high = lanes({4, 5, 6, 7});
  EXPECT_EQ(show(Op::Shuffle, i32.withLanes(3), {low, high}, {7, -1, 1}),
            "v3i32 0x00000007, 0x????????, 0x00000001");
  EXPECT_EQ(show(Op::ExtractLane, i32, {high, number(i32, 4)}), "i32 poison");
  EXPECT_EQ(show(Op::InsertLane, v4i32, {low, number(i32, 9), number(i32, 2)}), lanes({0, 1, 9, 3}).text());
  EXPECT_EQ(show(Op::Reduce, i32, {high}, {static_cast<int32_t>(Op::Add)}), "i32 0x00000016");
}

TEST(Evaluate, OptionalOperations) {
  const Datum low = lanes({10, 11, 12, 13}), high = lanes({20, 21, 22, 23});
  EXPECT_EQ(show(Op::PairLookup, v4i32, {low, high, lanes({7, 0, 4, 10})}),
            "v4i32 0x00000017, 0x0000000a, 0x00000014, 0x0000000c");
  EXPECT_EQ(show(Op::LaneSigns, i8, {lanes({0x80000000, 0x7fffffff, ~0U, ~0U})}), "i8 0x0d");

  const Type bytes = i8.withLanes(16);
  const Datum sums = *evaluate(
      Op::SumOfDistances, bytes,
      {lanes({~0U, ~0U, 0x0100, 0}).reinterpreted(bytes), lanes({0, 0, 0x0003, 0}).reinterpreted(bytes)});
  EXPECT_EQ(sums.reinterpreted(v4i32).text(), "v4i32 0x000007f8, 0x00000000, 0x00000004, 0x00000000");

  const Datum factors[] = {number(i32, 0x01ff0203), number(i32, 0x04050607)};
  EXPECT_EQ(show(Op::UDotProduct, i32, {factors[0], factors[1]}), "i32 0x00000520");
  EXPECT_EQ(show(Op::SDotProduct, i32, {factors[0], factors[1]}), "i32 0x00000020");
  const Datum upper = *evaluate(Op::UpperHalf, i32.withLanes(2), {low});
  EXPECT_EQ(show(Op::JoinHalves, v4i32, {upper, upper}), lanes({12, 13, 12, 13}).text());

  EXPECT_EQ(show(Op::FloatFromBits, f64, {number(i32, 0x3fc00000)}), number(1.5).text());
  EXPECT_EQ(show(Op::FloatToBits, i32, {number(0.1)}), "i32 0x3dcccccd");
  EXPECT_EQ(show(Op::FloatFromBits, f32.withLanes(2), {number(i16.withLanes(4), 0x3c00)}),
            "v2f32 0x3f800000, 0x3f800000");
  EXPECT_EQ(show(Op::FloatToBits, i16.withLanes(4), {number(f32.withLanes(2), 0x3f800000)}),
            "v4i16 0x3c00, 0x3c00, 0x????, 0x????");
}

} // namespace
} // namespace pleat

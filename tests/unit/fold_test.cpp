// Holds the constant folder to the evaluator.
#include "ir/fold.h"

#include "ir/builder.h"
#include "ir/evaluate.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace pleat {
namespace {

class Folder : public ::testing::Test {
protected:
  /// Often a number at which some operation changes its behaviour.
  int64_t randomElement(unsigned bits) {
    const uint64_t near[] = {0, bits, uint64_t{1} << (bits - 1)};
    return static_cast<int64_t>(random_() % 3 == 0 ? random_() : near[random_() % 3] + random_() % 5 - 2);
  }

  /// Folds the operation, with a parameter for each operand whose bit is set in `unknown`, and compares what
  /// comes of that with the evaluator's result for random values of the parameters. Returns whether it
  /// folded.
  bool agrees(Op op, Type type, Type source, unsigned unknown) {
    function_.clear();
    std::vector<Value> operands;
    std::vector<Datum> datums;
    for (int position = 0; position < infoOf(op).operandCount; ++position) {
      const int64_t element = randomElement(source.elementBits());
      datums.push_back(Datum::splat(source, element));
      operands.push_back((unknown >> position & 1) != 0 ? function_.create(Op::Parameter, source)
                                                        : function_.constant(source, element));
    }
    const std::optional<Datum> wanted = evaluate(op, type, datums);
    const Value folded = fold(function_, op, type, operands);
    const auto describe = [&] {
      return std::string(infoOf(op).spelling) + " " + datums.front().text() + ", " + datums.back().text();
    };
    if (unknown == 0 || folded) {
      EXPECT_EQ(static_cast<bool>(folded), wanted.has_value()) << describe();
    }
    if (!folded || !wanted)
      return false;
    const auto operand = std::ranges::find(operands, folded);
    const Datum given =
        operand != operands.end() ? datums[operand - operands.begin()] : *datumOf(function_, folded);
    EXPECT_TRUE(given.type == type && given.refines(*wanted)) << describe() << " gave " << given.text();
    return true;
  }

  Value number(double value) { return function_.constant(f64, std::bit_cast<int64_t>(value)); }
  std::optional<double> strictly(Op op, double left, double right, llvm::RoundingMode rounding,
                                 uint16_t flags) {
    const Value node = function_.create(op, f64, {number(left), number(right)}, 0, Node::StrictFloat | flags);
    const Value folded = foldStrictFloat(function_, node, rounding);
    return folded ? std::optional(std::bit_cast<double>(function_[folded].immediate)) : std::nullopt;
  }

  static constexpr unsigned widths[] = {1, 7, 8, 16, 32, 33, 64};
  std::mt19937_64 random_{14};
  Function function_;
};

TEST_F(Folder, AgreesWithTheEvaluatorOnIntegers) {
  unsigned identities = 0;
  for (const Op op : genericOperations) {
    const bool compares = has(op, OpInfo::ComparesIntegers | OpInfo::TestsOverflow);
    if (!compares && !has(op, OpInfo::IntegerArithmetic))
      continue;
    for (const unsigned bits : widths)
      for (unsigned round = 0; round < 100; ++round) {
        const Type source = Type::integer(bits).withLanes(round % 10 == 0 ? 4 : 1);
        const Type type = compares && round % 20 != 0 ? source.withElement(i1) : source;
        agrees(op, type, source, 0);
        identities += agrees(op, type, source, 1 + round % 2) ? 1 : 0;
      }
  }
  EXPECT_GT(identities, 100U);
}

TEST_F(Folder, AgreesWithTheEvaluatorOnConversions) {
  for (const unsigned narrow : widths)
    for (const unsigned wide : widths)
      for (unsigned round = 0; narrow < wide && round < 20; ++round) {
        EXPECT_TRUE(agrees(Op::Truncate, Type::integer(narrow), Type::integer(wide), 0));
        for (const Op op : {Op::ZeroExtend, Op::SignExtend, Op::AnyExtend})
          EXPECT_TRUE(agrees(op, Type::integer(wide), Type::integer(narrow), 0));
      }
}

TEST_F(Folder, FoldsWhatTheBuilderComputes) {
  Builder builder;
  builder.attach(function_);
  builder.open(function_.addBlock());
  const Value six = builder.binary(Op::Xor, function_.constant(i32, 5), 3);
  EXPECT_TRUE(function_.isConstant(builder.binary(Op::UDiv, function_.constant(i32, 100), six), 16));
  const Value unknown = function_.create(Op::Parameter, i32);
  EXPECT_EQ(builder.compute(Op::Select, i32, {builder.compare(Op::Eq, six, six), unknown, six}), unknown);
  EXPECT_TRUE(function_.code(builder.block()).empty());
  EXPECT_EQ(function_[builder.binary(Op::UDiv, six, 0)].op, Op::UDiv);
}

TEST_F(Folder, FoldsNodesOfAnyType) {
  const Value six = function_.constant(i32, 6), zero = function_.constant(i32, 0);
  const auto folded = [&](Op op, Type type, Value left, Value right, uint16_t flags = 0) {
    return foldConstants(function_, function_.create(op, type, {left, right}, 0, flags));
  };
  EXPECT_TRUE(function_.isConstant(folded(Op::Sub, i32, zero, six), -6));
  EXPECT_FALSE(folded(Op::SDiv, i32, six, zero));
  EXPECT_FALSE(folded(Op::Add, i32, function_.create(Op::Parameter, i32), six));
  EXPECT_TRUE(function_.isConstant(folded(Op::FAdd, f64, number(1), number(2)), std::bit_cast<int64_t>(3.0)));
  EXPECT_FALSE(folded(Op::FAdd, f64, number(1), number(2), Node::StrictFloat));

  const Value vector = folded(Op::BuildVector, i32.withLanes(2), six, zero);
  EXPECT_EQ(function_[vector].op, Op::Data);
  EXPECT_EQ(datumOf(function_, vector)->text(), "v2i32 0x00000006, 0x00000000");
}

TEST_F(Folder, FoldsStrictFloatsOnlyIfNothingCanTell) {
  using enum llvm::RoundingMode;
  EXPECT_EQ(strictly(Op::FAdd, 1, 2, Dynamic, Node::MustRaise), 3.0);
  EXPECT_EQ(strictly(Op::FDiv, 1, 3, Dynamic, 0), std::nullopt);
  EXPECT_EQ(strictly(Op::FDiv, 1, 3, TowardPositive, 0), std::nextafter(1.0 / 3, 1.0));
  EXPECT_EQ(strictly(Op::FDiv, 1, 3, TowardPositive, Node::MustRaise), std::nullopt);
  EXPECT_EQ(strictly(Op::FSub, 1, 1, Dynamic, 0), std::nullopt); // The sign of the zero depends on the mode.
  EXPECT_EQ(strictly(Op::FMul, 0x1p-1022, 0.5, NearestTiesToEven, 0), std::nullopt);
}

} // namespace
} // namespace pleat

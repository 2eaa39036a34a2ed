// The validator proves what the passes do, and refutes faults that are planted in their output.
#include "ir/builder.h"
#include "legalize/passes.h"
#include "prove/prover.h"
#include "target/built_in.h"
#include "validate/cases.h"
#include "validate/feature_sets.h"
#include "validate/validate.h"

#include <gtest/gtest.h>

namespace pleat::validate {
namespace {

using prove::Status;
/// Gives a replacement for a node that has just been placed, or no value.
using Fault = std::function<Value(Builder &, Value node)>;

/// The legalizer, with a fault in what it emits.
class FaultyLegalizer final : public Pass {
public:
  FaultyLegalizer(PassContext &context, Fault fault)
      : Pass(context), legalizer_(createLegalizer(context)), fault_(std::move(fault)) {}

  void run() override {
    legalizer_->run();
    Builder builder;
    builder.rewrite(function_, [&](Value node) {
      builder.place(node);
      if (!fault_ || has(function_[node].op, OpInfo::Terminates))
        return;
      // The original becomes an alias, so the fault works on a copy.
      builder.removeLast();
      const Value copy = builder.place(function_.nodes.append(function_[node]));
      const Value wrong = fault_(builder, copy);
      function_.replace(node, wrong ? wrong : copy);
    });
  }

private:
  std::unique_ptr<Pass> legalizer_;
  Fault fault_;
};

const Target &targetNamed(std::string_view name) {
  return *std::ranges::find(builtInTargets(), name,
                            [](const Target &target) { return target.text(target.machine().name); });
}

prove::Claim claimAbout(const std::function<void(Sketch &)> &draw, const Fault &fault = nullptr,
                        std::string_view targetName = "x86-64") {
  const Target &target = targetNamed(targetName);
  const auto create = [&](PassContext &context) { return std::make_unique<FaultyLegalizer>(context, fault); };
  std::vector<prove::Claim> claims =
      claimsAbout({"legalization", create, true, draw}, target, featureSetsOf(target)[0]);
  prove::decideAll({&claims.at(0)});
  return claims[0];
}

/// The case is proved as it is, and refuted with the fault. Gives the counterexample.
std::string refute(const std::function<void(Sketch &)> &draw, Op faultyOp, const Fault &fault) {
  const prove::Claim sound = claimAbout(draw),
                     faulty = claimAbout(draw, [&](Builder &builder, Value node) {
                       return builder.function()[node].op == faultyOp ? fault(builder, node) : Value();
                     });
  EXPECT_EQ(sound.status, Status::Proved) << sound.name();
  EXPECT_EQ(faulty.status, Status::Refuted) << faulty.name();
  EXPECT_NE(sound.key, faulty.key);
  return faulty.counterexample;
}

Value firstOperand(Builder &builder, Value node) { return builder.function().operand(node, 0); }

TEST(Validate, RefutesAnExpansionThatIsWrongForOneValueWrittenNowhere) {
  const auto draw = [](Sketch &sketch) { sketch.finish(sketch.applyToInputs(Op::BitReverse, i32)); };
  const std::string counterexample = refute(draw, Op::ByteSwap, [](Builder &builder, Value swapped) {
    const Value x = firstOperand(builder, swapped),
                mixed = builder.binary(Op::Xor, x, builder.binary(Op::LShr, x, 7));
    const Value isRare =
        builder.compare(Op::Eq, mixed, builder.function().constant(i32, 0x5eed1234 ^ 0x5eed1234 >> 7));
    return builder.add(Op::Select, i32, {isRare, x, swapped});
  });
  EXPECT_TRUE(counterexample.ends_with("with $a = i32 0x5eed1234")) << counterexample;
}

TEST(Validate, RefutesTrustInTheGarbageAboveANarrowInteger) {
  refute([](Sketch &sketch) { sketch.finish(sketch.applyToInputs(Op::UMin, Type::integer(5))); }, Op::And,
         firstOperand);
}

TEST(Validate, RefutesALostCarry) {
  refute([](Sketch &sketch) { sketch.finish(sketch.applyToInputs(Op::Mul, Type::integer(128))); },
         Op::UMulHigh, [](Builder &builder, Value high) { return builder.binary(Op::And, high, -2); });
}

TEST(Validate, RefutesAWrongPermutation) {
  const auto draw = [](Sketch &sketch) {
    const Value vector = sketch.input(i16.withLanes(8));
    sketch.finish(sketch.shuffle(vector, vector, 8, [](int32_t lane) { return 7 - lane; }));
  };
  refute(draw, Op::Permute, firstOperand);
}

TEST(Validate, RefutesAnAccessOutsideATemporary) {
  const auto draw = [](Sketch &sketch) {
    sketch.finish(sketch.make(Op::ExtractLane, i32, {sketch.input(i32.withLanes(4)), sketch.input(i64)}));
  };
  EXPECT_TRUE(refute(draw, Op::And, firstOperand).starts_with("the pass's code traps"));
}

TEST(Validate, RefutesAFlagThatStrictCodeDoesNotRaise) {
  const auto draw = [](Sketch &sketch) {
    sketch.finish(sketch.applyToInputs(Op::FONe, f32.withLanes(2), strictFlags));
  };
  const auto signal = [](Builder &builder, Value node) {
    if (isFloatComparison(builder.function()[node].op))
      builder.function()[node].flags |= Node::Signals;
    return Value();
  };
  EXPECT_EQ(claimAbout(draw).status, Status::Proved);
  EXPECT_TRUE(claimAbout(draw, signal).counterexample.starts_with("invalid is raised, and should not be"));
}

TEST(Validate, FollowsBranchesAndLoops) {
  const auto select = [](Sketch &sketch) { sketch.finish(sketch.applyToInputs(Op::SMin, i64)); };
  const auto reverse = [](Sketch &sketch) {
    const Value vector = sketch.input(i16.withLanes(128));
    sketch.finish(sketch.shuffle(vector, vector, 128, [](int32_t lane) { return 127 - lane; }));
  };
  EXPECT_EQ(claimAbout(select, nullptr, "bpf").status, Status::Proved);
  EXPECT_EQ(claimAbout(reverse, nullptr, "connex").status, Status::Proved);
}

/// Validates the cases on a copy of the target that has no rules for the operations. Gives the claims'
/// number.
size_t proveWithout(std::string_view targetName, std::initializer_list<Op> missing,
                    const std::function<void(Sketch &)> &draw) {
  Target target = targetNamed(targetName);
  std::vector<Range> index(target.ruleIndex.begin(), target.ruleIndex.end());
  for (const RuleKind kind : {RuleKind::Selection, RuleKind::Condition, RuleKind::Expansion})
    for (const Op op : missing)
      std::fill_n(&index[Target::ruleRow(kind, op, target.legalTypes.size())], target.legalTypes.size() + 1,
                  Range());
  target.ruleIndex = index;
  std::vector<prove::Claim> claims =
      claimsAbout({"legalization", createLegalizer, true, draw}, target, featureSetsOf(target));
  prove::decideAll(llvm::to_vector(llvm::make_pointer_range(claims)));
  for (const prove::Claim &claim : claims)
    EXPECT_EQ(claim.status, Status::Proved) << claim.name() << "\n" << claim.counterexample;
  return claims.size();
}

TEST(Validate, ProvesExpansionsThatNoBuiltInTargetNeeds) {
  const auto onInputs = [](std::initializer_list<Op> operations, Type type) {
    return [operations = std::vector(operations), type](Sketch &sketch) {
      for (const Op op : operations)
        sketch.finish(sketch.applyToInputs(op, type));
    };
  };
  const Type v4i32 = i32.withLanes(4);
  for (const Op op : {Op::LeadingZeros, Op::LeadingZerosNonzero, Op::TrailingZeros, Op::TrailingZerosNonzero})
    EXPECT_GT(proveWithout("x86-64", {op}, onInputs({op}, i32)), 0U);
  EXPECT_GT(proveWithout("x86-64", {Op::ByteSwap}, onInputs({Op::ByteSwap}, i16)), 0U);
  EXPECT_GT(proveWithout("x86-64", {Op::Abs}, onInputs({Op::Abs}, i16.withLanes(8))), 0U);
  EXPECT_GT(proveWithout("x86-64", {Op::FMulAdd},
                         [](Sketch &sketch) {
                           if (sketch.shapes().isLegal(f64))
                             sketch.finish(sketch.applyToInputs(Op::FMulAdd, f64));
                         }),
            0U);
  EXPECT_GT(proveWithout("x86-64", {Op::Eq, Op::Ne}, onInputs({Op::Eq, Op::Ne}, Type::integer(128))), 0U);
  EXPECT_GT(proveWithout("x86-64", {Op::SLt, Op::SGe, Op::SGt, Op::SLe}, onInputs({Op::SLt, Op::SGe}, i64)),
            0U);
  EXPECT_GT(proveWithout("x86-64", {Op::ScalarToVector},
                         [&](Sketch &sketch) {
                           for (const Type type : {i8.withLanes(16), v4i32, f64.withLanes(2)})
                             sketch.finish(
                                 sketch.make(Op::ScalarToVector, type, sketch.input(type.element())));
                         }),
            0U);
  EXPECT_GT(proveWithout("mips64", {Op::ExtractLane},
                         [&](Sketch &sketch) {
                           for (const Type type : {v4i32, f64.withLanes(2)})
                             sketch.finish(sketch.make(Op::ExtractLane, type.element(),
                                                       {sketch.input(type), sketch.constant(i32, 1)}));
                         }),
            0U);
}

TEST(Validate, EqualCodeIsOneClaimOnAnyTarget) {
  const auto draw = [](Sketch &sketch) { sketch.finish(sketch.applyToInputs(Op::Xor, Type::integer(128))); };
  const prove::Claim claim = claimAbout(draw);
  EXPECT_EQ(claim.name(), "xor(i128 $a, i128 $b) with +x87,+sse2,+cx8");
  EXPECT_EQ(claim.key, claimAbout(draw, nullptr, "bpf").key);
}

} // namespace
} // namespace pleat::validate

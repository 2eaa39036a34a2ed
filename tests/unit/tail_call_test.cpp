// Asks which calls may become jumps on x86-64, one condition at a time.
#include "ir/builder.h"
#include "target/built_in.h"
#include "target/tail_calls.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace pleat {
namespace {

/// A function that passes its parameter to a callee, some number of times, and returns the i64 that comes
/// back.
struct Caller {
  explicit Caller(unsigned argumentCount = 1) {
    builder.attach(function);
    builder.open(entry);
    function.passings.resize(3 + argumentCount);
    function.parameters = function.addValues({&parameter, 1});
    function.signature = {.parameters = {0, 1}, .results = {1, 1}};
    function.calls.push_back({.signature = {.parameters = {3, argumentCount}, .results = {2, 1}},
                              .results = function.addValues({&result, 1}),
                              .tail = CallSite::Tail::Allowed});
    call = builder.add(Op::Call, Type(), std::vector(1 + argumentCount, parameter));
  }

  Passing &ownParameter() { return function.passings[0]; }
  Passing &ownResult() { return function.passings[1]; }
  Passing &calleeResult() { return function.passings[2]; }
  Passing &firstArgument() { return function.passings[3]; }

  bool passesScreen() { return passesScreen(result); }
  /// Ends the function by returning the value.
  bool passesScreen(Value returned) {
    builder.add(Op::Return, Type(), {returned});
    screenTailCall(target, function, call);
    return function.calls[0].tail != CallSite::Tail::No;
  }
  bool becomesJump(CodeOptions options = {}) {
    return passesScreen() && callToReplaceReturn(target, options, function, entry) == call;
  }

  const Target &target = *std::ranges::find(
      builtInTargets(), "x86-64", [](const Target &each) { return each.text(each.machine().name); });
  Function function;
  Builder builder;
  BlockId entry = function.addBlock();
  Value parameter = function.create(Op::Parameter, i64), result = function.create(Op::Result, i64), call;
};

TEST(TailCalls, MustBeInTailPosition) {
  EXPECT_TRUE(Caller().becomesJump());

  Caller returnsOther;
  EXPECT_FALSE(returnsOther.passesScreen(returnsOther.parameter));

  Caller storesFirst;
  storesFirst.builder.store(storesFirst.result, storesFirst.parameter, 8);
  EXPECT_FALSE(storesFirst.passesScreen());

  Caller jumps;
  jumps.builder.add(Op::LifetimeEnd, Type(), {jumps.parameter});
  const BlockId exit = jumps.function.addBlock();
  jumps.function.setParameters(exit, std::array{i64});
  jumps.builder.jump(exit, std::array{jumps.result});
  jumps.builder.open(exit);
  EXPECT_TRUE(jumps.passesScreen(jumps.function.parametersOf(exit)[0]));
  EXPECT_EQ(callInTailPosition(jumps.function, jumps.entry), jumps.call);
}

TEST(TailCalls, MustKeepThePromisesOfTheCaller) {
  const auto passes = [](uint16_t promised, uint16_t given) {
    Caller caller;
    caller.ownResult().flags = promised;
    caller.calleeResult().flags = given;
    return caller.passesScreen();
  };
  EXPECT_TRUE(passes(Passing::SignExtended, Passing::SignExtended));
  EXPECT_TRUE(passes(0, Passing::ZeroExtended));
  EXPECT_FALSE(passes(Passing::SignExtended, Passing::ZeroExtended));
  EXPECT_FALSE(passes(0, Passing::OneLane));

  Caller hasResultPointer;
  hasResultPointer.ownParameter().flags = Passing::ResultPointer;
  EXPECT_FALSE(hasResultPointer.passesScreen());

  Caller differs;
  differs.function.calls[0].signature.convention = 1;
  EXPECT_FALSE(differs.passesScreen());
}

TEST(TailCalls, AreOptionalOnlyWithoutArgumentsOnTheStack) {
  EXPECT_TRUE(Caller(6).becomesJump());
  EXPECT_FALSE(Caller(7).becomesJump());
  EXPECT_FALSE(Caller().becomesJump({.optimizationLevel = 0}));

  Caller copies;
  copies.firstArgument().flags = Passing::InMemory;
  EXPECT_FALSE(copies.passesScreen());

  Caller required(7);
  required.function.calls[0].tail = CallSite::Tail::Required;
  EXPECT_TRUE(required.becomesJump({.optimizationLevel = 0}));
}

} // namespace
} // namespace pleat

// Follows memory descriptors through the local rewrites and through selection, on x86-64.
#include "ir/builder.h"
#include "prepare/passes.h"
#include "select/passes.h"
#include "target/built_in.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace pleat {
namespace {

class Descriptors : public ::testing::Test {
protected:
  Descriptors() {
    for (size_t index = 0; index < target_.features.size(); ++index)
      if (const std::string_view name = target_.text(target_.features[index].name);
          name.starts_with("sse") || name == "ssse3" || name == "avx" || name == "avx2")
        function_.attributes.features |= FeatureSet{1} << index;
    builder_.attach(function_);
    builder_.open(function_.addBlock());
    function_[pointer_].block = builder_.block();
    function_.parameters = function_.addValues({&pointer_, 1});
  }

  Value at(int64_t offset) { return builder_.offsetAddress(pointer_, offset); }
  Value load(Type type, int64_t offset, Access access) { return builder_.load(type, at(offset), 1, access); }
  void store(Value value, int64_t offset, Access access) { builder_.store(value, at(offset), 1, access); }

  /// Ends the function, compiles it, and gives the descriptor of each instruction that accesses memory.
  std::vector<Access> selected() {
    builder_.add(Op::Return, Type(), {});
    createSimplification(context_)->run();
    createSelector(context_)->run();
    std::vector<Access> accesses;
    for (const Value node :
         function_.code(function_.order.front()).first(function_[BlockId(0)].code.count - 1))
      if (const Op op = function_[node].op; !isGeneric(op) && target_.form(op).is(Form::Loads | Form::Stores))
        accesses.push_back(function_[node].access());
    return accesses;
  }

  static constexpr Access first{.aliasClass = 1}, second{.isDereferenceable = true, .aliasClass = 2},
      third{.aliasClass = 3};
  const Target &target_ = *std::ranges::find(
      builtInTargets(), "x86-64", [](const Target &each) { return each.text(each.machine().name); });
  Module module_;
  CodeOptions options_;
  PassContext context_{target_, module_, options_};
  Function &function_ = context_.function;
  Builder builder_;
  Value pointer_ = function_.create(Op::Parameter, i64);
};

TEST_F(Descriptors, SurviveInPlainAndFoldedAccesses) {
  const Value left = load(i32, 0, first);
  store(builder_.binary(Op::Mul, left, load(i32, 40, second)), 80, third);
  const Access released{.ordering = Ordering::Release, .isVolatile = true, .aliasClass = 4};
  store(pointer_, 120, released);
  EXPECT_EQ(selected(), (std::vector{first, second, third, released}));
}

TEST_F(Descriptors, MergeInAReadModifyWrite) {
  store(builder_.binary(Op::Add, load(i32, 0, second), 5), 0, {.aliasClass = 2});
  store(builder_.binary(Op::Add, load(i32, 8, first), 5), 8, third);
  EXPECT_EQ(selected(), (std::vector<Access>{{.aliasClass = 2}, {}}));
}

TEST_F(Descriptors, MergeInAdjacentStoresAndCopies) {
  store(function_.constant(i16, 1), 0, first);
  store(function_.constant(i16, 2), 2, first);
  const Value low = load(i32, 16, second), high = load(i32, 20, {.aliasClass = 2});
  store(low, 32, first);
  store(high, 36, third);
  EXPECT_EQ(selected(), (std::vector<Access>{first, {.aliasClass = 2}, {}}));
}

TEST_F(Descriptors, SurviveInANarrowedLoad) {
  const Value byte = builder_.add(Op::Truncate, i8, {builder_.binary(Op::LShr, load(i32, 0, second), 8)});
  store(byte, 40, third);
  EXPECT_EQ(selected(), (std::vector{second, third}));
}

TEST_F(Descriptors, SurviveInMaskedAccessesAndGathers) {
  const Type lanes = i32.withLanes(4);
  const Value mask = load(lanes, 0, first);
  const Value gathered = builder_.add(
      Op::Gather, lanes, {mask, mask, pointer_, mask, function_.constant(i64, 4), function_.constant(i64, 1)},
      Node::pack(second));
  builder_.add(Op::MaskedStore, Type(), {gathered, mask, pointer_}, Node::pack(third));
  EXPECT_EQ(selected(), (std::vector{first, second, third}));
}

} // namespace
} // namespace pleat

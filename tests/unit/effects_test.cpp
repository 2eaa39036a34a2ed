// The effects query on generic and on machine code, and the memory descriptors that it reads.
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "target/built_in.h"
#include "target/effects.h"
#include "target/instructions.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace pleat {
namespace {

class EffectsTest : public ::testing::Test {
protected:
  SymbolId addSymbol(Symbol::Kind kind) {
    module.symbols.push_back({.name = "s" + std::to_string(module.symbols.size()), .kind = kind});
    return SymbolId::global(module.symbols.size() - 1);
  }
  StackObjectId addObject(StackObject::Kind kind = StackObject::Kind::Local) {
    return function.stackObjects.append({.size = 16, .alignment = 8, .kind = kind});
  }
  Access ofClass(std::string_view name, Access parent = {}) const {
    return {.aliasClass = module.aliasClasses->numberOf(name, parent.aliasClass)};
  }
  Value with(Access access, Value node) {
    function[node].setAccess(access);
    return node;
  }
  /// For the pairs whose answer must not depend on their order.
  bool commute(Value one, Value other) const {
    EXPECT_EQ(query.mayReorder(one, other), query.mayReorder(other, one));
    return query.mayReorder(one, other);
  }

  const Target &target = *std::ranges::find(
      builtInTargets(), "x86-64", [](const Target &known) { return known.text(known.machine().name); });
  Module module;
  CodeOptions options;
  PassContext context{target, module, options};
  Function &function = context.function;
  const EffectsQuery query{target, module, function};
  const Access character = ofClass("char", ofClass("C")), integer = ofClass("int", character),
               real = ofClass("float", character);
};

class GenericEffects : public EffectsTest {
protected:
  Value pointer() { return function.create(Op::Parameter, i64); }
  Value load(Value address, Access access = {}) {
    return with(access, function.create(Op::Load, i32, {address}));
  }
  Value store(Value address, Access access = {}) {
    return with(access, function.create(Op::Store, Type(), {function.constant(i32, 1), address}));
  }
  Value call(std::span<const Value> results = {}) {
    function.calls.push_back({.results = function.addValues(results)});
    return function.create(Op::Call, Type(), {pointer()}, Node::pack(function.calls.size() - 1));
  }
  Value binary(Op op, Type type, uint16_t flags = 0) {
    const Value operand = function.create(Op::Parameter, type);
    return function.create(op, type, {operand, operand}, 0, flags);
  }
};

TEST_F(GenericEffects, AValueComesBeforeItsUser) {
  const Value sum = binary(Op::Add, i64), result = function.create(Op::Result, i64);
  EXPECT_TRUE(commute(sum, binary(Op::Mul, i64)));
  EXPECT_FALSE(query.mayReorder(sum, load(sum)));
  EXPECT_FALSE(query.mayReorder(call({&result, 1}), function.create(Op::Add, i64, {result, result})));
}

TEST_F(GenericEffects, AStoreConflictsWithWhatItMayOverwrite) {
  EXPECT_TRUE(commute(load(pointer()), load(pointer())));
  EXPECT_FALSE(commute(load(pointer()), store(pointer())));
  EXPECT_FALSE(commute(store(pointer()), store(pointer())));
  EXPECT_TRUE(commute(load(pointer(), {.isInvariant = true}), store(pointer())));
}

TEST_F(GenericEffects, AliasClassesTellAccessesApart) {
  EXPECT_TRUE(commute(load(pointer(), integer), store(pointer(), real)));
  EXPECT_FALSE(commute(load(pointer(), integer), store(pointer(), integer)));
  EXPECT_FALSE(commute(load(pointer(), integer), store(pointer(), character)));
  EXPECT_FALSE(commute(load(pointer(), integer), store(pointer())));
  EXPECT_FALSE(commute(load(pointer(), integer), store(pointer(), ofClass("real", ofClass("Fortran")))));
}

TEST_F(GenericEffects, ObjectsAndOffsetsTellAccessesApart) {
  const StackObjectId local = addObject();
  const auto at = [&](auto object, int32_t offset = 0) { return function.addressOf(object, i64, offset); };
  EXPECT_TRUE(commute(load(at(local)), store(at(addObject()))));
  EXPECT_TRUE(commute(load(at(local)), store(at(local, 4))));
  EXPECT_FALSE(commute(load(at(local)), store(at(local, 3))));
  EXPECT_FALSE(commute(load(at(local), integer), store(at(local), real)));
  EXPECT_FALSE(commute(load(at(local)), store(pointer())));
  EXPECT_FALSE(commute(store(at(addObject(StackObject::Kind::Outgoing))),
                       store(at(addObject(StackObject::Kind::Outgoing)))));

  const SymbolId variable = addSymbol(Symbol::Kind::Variable), other = addSymbol(Symbol::Kind::Variable);
  EXPECT_TRUE(commute(load(at(variable)), store(at(local))));
  EXPECT_TRUE(commute(load(at(variable)), store(at(other))));
  EXPECT_FALSE(commute(load(at(variable, 2)), store(at(variable))));
  EXPECT_FALSE(commute(load(at(variable)), store(at(addSymbol(Symbol::Kind::Alias)))));
  EXPECT_FALSE(commute(load(at(variable), {.isInOtherSpace = true}), store(at(other))));
}

TEST_F(GenericEffects, OrderingsHoldInOneDirection) {
  const Value plain = load(pointer());
  const Value acquire = load(pointer(), {.ordering = Ordering::Acquire, .isVolatile = true});
  EXPECT_TRUE(query.mayReorder(plain, acquire));
  EXPECT_FALSE(query.mayReorder(acquire, plain));

  const Value typed = load(pointer(), real);
  const Value release =
      store(pointer(), {.ordering = Ordering::Release, .isVolatile = true, .aliasClass = integer.aliasClass});
  EXPECT_FALSE(query.mayReorder(typed, release));
  EXPECT_TRUE(query.mayReorder(release, typed));

  const Value device = load(pointer(), {.isVolatile = true});
  EXPECT_TRUE(commute(device, plain));
  EXPECT_FALSE(commute(device, load(pointer(), {.isVolatile = true})));
}

TEST_F(GenericEffects, OnlyWhatIsSpeculatablePassesACall) {
  const Value strict = binary(Op::FAdd, f32, Node::StrictFloat);
  EXPECT_TRUE(commute(call(), binary(Op::FAdd, f32)));
  EXPECT_TRUE(commute(call(), load(pointer(), {.isInvariant = true})));
  EXPECT_FALSE(commute(call(), strict));
  EXPECT_FALSE(commute(call(), binary(Op::UDiv, i32)));
  EXPECT_FALSE(commute(call(), load(pointer())));
  EXPECT_TRUE(commute(strict, binary(Op::FMul, f32, Node::StrictFloat | Node::MustRaise)));
  EXPECT_TRUE(commute(strict, store(pointer())));
  EXPECT_FALSE(commute(binary(Op::Add, i32), function.create(Op::Jump, Type())));
}

class MachineEffects : public EffectsTest {
protected:
  MachineEffects() { function.phase = Phase::Allocated; }

  Register reg(unsigned index) const {
    return target.registerClasses[general].allocationOrder.of(target.registerLists)[index];
  }
  MachineAddress through(unsigned index) const { return {.base = Value::of(reg(index))}; }
  MachineAddress inside(StackObjectId object, int32_t offset = 0) {
    return {.anchor = function.addressOf(object, i64), .displacement = offset};
  }
  Value copy(Register to, Register from) {
    return createInstruction(target, function, transfer.move, to, {Value::of(from)});
  }
  Value load(unsigned to, const MachineAddress &address, Access access = {}) {
    return with(access, createInstruction(target, function, transfer.load, reg(to), {}, address));
  }
  Value store(unsigned from, const MachineAddress &address, Access access = {}) {
    return with(access, createInstruction(target, function, transfer.store, Register::None,
                                          {Value::of(reg(from))}, address));
  }
  /// An instruction that names no register.
  Value bare(Op form, uint16_t flags = 0) {
    return function.create(form, Type(), std::vector<Value>(target.form(form).slots.count), 0, flags);
  }
  Value bareWhere(auto test) {
    return bare(Target::formOp(std::ranges::find_if(target.forms, test) - target.forms.begin()));
  }
  void addBlock(std::initializer_list<Value> code, std::initializer_list<Edge> edges = {}) {
    const BlockId block = function.addBlock();
    setCode(function, block, code);
    function.setSuccessors(block, std::span(edges.begin(), edges.size()));
    function.order.push_back(block);
  }

  const unsigned general = target.registerClassOf(i64);
  const Transfer &transfer = transferFor(target, general, 8, 0);
};

TEST_F(MachineEffects, RegistersOrderInstructions) {
  const Value first = copy(reg(0), reg(1));
  EXPECT_TRUE(commute(first, copy(reg(2), reg(1))));
  EXPECT_FALSE(commute(first, copy(reg(0), reg(2))));
  EXPECT_FALSE(commute(first, copy(reg(1), reg(2))));
  EXPECT_FALSE(commute(first, load(2, through(0))));
  EXPECT_FALSE(commute(copy(target.machine().stackPointer, reg(0)), load(2, through(1))));
}

TEST_F(MachineEffects, StatesOrderInstructions) {
  const Value writer =
      bareWhere([](const Form &form) { return form.writes != 0 && form.reads == 0 && form.properties == 0; });
  const StateSet flags = query.statesOf(writer).writes;
  const Value reader = bareWhere([&](const Form &form) {
    return (form.reads & flags) != 0 && form.writes == 0 && form.properties == 0;
  });
  EXPECT_FALSE(commute(writer, reader));
  EXPECT_TRUE(commute(writer, copy(reg(0), reg(1))));
  EXPECT_EQ(query.statesLiveBefore(reader, 0), query.statesOf(reader).reads);
  EXPECT_EQ(query.statesLiveBefore(writer, flags), 0U);
  EXPECT_EQ(query.statesLiveBefore(bare(target.machine().call), flags), 0U);
  EXPECT_EQ(query.statesLiveBefore(function.create(Op::Assembly, Type()), flags), flags);
}

TEST_F(MachineEffects, ACallClobbersWhatItsConventionDoesNotPreserve) {
  const Value call = bare(target.machine().call);
  const Footprint<RegisterSet> registers = query.registersOf(call);
  EXPECT_EQ(registers.clobbers, query.allRegisters() - target.conventions[0].preserved);
  EXPECT_EQ(registers.reads, query.allRegisters());
  IdVector<Value, RegisterSet> arguments(function.nodes.size());
  arguments[call].insert(reg(1));
  EXPECT_EQ(query.registersOf(call, &arguments).reads, arguments[call]);
  EXPECT_FALSE(commute(call, copy(reg(0), reg(1))));
}

TEST_F(MachineEffects, DescriptorsAndObjectsTellAccessesApart) {
  EXPECT_FALSE(commute(load(0, through(1)), store(2, through(3))));
  EXPECT_TRUE(commute(load(0, through(1), integer), store(2, through(3), real)));
  EXPECT_FALSE(commute(load(0, through(1), integer), store(2, through(3), character)));
  EXPECT_FALSE(commute(load(0, through(1), {.isVolatile = true}), load(2, through(3), {.isVolatile = true})));
  EXPECT_FALSE(query.mayReorder(load(0, through(1), {.ordering = Ordering::Acquire}), load(2, through(3))));

  const StackObjectId local = addObject(), spill = addObject(StackObject::Kind::Spill);
  EXPECT_TRUE(commute(load(0, inside(spill)), store(2, through(3))));
  EXPECT_FALSE(commute(load(0, inside(spill)), store(2, inside(spill))));
  EXPECT_TRUE(commute(load(0, inside(local)), store(2, inside(local, 8))));
  EXPECT_FALSE(commute(load(0, inside(local)), store(2, inside(local, 7))));
  MachineAddress indexed = inside(local, 8);
  indexed.index = Value::of(reg(3));
  EXPECT_FALSE(commute(load(0, inside(local)), store(2, indexed)));
}

TEST_F(MachineEffects, MergedTailsMergeTheirDescriptors) {
  const Access strict{.ordering = Ordering::Release, .isVolatile = true, .aliasClass = integer.aliasClass};
  addBlock({bareWhere([](const Form &form) { return form.is(Form::Branches); })},
           {{BlockId(1)}, {BlockId(2)}});
  for (const Access access : {strict, real})
    addBlock({store(0, through(1), integer), store(2, through(3), access), function.create(Op::Jump, Type())},
             {{BlockId(3)}});
  addBlock({bare(target.machine().ret, MachineFlags::leavesFunction)});
  createTailMerging(context)->run();
  ASSERT_EQ(function.code(BlockId(1)).size(), 1U);
  const std::span<const Value> shared = function.code(BlockId(2));
  EXPECT_EQ(function[shared[0]].access(), integer);
  EXPECT_EQ(function[shared[1]].access(), (Access{.ordering = Ordering::Release, .isVolatile = true}));
}

TEST_F(MachineEffects, TheFrameKeepsDescriptors) {
  const Value access = store(0, inside(addObject(), 8), integer);
  addBlock({access, bare(target.machine().ret, MachineFlags::leavesFunction)});
  createFrameLayout(context)->run();
  EXPECT_FALSE(query.memoryOf(access).stackObject);
  EXPECT_EQ(function[access].access(), integer);
}

TEST(Orderings, TheStrongerOfTwoHasTheGuaranteesOfBoth) {
  using enum Ordering;
  const auto expect = [](Ordering one, Ordering other, Ordering stronger) {
    EXPECT_EQ(strongerOf(one, other), stronger);
    EXPECT_EQ(strongerOf(other, one), stronger);
  };
  expect(NotAtomic, NotAtomic, NotAtomic);
  expect(NotAtomic, Unordered, Unordered);
  expect(Unordered, Relaxed, Relaxed);
  expect(Relaxed, Acquire, Acquire);
  expect(NotAtomic, Release, Release);
  expect(Acquire, Release, AcquireRelease);
  expect(AcquireRelease, Sequential, Sequential);
}

} // namespace
} // namespace pleat

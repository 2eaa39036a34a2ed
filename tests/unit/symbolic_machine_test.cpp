// Proofs speak of forms as they run on terms, and the processor is compared with forms as they run on
// numbers. This holds the two together.
#include "describe/accesses.h"
#include "describe/derivation.h"
#include "describe/goals/symbolic_run.h"
#include "describe/samples.h"
#include "describe/source.h"

#include <gtest/gtest.h>

namespace pleat::model {
namespace {

Datum numberOf(const Symbolic &value) {
  EXPECT_TRUE(value.bits().isConstant() && value.unspecified().isConstant());
  Datum datum(value.type, value.bits()->bits);
  datum.unspecified = value.unspecified()->bits;
  return datum;
}

::testing::AssertionResult areEqual(const Symbolic &actual, const Datum &wanted) {
  const Datum number = numberOf(actual), asked = wanted.reinterpreted(wanted.type);
  if (number.type == asked.type && number.refines(asked) && asked.refines(number))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << number.text() << " for " << asked.text();
}

SymbolicMachine::Access placeOf(const SymbolicMachine &machine, Goal &goal,
                                const SampledMachine::Access &access, bool isInBank) {
  const Type type = Type::integer(8 * access.bytes);
  if (isInBank)
    return {SymbolicMachine::Space::Bank, goal.terms.constant(llvm::APInt(64, access.address - bankStart)),
            access.bytes, goal.terms.truth(true)};
  return machine.placeAt(goal.terms.constant(llvm::APInt(64, access.address)), type);
}

void compareRuns(const Description &description, unsigned index, unsigned round) {
  const FormSemantics &form = description.semantics.forms[index];
  const bool isInBank = description.tables.forms[index].is(Form::UsesBank);
  Run before(description, form, round);
  for (const FloatUnit &unit : description.semantics.floatUnits) {
    const StateSemantics &control = description.semantics.states[unit.control];
    const uint64_t bits =
        unit.withRounding(*control.usual, static_cast<llvm::RoundingMode>(round % roundingModeCount));
    before.machine.setState(unit.control, Datum::splat(control.type, static_cast<int64_t>(bits)));
  }
  Run after = before;
  after.execute(description, form);

  Goal goal;
  SymbolicMachine machine(description, goal, false);
  for (unsigned state = 0; state < description.semantics.states.size(); ++state)
    machine.states[state] = Symbolic::of(goal.terms, before.machine.state(state));
  for (const Statement &statement : form.statements)
    for (const ExpressionRef root : {statement.value, statement.address, statement.guard})
      walk(root, [&](ExpressionRef part) {
        if (part->is(Expression::Kind::Register))
          machine.registers[part->index] = Symbolic::of(
              goal.terms, before.machine.reservedRegister(static_cast<Register>(part->index), part->type));
        return true;
      });
  const std::vector<SampledMachine::Access> loads(after.machine.loads.begin(), after.machine.loads.end());
  for (const SampledMachine::Access &load : loads)
    machine.preset(Symbolic::of(goal.terms, before.machine.load(Type::integer(8 * load.bytes), load.address)),
                   placeOf(machine, goal, load, isInBank));
  std::vector<Symbolic> operands;
  for (const Datum &operand : before.operands)
    operands.push_back(Symbolic::of(goal.terms, operand));
  machine.execute(form, operands);

  const bool traps = after.outcome.kind == Outcome::Kind::Traps;
  ASSERT_TRUE(machine.trapped() == goal.terms.truth(traps));
  if (traps)
    return;
  EXPECT_EQ(machine.jumps.isAllOnes(), after.outcome.kind == Outcome::Kind::Jumps);
  EXPECT_EQ(machine.calls.isAllOnes(), after.outcome.kind == Outcome::Kind::Calls);
  EXPECT_EQ(machine.returns.isAllOnes(), after.outcome.kind == Outcome::Kind::Returns);
  for (const auto &[actual, wanted] : llvm::zip(operands, after.operands))
    EXPECT_TRUE(areEqual(actual, wanted));
  for (const auto &[state, value] : machine.states)
    EXPECT_TRUE(areEqual(value, after.machine.state(state)));
  for (const auto &[reg, value] : after.machine.registers)
    EXPECT_TRUE(areEqual(machine.reservedRegister(static_cast<Register>(reg), value.type), value));
  const auto bytesOf = [](const auto &accesses) {
    return llvm::sum_of(llvm::map_range(accesses, [](const auto &access) { return access.bytes; }));
  };
  EXPECT_EQ(bytesOf(machine.loads), bytesOf(loads));
  EXPECT_EQ(bytesOf(placesOf(machine.stores)), bytesOf(after.machine.stores));
  for (const SampledMachine::Access &store : after.machine.stores) {
    const Type type = Type::integer(8 * store.bytes);
    EXPECT_TRUE(areEqual(machine.contents(placeOf(machine, goal, store, isInBank), type),
                         after.machine.load(type, store.address)));
  }
  uint64_t raised = 0;
  for (const Formula flags : machine.floats.raised)
    raised |= flags->bits.getZExtValue();
  EXPECT_EQ(raised, after.machine.floats.raised);
}

/// Numbers simulate an opaque function by a hash, of which terms know nothing.
bool hasOpaqueValue(const FormSemantics &form) {
  return llvm::any_of(form.statements, [](const Statement &statement) {
    const auto isOpaque = [](ExpressionRef part) { return part->is(Expression::Kind::Opaque); };
    return (statement.kind != Statement::Kind::Effect && contains(statement.value, isOpaque)) ||
           contains(statement.guard, isOpaque) || contains(statement.address, isOpaque);
  });
}

TEST(SymbolicMachine, RunsEveryFormAsTheInterpreterDoes) {
  for (const std::string name : {"aarch64", "bpf", "connex", "mips64", "riscv", "riscv32", "x86-64"}) {
    Source source(PLEAT_SOURCE_DIR "/targets/" + name + "/" + name + ".td", {});
    Description description;
    readMachine(source, description);
    readReferenceValues(source, description);
    readForms(source, description);
    for (unsigned index = 0; index < description.formCount() && !HasFailure(); ++index) {
      SCOPED_TRACE(description.nameOf(index));
      const unsigned rounds = isMaskedOrBroadcast(description.tables.forms[index]) ? 1 : 6;
      for (unsigned round = 0; round < rounds && !hasOpaqueValue(description.semantics.forms[index]); ++round)
        compareRuns(description, index, (index + round) % sampleRounds);
    }
  }
}

} // namespace
} // namespace pleat::model

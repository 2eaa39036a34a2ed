// Finds the states that may be read after each instruction. Much of an instruction's semantics can be about
// flags that nothing reads, and skipping those makes the simulator faster. The analysis is coarse: after a
// jump, a call or a return, a state is live if it is live at the start of any block, or after any call.
#include "simulate/program.h"

namespace pleat::simulation {
namespace {

using model::Statement;

struct StateUse {
  StateSet reads = 0;
  StateSet overwrites = 0;
  bool leaves = false;
};

StateUse useOf(const Program &program, const LoadedInstruction &instruction) {
  StateUse use;
  const auto bound = instruction.operands.of(program.operands);
  const auto addReads = [&](model::ExpressionRef root) {
    if (root)
      model::walk(root, [&](model::ExpressionRef expression) {
        if (expression->is(model::Expression::Kind::State))
          use.reads |= StateSet{1} << expression->index;
        return true;
      });
  };
  for (size_t position = 0; position < bound.size(); ++position)
    if (instruction.semantics->operands[position].kind == Operand::Kind::Condition)
      addReads(program.semantics.conditions[bound[position].value.bits.getZExtValue()]);
  for (const Statement &statement : instruction.semantics->statements) {
    for (const model::ExpressionRef expression : {statement.value, statement.address, statement.guard})
      addReads(expression);
    if (statement.kind == Statement::Kind::SetState && !statement.guard)
      use.overwrites |= StateSet{1} << statement.index;
  }
  use.leaves = instruction.form->is(Form::Calls | Form::Jumps | Form::Branches);
  return use;
}

} // namespace

void findLiveStates(Program &program) {
  std::vector<StateUse> uses;
  for (const LoadedInstruction &instruction : program.code)
    uses.push_back(instruction.form ? useOf(program, instruction) : StateUse());
  // The states that are live wherever control can arrive. The first round collects them, and the second
  // propagates them.
  StateSet onArrival = 0;
  for (int round = 0; round < 2; ++round) {
    StateSet live = 0;
    for (size_t position = program.code.size(); position-- > 0;) {
      LoadedInstruction &instruction = program.code[position];
      const StateUse &use = uses[position];
      if (instruction.form && instruction.form->is(Form::Calls))
        onArrival |= live;
      instruction.liveStates = use.leaves ? live | onArrival : live;
      live = (instruction.liveStates & ~use.overwrites) | use.reads;
      if (instruction.startsBlock)
        onArrival |= live;
    }
  }
}

} // namespace pleat::simulation

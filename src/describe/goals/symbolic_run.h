// One form on any operands, and what goals say about such runs.
#pragma once

#include "describe/goals/symbolic_machine.h"

namespace pleat::model {

/// Whether an immediate of this kind holds the number, which has 64 bits.
Formula isHeldBy(const Description &description, const ImmediateKind &kind, Formula number);
/// Any number of this kind, in every lane.
Symbolic anyImmediate(Goal &goal, const Description &description, std::string name, const ImmediateKind &kind,
                      Type type);
Symbolic anyAddress(Goal &goal, std::string name, Type pointer, unsigned alignment);
/// The index of any Condition.
Symbolic anyCondition(Goal &goal, const Description &description);
/// The value in the low bits of `whole`, with any garbage above.
Symbolic inRegister(const Symbolic &value, Type whole);

/// The twin of Run. Registers that the form only writes start out unspecified.
struct SymbolicRun {
  SymbolicMachine machine;
  llvm::SmallVector<Symbolic, 4> operands;

  /// `given` supplies the value of any input for which it returns one.
  SymbolicRun(const Description &description, Goal &goal, unsigned form,
              llvm::function_ref<Symbolic(unsigned position)> given = nullptr);
  SymbolicRun &execute(const FormSemantics &form) {
    machine.execute(form, operands);
    return *this;
  }
};

/// Requires all that `wanted` specifies about traps, control, states, reserved registers, exceptions and
/// opaque effects. It then assumes that neither traps. Operands and memory are left for the caller to
/// compare.
void requireSameEffects(const Description &description, Goal &goal, const SymbolicMachine &actual,
                        const SymbolicMachine &wanted);
/// Each access that happens must lie in one of `allowed`, or in the scratch memory.
void requireWithin(Goal &goal, llvm::ArrayRef<SymbolicMachine::Access> accesses,
                   llvm::ArrayRef<SymbolicMachine::Access> allowed, std::string cause);
/// Requires that `actual` accesses only what `wanted` does, and leaves the same there. `subject` and `model`
/// name the two in messages.
void requireSameMemory(Goal &goal, const SymbolicMachine &actual, const SymbolicMachine &wanted,
                       const std::string &subject, const std::string &model);
std::vector<SymbolicMachine::Access> placesOf(llvm::ArrayRef<SymbolicMachine::Write> writes);

} // namespace pleat::model

// Appends the instructions that frames are made of to a function's schedule. It finds them in the target's
// tables, by what they do.
#pragma once

#include "target/instructions.h"

namespace pleat {

class FrameCode {
public:
  FrameCode(const Target &target, Function &function)
      : target_(target), function_(function), pointer_(target.machine().pointer) {}

  void append(Value node) { function_.schedule.push_back(node); }
  void add(Op form, Register output, std::initializer_list<Value> inputs,
           const MachineAddress &address = {}) {
    append(createInstruction(target_, function_, form, output, inputs, address));
  }
  void unwind(UnwindKind kind, Register reg, int64_t offset = 0);
  void copy(Register to, Register from);
  /// Changes state only if the two registers are the same, or no form computes an address.
  void addOffset(Register to, Register from, int64_t offset);
  void alignDown(Register reg, uint32_t alignment);
  /// `base + offset` as the form can hold it, by way of the scratch register if need be.
  MachineAddress reach(Op form, Register base, int64_t offset);
  /// For as much of the register as a callee must preserve.
  const Transfer &wholeRegister(Register reg) const;

private:
  bool tryImmediate(Op operation, Register to, Register from, int64_t immediate, bool keepsState = false);
  int64_t addHighBits(Register to, Register from, int64_t offset, bool keepsState);

  const Target &target_;
  Function &function_;
  const Type pointer_;
};

} // namespace pleat

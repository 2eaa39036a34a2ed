// Writes the code that builds a planned frame or takes it down, with its unwind directives.
#pragma once

#include "finish/frame_plan.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat {

class Prologue {
public:
  Prologue(const Target &target, Function &function, const FramePlan &plan, FrameCode &code)
      : target_(target), machine_(target.machine()), function_(function), plan_(plan), code_(code) {}

  void addPrologue();
  /// Unless a return comes next, the epilogue overwrites only the registers that it restores.
  void addEpilogue(bool returnsNext);

private:
  Register idleRegister() const;
  bool adjustsByOneRegister() const;
  void addTransfers(size_t first, Op Transfer::*direction);
  void addStatement(Text text, std::vector<AssemblyOperand> operands);
  void touchStack();
  void addProbes(int64_t &depth, int64_t bottom, llvm::function_ref<void(int64_t)> moved);

  const Target &target_;
  const Machine &machine_;
  Function &function_;
  const FramePlan &plan_;
  FrameCode &code_;
};

} // namespace pleat

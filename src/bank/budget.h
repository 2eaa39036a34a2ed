// Checks that a module's variables and spills fit the target's bank, along every chain of direct calls.
// Recursion and indirect calls can be checked only when the program runs.
#pragma once

#include "target/target.h"

namespace pleat {

class BankBudget {
public:
  /// What one laid-out function takes.
  struct Frame {
    uint64_t bytes = 0;
    std::vector<SymbolId> callees = {};

    static Frame of(const Target &target, const Function &function);
  };

  BankBudget(const Target &target, const Module &module) : target_(target), module_(module) {}
  void add(SymbolId function, Frame frame);
  /// Throws CompileError.
  void check() const;

private:
  const Target &target_;
  const Module &module_;
  std::vector<Frame> frames_; ///< By symbol.
};

} // namespace pleat

// Runs a Snapshot on symbols. Both ways of a branch are followed, and merged where they meet again. A loop
// must run a constant number of times.
#pragma once

#include "validate/memory.h"

namespace pleat::validate {

enum class Reading : uint8_t {
  /// The code says what is wanted, so its unspecified bits are freedom for the pass.
  Wanted,
  WantedUnfused, ///< The same, but FMulAdd rounds twice.
  /// The code must be right whatever its unspecified bits are, though a node has one value for all its users.
  Generic,
  /// The same, and a poison value is just unspecified bits, as it is in a register.
  Legal,
};

struct Outcome {
  std::vector<prove::Symbolic> results;
  prove::TermList traps;
  std::vector<prove::Term> raised; ///< As SymbolicFloats::raisedIf. Empty unless the code is strict.
  SymbolicMemory memory;
};

Outcome interpret(const Snapshot &code, Reading reading, llvm::ArrayRef<prove::Symbolic> inputs,
                  SymbolicMemory memory, prove::Term rounding);

} // namespace pleat::validate

// Finds the short form that can stand in for an instruction, given its operands:
//
//   add r8, r9, r8     ->     add.short r8, r9         ; the output is tied, and the inputs commute
//
// No pass puts a short form into the code. The emitters take one in place of the instruction that they write.
#pragma once

#include "target/hooks.h"

namespace pleat {

using ShortSlots = std::array<Value, ShortForm::maxSlots>;

/// Whether the short form can hold the instruction's operands, which it then puts in `slots`. The reach of a
/// label is left to the caller. Before allocation the answer is whether it can with the right registers.
bool fitsShortForm(const Instruction &instruction, const ShortForm &entry, ShortSlots &slots);

/// An instruction in the shortest form that holds its operands.
class Shortened {
public:
  explicit Shortened(const Instruction &original, bool mayShorten = true)
      : shortest_(mayShorten && !original.form.shortForms.empty() ? shorten(original) : original) {}
  Shortened(const Shortened &) = delete;
  Shortened &operator=(const Shortened &) = delete;

  const Instruction &operator*() const { return shortest_; }
  const Instruction *operator->() const { return &shortest_; }

private:
  Instruction shorten(const Instruction &original);

  ShortSlots slots_;
  Instruction shortest_;
};

} // namespace pleat

// Passes a byval argument under a convention that does not simply put it on the stack.
//
// Where it starts in registers, its first words become integer arguments, which go on the stack in turn once
// the registers run out. Only what is too far in for any register stays an argument in memory.
//
// Where it goes by reference, the caller copies it to its own frame, and passes a plain pointer.
#pragma once

#include "lower/lowering.h"

namespace pleat {

class MemoryArguments {
public:
  explicit MemoryArguments(Lowering &code) : code_(code) {}
  void start() { splitParameters_.clear(); }

  /// These two append what stands for the value, and add a Passing for each part. Most values stand for
  /// themselves.
  void appendArgument(Value argument, Passing passing, uint8_t convention, Values &operands);
  void appendParameter(Value parameter, Passing passing, Values &parameters);
  /// For a musttail call, whose copies must outlive the frame: moves them to where this function's own are.
  /// `given` are the call's original passings, and `arguments` end with what stands for those.
  void reuseOwnCopies(Range given, uint8_t convention, std::span<Value> arguments);
  /// In the entry block: puts each parameter that came in parts together again, in a stack object.
  void joinParameters();

private:
  struct SplitParameter {
    Value copy;
    Range words; ///< Among the function's parameters. The address of the rest follows them.
    uint32_t restBytes;
  };

  bool isSplit(Passing passing, uint8_t convention) const;
  bool isCopied(Passing passing, uint8_t convention) const;
  void copyBytes(Value to, Value from, Passing passing);
  unsigned addSplitPassings(Passing whole, uint8_t convention);

  Lowering &code_;
  std::vector<SplitParameter> splitParameters_;
};

} // namespace pleat

// Passes a byval argument under a convention that starts it in registers. Its first words become integer
// arguments, which go on the stack in turn once the registers run out. Only what is too far in for any
// register stays an argument in memory.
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
  /// In the entry block: puts each parameter that came in parts together again, in a stack object.
  void joinParameters();

private:
  struct SplitParameter {
    Value copy;
    Range words; ///< Among the function's parameters. The address of the rest follows them.
    uint32_t restBytes;
  };

  bool isSplit(Passing passing, uint8_t convention) const;
  unsigned addSplitPassings(Passing whole, uint8_t convention);

  Lowering &code_;
  std::vector<SplitParameter> splitParameters_;
};

} // namespace pleat

// Computes values again on the exits of a loop, where that saves an instruction in each iteration.
//
//   loop(%i):                              loop(%i):
//     %j = add %i, 1                         %j = add %i, 1
//     branch %c, loop(%j), exit    ->        branch %c, loop(%j), exit
//   exit:                                  exit:
//     return %i                              %k = add %j, -1         ; %i and %j can share a register
//                                            return %k
#pragma once

#include "ir/block_editor.h"
#include "ir/builder.h"
#include "ir/control_flow.h"

namespace pleat {

class LoopExits {
public:
  struct Counter {
    Value increment;   ///< Adds a constant to a parameter of the loop's header, or subtracts one.
    bool outlivesLoop; ///< Some later block uses that parameter.
  };

  LoopExits(Function &function, ControlFlow &flow, Type pointer)
      : function_(function), flow_(flow), pointer_(pointer) {}

  /// If an exit passes on a sum that the loop's own loads absorb, computes the sum on that edge.
  void repeatAddresses();
  /// Where an exit follows a counter's increment, gets the old value back from the new one. The increments
  /// must be in their final blocks.
  void recoverCounters(std::span<const Counter> counters);

private:
  struct Recovery {
    Value old, increment;
    BlockId from;
    EdgeId exit;
    Value recovered = {}; ///< None until a use is found.
  };

  bool isAbsorbedIn(BlockId block, Value value) const;
  void openBlockAfter(BlockId block);
  void findExitsAfter(const Counter &counter);
  void redirect(uint32_t use, BlockId block);

  Function &function_;
  ControlFlow &flow_;
  const Type pointer_;
  Builder builder_;
  BlockEditor editor_{function_};
  std::vector<Recovery> recoveries_;
};

} // namespace pleat

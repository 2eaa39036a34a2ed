// Rotation can leave a loop with a parameter that only shadows another, and so hides a counter:
//
//   loop(%i, %wide):                               loop(%i):
//     load a[%wide]                                  %wide = sext %i
//     %next = add %i, 1                   ->         load a[%wide]
//     jump loop(%next, (sext %next))                 jump loop(add %i, 1)
//
// Scalar code is better with the parameter, so a loop that stays scalar gets it back.
#pragma once

#include "optimize/loops/shape.h"

namespace pleat::optimize {

class ShadowRemoval {
public:
  /// Computes each such parameter at the top of the loop.
  ShadowRemoval(Function &function, const LoopShape &shape);
  void undo();

private:
  Value computed(Value next, Value initial, unsigned depth);

  Function &function_;
  const LoopShape &shape_;
  const Block header_;
  const Range initials_, nexts_;
  Values code_;
  llvm::SmallVector<std::pair<Value, Node>, 2> removed_;
};

} // namespace pleat::optimize

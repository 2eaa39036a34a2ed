// Masked loads and stores, gathers and scatters. If the target has a rule for the element type, the operands
// are fitted to its pattern. Otherwise each lane is accessed on its own, without branches. Under a constant
// mask only the enabled lanes are accessed. Under any other mask all are, the disabled ones at a harmless
// address on the stack:
//
//   maskedstore %v, %m, %p            %d: i64 = sub %p, $harmless
//                                     %o: i64 = and %m.lane0, %d     ; all ones or all zeros
//                                     %a: i64 = add $harmless, %o
//                                     store %v.lane0, %a             ; and so on for each lane
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

struct MaskedState {
  StackObjectId harmlessObject; ///< What the function's disabled lanes access, once there is one.

  void clear() { harmlessObject = {}; }
};

/// Legalizes a MaskedLoad, MaskedStore, Gather or Scatter. Returns no value for a store.
Value legalizeMasked(Legalizer &core, Value node);

} // namespace pleat::legalize

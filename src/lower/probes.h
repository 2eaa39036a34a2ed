// Stack probes touch each page of a new allocation in turn, so that it cannot skip the guard page below the
// stack.
#pragma once

#include "lower/lowering.h"

namespace pleat {

/// Places or replaces a StackAllocate.
void lowerStackAllocation(Lowering &code, Value allocation);
/// Once all stack objects exist. The prologue probes a large frame by a loop, which keeps no count for the
/// unwinder.
void keepFramePointerForProbes(Function &function);

} // namespace pleat

// Accesses that need more than a plain instruction. An atomic one gets the fences that its ordering needs on
// the target:
//
//     %x = load acquire %p    =>    %x = load acquire %p; fence      (unless every load acquires)
//
// Each function places or replaces its node.
#pragma once

#include "lower/lowering.h"

namespace pleat {

/// A Fence, or an access that has an ordering.
void lowerAtomic(Lowering &code, Value node);
/// A Load or a Store that had better pass the cache by.
void lowerNonTemporal(Lowering &code, Value node);
/// A MemCopy, MemMove or MemSet.
void lowerTransfer(Lowering &code, Value node);

} // namespace pleat

// Atomic accesses. Each becomes the first of these that the target has: a call of its own helper; a single
// rule, at its own width or on the aligned word that contains it; a loop around a compare-and-swap of either;
// a call of libatomic; a loop around libatomic's compare-and-swap.
//
//   %old: i32 = atomicupdate %v, %p     %guess: i32 = load %p
//               ; nand                  jump -> b1(%guess)
//                                     b1(%old: i32):
//                                       %new: i32 = ...              ; ~(%old & %v)
//                                       %seen: i32 = cmpswap %new, %old, %p
//                                       %again: i1 = ne %seen, %old
//                                       branch %again -> b1(%seen), b2
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// A load that is too wide or misaligned for one Load: a compare-and-swap that changes nothing, or a call of
/// libatomic.
Value legalizeAtomicLoad(Legalizer &core, Value node);
/// Returns what the memory held.
Value legalizeCompareAndSwap(Legalizer &core, Value node);
/// Returns no value if the node's type is void.
Value legalizeAtomicUpdate(Legalizer &core, Value node);

} // namespace pleat::legalize

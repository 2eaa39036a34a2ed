// Instructions and intrinsics that make stack objects or access memory. Each access gets a descriptor with
// all that the source says of it:
//
//   %x = load atomic i32, ptr %p acquire, align 4, !tbaa !1    =>    %x = load %p acquire alias !int
#pragma once

#include "import/translation.h"

namespace pleat {

Value importAlloca(Translation &in, const Item &source);
void importLoad(Translation &in, const Item &load);
void importStore(Translation &in, const Item &store);
/// A fence, an atomicrmw or a cmpxchg.
void importAtomic(Translation &in, const Item &instruction);
/// `op` is MemCopy, MemMove or MemSet.
void importTransfer(Translation &in, const Item &call, Op op, bool isInline);
/// `op` is MaskedLoad, MaskedStore, Gather or Scatter.
void importMaskedAccess(Translation &in, const Item &call, Op op);

} // namespace pleat

// Atomic accesses to integers, as calls of libatomic. An aligned one of up to two words calls the function
// for its size, and any other the general one, which takes its values in memory.
//
//   %old: i32 = atomicupdate %v, %p with add acquire    =>    %old: i32 = call @__atomic_fetch_add_4(%p, %v,
//   2)
#pragma once

#include "ir/atomic_kind.h"
#include "legalize/legalizer.h"
#include "legalize/memory/access_facts.h"

namespace pleat::legalize {

/// Calls the target's own helper for an aligned operation, and returns what the memory held. Returns no value
/// if the function uses no such helper. Only a CompareAndSwap has an `expected` value.
Value tryAtomicHelper(Legalizer &core, Op op, BoundValue value, Value expected, Value address,
                      AccessFacts facts);
BoundValue loadByLibrary(Legalizer &core, Type type, Value address, AccessFacts facts);
/// Returns what the memory held.
BoundValue compareAndSwapByLibrary(Legalizer &core, BoundValue value, BoundValue expected, Value address,
                                   AccessFacts facts);
/// Returns what the memory held, which is no value for a store. Returns nothing if no function does this
/// update.
std::optional<Value> tryUpdateByLibrary(Legalizer &core, AtomicKind kind, BoundValue value, Value address,
                                        AccessFacts facts);

} // namespace pleat::legalize

// What a target's rules can do for atomic accesses. `lower` adds fences by these answers, and the legalizer
// chooses between instructions and the library.
#pragma once

#include "target/target.h"

namespace pleat {

/// Whether the target has a compare-and-swap, but not with these features. The library may then take a lock
/// for an update, so loads and stores must go through it too.
bool leavesAtomicsToLibrary(const Target &target, FeatureSet features);

/// Whether a rule selects this access, for any operands, with at least this ordering and no fence.
bool selectsInOrder(const Target &target, FeatureSet features, Op op, Type type, Ordering ordering);

/// The same for every update. Each can be done by a compare-and-swap, if nothing better has the ordering.
bool updatesInOrder(const Target &target, FeatureSet features, Ordering ordering);

} // namespace pleat

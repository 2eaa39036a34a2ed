// Loads, stores and shuffles on an array machine, whose vectors are too long to take apart lane by lane.
// Lanes move by rotations of the whole vector if a few are enough, and otherwise through memory in a scalar
// loop.
//
//   %r = shuffle %a, %b [1, 2, ...]   %x: v128i16 = rotatelanes %a, i16 1
//                                     %y: v128i16 = rotatelanes %b, i16 1
//                                     %r: v128i16 = select MASK, %y, %x      ; the last lane from %y
#pragma once

#include "legalize/legalizer.h"
#include "legalize/memory/access_facts.h"

namespace pleat::legalize {

/// The elements of a vector in memory: element i is a `type` at address + offset + i * stride.
struct StridedElements {
  Value address;
  uint64_t offset, stride;
  Type type;
  AccessFacts facts; ///< With the alignment of `address`.
};

/// Loads a vector, directly if its elements are contiguous and aligned, and otherwise by way of a copy on the
/// stack.
Value loadArray(Legalizer &core, Type type, StridedElements from);
/// The same for a store.
void storeArray(Legalizer &core, BoundValue value, StridedElements to);
/// `pickLanes` for the machine's legal vector. Each lane comes from a vector of that type, a scalar or a
/// constant.
Value moveLanes(Legalizer &core, Type type, const Lanes &lanes);

} // namespace pleat::legalize

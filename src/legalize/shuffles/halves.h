// The lower and upper halves of a legal vector, where they are legal vectors too. The lower half is the same
// register under another type, so it costs nothing. The upper half takes a permutation:
//
//   %h: v4i32 = shuffle %v, %v [4, 5, 6, 7]    %t: v8i32 = permute %v
//                                              %h: v4i32 = resize %t
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

struct HalvesState {
  /// The two halves that a vector was joined from, or else the latest extraction of each.
  struct Entry {
    Value parts[2];
    bool isJoined = false;
  };
  IdVector<Value, Entry> halves;

  void clear() { halves.clear(); }
};

/// The type of half the vector. Void unless both it and `type` are legal vectors.
Type halfTypeOf(Legalizer &core, Type type);
/// Whether the operation is better done on each half. A processor may have long registers, but integer
/// instructions only for shorter ones.
bool worksInHalves(Legalizer &core, Op op, Type type);
/// The same register as a shorter or a longer vector. Any new lanes are unspecified.
BoundValue inRegisterAs(Legalizer &core, Value vector, Type type);
/// One half of the vector. It reuses an earlier extraction in the same block.
BoundValue halfOf(Legalizer &core, Value vector, bool isUpper);
/// The legal vector with these two halves.
BoundValue joinHalves(Legalizer &core, Value lower, Value upper);
/// The same lane in a half of its source, repeatedly, until the source is no longer than `type`.
Lane shortenSource(Legalizer &core, Lane lane, Type type);
/// `pickLanes` for each half of the result separately.
BoundValue pickInHalves(Legalizer &core, Type type, const Lanes &lanes);

} // namespace pleat::legalize

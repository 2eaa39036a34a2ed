// Bitcasts that no rule takes. The bits stay in their register if they can. Otherwise they are cast in two
// parts, lane by lane, or through the stack.
//
//   %i: i128 = bitcast %v  ; v2i64    %i.low: i64 = extractlane %v, i32 0
//                                     %i.high: i64 = extractlane %v, i32 1
#pragma once

#include "legalize/legalizer.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::legalize {

struct BitcastState {
  /// By the index of a vector of 16-bit floats: the vector of integers that it was cast from.
  llvm::SmallDenseMap<uint32_t, Value> integerSources;

  void clear() { integerSources.clear(); }
};

/// Legalizes a Bitcast of any types.
Value legalizeBitcast(Legalizer &core, Value node);
/// The integer with the same bits as the vector.
Value packLanes(Legalizer &core, BoundValue vector);
/// The vector with the same bits as the integer.
Value unpackLanes(Legalizer &core, BoundValue integer, Type to);

} // namespace pleat::legalize

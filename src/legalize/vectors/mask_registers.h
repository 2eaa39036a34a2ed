// Vectors of i1 on a target with mask registers, which hold a bit for each lane. Such a target must be able
// to compare into masks and select by them for at least one vector length, and to move masks to and from
// integers. Whatever else has no rule is done on those integers, or on wider lanes.
//
//   %any: i1 = reduce %m with or      %bits: i16 = bitcast %m
//                                     %any: i1 = ne %bits, i16 0
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Legalizes a node that gives or takes a mask. Returns nullopt for a node that should go the usual way, and
/// no value for a Store.
std::optional<Value> legalizeOnMasks(Legalizer &core, Value node);
/// `pickLanes` for a legal mask. It works on integers, where all the lanes that move the same distance from
/// the same source take one shift.
Value pickMaskLanes(Legalizer &core, Type type, Lanes lanes);

} // namespace pleat::legalize

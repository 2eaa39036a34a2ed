// Combines all the lanes of a vector. Where no rule does that, the two halves are combined until one lane is
// left.
//
//   %s: i32 = reduce %v with add      ; v8i32    %h: v4i32 = add %v.low, %v.high
//                                                %s: i32 = reduce %h with add
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Whether one rule combines the lanes of such a vector with the operation.
bool reducesByRule(Legalizer &core, Op op, Type vector);
/// Combines all the lanes with the operation.
Value reduce(Legalizer &core, Op op, Value vector);

} // namespace pleat::legalize

// MemCopy, MemMove and MemSet that no rule takes. They call the library. On a target without one, those of a
// constant size are unrolled:
//
//   memcpy %d, %s, i64 12 align 8     %a: i64 = load %s align 8
//                                     store %a, %d align 8
//                                     %b: i32 = load %s+8 align 8
//                                     store %b, %d+8 align 8
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Uses a rule, unrolled accesses or the library, in that order.
void legalizeMemoryCall(Legalizer &core, Value node);

} // namespace pleat::legalize

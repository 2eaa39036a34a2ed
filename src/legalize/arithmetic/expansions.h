// Operations that the target lacks, as formulas of simpler operations of the same type, for scalars and
// vectors alike.
//
//   %r: i32 = abs %x                  %s: i32 = ashr %x, i32 31
//                                     %t: i32 = xor %x, %s
//                                     %r: i32 = sub %t, %s
//
// The primitive operations, which have no expansion, are addition, subtraction, multiplication, division,
// logic, shifts, comparisons and Select. No expansion may lead back to its own operation.
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// The node in simpler operations of the same type, or no value if its operation is primitive.
Value expand(Legalizer &core, Value node);
/// An overflow test as ordinary arithmetic and a comparison. The result has i1 lanes.
Value expandOverflow(Legalizer &core, Value node);
/// `expand`, for floating-point arithmetic.
Value expandFloat(Legalizer &core, Value node);

} // namespace pleat::legalize

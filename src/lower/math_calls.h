// The intrinsics that stand for functions of libm. Unless the description has an instruction for one, it is
// called once for each lane.
#pragma once

#include "lower/intrinsics.h"

namespace pleat {

std::span<const IntrinsicFamily> mathIntrinsics();

/// Replaces a call of sqrt or sqrtf by an instruction. Only for a NaN is the function still called, since it
/// may have to set errno. Returns false if it had better be called always.
bool takeRootInline(Lowering &code, Value call);

} // namespace pleat

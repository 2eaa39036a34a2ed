// The intrinsics that stand for functions of libm. Unless the description has an instruction for one, it is
// called once for each lane.
#pragma once

#include "lower/intrinsics.h"

namespace pleat {

std::span<const IntrinsicFamily> mathIntrinsics();

} // namespace pleat

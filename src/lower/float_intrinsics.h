// The floating-point intrinsics that a few operations can do, unless the description has a better way.
#pragma once

#include "lower/intrinsics.h"

namespace pleat {

std::span<const IntrinsicFamily> floatIntrinsics();

} // namespace pleat

// Intrinsics and profiling hooks that look at frames and return addresses.
#pragma once

#include "lower/intrinsics.h"

namespace pleat {

std::span<const IntrinsicFamily> frameIntrinsics();
/// Does nothing if the name is empty.
void callProfilingHook(Lowering &code, std::string_view name);

} // namespace pleat

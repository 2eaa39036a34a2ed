// The types that C's library has on a target.
#pragma once

#include "target/target.h"

namespace pleat {

inline Type cIntOf(const Target &target) { return target.machine().pointer.bits() <= 16 ? i16 : i32; }

} // namespace pleat

#pragma once

#include "target/target.h"

namespace pleat {

/// The targets whose tables were derived when Pleat was built.
std::span<const Target> builtInTargets();

} // namespace pleat

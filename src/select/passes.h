#pragma once

#include "target/pass.h"

namespace pleat {

/// Turns legal generic code into the target's instructions.
std::unique_ptr<Pass> createSelector(PassContext &context);

} // namespace pleat

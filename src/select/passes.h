#pragma once

#include "target/pass.h"

namespace pleat {

/// Moves the edge to each landing pad to where its call is.
std::unique_ptr<Pass> createLandingAttachment(PassContext &context);
/// Turns legal generic code into the target's instructions.
std::unique_ptr<Pass> createSelector(PassContext &context);

} // namespace pleat

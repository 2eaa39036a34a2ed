#pragma once

#include "target/pass.h"

namespace pleat {

/// Turns imported code, which knows no target, into generic code for this one.
std::unique_ptr<Pass> createLowering(PassContext &context);

} // namespace pleat

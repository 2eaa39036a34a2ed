#pragma once

#include "target/pass.h"

namespace pleat {

std::unique_ptr<Pass> createClassChoice(PassContext &context);
/// Replaces the values of selected code by registers and spill slots.
std::unique_ptr<Pass> createAllocator(PassContext &context);

} // namespace pleat

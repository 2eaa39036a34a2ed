// The passes on generic code, in pipeline order. All but switch lowering are optional.
#pragma once

#include "target/pass.h"

namespace pleat {

std::unique_ptr<Pass> createSwitchLowering(PassContext &context);

} // namespace pleat

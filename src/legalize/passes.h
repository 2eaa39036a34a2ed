// The pass between `prepare` and selection. pass.cpp says what it guarantees.
#pragma once

#include "target/pass.h"

namespace pleat {

std::unique_ptr<Pass> createLegalizer(PassContext &context);

} // namespace pleat

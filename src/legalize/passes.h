// The pass between generic optimization and selection; legalizer.h says what it guarantees.
#pragma once

#include "target/pass.h"

namespace pleat {

std::unique_ptr<Pass> createLegalizer(PassContext &context);

} // namespace pleat

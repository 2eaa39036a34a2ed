// Explains why no rule selects a node.
#pragma once

#include "target/target.h"

namespace pleat {

/// Names the operation and its types, then the nearest instructions, a line each with why it does not match.
std::string explainMismatch(const Target &target, const Function &function, Value node);

} // namespace pleat

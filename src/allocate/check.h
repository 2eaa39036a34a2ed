#pragma once

#include "allocate/allocation.h"

namespace pleat {

/// Proves that each instruction finds its inputs where the allocation says, on every path, and throws
/// CompileError if not. It uses neither the live ranges nor anything else that led to the allocation.
void checkAllocation(const Target &target, const Function &function, const Allocation &allocation);

} // namespace pleat

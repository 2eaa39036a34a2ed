#pragma once

#include "allocate/allocation.h"

namespace pleat {

/// Proves that each instruction finds its inputs where the allocation says, on every path, and throws
/// CompileError if not. It trusts nothing that the allocator computed on the way.
void checkAllocation(const Target &target, const Function &function, const Allocation &allocation);

} // namespace pleat

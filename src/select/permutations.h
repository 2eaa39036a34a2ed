// Requests for the instructions that rearrange lanes. The legalizer has already chosen each from the target's
// tables, so no rule is matched.
#pragma once

#include "select/instructions.h"

namespace pleat {

/// For a Permute.
Request requestForPermutation(const Target &target, Function &function, Value node);
/// For a Lookup.
Request requestForLookup(const Target &target, const Function &function, Value node);

} // namespace pleat

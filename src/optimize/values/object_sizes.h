// Answers llvm.objectsize, on which the checks of _FORTIFY_SOURCE rest. The importer has tried too, but
// before promotion and inlining most pointers come from memory or from a parameter.
#pragma once

#include "optimize/values/simplifier.h"

namespace pleat::optimize {

/// For an ObjectSize that is not placed. None if a better answer may yet turn up.
Value answerObjectSize(Workbench &bench, Simplifier &code, Value query);

} // namespace pleat::optimize

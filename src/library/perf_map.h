// /tmp/perf-PID.map, from which `perf report` takes the names of code that belongs to no file.
#pragma once

#include "library/profiled_function.h"

namespace pleat {

/// Throws CompileError.
void appendToPerfMap(llvm::ArrayRef<ProfiledFunction> functions);

} // namespace pleat

#pragma once

#include "target/target.h"

namespace pleat {

/// Checks a function of any phase, and throws CompileError for the first fault. From selection on, that
/// means each instruction's slots against its form.
void verify(const Function &function, const Module &module, const Target &target);

} // namespace pleat

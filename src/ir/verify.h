#pragma once

#include "ir/function.h"

namespace pleat {

/// Checks generic code: the shape of blocks and edges, operand counts and types, and that definitions
/// dominate their uses. Throws CompileError for the first fault. It changes nothing, not even the order.
void verifyGeneric(const Function &function, const Module &module);

} // namespace pleat

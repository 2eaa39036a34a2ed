// What a function's attributes, and the options that stand in for missing ones, mean on the target.
#pragma once

#include "lower/lowering.h"

namespace pleat {

/// Throws CompileError. The result depends on nothing of the function but the attributes.
FunctionAttributes interpretAttributes(Lowering &code, const SourceAttributes &set);

} // namespace pleat

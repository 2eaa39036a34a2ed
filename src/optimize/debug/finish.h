#pragma once

#include "ir/function.h"

namespace pleat::optimize {

/// Takes the Bind nodes out of a function that is fresh from the Copier. Its debug information gets the
/// pieces and the points that they stand for, and each instruction a location of its own.
void replaceBindsByPoints(Function &function);

} // namespace pleat::optimize

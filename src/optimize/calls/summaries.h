#pragma once

#include "optimize/workbench.h"

namespace pleat::optimize {

/// What callers may assume of the bench's function, which has been swept. That is only what its attributes
/// say, unless this very body is sure to be the one that runs.
Summary summarize(Workbench &bench);

} // namespace pleat::optimize

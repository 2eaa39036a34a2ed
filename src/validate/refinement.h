// States that a pass has kept the meaning of a case.
#pragma once

#include "prove/goal.h"
#include "validate/carriers.h"

namespace pleat::validate {

struct Translation {
  Snapshot before, after;
  std::optional<Carriers> carriers; ///< Set if `after` is legal code.
};

/// Such strict code may be fused in a wider format, which changes what is unknown about its flags. So those
/// are compared all at once.
bool fusesVectorOfHalves(const Snapshot &code);

/// For any inputs on which `before` does not trap, `after` does not either. Its results and its memory refine
/// those of `before`, and it touches no other bytes. Strict code raises the same flags, in any rounding mode.
void stateRefinement(const Translation &code, prove::Goal &goal);

} // namespace pleat::validate

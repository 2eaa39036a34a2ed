// Chooses how many lanes a loop gets, and what becomes of the iterations that do not fill a vector.
#pragma once

#include "optimize/vectors/stages.h"

namespace pleat::optimize {

struct Plan {
  unsigned lanes = 0;
  unsigned interleaving = 1; ///< The first stage has so many times the lanes, and legalization splits it.
  Stages stages;
};

Obstacle choosePlan(ScalarLoop &loop, Trial &trial, Plan &plan);

} // namespace pleat::optimize

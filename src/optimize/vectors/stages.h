// The code around a vector body. The iterations are shared among stages, each with fewer lanes than the one
// before, and the scalar loop takes what they leave.
//
//   count the trips; if a check fails, go to `scalar`
//   stage 1: while 16 more fit, run them
//   stage 2: while 4 more fit, run them                 ; or all the rest, under a mask
//   if none is left, go to `exit`
//   scalar:  the loop as it was, from where the stages have stopped
//   exit(the values that are used after the loop)
#pragma once

#include "optimize/vectors/trial.h"
#include "optimize/vectors/widener.h"

namespace pleat::optimize {

struct Stage {
  unsigned lanes;
  bool isMasked = false; ///< It finishes the loop, whatever is left.
};
using Stages = llvm::SmallVector<Stage, 3>;

/// What the stage would cost as the only one. It leaves the function as it is.
Trial::Cost costOfStage(ScalarLoop &loop, Stage stage, Trial &trial);
/// Puts the stages before the loop. The function must then be swept.
void writeStages(ScalarLoop &loop, const Stages &stages);

} // namespace pleat::optimize

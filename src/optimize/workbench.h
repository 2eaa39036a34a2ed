// One thread's function, and the analyses that its steps share.
//
// The steps work on imported code, with three additions. A Result's immediate is the index of its Call. A
// Bind node may stand anywhere in a block, and must change no decision. And between a step and the next
// sweep, operands, parameters and instructions may be aliases.
//
// A Try ends the only predecessor of the two blocks that it leads to. The first has the call, with nothing
// before it that writes memory, and the second has the Caught nodes.
#pragma once

#include "ir/control_flow.h"
#include "optimize/debug/notes.h"
#include "optimize/memory/pointers.h"
#include "optimize/ssa_builder.h"
#include "optimize/values/conditions.h"
#include "prepare/use_counts.h"

namespace pleat::optimize {

class Trial;

struct Workbench {
  explicit Workbench(const Program &whole) : program(whole) {}

  const Program &program;
  Function function;
  ControlFlow flow;
  UseCounts uses; ///< Exact after a sweep, which counts one more for an instruction with effects.
  Pointers pointers{program, function, flow};
  Conditions conditions{program, function, flow};
  SsaBuilder ssa{function, flow};
  DebugNotes notes{function};
  /// Nothing more will be inlined, into the function or from it.
  bool isFinal = false;
};

/// Each thread has its own instance of a step, which keeps its memory from one function to the next.
class Step {
public:
  explicit Step(Workbench &bench)
      : bench_(bench), program_(bench.program), function_(bench.function), flow_(bench.flow),
        uses_(bench.uses) {}
  Step(const Step &) = delete;
  Step &operator=(const Step &) = delete;
  virtual ~Step() = default;

  /// Takes code that has been swept, and returns whether it has changed that.
  virtual bool run() = 0;
  /// Whether the last run has left no dead value and no alias, and has kept the counts of uses.
  virtual bool leftCodeSwept() const { return false; }

protected:
  Workbench &bench_;
  const Program &program_;
  Function &function_;
  ControlFlow &flow_;
  UseCounts &uses_;
};

using StepPointer = std::unique_ptr<Step>;
StepPointer createSweep(Workbench &bench);
StepPointer createPromotion(Workbench &bench);
StepPointer createCombining(Workbench &bench);
StepPointer createBranchCleanup(Workbench &bench);
StepPointer createSelectFormation(Workbench &bench);
StepPointer createThreading(Workbench &bench);
StepPointer createSwitchFormation(Workbench &bench);
StepPointer createRotation(Workbench &bench);
StepPointer createHoisting(Workbench &bench);
StepPointer createCountedLoops(Workbench &bench);
StepPointer createUnrolling(Workbench &bench);
StepPointer createPartialUnrolling(Workbench &bench);
StepPointer createLoopVectorizing(Workbench &bench, Trial &trial, bool isEarly);
StepPointer createLaneTotals(Workbench &bench);
StepPointer createPacking(Workbench &bench, Trial &trial);
StepPointer createRecursionRemoval(Workbench &bench);
StepPointer createTailCallMarking(Workbench &bench);

} // namespace pleat::optimize

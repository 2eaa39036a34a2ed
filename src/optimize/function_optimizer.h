// The order in which the steps run on one function.
#pragma once

#include "optimize/calls/inliner.h"
#include "optimize/vectors/trial.h"

namespace pleat::optimize {

/// Each thread needs its own.
class FunctionOptimizer {
public:
  /// Only `finish` needs the back end.
  explicit FunctionOptimizer(const Program &program, BackEnd backEnd = {})
      : bench(program), trial_(bench, std::move(backEnd)) {}

  Workbench bench;
  Inliner inliner{bench};

  /// For the bench's function when it has just been imported.
  void start();
  /// Combines and cleans up once, if anything has changed.
  void tidy();
  /// Tidies and promotes, until little more would come of it. In the first rounds it reshapes too.
  void simplify(unsigned reshapingRounds);
  /// Returns whether the function has changed. It needs no use counts.
  bool inlineCalls();
  /// All that is done only for a function which gets code of its own. It takes tidy code, and leaves ordinary
  /// imported code.
  void finish(Function &result, bool isReshaped);
  /// Drops the dead code and the aliases.
  void sweep() { run("sweep", sweep_); }

private:
  bool has(Part part) const { return bench.program.options.has(part); }
  /// Returns whether the step has changed the code, which it then sweeps.
  bool run(std::string_view name, const StepPointer &step);
  void verify(std::string_view step);
  void cleanUp();
  /// Threads jumps and forms selects. Returns whether that has changed anything.
  bool reshape();
  void optimizeLoops();
  /// Returns whether the step has vectorized any loop.
  bool vectorize(const StepPointer &step);

  Trial trial_;
  const StepPointer sweep_ = createSweep(bench), promotion_ = createPromotion(bench),
                    combining_ = createCombining(bench), cleanup_ = createBranchCleanup(bench),
                    selects_ = createSelectFormation(bench), threading_ = createThreading(bench),
                    switches_ = createSwitchFormation(bench), rotation_ = createRotation(bench),
                    hoisting_ = createHoisting(bench), counted_ = createCountedLoops(bench),
                    unrolling_ = createUnrolling(bench), repeating_ = createPartialUnrolling(bench),
                    shortVectors_ = createLoopVectorizing(bench, trial_, /*isEarly=*/true),
                    loopVectors_ = createLoopVectorizing(bench, trial_, /*isEarly=*/false),
                    totals_ = createLaneTotals(bench), packing_ = createPacking(bench, trial_),
                    recursion_ = createRecursionRemoval(bench), tailCalls_ = createTailCallMarking(bench);
  Copier copier_;
  bool isTidy_ = false; ///< Nothing has changed since `tidy`.
};

} // namespace pleat::optimize

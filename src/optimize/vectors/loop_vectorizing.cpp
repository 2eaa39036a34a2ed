// The step `vectorize`: lets an innermost loop run several iterations at once, in the lanes of vectors.
//
//   loop(%i):                                  loop(%i):
//     %x: i32 = load a[%i]                       %x: v8i32 = load a[%i]
//     store (add %x, 1), b[%i]         ->        store (add %x, 1), b[%i]
//     branch (ne (add %i, 1), %n)                branch (ne (add %i, 8), (and %n, -8))
//                                              ; then the scalar loop, for what is left
//
// scalar_loop.h says whether that is right, plan.h whether it pays, and stages.h writes it. All the loops are
// planned before any is changed, so that the function's analyses hold for each.
//
// It runs twice. The first time it takes only the loops that would otherwise be unrolled and lost to it.
#include "optimize/vectors/plan.h"
#include "optimize/vectors/shadows.h"

namespace pleat::optimize {
namespace {

class LoopVectorizing final : public Step {
public:
  LoopVectorizing(Workbench &bench, Trial &trial, bool isEarly)
      : Step(bench), trial_(trial), isEarly_(isEarly) {}

  bool run() override {
    flow_.updateShape(function_);
    hasFoundUses_ = hasConditions_ = hasPointers_ = false;
    llvm::SmallVector<LoopId, 16> ids;
    for (LoopId id(0); id.index < flow_.loops().size(); ++id.index)
      if (const Loop &loop = flow_.loops()[id];
          loop.isInnermost && !pragmasOf(loop.header).isVectorized &&
          (!isEarly_ || isBetterNotUnrolled(LoopShape(function_, flow_, id))))
        ids.push_back(id);
    std::ranges::sort(ids, {}, [&](LoopId id) { return flow_.loops()[id].blocks.first; });
    std::vector<Candidate> chosen;
    for (const LoopId id : ids) {
      const LoopShape shape(function_, flow_, id);
      Candidate candidate;
      const Obstacle obstacle = examine(id, shape, candidate);
      if (program_.options.makesRemarks && (!obstacle || !isEarly_))
        report(shape, candidate, obstacle);
      if (!obstacle)
        chosen.push_back(std::move(candidate));
    }
    // Backwards, since the edge by which a loop is entered may be the one by which the last is left.
    for (const Candidate &each : llvm::reverse(chosen))
      writeStages(*each.loop, each.plan.stages);
    return !chosen.empty();
  }

private:
  struct Candidate {
    std::unique_ptr<ScalarLoop> loop;
    Plan plan;
  };

  SourceLoop pragmasOf(BlockId header) const { return function_.source->loops.lookup(header.index); }

  /// Unrolling would also turn a local array into values, and a constant table into numbers.
  bool isBetterNotUnrolled(const LoopShape &shape) const {
    constexpr unsigned leastTrips = 8;
    const auto foldsAway = [&](Value access) {
      if (!isOneOf(function_[access].op, {Op::Load, Op::Store}))
        return false;
      const Origin origin = bench_.pointers.locationOf(access).origin;
      return origin.is(Origin::Kind::Stack) ||
             (origin.is(Origin::Kind::Symbol) && program_[SymbolId::global(origin.id)].isConstant);
    };
    return shape.constantTrips(bench_.pointers, maxUnrolledTrips) >= leastTrips &&
           pragmasOf(shape.header).unrolling == 0 && llvm::none_of(shape.blocks(), [&](BlockId block) {
             return llvm::any_of(function_.code(block), foldsAway);
           });
  }

  Obstacle examine(LoopId id, const LoopShape &shape, Candidate &candidate) {
    if (const SourceLoop pragmas = pragmasOf(shape.header);
        pragmas.forbidsVectors() || (!program_.options.vectorizesUnasked && !pragmas.demandsVectors()))
      return "vectorization is turned off for it";
    if (trial_.registerBits() == 0)
      return "the function may use no vector registers";
    if (const Obstacle obstacle = screenLoop(function_, shape))
      return obstacle;
    ShadowRemoval shadows(function_, shape);
    candidate.loop = std::make_unique<ScalarLoop>(bench_, id);
    const Obstacle obstacle = analyze(*candidate.loop, candidate.plan);
    if (obstacle)
      shadows.undo();
    return obstacle;
  }

  Obstacle analyze(ScalarLoop &loop, Plan &plan) {
    if (const Obstacle obstacle = surveyLoop(loop))
      return obstacle;
    if (const Obstacle obstacle = countTrips(loop))
      return obstacle;
    if (!std::exchange(hasFoundUses_, true))
      findUsesOutside();
    for (LoopValue &own : loop.values)
      own.isUsedOutside = own.value.index < isUsedOutside_.size() && isUsedOutside_[own.value];
    if (const Obstacle obstacle = findRecurrences(loop))
      return obstacle;
    if (!std::exchange(hasConditions_, true))
      bench_.conditions.gather();
    boundTrips(loop);
    boundValues(loop);
    if (const Obstacle obstacle = locateAccesses(loop))
      return obstacle;
    if (loop.accesses.size() > 1 && !std::exchange(hasPointers_, true))
      bench_.pointers.analyze();
    if (const Obstacle obstacle = orderAccesses(loop))
      return obstacle;
    chooseLaneWidths(loop);
    return choosePlan(loop, trial_, plan);
  }

  /// Joining accesses moves them, which a dependence may forbid.
  static Obstacle orderAccesses(ScalarLoop &loop) {
    groupAccesses(loop, /*mayMove=*/true);
    const Obstacle obstacle = findDependences(loop);
    if (!obstacle || loop.groups.size() == loop.accesses.size())
      return obstacle;
    groupAccesses(loop, /*mayMove=*/false);
    return findDependences(loop);
  }

  void findUsesOutside() {
    isUsedOutside_.assign(function_.nodes.size(), false);
    const auto note = [&](std::span<const Value> used, BlockId user) {
      for (const Value value : used)
        if (const BlockId home = function_[value].block; home && home != user)
          isUsedOutside_[value] |= flow_.loopOf(home) != flow_.loopOf(user);
    };
    for (const BlockId block : function_.order) {
      for (const Value node : instructionsOf(function_, block))
        note(function_.operands(node), block);
      for (const EdgeId edge : function_.successors(block)) {
        note(function_.arguments(edge), block);
        note(function_.arguments(edge), function_[edge].to);
      }
    }
  }

  void report(const LoopShape &shape, const Candidate &candidate, Obstacle obstacle) const {
    Notice notice{.kind = obstacle ? Notice::Kind::Missed : Notice::Kind::Passed,
                  .text = obstacle ? std::string("loop not vectorized: ") + obstacle : describe(candidate),
                  .pass = "loop-vectorize",
                  .place = pragmasOf(shape.header).place};
    // Where the front end has not said, the place of the loop's test will do.
    if (notice.place.line == 0)
      notice.place = bench_.notes.placeOf(
          function_.terminator(shape.latch.block ? shape.latch.block : shape.header), program_.module);
    trial_.notify(std::move(notice));
  }

  static std::string describe(const Candidate &candidate) {
    const Plan &plan = candidate.plan;
    return "vectorized loop (vectorization width: " + std::to_string(plan.lanes) +
           ", interleaved count: " + std::to_string(plan.interleaving) + ")" +
           (candidate.loop->overlaps.empty() ? "" : ", after a check for overlap") +
           (plan.stages.back().isMasked ? ", with a masked remainder" : "");
  }

  Trial &trial_;
  const bool isEarly_;
  IdVector<Value, uint8_t> isUsedOutside_;
  bool hasFoundUses_ = false, hasConditions_ = false, hasPointers_ = false;
};

} // namespace

StepPointer createLoopVectorizing(Workbench &bench, Trial &trial, bool isEarly) {
  return std::make_unique<LoopVectorizing>(bench, trial, isEarly);
}

} // namespace pleat::optimize

// Unrolls the short loops whose trip count is a constant.
//
// It only puts so many copies of the body before the loop, which is right whatever the count is. `combine`
// then follows the counter through the copies, and finds that the loop itself is never reached.
//
// A pragma may raise the limits, or ask for copies within the loop, each with its own test.
#include "optimize/duplicator.h"
#include "optimize/loops/shape.h"

namespace pleat::optimize {
namespace {

constexpr unsigned maxUnrolledSize = 160, maxUnrolledSizeForSize = 12;
/// The counter's step, its test and the branch, which the copies lose.
constexpr unsigned overheadSize = 3;
constexpr unsigned maxDemandedTrips = 1024, maxDemandedSize = 16384;

/// Whether the loop's blocks can be copied, and take at most so many instructions.
bool isWithin(const Function &function, const LoopShape &shape, unsigned limit) {
  unsigned size = 0;
  return llvm::all_of(shape.blocks(), [&](BlockId block) {
    return (size += sizeOfCopy(function, block, limit).value_or(limit + 1)) <= limit;
  });
}

/// Leads the edge through a chain of copies of the loop's body, and on to its header.
void insertCopies(Function &function, Duplicator &duplicator, const LoopShape &shape, EdgeId edge,
                  unsigned count) {
  const llvm::SmallVector<BlockId, 8> blocks(shape.blocks().begin(), shape.blocks().end());
  const uint32_t side = shape.latch.edge.index - function[shape.latch.block].successors.first;
  llvm::SmallVector<std::pair<EdgeId, BlockId>, 8> links;
  for (unsigned made = 0; made < count; ++made) {
    links.emplace_back(edge, duplicator.copy(blocks));
    edge = function.successors(duplicator.copyOf(shape.latch.block))[side];
  }
  for (const auto &[link, copy] : links)
    function[link].to = copy;
}

class Unrolling final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (!prepareLoops(function_, flow_))
      return false;
    duplicator_.start();
    for (LoopId id(0); id.index < flow_.loops().size(); ++id.index)
      if (flow_.loops()[id].isInnermost)
        unroll(LoopShape(function_, flow_, id));
    return duplicator_.finish();
  }

private:
  void unroll(const LoopShape &shape) {
    const SourceLoop pragmas = function_.source->loops.lookup(shape.header.index);
    const bool isDemanded = pragmas.unrolling > 1 && !pragmas.demandsVectors();
    if (!isDemanded && (pragmas.unrolling != 0 || pragmas.demandsVectors()))
      return;
    const unsigned trips = shape.constantTrips(
        bench_.pointers, isDemanded ? std::min(pragmas.unrolling, maxDemandedTrips) : maxUnrolledTrips);
    const unsigned limit = isDemanded                              ? maxDemandedSize
                           : function_.attributes.optimizesForSize ? maxUnrolledSizeForSize
                                                                   : maxUnrolledSize;
    if (trips != 0 && isWithin(function_, shape, limit / trips + overheadSize))
      insertCopies(function_, duplicator_, shape, shape.entry.edge, trips);
  }

  Duplicator duplicator_{bench_};
};

class PartialUnrolling final : public Step {
public:
  using Step::Step;

  bool run() override {
    const auto &loops = function_.source->loops;
    const auto countOf = [](const SourceLoop &loop) {
      return loop.unrolling <= maxDemandedTrips ? loop.unrolling : 0;
    };
    if (llvm::none_of(loops, [&](const auto &loop) { return countOf(loop.second) > 1; }) ||
        !prepareLoops(function_, flow_))
      return false;
    duplicator_.start();
    for (LoopId id(0); id.index < flow_.loops().size(); ++id.index) {
      const LoopShape shape(function_, flow_, id);
      if (const unsigned count = countOf(loops.lookup(shape.header.index));
          count > 1 && shape.loop.isInnermost && shape.latch.block &&
          isWithin(function_, shape, maxDemandedSize / count))
        insertCopies(function_, duplicator_, shape, shape.latch.edge, count - 1);
    }
    duplicator_.finish();
    return true;
  }

private:
  Duplicator duplicator_{bench_};
};

} // namespace

StepPointer createUnrolling(Workbench &bench) { return std::make_unique<Unrolling>(bench); }
StepPointer createPartialUnrolling(Workbench &bench) { return std::make_unique<PartialUnrolling>(bench); }

} // namespace pleat::optimize

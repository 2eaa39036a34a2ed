// Unrolls the short loops whose trip count is a constant.
//
// It only puts so many copies of the body before the loop, which is right whatever the count is. `combine`
// then follows the counter through the copies, and finds that the loop itself is never reached.
#include "ir/fold.h"
#include "optimize/duplicator.h"
#include "optimize/loops/shape.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr unsigned maxTrips = 64, maxUnrolledSize = 160, maxUnrolledSizeForSize = 12;
/// The counter's step, its test and the branch, which the copies lose.
constexpr unsigned overheadSize = 3;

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
  /// 0 if it is not known, or is too large.
  unsigned tripCountOf(const LoopShape &shape) const {
    const std::optional<ExitTest> exit = shape.exitTest();
    if (!exit)
      return 0;
    const Type type = function_.typeOf(exit->limit);
    Node counter = function_[exit->counter.initial], limit = function_[exit->limit];
    if (counter.op != Op::Constant || limit.op != Op::Constant) {
      // Two addresses in one object.
      const Address start = bench_.pointers.split(exit->counter.initial),
                    end = bench_.pointers.split(exit->limit);
      if (type != program_.pointer || start.key != end.key ||
          (function_[start.base].block && exit->comparison != Op::Ne))
        return 0;
      counter = {.op = Op::Constant, .type = type, .immediate = start.offset};
      limit = {.op = Op::Constant, .type = type, .immediate = end.offset};
    }
    for (unsigned trips = 1; trips <= maxTrips; ++trips) {
      const Node old = counter;
      counter.immediate =
          llvm::SignExtend64(static_cast<uint64_t>(old.immediate) + exit->counter.step, type.bits());
      if (computeOnWords(exit->comparison, exit->testsNext ? counter : old, limit) == 0U)
        return trips;
    }
    return 0;
  }

  void unroll(const LoopShape &shape) {
    const unsigned trips = tripCountOf(shape);
    if (trips == 0)
      return;
    const unsigned limit =
        (function_.attributes.optimizesForSize ? maxUnrolledSizeForSize : maxUnrolledSize) / trips +
        overheadSize;
    unsigned size = 0;
    for (const BlockId block : shape.blocks())
      if (size += sizeOfCopy(function_, block, limit).value_or(limit + 1); size > limit)
        return;
    const llvm::SmallVector<BlockId, 8> blocks(shape.blocks().begin(), shape.blocks().end());
    const uint32_t side = shape.latch.edge.index - function_[shape.latch.block].successors.first;
    EdgeId entry = shape.entry.edge;
    for (unsigned trip = 0; trip < trips; ++trip) {
      const BlockId copy = duplicator_.copy(blocks);
      function_[entry].to = copy;
      entry = function_.successors(duplicator_.copyOf(shape.latch.block))[side];
    }
  }

  Duplicator duplicator_{bench_};
};

} // namespace

StepPointer createUnrolling(Workbench &bench) { return std::make_unique<Unrolling>(bench); }

} // namespace pleat::optimize

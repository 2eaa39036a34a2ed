// Register allocation replaces each value by a register, and adds the copies, spills and reloads that this
// needs.
//
//   b0:                                b0:
//     %sum = add %a, %b                  r0 = add r0, r1
//     %got = call @f()         ==>       store r0, [spill0]       ; no register survives the call here
//     jump b1(%sum)                      r0 = call @f
//   b1(%x):                              r1 = load [spill0]
//     %y = mul %got, %x                  jump b1
//                                      b1:
//                                        r0 = mul r0, r1
//
// It takes five steps:
//  1. live_ranges.h finds where each value is live, and coalesces values that moves join into bundles.
//  2. assign.h gives registers to the bundles, and splits those that get none.
//  3. resolve.h derives each operand's location and the moves between locations. No code has changed so far.
//  4. rewrite.h applies that to the code.
//  5. copies.h removes the moves that turn out to be needless.
//
// Under --verify-each, check/check.h proves the result right, once the later passes have run too.
#include "allocate/copies.h"
#include "allocate/passes.h"
#include "allocate/resolve.h"
#include "allocate/rewrite.h"

namespace pleat {
namespace {

class Allocator final : public Pass {
public:
  explicit Allocator(PassContext &context)
      : Pass(context), ranges_(target_, function_, flow_), assigner_(context, ranges_, occupancy_),
        resolver_(context, ranges_, occupancy_, assigner_), notes_(target_, function_),
        rewriter_(target_, function_, flow_, notes_), copies_(context) {}

  void run() override {
    flow_.update(function_);
    ranges_.compute(occupancy_);
    assigner_.run();
    resolver_.run(allocation_);
    if (notes_.start())
      noteParameters();
    rewriter_.run(allocation_);
    if (options_.optimizes() && copies_.run(rewriter_.passed) && function_.debugInfo)
      std::erase_if(function_.debugInfo->arrivals, [&](const FunctionDebugInfo::Arrival &arrival) {
        return arrival.home.reg != Register::None && flow_.predecessors(arrival.block).size() > 1 &&
               !copies_.isLiveIn(arrival.block, arrival.home.reg);
      });
  }

private:
  /// Tells the debug information where each block's parameters arrive.
  void noteParameters() {
    for (const BlockId block : function_.order)
      for (const Value parameter : function_.parametersOf(block))
        if (notes_.isWatched(parameter) && flow_.predecessors(block).size() > 1)
          for (const Location location : resolver_.locationsOfParameter(parameter))
            notes_.noteArrival(block, parameter, location);
  }

  Occupancy occupancy_;
  LiveRanges ranges_;
  Assigner assigner_;
  Resolver resolver_;
  Allocation allocation_;
  DebugNotes notes_;
  Rewriter rewriter_;
  CopyRemover copies_;
};

} // namespace

std::unique_ptr<Pass> createAllocator(PassContext &context) { return std::make_unique<Allocator>(context); }

} // namespace pleat

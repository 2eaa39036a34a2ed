// Register allocation, in six steps: live ranges and bundles (live_ranges.h), registers for pieces of them
// (assign.h), the locations and moves that follow (resolve.h), a proof of those if asked for (check.h), one
// rewrite of the code (rewrite.h), and the removal of needless moves (copies.h).
#include "allocate/check.h"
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
        resolver_(context, ranges_, occupancy_, assigner_), rewriter_(target_, function_, flow_),
        copies_(context) {}

  void run() override {
    flow_.update(function_);
    ranges_.compute(occupancy_);
    assigner_.run();
    resolver_.run(allocation_);
    if (options_.verifiesEach)
      checkAllocation(target_, function_, allocation_);
    rewriter_.run(allocation_);
    if (options_.optimizes())
      copies_.run(rewriter_.passed);
  }

private:
  Occupancy occupancy_;
  LiveRanges ranges_;
  Assigner assigner_;
  Resolver resolver_;
  Allocation allocation_;
  Rewriter rewriter_;
  CopyRemover copies_;
};

} // namespace

std::unique_ptr<Pass> createAllocator(PassContext &context) { return std::make_unique<Allocator>(context); }

} // namespace pleat

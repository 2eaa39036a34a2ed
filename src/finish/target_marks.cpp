// Takes laid-out code, and puts the target's branch mark wherever control may arrive indirectly: at the
// entry, at the destinations of indirect jumps, at landing pads, and where longjmp may return to.
#include "finish/passes.h"
#include "target/instructions.h"

#include <utility>

namespace pleat {
namespace {

class TargetMarking final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (!function_.attributes.marksBranchTargets)
      return;
    isTarget_.assign(function_.blocks.size(), false);
    isTarget_[function_.order.front()] = !function_.attributes.isUntracked;
    for (const BlockId block : function_.order)
      if (function_[block].label)
        isTarget_[block] = true;
    for (const EdgeId edge : function_.jumpTableEdges)
      isTarget_[function_[edge].to] = true;
    for (const Landing &landing : function_.landings)
      if (landing.pad)
        isTarget_[landing.pad] = true;
    for (const BlockId block : function_.order)
      markBlock(block);
  }

private:
  void markBlock(BlockId block) {
    const Range code = function_[block].code;
    const auto first = static_cast<uint32_t>(function_.schedule.size());
    bool isDue = isTarget_[block];
    auto markIfDue = [&] {
      if (std::exchange(isDue, false))
        function_.schedule.push_back(
            createInstruction(target_, function_, target_.machine().branchMark, Register::None, {}));
    };
    for (uint32_t position = code.first; position < code.end(); ++position) {
      const Value node = function_.schedule[position];
      if (function_[node].op != Op::Unwind)
        markIfDue();
      function_.schedule.push_back(node);
      isDue |= function_.attributes.callsReturnsTwice && calledConvention(target_, function_[node]);
    }
    markIfDue();
    function_[block].code = {first, static_cast<uint32_t>(function_.schedule.size() - first)};
  }

  IdVector<BlockId, uint8_t> isTarget_;
};

} // namespace

std::unique_ptr<Pass> createTargetMarking(PassContext &context) {
  return std::make_unique<TargetMarking>(context);
}

} // namespace pleat

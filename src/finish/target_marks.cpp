// For hardware that checks indirect branches: puts the target's branch mark wherever control may arrive
// indirectly. That is the entry, the destinations of indirect jumps, landing pads, and the places where
// longjmp may return.
//
//   b0: r0 = call @setjmp     ==>      b0: mark
//       ret                                r0 = call @setjmp
//                                          mark
//                                          ret
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "target/instructions.h"

#include <algorithm>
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
    isTarget_[function_.order.front()] = !function_.attributes.isUntracked && !startsBySigning();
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
  /// The instruction that signs the return address is a mark too.
  bool startsBySigning() const {
    const std::span<const Value> code = function_.code(function_.order.front());
    return !code.empty() &&
           std::ranges::count(target_.returnSignings, function_[code.front()].op, &ReturnSigning::sign) != 0;
  }

  void markBlock(BlockId block) {
    const std::span<const Value> code = editor_.open(block);
    bool isDue = isTarget_[block];
    const Machine &machine = target_.machine();
    const auto markIfDue = [&](size_t position) {
      const Op mark =
          block == function_.order.front() && position == 0 ? machine.branchMark : machine.jumpMark;
      if (std::exchange(isDue, false))
        editor_.insert(position, createInstruction(target_, function_, mark, Register::None, {}));
    };
    for (size_t position = 0; position < code.size(); ++position) {
      // An unwind directive holds from the next instruction on, and so must come before the mark.
      if (function_[code[position]].op != Op::Unwind)
        markIfDue(position);
      isDue |= function_.attributes.callsReturnsTwice && isCall(target_, function_[code[position]]);
    }
    markIfDue(code.size());
    editor_.commit();
  }

  BlockEditor editor_{function_};
  IdVector<BlockId, uint8_t> isTarget_;
};

} // namespace

std::unique_ptr<Pass> createTargetMarking(PassContext &context) {
  return std::make_unique<TargetMarking>(context);
}

} // namespace pleat

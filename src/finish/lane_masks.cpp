// On a target with a lane mask, a selection rule may switch lanes off, run one instruction that reads the
// mask, and switch them on again. The allocator may have put copies, spills and constants between those
// three, and these need all lanes. This moves the first and the last instruction back beside the one in the
// middle.
//
//   lanes off                          v1 = load [spill0]
//   v1 = load [spill0]      ==>        lanes off
//   v1 = masked add v1, v2             v1 = masked add v1, v2
//   lanes on                           lanes on
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "ir/error.h"
#include "target/effects.h"

#include <algorithm>

namespace pleat {
namespace {

class MaskConfinement final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (mask_ == 0)
      return;
    const auto writes = [&](Value node) { return (query_.statesOf(node).writes & mask_) != 0; };
    const auto reads = [&](Value node) { return (query_.statesOf(node).reads & mask_) != 0; };
    for (const BlockId block : function_.order) {
      const std::span<Value> code = reorderableCode(function_, block);
      for (auto start = code.begin(); (start = std::find_if(start, code.end(), writes)) != code.end();) {
        const auto end = std::find_if(start + 1, code.end(), writes),
                   masked = std::find_if(start + 1, end, reads);
        if (end == code.end() || std::count_if(start + 1, end, reads) != 1 ||
            !function_.operands(*start).empty() || !function_.operands(*end).empty())
          throw CompileError(
              "a rule must set and restore the lane mask without operands, round one instruction");
        std::rotate(start, start + 1, masked);
        std::rotate(masked + 1, end, end + 1);
        start = end + 1;
      }
    }
  }

private:
  const EffectsQuery query_{target_, module_, function_};
  const StateSet mask_ = target_.machine().laneMask;
};

} // namespace

std::unique_ptr<Pass> createMaskConfinement(PassContext &context) {
  return std::make_unique<MaskConfinement>(context);
}

} // namespace pleat

// Takes laid-out code, and puts an instruction that does nothing after each that has a delay slot, and after
// each whose forbidden slot would otherwise hold a jump, a branch, a call or the next function.
#include "finish/passes.h"
#include "target/instructions.h"

#include <algorithm>
#include <ranges>

namespace pleat {
namespace {

class SlotFilling final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (!target_.machine().hasSlots)
      return;
    bool isNextForbidden = true;
    for (const BlockId block : function_.order | std::views::reverse) {
      const Range code = function_[block].code;
      const auto first = static_cast<uint32_t>(function_.schedule.size());
      for (uint32_t position = code.end(); position-- > code.first;) {
        const Value node = function_.schedule[position];
        if (const Op op = function_[node].op; !isGeneric(op)) {
          const Form &form = target_.form(op);
          if (form.is(Form::HasDelaySlot) || (form.is(Form::HasForbiddenSlot) && isNextForbidden))
            function_.schedule.push_back(
                createInstruction(target_, function_, target_.machine().nop, Register::None, {}));
          isNextForbidden = form.is(Form::Jumps | Form::Branches | Form::Calls);
        } else if (op == Op::Assembly) {
          isNextForbidden = true;
        }
        function_.schedule.push_back(node);
      }
      std::reverse(function_.schedule.begin() + first, function_.schedule.end());
      function_[block].code = {first, static_cast<uint32_t>(function_.schedule.size() - first)};
    }
  }
};

} // namespace

std::unique_ptr<Pass> createSlotFilling(PassContext &context) {
  return std::make_unique<SlotFilling>(context);
}

} // namespace pleat

// Puts a no-op after each instruction that has a delay slot. It also puts one into each forbidden slot that
// would otherwise hold a jump, a branch, a call, inline assembly, or the start of the next function.
//
//   branch eq, b1        ==>      branch eq, b1
//   jump b2                       nop                  ; the branch's forbidden slot
//                                 jump b2
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "target/instructions.h"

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
      const std::span<const Value> code = editor_.open(block);
      for (size_t position = code.size(); position-- > 0;) {
        if (const Op op = function_[code[position]].op; !isGeneric(op)) {
          const Form &form = target_.form(op);
          if (form.is(Form::HasDelaySlot) || (form.is(Form::HasForbiddenSlot) && isNextForbidden))
            editor_.insert(position + 1,
                           createInstruction(target_, function_, target_.machine().nop, Register::None, {}));
          isNextForbidden = form.is(Form::Jumps | Form::Branches | Form::Calls);
        } else if (op == Op::Assembly) {
          isNextForbidden = true;
        }
      }
      editor_.commit();
    }
  }

private:
  BlockEditor editor_{function_};
};

} // namespace

std::unique_ptr<Pass> createSlotFilling(PassContext &context) {
  return std::make_unique<SlotFilling>(context);
}

} // namespace pleat

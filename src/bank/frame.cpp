// Each stack object that an instruction reaches in the bank gets a row of a frame there. The pass that lays
// out the ordinary frame then no longer sees those uses.
#include "bank/passes.h"
#include "finish/frame_code.h"
#include "ir/error.h"

namespace pleat {
namespace {

class BankFrameLayout final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    function_.bankFrameBytes = 0;
    if (bank_.addressSpace == 0)
      return;
    placeObjects();
    const int64_t bytes = function_.bankFrameBytes;
    if (bytes == 0)
      return;
    BlockEditor editor(function_);
    FrameCode code(target_, function_, editor);
    for (const BlockId block : function_.order) {
      const std::span<const Value> instructions = editor.open(block);
      if (block == function_.order.front())
        code.addOffset(bank_.stackPointer, bank_.stackPointer, -bytes);
      if (leavesFunction(function_[instructions.back()])) {
        editor.seek(instructions.size() - 1);
        code.addOffset(bank_.stackPointer, bank_.stackPointer, bytes);
      }
    }
    editor.commit();
  }

private:
  void placeObjects() {
    constexpr int32_t unplaced = -1;
    offsets_.assign(function_.stackObjects.size(), unplaced);
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block)) {
        const Op op = function_[node].op;
        if (isGeneric(op) || !target_.form(op).is(Form::UsesBank) || target_.form(op).addressSlot == noIndex)
          continue;
        const std::span<Value> address = function_.operands(node).subspan(target_.form(op).addressSlot);
        if (!address[anchorSlot] || function_[address[anchorSlot]].op != Op::StackAddress)
          continue;
        int32_t &offset = offsets_[StackObjectId(function_[address[anchorSlot]].index())];
        if (offset == unplaced) {
          offset = static_cast<int32_t>(function_.bankFrameBytes);
          function_.bankFrameBytes += bank_.row.bytes();
        }
        if (!holdsDisplacement(target_, op, offset))
          throw CompileError("it spills more rows than an address in the " +
                             std::string(target_.text(bank_.name)) + " can reach");
        address[baseSlot] = Value::of(bank_.stackPointer);
        address[anchorSlot] = {};
        setDisplacement(function_[node], offset);
      }
    }
  }

  const Bank &bank_ = target_.machine().bank;
  IdVector<StackObjectId, int32_t> offsets_;
};

} // namespace

std::unique_ptr<Pass> createBankFrameLayout(PassContext &context) {
  return std::make_unique<BankFrameLayout>(context);
}

} // namespace pleat

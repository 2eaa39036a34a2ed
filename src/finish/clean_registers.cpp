// On some processors, code that uses narrow vectors runs slowly while the upper parts of wide registers are
// in use
// ("dirty"). This puts the description's cleanRegisters instruction before each call and return that the
// registers may reach dirty, unless a wide value is being passed.
//
//   v0 = add.256 v0, v1                v0 = add.256 v0, v1
//   store.256 v0, [r0]        ==>      store.256 v0, [r0]
//   ret                                clean
//                                      ret
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "target/instructions.h"

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

class RegisterCleaning final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    const Op cleaner = target_.machine().cleanRegisters;
    if (cleaner == noForm || (target_.form(cleaner).features & ~function_.attributes.features) != 0 ||
        mustKeepWideRegisters())
      return;
    startsDirty_.assign(function_.blocks.size(), false);
    dirty_.clear();
    pending_.assign(function_.order.begin(), function_.order.end());
    while (!pending_.empty()) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      if (!follow(block, [&](size_t) { dirty_.push_back(block); }))
        continue;
      for (const EdgeId edge : function_.successors(block))
        if (const BlockId to = function_[edge].to; !std::exchange(startsDirty_[to], true))
          pending_.push_back(to);
    }
    std::ranges::sort(dirty_);
    dirty_.erase(std::ranges::unique(dirty_).begin(), dirty_.end());
    for (const BlockId block : dirty_) {
      editor_.open(block);
      follow(block, [&](size_t position) {
        editor_.insert(position, createInstruction(target_, function_, cleaner, Register::None, {}));
      });
      editor_.commit();
    }
  }

private:
  /// Cleaning would destroy the upper parts of registers that the function must preserve.
  bool mustKeepWideRegisters() const {
    const Convention &convention = target_.conventions[function_.signature.convention];
    for (const Register reg : convention.preserved | convention.alsoSaved)
      if (target_.registerClasses[target_.info(reg).registerClass].bits > 8U * target_.machine().cleanBytes)
        return true;
    return false;
  }

  bool isWide(const Form &form) const {
    return std::ranges::any_of(form.operands.of(target_.operands), [&](const Operand &operand) {
      return operand.kind == Operand::Kind::Register && operand.type.bytes() > target_.machine().cleanBytes;
    });
  }

  /// Calls `needsCleaning` with the position of each call or return that the registers reach dirty. Returns
  /// whether they are dirty at the block's end.
  bool follow(BlockId block, auto needsCleaning) const {
    bool isDirty = startsDirty_[block];
    const std::span<const Value> code = function_.code(block);
    for (size_t position = 0; position < code.size(); ++position) {
      const Node &node = function_[code[position]];
      if (isCall(target_, node) || leavesFunction(node)) {
        const bool passesWide = isFormWith(node, MachineFlags::passesWide);
        if (std::exchange(isDirty, passesWide) && !passesWide)
          needsCleaning(position);
      } else if (!isDirty && !isGeneric(node.op)) {
        isDirty = isWide(target_.form(node.op));
      }
    }
    return isDirty;
  }

  BlockEditor editor_{function_};
  IdVector<BlockId, uint8_t> startsDirty_;
  std::vector<BlockId> pending_;
  std::vector<BlockId> dirty_; ///< The blocks that need a cleaning instruction.
};

} // namespace

std::unique_ptr<Pass> createRegisterCleaning(PassContext &context) {
  return std::make_unique<RegisterCleaning>(context);
}

} // namespace pleat

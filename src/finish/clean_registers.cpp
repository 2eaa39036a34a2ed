// Takes allocated code, and puts Machine::cleanRegisters before each call and return that a wide value may
// have preceded, unless one is being passed.
#include "finish/passes.h"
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
      if (!follow(block, [](Value, bool) {}))
        continue;
      for (const EdgeId edge : function_.successors(block))
        if (const BlockId to = function_[edge].to; !std::exchange(startsDirty_[to], true))
          pending_.push_back(to);
    }
    std::ranges::sort(dirty_);
    dirty_.erase(std::ranges::unique(dirty_).begin(), dirty_.end());
    for (const BlockId block : std::exchange(dirty_, {}))
      clean(block);
  }

private:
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

  /// Tells `visit` of each instruction, and whether cleaning must come first. Returns whether the block ends
  /// dirty.
  bool follow(BlockId block, auto visit) {
    bool isDirty = startsDirty_[block];
    const Range code = function_[block].code;
    for (uint32_t position = code.first; position < code.end(); ++position) {
      const Value value = function_.schedule[position];
      const Node node = function_[value];
      bool needsCleaning = false;
      if (!isGeneric(node.op)) {
        const Form &form = target_.form(node.op);
        if (form.is(Form::Calls) || (node.flags & MachineFlags::leavesFunction) != 0) {
          const bool passesWide = (node.flags & MachineFlags::passesWide) != 0;
          needsCleaning = std::exchange(isDirty, passesWide) && !passesWide;
        } else {
          isDirty = isDirty || isWide(form);
        }
      }
      if (needsCleaning)
        dirty_.push_back(block);
      visit(value, needsCleaning);
    }
    return isDirty;
  }

  void clean(BlockId block) {
    const auto first = static_cast<uint32_t>(function_.schedule.size());
    follow(block, [&](Value node, bool needsCleaning) {
      if (needsCleaning)
        function_.schedule.push_back(
            createInstruction(target_, function_, target_.machine().cleanRegisters, Register::None, {}));
      function_.schedule.push_back(node);
    });
    function_[block].code = {first, static_cast<uint32_t>(function_.schedule.size() - first)};
  }

  IdVector<BlockId, uint8_t> startsDirty_;
  std::vector<BlockId> pending_;
  std::vector<BlockId> dirty_; ///< Those that need cleaning somewhere.
};

} // namespace

std::unique_ptr<Pass> createRegisterCleaning(PassContext &context) {
  return std::make_unique<RegisterCleaning>(context);
}

} // namespace pleat

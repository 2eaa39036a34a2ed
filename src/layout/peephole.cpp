// Two choices that must wait for allocation. A constant zero may use a form that overwrites state, where that
// state is dead. A copy followed by a two-address addition may become the computation of an address.
#include "layout/passes.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

class Peephole final : public Pass {
public:
  explicit Peephole(PassContext &context) : Pass(context), zeroing_(target_.registerClasses.size(), noForm) {
    for (size_t index = 0; index < target_.forms.size(); ++index) {
      const Form &form = target_.forms[index];
      if (!form.zeroes || form.features != 0 || form.slots.count != 1)
        continue;
      Op &best = zeroing_[target_.slots[form.slots.first].registerClass];
      if (best == noForm || form.cost < target_.form(best).cost)
        best = Target::formOp(index);
    }
  }

  void run() override {
    for (const BlockId block : function_.order) {
      Range &code = function_[block].code;
      uint32_t kept = code.end();
      StateSet live = 0;
      for (uint32_t position = code.end(); position-- > code.first;) {
        Value node = function_.schedule[position];
        if (!isGeneric(function_[node].op)) {
          const Form &form = target_.form(function_[node].op);
          if ((function_[node].flags & MachineFlags::isZero) != 0) {
            node = cheaperZero(node, live);
          } else if ((form.adds || form.addsOne != 0) && (form.writes & live) == 0 && position > code.first) {
            if (const Value sum = mergeCopyAndAdd(function_.schedule[position - 1], node)) {
              node = sum;
              --position;
            }
          }
          live = (live & ~form.writes) | form.reads;
        }
        function_.schedule[--kept] = node;
      }
      code = {kept, code.end() - kept};
    }
  }

private:
  Value cheaperZero(Value node, StateSet live) {
    const Value output = function_.operand(node, 0);
    if (!output.isRegister() || target_.form(function_[node].op).outputCount != 1)
      return node;
    const Op form = zeroing_[target_.info(output.asRegister()).registerClass];
    if (form == noForm || (target_.form(form).writes & live) != 0)
      return node;
    return createInstruction(target_, function_, form, output.asRegister(), {});
  }

  Value mergeCopyAndAdd(Value copy, Value add) {
    const Form &form = target_.form(function_[add].op);
    if ((function_[copy].flags & MachineFlags::isTransfer) == 0 || function_[copy].operands.count != 2 ||
        form.slots.count != (form.adds ? 3 : 2) ||
        target_.slots[form.slots.first].role != Slot::Role::TiedOutput)
      return {};
    const Value output = function_.operand(add, 0), source = function_.operand(copy, 1);
    const auto operands = form.operands.of(target_.operands);
    const Type type = std::ranges::find(operands, 0, &Operand::outputSlot)->type;
    const Op loadAddress =
        target_.typeIndex(type) == noIndex ? noForm : target_.legalTypes[target_.typeIndex(type)].loadAddress;
    if (function_.operand(copy, 0) != output || loadAddress == noForm ||
        target_.form(loadAddress).zeroFrom != form.zeroFrom)
      return {};
    const Value addend = form.adds ? function_.operand(add, 3 - target_.slots[form.slots.first].tie)
                                   : function_.constant(type, form.addsOne);
    MachineAddress address{.base = source};
    if (addend.isRegister() && (addressModeOf(target_, loadAddress).scales & 1) != 0)
      address.index = addend == output ? source : addend;
    else if (addend.isNode() && function_.isConstant(addend) &&
             holdsDisplacement(target_, loadAddress, function_[addend].immediate))
      address.displacement = static_cast<int32_t>(function_[addend].immediate);
    else
      return {};
    const Value sum = createInstruction(target_, function_, loadAddress, output.asRegister(), {}, address);
    function_[sum].location = function_[add].location;
    return sum;
  }

  std::vector<Op> zeroing_; ///< By register class.
};

} // namespace

std::unique_ptr<Pass> createPeephole(PassContext &context) { return std::make_unique<Peephole>(context); }

} // namespace pleat

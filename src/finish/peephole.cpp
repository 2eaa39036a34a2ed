// Makes three small choices that depend on the registers and on the final order of the instructions.
//
// A zero is made by a cheaper form that overwrites the flags, where those are dead:
//   r0 = 0                        ==>     r0 = xor r0, r0
// A copy followed by a two-address addition becomes the computation of an address:
//   r0 = copy r1;  r0 += 8        ==>     r0 = address [r1 + 8]
// An instruction that writes only part of a vector register would wait for the old contents. Zeroing the
// register first breaks that false dependence:
//   v0 = convert r1               ==>     v0 = xor v0, v0;  v0 = convert r1
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "target/effects.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

class Peephole final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (features_ != function_.attributes.features)
      findZeroingForms();
    for (const BlockId block : function_.order)
      improveBlock(block);
  }

private:
  /// Walks backwards, to know which states are live after each instruction.
  void improveBlock(BlockId block) {
    const std::span<const Value> code = editor_.open(block);
    StateSet live = 0;
    for (size_t position = code.size(); position-- > 0;) {
      const Value node = code[position];
      if (isGeneric(function_[node].op))
        continue;
      const Form &form = target_.form(function_[node].op);
      Value better;
      if (isFormWith(function_[node], MachineFlags::isZero)) {
        better = cheaperZero(node, live);
      } else if ((form.adds || form.addsOne != 0) && (form.writes & live) == 0 && position > 0) {
        better = mergeCopyAndAdd(code[position - 1], node);
        if (better)
          editor_.remove(position--);
      }
      if (better) {
        editor_.replace(position, better);
      } else if (form.is(Form::KeepsUpperBits) && waitsForOldValue(node)) {
        const Register output = function_.operand(node, 0).asRegister();
        editor_.insert(position, createInstruction(target_, function_,
                                                   zeroing_[target_.info(output).registerClass], output, {}));
      }
      live = query_.statesLiveBefore(node, live);
      if (better)
        function_.replace(node, better);
    }
    editor_.commit();
  }

  /// Finds the cheapest form that zeroes a register of each class, under the function's features.
  void findZeroingForms() {
    features_ = function_.attributes.features;
    zeroing_.assign(target_.registerClasses.size(), noForm);
    for (const uint32_t index : target_.machine().zeroingForms.of(target_.numbers)) {
      const Op op = Target::formOp(index);
      const Form &form = target_.form(op);
      Op &best = zeroing_[target_.slots[form.slots.first].registerClass];
      if ((form.features & ~*features_) == 0 && (best == noForm || form.cost < target_.form(best).cost))
        best = op;
    }
  }

  bool takesRegister(Op form, Register output) const {
    return target_.takes(target_.slots[target_.form(form).slots.first], output);
  }

  /// Whether an instruction that keeps the upper bits of its output has a false dependence that is worth
  /// breaking. Integer registers are left alone: a narrow write to one is renamed, or cheap.
  bool waitsForOldValue(Value node) const {
    const auto operands = function_.operands(node);
    const unsigned registerClass = target_.info(operands[0].asRegister()).registerClass;
    return registerClass != target_.registerClassOf(target_.machine().pointer) &&
           zeroing_[registerClass] != noForm && target_.form(zeroing_[registerClass]).writes == 0 &&
           takesRegister(zeroing_[registerClass], operands[0].asRegister()) &&
           std::ranges::count(operands, operands[0]) == 1 && !function_.attributes.optimizesForSize;
  }

  /// A cheaper way to make the zero that `node` makes, or none. It must not overwrite a live state.
  Value cheaperZero(Value node, StateSet live) {
    const Value output = function_.operand(node, 0);
    const Form &old = target_.form(function_[node].op);
    if (!output.isRegister() || old.outputCount != 1)
      return {};
    const Op form = zeroing_[target_.info(output.asRegister()).registerClass];
    if (form == noForm || (target_.form(form).writes & live) != 0 ||
        !takesRegister(form, output.asRegister()) || target_.form(form).outputBits < old.outputBits)
      return {};
    return createInstruction(target_, function_, form, output.asRegister(), {});
  }

  /// One instruction that does the work of both, or none.
  Value mergeCopyAndAdd(Value copy, Value add) {
    const Form &form = target_.form(function_[add].op);
    if (!isCopy(function_[copy]) || form.slots.count != (form.adds ? 3 : 2) ||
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
    if (addend.isRegister() && (addressModeOf(target_, loadAddress).scales & 1) != 0 &&
        addressModeOf(target_, loadAddress).indexBits == 0)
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

  const EffectsQuery query_{target_, module_, function_};
  BlockEditor editor_{function_};
  std::optional<FeatureSet> features_;
  std::vector<Op> zeroing_; ///< By register class.
};

} // namespace

std::unique_ptr<Pass> createPeephole(PassContext &context) { return std::make_unique<Peephole>(context); }

} // namespace pleat

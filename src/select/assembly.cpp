#include "select/assembly.h"

#include "select/selector.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

/// Whether a displacement of this mode is sure to reach every stack object. An address in assembly text
/// cannot be given a scratch register later. Half of the reach is left for spill slots and saved registers,
/// which are not known yet.
bool spansFrame(const Function &function, const AddressMode &mode) {
  if (mode.max >= INT32_MAX)
    return true;
  uint64_t bytes = 0;
  for (const StackObject &object : function.stackObjects)
    bytes += object.size + object.alignment;
  return bytes <= static_cast<uint64_t>(mode.max) / 2;
}

} // namespace

void AssemblySelector::select(Value node) {
  const CallSite site = function_.calls[function_[node].index()];
  InlineAssembly &assembly = function_.assemblies[site.assembly];
  const auto results = site.results.of(function_.values);
  llvm::SmallVector<Value, 16> slots(results.begin(), results.end());
  for (const Value result : slots)
    function_[result].block = cursor_.block;

  for (unsigned argument = 1; slots.size() < assembly.slots.size(); ++argument) {
    const Value input = function_.operand(node, argument);
    const auto operand = std::ranges::find_if(assembly.operands, [&](const AssemblyOperand &each) {
      return each.kind == AssemblyOperand::Kind::Address && each.slot == slots.size();
    });
    if (operand == assembly.operands.end()) {
      slots.push_back(selector_.constants.inRegister(input));
      continue;
    }
    // The text may use the address in any instruction, so it gets no more than an ordinary load takes.
    const Op load = transferFor(target_, target_.registerClassOf(pointer_), pointer_.bytes(),
                                function_.attributes.features)
                        .load;
    const AddressMode &mode = addressModeOf(target_, load);
    Address address = selector_.addresses.match(input, mode, true);
    const Node *anchor = address.anchor ? &function_[address.anchor] : nullptr;
    if (operand->isBare || (anchor && (anchor->op == Op::StackAddress ? !spansFrame(function_, mode)
                                                                      : isSplitReference(target_, *anchor))))
      address = {.base = input};
    slots.push_back(address.base ? selector_.constants.inRegister(address.base) : Value());
    slots.push_back(address.index ? selector_.constants.inRegister(address.index) : Value());
    slots.push_back(address.anchor);
    operand->number = address.displacement;
    operand->scaleLog2 = address.scaleLog2;
  }

  // The text may write a tied register before it reads its other inputs, so those must not share it.
  for (size_t index = 0; index < slots.size(); ++index) {
    const Slot &slot = assembly.slots[index];
    const auto isSame = [&](Value other) {
      return other.isNode() && function_.resolve(other) == function_.resolve(slots[index]);
    };
    if (slot.role != Slot::Role::TiedInput || std::ranges::count_if(slots, isSame) == 1)
      continue;
    const Type type = function_.typeOf(slots[index]);
    const Op move =
        transferFor(target_, slot.registerClass, type.bytes(), function_.attributes.features).move;
    const Value copy = function_.create(move, type);
    slots[index] = selector_.instructions.addPseudo(move, copy, copy, slots[index]);
  }

  function_[node] = {
      Op::Assembly,    0, Type(), function_.addValues(slots), Node::pack(site.assembly.index), cursor_.block,
      cursor_.location};
  cursor_.group.push_back(node);
}

} // namespace pleat

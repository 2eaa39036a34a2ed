// Turns the Call that stands for inline assembly into an Assembly node, whose slots the importer has chosen.
#include "select/selector.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

/// No scratch register can be spared for the text, so its displacement must span the frame. Half of that is
/// left for the spill slots and saved registers, which are not known yet.
bool spansFrame(const Function &function, const AddressMode &mode) {
  if (mode.max >= INT32_MAX)
    return true;
  uint64_t bytes = 0;
  for (const StackObject &object : function.stackObjects)
    bytes += object.size + object.alignment;
  return bytes <= static_cast<uint64_t>(mode.max) / 2;
}

} // namespace

void Selector::selectAssembly(Value node) {
  const CallSite site = function_.calls[function_[node].index()];
  InlineAssembly &assembly = function_.assemblies[site.assembly];
  const auto results = site.results.of(function_.values);
  llvm::SmallVector<Value, 16> slots(results.begin(), results.end());
  for (const Value result : slots)
    function_[result].block = block_;

  for (unsigned argument = 1; slots.size() < assembly.slots.size(); ++argument) {
    const Value input = function_.operand(node, argument);
    const auto operand = std::ranges::find_if(assembly.operands, [&](const AssemblyOperand &each) {
      return each.kind == AssemblyOperand::Kind::Address && each.slot == slots.size();
    });
    if (operand == assembly.operands.end()) {
      slots.push_back(inRegister(input));
      continue;
    }
    // The text may use the address in any instruction, so it gets no more than an ordinary load takes.
    const Op load = transferFor(target_, target_.registerClassOf(pointer_), pointer_.bytes(),
                                function_.attributes.features)
                        .load;
    const AddressMode &mode = addressModeOf(target_, load);
    Address address = matchAddress(input, mode, true);
    if (address.anchor && function_[address.anchor].op == Op::StackAddress && !spansFrame(function_, mode))
      address = {.base = input};
    slots.push_back(address.base ? inRegister(address.base) : Value());
    slots.push_back(address.index ? inRegister(address.index) : Value());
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
    slots[index] = addPseudo(move, copy, copy, slots[index]);
  }

  function_[node] = {
      Op::Assembly, 0,        Type(), function_.addValues(slots), Node::pack(site.assembly.index),
      block_,       location_};
  group_.push_back(node);
}

} // namespace pleat

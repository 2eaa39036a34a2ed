#include "emit/split_references.h"

#include "ir/error.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr size_t maxSharingDistance = 24;

/// Whether the code has inline assembly that takes an input in the register, before anything sets that.
bool awaitsInput(const Target &target, const Function &function, std::span<const Value> code, Value reg) {
  for (const Value value : code) {
    const auto slots = slotsOf(target, function, function[value]);
    const auto operands = function.operands(value).first(slots.size());
    const auto last = std::ranges::find(operands.rbegin(), operands.rend(), reg); // Inputs follow outputs.
    if (last != operands.rend())
      return function[value].op == Op::Assembly &&
             llvm::is_contained({Slot::Role::Input, Slot::Role::TiedInput},
                                slots[operands.rend() - last - 1].role);
    if (function[value].op == Op::Assembly)
      break;
  }
  return false;
}

} // namespace

auto SplitReferences::addressIn(const Function &function, const Node &node, unsigned slot) const -> Address {
  const Node &reference = function[node.operands.of(function.values)[slot]];
  const bool isAnchor = slot == target_.form(node.op).addressSlot + anchorSlot;
  return {reference.index(), reference.flags, int64_t{reference.offset()} + (isAnchor ? node.offset() : 0)};
}

/// The instruction's output, if that can hold the high part first; otherwise None.
Register SplitReferences::ownRegisterOf(const Function &function, const Node &node) const {
  const Machine &machine = target_.machine();
  const auto slots = node.operands.of(function.values);
  if (target_.form(node.op).outputCount == 0 || std::ranges::count(slots, slots[0]) != 1)
    return Register::None;
  const Register output = slots[0].asRegister();
  return target_.info(output).registerClass == target_.registerClassOf(machine.pointer) &&
                 output != machine.zero && output != machine.stackPointer
             ? output
             : Register::None;
}

/// How many of these instructions access `shared_`, before anything else may want the scratch register.
unsigned SplitReferences::countSharers(const Function &function, std::span<const Value> code) const {
  unsigned count = 0;
  for (const Value value : code.first(std::min(code.size(), maxSharingDistance))) {
    const Node &node = function[value];
    if (node.op == Op::Unwind)
      continue;
    if (isGeneric(node.op) ||
        llvm::is_contained(function.operands(value), Value::of(target_.machine().scratch)))
      break;
    const Form &form = target_.form(node.op);
    if (form.labelSlot != noIndex || form.is(Form::Calls | Form::Jumps | Form::HasEffects))
      break;
    const unsigned slot = slotIn(function, node);
    if (slot != form.addressSlot + anchorSlot)
      continue;
    if (addressIn(function, node, slot) == shared_)
      ++count;
    else if (ownRegisterOf(function, node) == Register::None)
      break;
  }
  return count;
}

SplitReferences::Halves SplitReferences::split(const Function &function, std::span<const Value> code) {
  const Node &node = function[code.front()];
  const Form &form = target_.form(node.op);
  const unsigned slot = slotIn(function, node);
  const bool isAnchor = slot == form.addressSlot + anchorSlot;
  const Address address = addressIn(function, node, slot);
  const bool isThere = isAnchor && sharers_ != 0 && address == shared_;
  Register holder = isAnchor ? ownRegisterOf(function, node) : function.operand(code.front(), 0).asRegister();
  const auto slots = node.operands.of(function.values);
  const Value scratch = Value::of(target_.machine().scratch);
  bool isShared = isThere || holder == Register::None;
  if (isThere) {
    --sharers_;
  } else if (isAnchor && sharers_ == 0 && !llvm::is_contained(slots, scratch) &&
             (function.assemblies.empty() || !awaitsInput(target_, function, code, scratch))) {
    shared_ = address;
    sharers_ = countSharers(function, code.subspan(1));
    isShared |= sharers_ != 0;
  } else if (isShared) {
    throw CompileError(
        "inline assembly has an operand in the scratch register, which the address of a symbol needs");
  }
  if (isShared)
    holder = scratch.asRegister();

  const Reference &reference = target_.references[address.reference];
  Halves halves{.low = {target_, function, node, form},
                .highPart = target_.references[reference.high],
                .lowPart = target_.references[reference.low],
                .symbol = function[slots[slot]].symbol(),
                .offset = address.offset,
                .isShared = isShared};
  lowSlots_.assign(slots.begin(), slots.end());
  if (isAnchor)
    lowSlots_[form.addressSlot + baseSlot] = Value::of(holder);
  halves.low.slots = lowSlots_.data();
  if (!isThere) {
    const size_t formCount = target_.forms.size();
    highSlots_ = {Value::of(holder), slots[slot]};
    halves.high
        .emplace(target_, function, node,
                 reference.highForm < formCount ? target_.forms[reference.highForm]
                                                : target_.assemblyForms[reference.highForm - formCount])
        .slots = highSlots_.data();
  }
  return halves;
}

} // namespace pleat

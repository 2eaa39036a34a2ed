#include "target/fusions.h"

#include "target/immediates.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

bool isAvailable(const Target &target, const Fusion &fusion, FeatureSet features) {
  return (target.form(fusion.form).features & ~features) == 0;
}

/// Gathers the operands of a fused instruction from its two parts.
class FusedOperands {
public:
  FusedOperands(const Target &target, Function &function, const Fusion &fusion)
      : target_(target), function_(function), fusion_(fusion), form_(target.form(fusion.form)),
        slots_(form_.slots.count) {}

  bool take(const Fusion::Part &part, Value instruction) {
    const Node &node = function_[instruction];
    const Form &form = target_.form(node.op);
    const auto operands = form.operands.of(target_.operands);
    const auto given = function_.operands(instruction);
    if (form.is(Form::Loads | Form::Stores)) {
      const Access access = node.access();
      if (access.isVolatile || access.ordering != Ordering::NotAtomic)
        return false;
      access_ = access_ ? access_->mergedWith(access) : access;
    }
    for (size_t position = 0; position < operands.size(); ++position) {
      const Operand &operand = operands[position];
      if (operand.inputSlot != noIndex &&
          !takeInput(part, part.places[position], operand.kind, given.subspan(operand.inputSlot), node))
        return false;
    }
    for (size_t position = 0; position < operands.size(); ++position)
      if (const uint8_t slot = operands[position].outputSlot; slot != noIndex) {
        if (isWritten(given[slot]))
          return false;
        slots_[operandAt(part.places[position]).outputSlot] = given[slot];
      }
    return true;
  }

  Value create(uint32_t location) {
    if (!suitsRegisters())
      return {};
    if (immediateSlot_ != noIndex)
      slots_[immediateSlot_] = function_.constant(i64, immediate_);
    const Value fused = function_.create(fusion_.form, Type(), slots_,
                                         Node::pack(access_.value_or(Access()), 0, displacement_));
    function_[fused].location = location;
    return fused;
  }

private:
  const Operand &operandAt(unsigned place) const { return target_.operands[form_.operands.first + place]; }
  bool isWritten(Value value) const {
    return std::ranges::count(std::span(slots_).first(form_.outputCount), value) != 0;
  }
  bool fill(unsigned slot, Value value) {
    if (!slots_[slot])
      slots_[slot] = value;
    return areAlike(function_, slots_[slot], value);
  }

  bool takeInput(const Fusion::Part &part, uint8_t place, Operand::Kind kind, std::span<const Value> given,
                 const Node &node) {
    if (kind == Operand::Kind::Immediate)
      return function_.isConstant(given[0]) && takeNumber(part, place, function_[given[0]].immediate);
    const Operand &operand = operandAt(place);
    if (kind != Operand::Kind::Address)
      return takeRegister(operand, given[0]);
    if (given[indexSlot])
      return false;
    if (operand.kind == Operand::Kind::Address)
      return takeAddress(operand, given, int64_t{node.offset()} - part.number);
    return !given[anchorSlot] && node.offset() == 0 && takeRegister(operand, given[baseSlot]);
  }

  /// The second part sees what the first has written only where the entry says so.
  bool takeRegister(const Operand &operand, Value value) {
    if (operand.outputSlot != noIndex && slots_[operand.outputSlot])
      return value == slots_[operand.outputSlot];
    return value && !isWritten(value) && fill(operand.inputSlot, value);
  }

  bool takeNumber(const Fusion::Part &part, uint8_t place, int64_t number) {
    if (place == noIndex)
      return number == part.number;
    const Operand &operand = operandAt(place);
    if (part.negates)
      number = static_cast<int64_t>(-static_cast<uint64_t>(number));
    if (immediateSlot_ != noIndex)
      return number == immediate_;
    immediateSlot_ = operand.inputSlot;
    immediate_ = number;
    return holdsNumber(target_.computedNumbers, target_.immediates[operand.detail], number);
  }

  /// A stack object stays in the address, and must have a displacement that fits if it lies low in the frame.
  bool takeAddress(const Operand &operand, std::span<const Value> given, int64_t displacement) {
    const Value anchor = given[anchorSlot];
    if (anchor ? function_[anchor].op != Op::StackAddress : !given[baseSlot] || isWritten(given[baseSlot]))
      return false;
    const auto offsetOf = [&](Value object) { return object ? function_[object].offset() : 0; };
    const int64_t offset = displacement + offsetOf(anchor);
    Value *const address = &slots_[operand.inputSlot];
    if (const Value known = address[anchorSlot]; known || address[baseSlot])
      return address[baseSlot] == given[baseSlot] && offset == int64_t{displacement_} + offsetOf(known) &&
             (!anchor || function_[known].index() == function_[anchor].index());
    address[baseSlot] = given[baseSlot];
    address[anchorSlot] = anchor;
    displacement_ = static_cast<int32_t>(displacement);
    return target_.addressModes[operand.detail].holdsDisplacement(offset);
  }

  bool suitsRegisters() const {
    const auto slots = form_.slots.of(target_.slots);
    const auto inputs = std::span(slots_).subspan(form_.outputCount);
    for (size_t index = 0; index < slots.size(); ++index) {
      const Slot &slot = slots[index];
      const Value value = slots_[index];
      if (value.isRegister() &&
          (!target_.takes(slot, value.asRegister()) ||
           (form_.registers != Form::Registers::Any && value == Value::of(target_.machine().zero))))
        return false;
      if (slot.role == Slot::Role::EarlyOutput && std::ranges::count(inputs, value) != 0)
        return false;
      if (slot.role == Slot::Role::TiedInput &&
          ((function_.phase == Phase::Selected ? !value.isNode() : value != slots_[slot.tie]) ||
           (form_.hasEarlyTie && std::ranges::count(inputs, value) > 1)))
        return false;
    }
    return true;
  }

  const Target &target_;
  Function &function_;
  const Fusion &fusion_;
  const Form &form_;
  llvm::SmallVector<Value, 12> slots_;
  std::optional<Access> access_;
  uint8_t immediateSlot_ = noIndex;
  int64_t immediate_ = 0;
  int32_t displacement_ = 0;
};

} // namespace

Value fuse(const Target &target, Function &function, Value first, Value second) {
  const Op one = function[first].op, other = function[second].op;
  const bool hasFewer = target.form(one).fusions.count < target.form(other).fusions.count;
  for (const Fusion &fusion : fusionsOf(target, hasFewer ? one : other)) {
    if (fusion.parts[0].form != one || fusion.parts[1].form != other ||
        !isAvailable(target, fusion, function.attributes.features))
      continue;
    FusedOperands operands(target, function, fusion);
    if (operands.take(fusion.parts[0], first) && operands.take(fusion.parts[1], second))
      if (const Value fused = operands.create(function[first].location))
        return fused;
  }
  return {};
}

Op pairFormOf(const Target &target, Op access, FeatureSet features) {
  for (const Fusion &fusion : fusionsOf(target, access))
    if (fusion.kind == Fusion::Kind::Pair && fusion.parts[0].form == fusion.parts[1].form &&
        isAvailable(target, fusion, features))
      return fusion.form;
  return noForm;
}

int64_t writeBackReach(const Target &target, Op access, FeatureSet features) {
  for (const Fusion &fusion : fusionsOf(target, access))
    if (fusion.kind == Fusion::Kind::WriteBack && isAvailable(target, fusion, features))
      for (const Operand &operand : target.form(fusion.form).operands.of(target.operands))
        if (operand.kind == Operand::Kind::Immediate)
          if (const ImmediateKind &kind = target.immediates[operand.detail]; kind.min < 0)
            return std::min(kind.max, -(kind.min + 1));
  return 0;
}

Op stateSettingFormOf(const Target &target, Op form, FeatureSet features) {
  for (const Fusion &fusion : fusionsOf(target, form)) {
    const Fusion::Part &part = fusion.parts[1];
    const unsigned count = target.form(fusion.form).operands.count;
    if (fusion.kind == Fusion::Kind::SameInputs && part.form == form && !part.negates &&
        target.form(form).operands.count == count &&
        std::ranges::equal(std::span(part.places, count), std::views::iota(0U, count)) &&
        isAvailable(target, fusion, features))
      return fusion.form;
  }
  return noForm;
}

std::optional<size_t> meetingPlace(const EffectsQuery &query, std::span<const Value> code, size_t first,
                                   size_t second, bool prefersEarly) {
  const auto between = code.subspan(first + 1, second - first - 1);
  for (const bool isEarly : {prefersEarly, !prefersEarly})
    if (std::ranges::all_of(between, [&](Value passed) {
          return !passed ||
                 (isEarly ? query.mayReorder(passed, code[second]) : query.mayReorder(code[first], passed));
        }))
      return isEarly ? first : second;
  return std::nullopt;
}

} // namespace pleat

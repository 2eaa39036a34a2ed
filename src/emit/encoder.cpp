#include "emit/encoder.h"

#include "ir/bytes.h"
#include "ir/error.h"
#include "target/immediates.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>

namespace pleat {
namespace {

void deposit(const Field &field, int64_t number, uint8_t *bytes) {
  uint64_t bits = number >> field.operandBit & llvm::maskTrailingOnes<uint64_t>(field.width);
  unsigned shift = field.instructionBit % 8;
  for (uint8_t *byte = bytes + field.instructionBit / 8; bits != 0; ++byte) {
    *byte |= static_cast<uint8_t>(bits << shift);
    bits >>= 8 - shift;
    shift = 0;
  }
}

int64_t scaledDown(int64_t number, int64_t multipleOf) {
  if (multipleOf <= 1)
    return number;
  if (number % multipleOf != 0) [[unlikely]] // Inline assembly can put a label anywhere.
    throw CompileError("an instruction cannot hold " + std::to_string(number) +
                       ", which is not a multiple of " + std::to_string(multipleOf));
  return number / multipleOf;
}

int64_t addressPart(const Instruction &instruction, const Operand &operand, Field::Part part) {
  const unsigned first = instruction.form.addressSlot;
  if (part == Field::Part::Displacement)
    return instruction.slots[first + anchorSlot]
               ? 0
               : scaledDown(instruction.displacement(),
                            instruction.target.addressModes[operand.detail].multipleOf);
  const unsigned slot = first + (part == Field::Part::Index ? indexSlot : baseSlot);
  return instruction.slots[slot] ? instruction.registerAt(slot).encoding : 0;
}

/// The number from which the field takes its bits; 0 for what is filled in later.
int64_t numberFor(const Instruction &instruction, const Field &field) {
  const Operand &operand = instruction.operands()[field.operand];
  const unsigned slot = Instruction::slotOf(operand);
  switch (operand.kind) {
  case Operand::Kind::Register: return instruction.registerAt(slot).encoding;
  case Operand::Kind::Condition: {
    const Condition &condition = instruction.conditionAt(slot);
    return (field.part == Field::Part::Inverse ? instruction.target.conditions[condition.inverse] : condition)
        .encoding;
  }
  case Operand::Kind::Address: return addressPart(instruction, operand, field.part);
  case Operand::Kind::Immediate:
    if (!instruction.referenceAt(slot))
      return fieldForNumber(instruction.target.computedNumbers, instruction.target.immediates[operand.detail],
                            instruction.numberAt(slot));
    break;
  case Operand::Kind::Label: break;
  }
  return 0;
}

unsigned refuseWithoutHook(const Instruction &instruction, uint8_t *, SymbolFields &) {
  throw CompileError(std::string(instruction.target.text(instruction.form.name)) +
                     " has a hookEncoding, but the target's hooks have no encoder");
}

} // namespace

Encoder::Encoder(const Target &target, bool onlyMeasures)
    : target_(target), hooks_(hooksOf(target)),
      encodeByHook_(hooks_.encode ? hooks_.encode : refuseWithoutHook), onlyMeasures_(onlyMeasures) {
  for (unsigned room = 1; room <= Hooks::encodingRoom && paddingUnit_ == 0; room *= 2)
    if (!longestPadding(room).empty())
      paddingUnit_ = room;
}

unsigned Encoder::encodeFields(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) const {
  const std::span<const uint32_t> fixedBits = instruction.encoding();
  if (fixedBits.empty() && !onlyMeasures_)
    throw CompileError(std::string(target_.text(instruction.form.name)) +
                       " has no encoding; give it one, or use -filetype=asm");
  assert(fixedBits.size() <= Hooks::encodingRoom);
  std::ranges::copy(fixedBits, bytes);
  for (const Field &field : instruction.form.fields.of(target_.fields))
    deposit(field, numberFor(instruction, field), bytes);

  for (const Operand &operand : instruction.operands()) {
    const bool isAddress = operand.kind == Operand::Kind::Address;
    const uint8_t slot = isAddress ? instruction.form.addressSlot + anchorSlot : Instruction::slotOf(operand);
    if (operand.kind == Operand::Kind::Label)
      fields.add({.slot = slot, .origin = target_.immediates[operand.detail].origin});
    else if (instruction.referenceAt(slot))
      fields.add({.slot = slot});
  }
  return fixedBits.empty() ? Hooks::encodingRoom : fixedBits.size();
}

void Encoder::setDistance(const Instruction &instruction, const SymbolField &field, int64_t distance,
                          uint8_t *bytes) const {
  if (field.bytes != 0) {
    assert(llvm::isIntN(8 * field.bytes, distance));
    storeNumber(bytes + field.offset, distance, field.bytes);
    return;
  }
  for (const Field &bits : instruction.form.fields.of(target_.fields))
    if (const Operand &operand = instruction.operands()[bits.operand]; operand.kind == Operand::Kind::Label) {
      const ImmediateKind &kind = target_.immediates[operand.detail];
      const int64_t units = scaledDown(distance, kind.multipleOf);
      deposit(bits, kind.signedLowBits == 0 ? units : fieldForNumber({}, kind, distance), bytes);
    }
}

bool Encoder::hasEncodedNop() const {
  const Op nop = target_.machine().nop;
  return nop != noForm && !target_.form(nop).encoding.empty();
}

unsigned Encoder::encodeNop(uint8_t *bytes) const {
  if (!hasEncodedNop())
    return 0;
  const Function none;
  SymbolFields fields;
  return encode({target_, none, Node(), target_.form(target_.machine().nop)}, bytes, fields);
}

unsigned Encoder::nopBytes() const {
  uint8_t bytes[Hooks::encodingRoom];
  return encodeNop(bytes);
}

std::string_view Encoder::longestPadding(size_t room) const {
  if (hooks_.longestNop)
    return hooks_.longestNop(room);
  for (const Text padding : target_.machine().padding.of(target_.texts))
    if (padding.count <= room)
      return target_.text(padding);
  return {};
}

void Encoder::fillWithNops(std::span<uint8_t> bytes) const {
  for (std::string_view padding; !(padding = longestPadding(bytes.size())).empty();
       bytes = bytes.subspan(padding.size()))
    std::memcpy(bytes.data(), padding.data(), padding.size());
  if (bytes.empty())
    return;
  // A machine with no nop has padding only between functions, where it never runs.
  uint8_t nop[Hooks::encodingRoom];
  if (const unsigned size = encodeNop(nop); size != 0)
    for (size_t position = 0; position < bytes.size(); ++position)
      bytes[position] = nop[position % size];
}

const ImmediateKind &reachOf(const Target &target, const Form &form) {
  const auto operands = form.operands.of(target.operands);
  const auto label = std::ranges::find(operands, Operand::Kind::Label, &Operand::kind);
  assert(label != operands.end());
  return target.immediates[label->detail];
}

const Form &longestForm(const Target &target, const Form &form) {
  const Form *longest = &form;
  while (longest->longer != noForm)
    longest = &target.form(longest->longer);
  return *longest;
}

} // namespace pleat

#include "emit/unwind.h"

#include "emit/exception_table.h"
#include "ir/bytes.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;

/// DW_CFA_advance_loc, _offset and _restore hold an operand that is less than this in their own low bits.
constexpr unsigned packedLimit = 64;

void appendFrameAddress(std::vector<uint8_t> &bytes, unsigned dwarfNumber, int32_t offset) {
  assert(offset >= 0);
  bytes.push_back(DW_CFA_def_cfa);
  appendUnsigned(bytes, dwarfNumber);
  appendUnsigned(bytes, offset);
}

void appendSaved(std::vector<uint8_t> &bytes, unsigned dwarfNumber, int32_t offset) {
  assert(offset % unwindDataAlignment == 0);
  if (dwarfNumber < packedLimit && offset <= 0) {
    bytes.push_back(DW_CFA_offset | dwarfNumber);
    appendUnsigned(bytes, offset / unwindDataAlignment);
    return;
  }
  bytes.push_back(DW_CFA_offset_extended_sf);
  appendUnsigned(bytes, dwarfNumber);
  appendSigned(bytes, offset / unwindDataAlignment);
}

/// Pads the entry that begins at `start`, and fills in its length.
void closeEntry(std::vector<uint8_t> &section, size_t start, unsigned alignment) {
  section.resize(llvm::alignTo(section.size(), alignment), DW_CFA_nop);
  storeNumber(&section[start], section.size() - start - 4, 4);
}

unsigned returnAddressOf(const Target &target) {
  const Machine &machine = target.machine();
  return machine.linkRegister == Register::None ? machine.returnAddressDwarfNumber
                                                : target.info(machine.linkRegister).dwarfNumber;
}

/// Returns where the entry begins. `mark` tells it from a function's.
size_t startCommonEntry(const Target &target, uint32_t mark, std::string_view augmentation,
                        std::vector<uint8_t> &section) {
  const size_t start = section.size();
  appendNumber(section, uint64_t{mark} << 32, 8);
  section.push_back(1); // The version.
  section.insert(section.end(), augmentation.begin(), augmentation.end());
  section.push_back(0);
  appendUnsigned(section, 1); // Code alignment.
  appendSigned(section, unwindDataAlignment);
  assert(returnAddressOf(target) <= UINT8_MAX);
  section.push_back(returnAddressOf(target));
  return start;
}

/// Adds the state on entry.
void endCommonEntry(const Target &target, size_t start, std::vector<uint8_t> &section) {
  const Machine &machine = target.machine();
  const int pushedBytes =
      machine.linkRegister == Register::None ? static_cast<int>(machine.pointer.bytes()) : 0;
  appendFrameAddress(section, target.info(machine.stackPointer).dwarfNumber, pushedBytes);
  if (pushedBytes != 0)
    appendSaved(section, returnAddressOf(target), -pushedBytes);
  closeEntry(section, start, machine.pointer.bytes());
}

} // namespace

void UnwindProgram::advanceTo(uint32_t offset) {
  assert(offset >= offset_);
  const uint32_t from = std::exchange(offset_, offset), distance = offset - from;
  if (distance == 0)
    return;
  const unsigned size = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
  if (distance >= packedLimit)
    bytes_.push_back(size == 1 ? DW_CFA_advance_loc1 : size == 2 ? DW_CFA_advance_loc2 : DW_CFA_advance_loc4);
  appendDistance(bytes_, size, from, offset, points_, distances_);
  if (distance < packedLimit) // It can only shrink, so it never carries into the opcode.
    bytes_.back() |= DW_CFA_advance_loc;
}

void UnwindProgram::add(std::span<const uint8_t> instructions, uint32_t offset) {
  advanceTo(offset);
  bytes_.insert(bytes_.end(), instructions.begin(), instructions.end());
}

void UnwindProgram::add(const Node &node, uint32_t offset) {
  advanceTo(offset);
  switch (static_cast<UnwindKind>(node.flags)) {
  case UnwindKind::FrameAddress:
    return appendFrameAddress(bytes_, dwarfNumberIn(target_, node), node.offset());
  case UnwindKind::FrameOffset:
    assert(node.offset() >= 0);
    bytes_.push_back(DW_CFA_def_cfa_offset);
    return appendUnsigned(bytes_, node.offset());
  case UnwindKind::Saved: return appendSaved(bytes_, dwarfNumberIn(target_, node), node.offset());
  case UnwindKind::SigningToggled: return bytes_.push_back(target_.machine().signingToggleOpcode);
  case UnwindKind::Restored:
    const unsigned dwarfNumber = dwarfNumberIn(target_, node);
    if (dwarfNumber < packedLimit)
      return bytes_.push_back(DW_CFA_restore | dwarfNumber);
    bytes_.push_back(DW_CFA_restore_extended);
    return appendUnsigned(bytes_, dwarfNumber);
  }
}

size_t appendCommonEntry(const Target &target, bool hasPersonality, uint8_t signingKey,
                         std::vector<uint8_t> &section) {
  std::string augmentation = hasPersonality ? "zPLR" : "zR";
  if (signingKey < target.returnSignings.size())
    augmentation += target.text(target.returnSignings[signingKey].augmentation);
  const size_t start = startCommonEntry(target, 0, augmentation, section);
  appendUnsigned(section, hasPersonality ? 7 : 1); // The size of what the augmentation adds.
  const size_t personalityField = section.size() + 1;
  if (hasPersonality)
    section.insert(section.end(), {indirectPointerEncoding, 0, 0, 0, 0, directPointerEncoding});
  section.push_back(directPointerEncoding);
  endCommonEntry(target, start, section);
  return personalityField;
}

void appendCommonFrame(const Target &target, std::vector<uint8_t> &section) {
  endCommonEntry(target, startCommonEntry(target, DW_CIE_ID, "", section), section);
}

size_t appendFunctionFrame(const Target &target, uint32_t codeSize, std::span<const uint8_t> program,
                           std::vector<uint8_t> &section) {
  const unsigned pointerBytes = target.machine().pointer.bytes();
  const size_t start = section.size();
  section.resize(start + 8 + pointerBytes);
  appendNumber(section, codeSize, pointerBytes);
  section.insert(section.end(), program.begin(), program.end());
  closeEntry(section, start, pointerBytes);
  return start + 8;
}

size_t appendFunctionEntry(const Target &target, size_t commonEntry, bool hasPersonality, uint32_t codeSize,
                           std::span<const uint8_t> program, std::vector<uint8_t> &section) {
  const size_t start = section.size();
  section.resize(start + 16); // The length and three fields.
  section.push_back(hasPersonality ? 4 : 0);
  section.resize(section.size() + section.back());
  storeNumber(&section[start + 4], start + 4 - commonEntry, 4);
  storeNumber(&section[start + 12], codeSize, 4);
  section.insert(section.end(), program.begin(), program.end());
  closeEntry(section, start, target.machine().pointer.bytes());
  return start + 8;
}

} // namespace pleat

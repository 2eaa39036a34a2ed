#include "emit/unwind.h"

#include "emit/bytes.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;

/// Offsets of saved registers are stated as multiples of this.
constexpr int dataAlignment = -4;
/// Three instructions hold an operand below this in their own low bits.
constexpr unsigned packedLimit = 64;
constexpr unsigned maxLeb128Bytes = 10;

void appendUnsigned(std::vector<uint8_t> &bytes, uint64_t number) {
  uint8_t buffer[maxLeb128Bytes];
  bytes.insert(bytes.end(), buffer, buffer + llvm::encodeULEB128(number, buffer));
}

void appendSigned(std::vector<uint8_t> &bytes, int64_t number) {
  uint8_t buffer[maxLeb128Bytes];
  bytes.insert(bytes.end(), buffer, buffer + llvm::encodeSLEB128(number, buffer));
}

void appendFrameAddress(std::vector<uint8_t> &bytes, unsigned dwarfNumber, int32_t offset) {
  assert(offset >= 0);
  bytes.push_back(DW_CFA_def_cfa);
  appendUnsigned(bytes, dwarfNumber);
  appendUnsigned(bytes, offset);
}

void appendSaved(std::vector<uint8_t> &bytes, unsigned dwarfNumber, int32_t offset) {
  assert(offset % dataAlignment == 0);
  if (dwarfNumber < packedLimit && offset <= 0) {
    bytes.push_back(DW_CFA_offset | dwarfNumber);
    appendUnsigned(bytes, offset / dataAlignment);
    return;
  }
  bytes.push_back(DW_CFA_offset_extended_sf);
  appendUnsigned(bytes, dwarfNumber);
  appendSigned(bytes, offset / dataAlignment);
}

/// Pads the entry that begins at `start`, and fills in its length.
void closeEntry(std::vector<uint8_t> &section, size_t start, unsigned alignment) {
  section.resize(llvm::alignTo(section.size(), alignment), DW_CFA_nop);
  storeNumber(&section[start], section.size() - start - 4, 4);
}

} // namespace

void UnwindProgram::advanceTo(uint32_t offset) {
  assert(offset >= offset_);
  const uint32_t distance = offset - std::exchange(offset_, offset);
  if (distance == 0)
    return;
  if (distance < packedLimit) {
    bytes_.push_back(DW_CFA_advance_loc | distance);
    return;
  }
  const unsigned size = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
  bytes_.push_back(size == 1 ? DW_CFA_advance_loc1 : size == 2 ? DW_CFA_advance_loc2 : DW_CFA_advance_loc4);
  appendNumber(bytes_, distance, size);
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
  case UnwindKind::Restored:
    const unsigned dwarfNumber = dwarfNumberIn(target_, node);
    if (dwarfNumber < packedLimit)
      return bytes_.push_back(DW_CFA_restore | dwarfNumber);
    bytes_.push_back(DW_CFA_restore_extended);
    return appendUnsigned(bytes_, dwarfNumber);
  }
}

void appendCommonEntry(const Target &target, std::vector<uint8_t> &section) {
  assert(section.empty());
  const Machine &machine = target.machine();
  const bool isPushed = machine.linkRegister == Register::None;
  const unsigned returnAddress =
      isPushed ? machine.returnAddressDwarfNumber : target.info(machine.linkRegister).dwarfNumber;
  const int pushedBytes = isPushed ? static_cast<int>(machine.pointer.bytes()) : 0;
  assert(returnAddress <= UINT8_MAX);

  section.resize(8);                                  // The length, and the 0 that marks a common entry.
  section.insert(section.end(), {1, 'z', 'R', '\0'}); // The version, and what the augmentation holds.
  appendUnsigned(section, 1);                         // Code alignment.
  appendSigned(section, dataAlignment);
  section.push_back(returnAddress);
  appendUnsigned(section, 1); // The augmentation: how entries state their function's address.
  section.push_back(DW_EH_PE_pcrel | DW_EH_PE_sdata4);
  appendFrameAddress(section, target.info(machine.stackPointer).dwarfNumber, pushedBytes);
  if (isPushed)
    appendSaved(section, returnAddress, -pushedBytes);
  closeEntry(section, 0, machine.pointer.bytes());
}

size_t appendFunctionEntry(const Target &target, uint32_t codeSize, std::span<const uint8_t> program,
                           std::vector<uint8_t> &section) {
  const size_t start = section.size();
  section.resize(start + 17);                     // The length, three fields and an empty augmentation.
  storeNumber(&section[start + 4], start + 4, 4); // The way back to the common entry.
  storeNumber(&section[start + 12], codeSize, 4);
  section.insert(section.end(), program.begin(), program.end());
  closeEntry(section, start, target.machine().pointer.bytes());
  return start + 8;
}

} // namespace pleat

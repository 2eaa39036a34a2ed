// The contents of .eh_frame, in the format of the Linux Standard Base, and of .debug_frame, in DWARF's.
#pragma once

#include "emit/shrinking.h"
#include "target/machine.h"

namespace pleat {

/// Offsets of saved registers are stated as multiples of this.
inline constexpr int unwindDataAlignment = -4;

/// Translates one function's Unwind nodes into DWARF call frame instructions.
class UnwindProgram {
public:
  /// An advance across one of the points is left to the linker, and is noted in `distances`.
  UnwindProgram(const Target &target, std::vector<uint8_t> &bytes, const ShrinkPoints &points,
                std::vector<CodeDistance> &distances)
      : target_(target), bytes_(bytes), points_(points), distances_(distances) {}
  /// The node holds from this offset in the function on. Offsets must not decrease.
  void add(const Node &node, uint32_t offset);
  void add(std::span<const uint8_t> instructions, uint32_t offset);

private:
  void advanceTo(uint32_t offset);

  const Target &target_;
  std::vector<uint8_t> &bytes_;
  const ShrinkPoints &points_;
  std::vector<CodeDistance> &distances_;
  uint32_t offset_ = 0;
};

/// Adds a CIE, which functions share, and which gives the state on entry. Returns the offset of the field
/// that is to hold the 32-bit distance to a pointer to the personality routine, if there is one.
size_t appendCommonEntry(const Target &target, bool hasPersonality, uint8_t signingKey,
                         std::vector<uint8_t> &section);

/// Adds a function's FDE. Returns the offset of the field that is to hold the 32-bit distance from itself to
/// the function.
size_t appendFunctionEntry(const Target &target, size_t commonEntry, bool hasPersonality, uint32_t codeSize,
                           std::span<const uint8_t> program, std::vector<uint8_t> &section);
/// How far after that field lie those for the function's size and for the distance to its exception table.
inline constexpr size_t codeSizeFieldOffset = 4, exceptionTableFieldOffset = 9;
/// How far after that field the program starts.
inline size_t unwindProgramOffset(bool hasPersonality) {
  return exceptionTableFieldOffset + (hasPersonality ? 4 : 0);
}

/// The same two for .debug_frame. The offset is that of the field for the function's address. The offset of
/// the CIE goes into the four bytes before it, and the function's size, as wide as an address, follows it.
void appendCommonFrame(const Target &target, std::vector<uint8_t> &section);
size_t appendFunctionFrame(const Target &target, uint32_t codeSize, std::span<const uint8_t> program,
                           std::vector<uint8_t> &section);

inline unsigned dwarfNumberIn(const Target &target, const Node &unwind) {
  return target.info(static_cast<Register>(unwind.index())).dwarfNumber;
}

} // namespace pleat

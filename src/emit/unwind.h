// The contents of .eh_frame, in the format of the Linux Standard Base.
#pragma once

#include "target/machine.h"

namespace pleat {

/// Translates one function's Unwind nodes into DWARF call frame instructions.
class UnwindProgram {
public:
  UnwindProgram(const Target &target, std::vector<uint8_t> &bytes) : target_(target), bytes_(bytes) {}
  /// The node holds from this offset in the function on. Offsets must not decrease.
  void add(const Node &node, uint32_t offset);

private:
  void advanceTo(uint32_t offset);

  const Target &target_;
  std::vector<uint8_t> &bytes_;
  uint32_t offset_ = 0;
};

/// Starts the section with the entry that all functions share: the state just after a call.
void appendCommonEntry(const Target &target, std::vector<uint8_t> &section);

/// Returns the offset of the field that is to hold the 32-bit distance from itself to the function.
size_t appendFunctionEntry(const Target &target, uint32_t codeSize, std::span<const uint8_t> program,
                           std::vector<uint8_t> &section);

inline unsigned dwarfNumberIn(const Target &target, const Node &unwind) {
  return target.info(static_cast<Register>(unwind.index())).dwarfNumber;
}

} // namespace pleat

// Writes terms as DWARF expressions, given what the registers and slots hold at one instruction.
//
//   %a is in r3                  DW_OP_reg3
//   add.i32 %a, 1                DW_OP_breg3 +1, DW_OP_stack_value
//   zext.i64 %a                  DW_OP_breg3 +0, DW_OP_constu 0xffffffff, DW_OP_and, DW_OP_stack_value
//
// DWARF computes in words. So a narrow value on its stack has garbage above it, as it has in a register, and
// is extended only for an operation that would see that.
#pragma once

#include "debug/contents.h"

namespace pleat {

class DebugExpressions {
public:
  DebugExpressions(const Target &target, DebugContents &contents)
      : target_(target), contents_(contents), wordBits_(target.machine().pointer.bits()) {}

  void start(const FunctionDebugInfo &info, unsigned dwarfVersion);

  /// Says where the variable is, given the meaning of each of its pieces. The result may be empty.
  void writeLocation(std::span<const FunctionDebugInfo::Piece> pieces, std::span<const uint32_t> meanings,
                     uint32_t scope);
  /// Computes a value in the frame of a function whose call is under way.
  void writeDuringCall(DebugTermId term, uint32_t scope);

  // The last result.
  std::vector<uint8_t> bytes;
  SymbolId symbol;                       ///< As in FunctionDescription::Expression.
  std::vector<DebugContents::Home> used; ///< It holds for as long as these do not change.
  std::vector<uint32_t> missed;          ///< It might be better once one of these values has a home.
  bool needsFrame = false;               ///< It depends on whether the frame is there.

private:
  void reset(bool isDuringCall, uint32_t scope);
  /// Takes back what `write` has written, unless it returns true.
  bool attempt(auto write);
  void addPart(uint32_t size, auto write);
  void addValue(DebugTermId term, uint32_t skipped, uint32_t size);
  DebugContents::Home homeOf(const DebugTerm &resident, unsigned bits, bool mustBeGeneral);

  // All of these return false if the term is not available.
  /// Writes a location for `size` bytes of the term, after its lowest `skipped`.
  bool locate(DebugTermId id, uint32_t skipped, uint32_t size);
  /// Pushes the sum of the two, of which the low `bits` bits are right.
  bool push(DebugTermId id, unsigned bits, int64_t addend = 0);
  bool pushOperation(const DebugTerm &term, unsigned bits);
  bool pushExtended(DebugTermId id, bool isSigned);
  bool pushFrameAddress(StackObjectId object, int64_t offset);

  void addRegister(uint8_t shortCode, uint8_t longCode, Register reg);
  void addNumber(int64_t number);
  void addOffset(int64_t offset);
  void addLoad(unsigned size);
  void addLiteral(const DebugTerm &constant, uint32_t skipped, uint32_t size);

  const Target &target_;
  DebugContents &contents_;
  const unsigned wordBits_;
  const FunctionDebugInfo *info_ = nullptr;
  uint8_t entryValueCode_ = 0;
  bool isDuringCall_ = false, isInlined_ = false;
  int budget_ = 0;
  uint32_t gap_ = 0, parts_ = 0; ///< The unknown bytes that are not yet written, and the pieces that are.
  size_t lastPiece_ = 0;         ///< Where the last DW_OP_piece is.
};

} // namespace pleat

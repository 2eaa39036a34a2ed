// What x86-64's description cannot say: prefixes, ModRM and SIB bytes, the syntax of an address, and padding.
// Among equivalent encodings it picks the one that an assembler would, so objects and assembly agree.
//
//   addq $8, 16(%r12)   ->   49 (REX.W and B)  83 (opcode)  44 (ModRM)  24 (SIB)  10 (displacement)  08
#include "hooks.h"
#include "intel_syntax.h"
#include "ir/error.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat::x86 {
namespace {

using namespace llvm::ELF;

/// The fields of `hookEncoding`, which formats.td explains. The trailer takes up the rest.
enum EncodingField : uint8_t {
  Prefix,
  Map,
  Opcode,
  OperandBits,
  RegOperand,
  RmOperand,
  OpcodeOperand,
  Digit,
  IfByteImmediate,
  IfAccumulator,
  IfOne,
  IsRelaxable,
  Scheme,
  IfReversed,
  ThirdOperand,
  ImmediateOperand,
  EvexOperandBits,
  DisplacementUnit,
  BaseOperand,
  IndexOperand,
  Trailer,
};

enum EncodingScheme : uint8_t { Legacy, Vex128, Vex256, Evex128, Evex256, Evex512 };
enum Rex : uint8_t { RexB = 0x41, RexX = 0x42, RexR = 0x44, RexW = 0x48, PlainRex = 0x40 };
enum Mod : uint8_t { NoDisplacement, Displacement8, Displacement32, Direct };
/// The number 4 in ModRM.rm says that a SIB byte follows, and in SIB.index that there is no index.
constexpr unsigned escapeToSib = 4, noIndexRegister = 4;
/// With NoDisplacement, 5 in ModRM.rm means RIP, and in SIB.base that there is no base.
constexpr unsigned noBaseRegister = 5;
/// Which of a general register's names is that of its low byte.
constexpr unsigned byteName = 3;

/// A symbol alone is reached from RIP even if its address is absolute, since that takes a byte less.
bool isRipRelative(const Instruction &instruction) {
  const Value *address = instruction.slots + instruction.form.addressSlot;
  if (!address[anchorSlot] || address[baseSlot] || address[indexSlot])
    return false;
  const Reference *reference = instruction.referenceAt(instruction.form.addressSlot + anchorSlot);
  return !reference || reference->isRelative ||
         reference->suffix.empty(); // Else it is an offset in a segment.
}

/// Gathers an instruction's parts and then writes them. Only the prefixes depend on the encoding scheme.
class Encoder {
public:
  Encoder(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields)
      : instruction_(instruction), encoding_(instruction.encoding()), fields_(fields), start_(bytes),
        next_(bytes), opcode_(encoding_[Opcode]), reg_(encoding_[Digit]) {}

  unsigned encode() {
    gatherOperands();
    if (immediateBytes_ != 0 && !immediateIsSymbolic_)
      shortenImmediate();
    if (immediateBytes_ != 0)
      useAccumulator();

    const unsigned firstField = fields_.count;
    if (hasSecondByte_ && rex_ != 0)
      throw CompileError("an instruction with a REX prefix cannot name AH, BH, CH or DH");
    if (encoding_[Scheme] == Legacy)
      writePrefixes();
    else if (needsEvex())
      writeEvex();
    else
      writeVex();
    write(opcode_);
    if (rmKind_ == RmKind::Register)
      writeTriple(Direct, reg_, rm_);
    else if (rmKind_ == RmKind::Memory)
      writeAddress();
    else if (encoding_[IndexOperand] != noIndex)
      writeVectorAddress();
    else if (encoding_[RegOperand] != noIndex && encoding_[Scheme] != Legacy) // The source is register 0.
      writeTriple(Direct, reg_, 0);
    else if (encoding_[RegOperand] != noIndex) // The trailer spells out the address.
      writeTriple(NoDisplacement, reg_, escapeToSib);
    if (rmKind_ == RmKind::Memory && instruction_.form.labelSlot != noIndex)
      return appendCall(firstField);
    if (immediateIsSymbolic_)
      writeSymbol(immediateSlot_, immediateBytes_, immediateRelocation_);
    else
      writeNumber(immediate_, immediateBytes_);
    for (const uint32_t byte : encoding_.subspan(Trailer))
      write(byte);

    for (unsigned field = firstField; field < fields_.count; ++field)
      fields_.fields[field].origin = size();
    return size();
  }

private:
  enum class RmKind : uint8_t { None, Register, Memory };

  /// Finishes a form that is two instructions, as for thread-local variables. The first has been written. The
  /// second is a call, which consists of the trailer and the label.
  unsigned appendCall(unsigned firstField) {
    for (unsigned field = firstField; field < fields_.count; ++field)
      fields_.fields[field].origin = size();
    if (immediateBytes_ == 0) // A label without bytes marks the start of the call.
      writeSymbol(immediateSlot_, 0, 0);
    for (const uint32_t byte : encoding_.subspan(Trailer))
      write(byte);
    if (immediateBytes_ != 0)
      writeSymbol(immediateSlot_, immediateBytes_, relaxedCall());
    return fields_.fields[fields_.count - 1].origin = size();
  }

  /// GNU ld knows a call of __tls_get_addr through the table only by the relocation that assemblers give it.
  uint32_t relaxedCall() const {
    const Reference *callee = instruction_.referenceAt(immediateSlot_);
    return callee && callee->relocation == R_X86_64_GOTPCREL ? R_X86_64_GOTPCRELX : 0;
  }

  void gatherOperands() {
    if (encoding_[OperandBits] == 64)
      rex_ = RexW;
    unsigned position = 0;
    for (const Operand &operand : instruction_.operands()) {
      const unsigned slot = Instruction::slotOf(operand);
      switch (operand.kind) {
      case Operand::Kind::Register: gatherRegister(operand, position, slot); break;
      case Operand::Kind::Address: gatherAddress(); break;
      case Operand::Kind::Condition: opcode_ += instruction_.conditionAt(slot).encoding; break;
      case Operand::Kind::Immediate:
      case Operand::Kind::Label: gatherImmediate(operand, slot); break;
      }
      ++position;
    }
  }

  void gatherRegister(const Operand &operand, unsigned position, unsigned slot) {
    const unsigned number = instruction_.registerAt(slot).encoding;
    if (position == encoding_[RegOperand])
      reg_ = extend(number, RexR);
    if (position == encoding_[RmOperand]) {
      rm_ = extend(number, RexB);
      rmKind_ = RmKind::Register;
    }
    if (position == encoding_[OpcodeOperand])
      opcode_ += extend(number, RexB) & 7;
    if (position == encoding_[ThirdOperand])
      third_ = number;
    if (position == encoding_[BaseOperand]) {
      rm_ = extend(number, RexB);
      hasBase_ = true;
    }
    if (position == encoding_[IndexOperand])
      index_ = extend(number, RexX);
    if (instruction_.form.masking != Form::Masking::None && position + 1 == instruction_.form.operands.count)
      mask_ = number;
    else if (isMask(operand.type) && encoding_[Scheme] >= Evex128 && position != encoding_[RegOperand] &&
             position != encoding_[RmOperand])
      mask_ = number;
    if (position == encoding_[ImmediateOperand]) {
      immediate_ = number << 4;
      immediateBytes_ = 1;
    }
    // Without REX, these numbers are AH, CH, DH and BH.
    if (instruction_.registerAt(slot).registerClass == noIndex)
      hasSecondByte_ = true;
    else if (number >= 4 && operand.detail == byteName)
      rex_ |= PlainRex;
  }

  void gatherAddress() {
    const unsigned address = instruction_.form.addressSlot;
    rmKind_ = RmKind::Memory;
    hasBase_ = static_cast<bool>(instruction_.slots[address + baseSlot]);
    if (hasBase_)
      rm_ = extend(instruction_.registerAt(address + baseSlot).encoding, RexB);
    hasIndex_ = static_cast<bool>(instruction_.slots[address + indexSlot]);
    if (hasIndex_) {
      const unsigned number = instruction_.registerAt(address + indexSlot).encoding;
      assert(number != noIndexRegister && "the stack pointer cannot be an index");
      index_ = extend(number, RexX);
    }
  }

  void gatherImmediate(const Operand &operand, unsigned slot) {
    const ImmediateKind &kind = instruction_.target.immediates[operand.detail];
    if (!kind.names.empty()) { // A scale or a way of rounding, which has no byte of its own.
      choice_ = static_cast<int>(instruction_.numberAt(slot) & 3);
      return;
    }
    const bool isLabel = operand.kind == Operand::Kind::Label;
    immediateSlot_ = slot;
    immediateBytes_ = (kind.bits + (isLabel ? 0 : 7)) / 8;
    immediateIsSymbolic_ = isLabel || instruction_.referenceAt(slot) != nullptr;
    if (!immediateIsSymbolic_)
      immediate_ = llvm::SignExtend64(instruction_.numberAt(slot), immediateBytes_ * 8);
    else if (!isLabel && kind.min == 0)
      immediateRelocation_ = R_X86_64_32;
  }

  void shortenImmediate() {
    if (encoding_[IfOne] != 0 && immediate_ == 1) {
      opcode_ = encoding_[IfOne];
      immediateBytes_ = 0;
    } else if (encoding_[IfByteImmediate] != 0 && llvm::isInt<8>(immediate_)) {
      opcode_ = encoding_[IfByteImmediate];
      immediateBytes_ = 1;
    }
  }

  void useAccumulator() {
    if (encoding_[IfAccumulator] != 0 && opcode_ == encoding_[Opcode] && rmKind_ == RmKind::Register &&
        rm_ == 0) {
      opcode_ = encoding_[IfAccumulator];
      rmKind_ = RmKind::None;
    }
  }

  /// Copies bit 3 of a register's number to the given bit of REX, and returns the number.
  unsigned extend(unsigned number, Rex bit) {
    if ((number & 8) != 0)
      rex_ |= bit;
    return number;
  }

  void writePrefixes() {
    if (encoding_[OperandBits] == 16)
      write(0x66);
    if (encoding_[Prefix] != 0)
      write(encoding_[Prefix]);
    if (rex_ != 0)
      write(rex_);
    if (encoding_[Map] != 0)
      write(0x0f);
    if (encoding_[Map] > 1)
      write(encoding_[Map] == 2 ? 0x38 : 0x3a);
  }

  unsigned impliedPrefix() const {
    const uint32_t prefix = encoding_[Prefix];
    return prefix == 0x66 ? 1 : prefix == 0xf3 ? 2 : prefix == 0xf2 ? 3 : 0;
  }

  /// An instruction that has both encodings takes VEX wherever that will do.
  bool needsEvex() const {
    return encoding_[Scheme] >= Evex128 || mask_ != 0 || instruction_.form.broadcastLanes != 0 ||
           (reg_ | rm_ | third_) >= 16;
  }

  void writeEvex() {
    const Form &form = instruction_.form;
    const bool hasVectorIndex = encoding_[IndexOperand] != noIndex, rounds = choice_ >= 0 && !hasVectorIndex;
    const unsigned scheme = encoding_[Scheme];
    const unsigned length = rounds ? choice_ : scheme - (scheme >= Evex128 ? Evex128 : Vex128);
    const bool clears = form.masking == Form::Masking::Zeroing && !isMask(instruction_.operands()[0].type);
    const unsigned rxb = (rex_ & 7) | (rmKind_ == RmKind::Register && rm_ >= 16 ? 2 : 0);
    write(0x62);
    write((~rxb & 7) << 5 | (~reg_ & 16) | encoding_[Map]);
    write((encoding_[EvexOperandBits] == 64 ? 0x80 : 0) | (~third_ & 15) << 3 | 4 | impliedPrefix());
    write((clears ? 0x80 : 0) | length << 5 | (rounds || form.broadcastLanes != 0 ? 0x10 : 0) |
          (~(hasVectorIndex ? index_ : third_) & 16) >> 1 | mask_);
    // A short displacement counts in units of the access.
    for (const Operand &operand : instruction_.operands())
      if (operand.kind == Operand::Kind::Address)
        displacementUnit_ = static_cast<int32_t>(
            encoding_[DisplacementUnit] != 0 ? encoding_[DisplacementUnit] : operand.type.bytes());
  }

  void writeVectorAddress() {
    const bool needsZero = hasBase_ && (rm_ & 7) == noBaseRegister;
    writeTriple(needsZero ? Displacement8 : NoDisplacement, reg_, escapeToSib);
    writeTriple(std::max(choice_, 0), index_, hasBase_ ? rm_ : noBaseRegister);
    writeNumber(0, !hasBase_ ? 4 : needsZero ? 1 : 0);
  }

  void writeVex() {
    if (encoding_[IfReversed] != 0 && rmKind_ == RmKind::Register && rex_ == RexB) {
      opcode_ = encoding_[IfReversed];
      std::swap(reg_, rm_);
      rex_ = RexR;
    }

    const unsigned last = (~third_ & 15) << 3 | (encoding_[Scheme] == Vex256 ? 4 : 0) | impliedPrefix();
    const unsigned invertedRxb = (~rex_ & 7) << 5;
    if (encoding_[Map] == 1 && (rex_ & ~RexR) == 0) {
      write(0xc5);
      write((invertedRxb & 0x80) | last);
      return;
    }
    write(0xc4);
    write(invertedRxb | encoding_[Map]);
    write((encoding_[OperandBits] == 64 ? 0x80 : 0) | last);
  }

  void writeAddress() {
    const unsigned anchor = instruction_.form.addressSlot + anchorSlot;
    const Reference *reference = instruction_.referenceAt(anchor);
    if (isRipRelative(instruction_)) {
      writeTriple(NoDisplacement, reg_, noBaseRegister);
      return writeSymbol(anchor, 4, ripRelocation(*reference));
    }
    assert((!reference || !reference->isRelative) && "RIP goes with no other register");

    int32_t displacement = instruction_.displacement();
    Mod mod = Displacement32;
    const int32_t units = displacement >> std::countr_zero<uint32_t>(displacementUnit_);
    if (hasBase_ && !reference && llvm::isInt<8>(units) && units * displacementUnit_ == displacement) {
      mod = displacement == 0 && (rm_ & 7) != noBaseRegister ? NoDisplacement : Displacement8;
      displacement = units;
    }

    if (hasBase_ && !hasIndex_ && (rm_ & 7) != escapeToSib) {
      writeTriple(mod, reg_, rm_);
    } else {
      writeTriple(hasBase_ ? mod : NoDisplacement, reg_, escapeToSib);
      writeTriple(hasIndex_ ? instruction_.scaleLog2() : 0, index_, hasBase_ ? rm_ : noBaseRegister);
    }
    if (reference)
      writeSymbol(anchor, 4, 0);
    else
      writeNumber(displacement, mod == Displacement32 ? 4 : mod == Displacement8 ? 1 : 0);
  }

  uint32_t ripRelocation(const Reference &reference) const {
    if (!reference.isRelative)
      return R_X86_64_PC32;
    if (reference.relocation == R_X86_64_GOTPCREL && encoding_[IsRelaxable] != 0 &&
        encoding_[OperandBits] >= 32)
      return rex_ != 0 ? R_X86_64_REX_GOTPCRELX : R_X86_64_GOTPCRELX;
    return 0;
  }

  uint8_t size() const { return static_cast<uint8_t>(next_ - start_); }
  void write(unsigned byte) { *next_++ = static_cast<uint8_t>(byte); }
  /// A ModRM or a SIB byte.
  void writeTriple(unsigned top, unsigned middle, unsigned bottom) {
    write(top << 6 | (middle & 7) << 3 | (bottom & 7));
  }
  void writeNumber(int64_t number, unsigned bytes) {
    llvm::support::endian::write64le(next_, number);
    next_ += bytes;
  }
  void writeSymbol(unsigned slot, unsigned bytes, uint32_t relocation) {
    fields_.add({static_cast<uint8_t>(slot), size(), static_cast<uint8_t>(bytes), 0, relocation});
    writeNumber(0, bytes);
  }

  const Instruction &instruction_;
  const std::span<const uint32_t> encoding_;
  SymbolFields &fields_;
  uint8_t *const start_;
  uint8_t *next_;

  unsigned opcode_;
  unsigned rex_ = 0;
  bool hasSecondByte_ = false;
  unsigned reg_;
  unsigned third_ = 0;
  unsigned mask_ = 0;
  int choice_ = -1; ///< The scale or rounding mode that a named immediate gives, if there is one.
  int32_t displacementUnit_ = 1;
  RmKind rmKind_ = RmKind::None;
  unsigned rm_ = 0; ///< The register, or the base.
  unsigned index_ = noIndexRegister;
  bool hasBase_ = false, hasIndex_ = false;

  unsigned immediateSlot_ = 0, immediateBytes_ = 0;
  bool immediateIsSymbolic_ = false;
  int64_t immediate_ = 0;
  uint32_t immediateRelocation_ = 0;
};

unsigned encode(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) {
  return Encoder(instruction, bytes, fields).encode();
}

/// Most of these have a longer displacement than an assembler would choose, so assembly cannot spell them.
std::string_view longestNop(size_t room) {
  constexpr size_t longest = 10;
  static constexpr char nops[longest + 1][longest] = {
      "",
      "\x90",
      "\x66\x90",
      "\x0f\x1f\x00",
      "\x0f\x1f\x40",
      "\x0f\x1f\x44",
      "\x66\x0f\x1f\x44",
      "\x0f\x1f\x80",
      "\x0f\x1f\x84",
      "\x66\x0f\x1f\x84",
      "\x66\x2e\x0f\x1f\x84",
  }; // Each ends with zeros, up to its size.
  const size_t size = std::min(room, longest);
  return {nops[size], size};
}

/// Leaves out the parts that the address lacks: "(%rax)", "8(,%rcx,4)", "name(%rip)".
void printAddress(const Instruction &instruction, std::string_view displacement, std::string &text) {
  const unsigned address = instruction.form.addressSlot;
  const bool hasBase = static_cast<bool>(instruction.slots[address + baseSlot]);
  const bool hasIndex = static_cast<bool>(instruction.slots[address + indexSlot]);
  const auto appendRegister = [&](unsigned slot) {
    const Target &target = instruction.target;
    text += target.text(target.texts[instruction.registerAt(address + slot).names.first]);
  };

  if (!hasBase && !hasIndex) {
    text.append(displacement).append(isRipRelative(instruction) ? "(%rip)" : "");
    return;
  }
  if (displacement != "0")
    text += displacement;
  text += '(';
  if (hasBase)
    appendRegister(baseSlot);
  if (hasIndex) {
    text += ',';
    appendRegister(indexSlot);
    text += ',';
    text += "1248"[instruction.scaleLog2()];
  }
  text += ')';
}

/// Assemblers take a negative number for an unsigned byte, as in "pshufd $-1, %xmm0, %xmm0".
int64_t readImmediate(const ImmediateKind &kind, int64_t written) {
  const bool isUnsignedByte = kind.bits == 8 && kind.min == 0 && kind.multipleOf <= 1;
  return isUnsignedByte && llvm::isInt<8>(written) ? written & 0xff : written;
}

} // namespace

const Hooks &hooks() {
  static constexpr Hooks all{.encode = encode,
                             .longestNop = longestNop,
                             .printAddress = printAddress,
                             .immediatePrefix = "$",
                             .readImmediate = readImmediate,
                             .fromOtherDialect = fromIntelSyntax,
                             .toOtherDialect = toIntelSyntax};
  return all;
}

} // namespace pleat::x86

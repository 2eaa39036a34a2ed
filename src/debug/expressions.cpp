#include "debug/expressions.h"

#include "ir/bytes.h"
#include "ir/wrapping.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;
using TermKind = DebugTerm::Kind;

/// How many terms one part of an expression may look at.
constexpr int maxVisits = 40;

uint8_t codeOf(Op op) {
  switch (isUnsignedComparison(op) ? withOtherSignedness(op) : op) {
  case Op::Add: return DW_OP_plus;
  case Op::Sub: return DW_OP_minus;
  case Op::Mul: return DW_OP_mul;
  case Op::SDiv:
  case Op::UDiv: return DW_OP_div;
  case Op::URem: return DW_OP_mod;
  case Op::And: return DW_OP_and;
  case Op::Or: return DW_OP_or;
  case Op::Xor: return DW_OP_xor;
  case Op::Shl: return DW_OP_shl;
  case Op::LShr: return DW_OP_shr;
  case Op::AShr: return DW_OP_shra;
  case Op::Eq: return DW_OP_eq;
  case Op::Ne: return DW_OP_ne;
  case Op::SLt: return DW_OP_lt;
  case Op::SLe: return DW_OP_le;
  case Op::SGt: return DW_OP_gt;
  default: assert(op == Op::SGe || op == Op::UGe); return DW_OP_ge;
  }
}

} // namespace

void DebugExpressions::start(const FunctionDebugInfo &info, unsigned dwarfVersion) {
  info_ = &info;
  entryValueCode_ = dwarfVersion >= 5 ? DW_OP_entry_value : DW_OP_GNU_entry_value;
}

void DebugExpressions::reset(bool isDuringCall, uint32_t scope) {
  isInlined_ = info_->scopes[scope].isInlined;
  isDuringCall_ = isDuringCall;
  needsFrame = false;
  bytes.clear();
  symbol = {};
  used.clear();
  missed.clear();
  gap_ = parts_ = 0;
  budget_ = maxVisits;
}

bool DebugExpressions::attempt(auto write) {
  const size_t size = bytes.size(), usedCount = used.size();
  const SymbolId before = symbol;
  if (write())
    return true;
  bytes.resize(size);
  used.resize(usedCount);
  symbol = before;
  return false;
}

//===--- Operations ---===//

void DebugExpressions::addRegister(uint8_t shortCode, uint8_t longCode, Register reg) {
  const unsigned number = target_.info(reg).dwarfNumber;
  bytes.push_back(number < 32 ? shortCode + number : longCode);
  if (number >= 32)
    appendUnsigned(bytes, number);
}

void DebugExpressions::addNumber(int64_t number) {
  number = llvm::SignExtend64(number, wordBits_);
  if (number >= 0 && number < 32)
    return bytes.push_back(DW_OP_lit0 + number);
  bytes.push_back(number < 0 ? DW_OP_consts : DW_OP_constu);
  number < 0 ? appendSigned(bytes, number) : appendUnsigned(bytes, number);
}

void DebugExpressions::addOffset(int64_t offset) {
  if (offset > 0) {
    bytes.push_back(DW_OP_plus_uconst);
    appendUnsigned(bytes, offset);
  } else if (offset < 0) {
    addNumber(offset);
    bytes.push_back(DW_OP_plus);
  }
}

void DebugExpressions::addLoad(unsigned size) {
  bytes.push_back(8 * size == wordBits_ ? DW_OP_deref : DW_OP_deref_size);
  if (8 * size != wordBits_)
    bytes.push_back(size);
}

void DebugExpressions::addLiteral(const DebugTerm &constant, uint32_t skipped, uint32_t size) {
  bytes.push_back(DW_OP_implicit_value);
  appendUnsigned(bytes, size);
  for (uint32_t index = skipped; index < skipped + size; ++index)
    bytes.push_back(constant.kind == TermKind::Bytes ? info_->bytes[constant.immediate + index]
                                                     : constant.immediate >> std::min(8 * index, 63U));
}

//===--- Values on the stack ---===//

DebugContents::Home DebugExpressions::homeOf(const DebugTerm &resident, unsigned bits, bool mustBeGeneral) {
  const DebugContents::Home home =
      contents_.find(resident.immediate, llvm::divideCeil(bits, 8), mustBeGeneral);
  if (home == DebugContents::noHome)
    missed.push_back(resident.immediate);
  else
    used.push_back(home);
  return home;
}

bool DebugExpressions::pushFrameAddress(StackObjectId object, int64_t offset) {
  const FunctionDebugInfo::ObjectPlace &place = info_->objects[object];
  if (!place.isPlaced || !contents_.hasFrame())
    return false;
  if (place.base == Register::None)
    bytes.push_back(DW_OP_fbreg);
  else
    addRegister(DW_OP_breg0, DW_OP_bregx, place.base);
  appendSigned(bytes, wrappingSum(place.offset, offset));
  return true;
}

bool DebugExpressions::pushExtended(DebugTermId id, bool isSigned) {
  const DebugTerm &term = info_->terms[id];
  if (term.bits > wordBits_)
    return false;
  const uint64_t mask = llvm::maskTrailingOnes<uint64_t>(term.bits);
  if (term.kind == TermKind::Constant) {
    addNumber(isSigned ? llvm::SignExtend64(term.immediate, term.bits)
                       : static_cast<int64_t>(term.immediate & mask));
    return true;
  }
  if (!push(id, term.bits))
    return false;
  if (term.bits == wordBits_ || (!isSigned && (term.kind == TermKind::Load || isIntegerComparison(term.op))))
    return true;
  addNumber(isSigned ? wordBits_ - term.bits : static_cast<int64_t>(mask));
  bytes.push_back(isSigned ? DW_OP_shl : DW_OP_and);
  if (isSigned) {
    addNumber(wordBits_ - term.bits);
    bytes.push_back(DW_OP_shra);
  }
  return true;
}

bool DebugExpressions::pushOperation(const DebugTerm &term, unsigned bits) {
  const Op op = term.op;
  const unsigned operandBits = info_->terms[term.first].bits;
  if (resizesInteger(op))
    return op != Op::AnyExtend && pushExtended(term.first, op == Op::SignExtend);
  const bool isSigned = isSignedComparison(op) || isOneOf(op, {Op::SDiv, Op::SRem, Op::AShr});
  const bool seesUpperBits = isIntegerComparison(op) || isDivision(op) || op == Op::LShr || op == Op::AShr;
  // DWARF divides and compares words as signed.
  if (operandBits == wordBits_ && (op == Op::UDiv || isUnsignedComparison(op)))
    return false;
  if (!(seesUpperBits ? pushExtended(term.first, isSigned) : push(term.first, bits)) ||
      !(seesUpperBits || op == Op::Shl ? pushExtended(term.second, isSigned) : push(term.second, bits)))
    return false;
  if (op == Op::SRem)
    bytes.insert(bytes.end(), {DW_OP_over, DW_OP_over, DW_OP_div, DW_OP_mul, DW_OP_minus});
  else
    bytes.push_back(codeOf(op));
  return true;
}

bool DebugExpressions::push(DebugTermId id, unsigned bits, int64_t addend) {
  if (!id || bits > wordBits_ || bits > info_->terms[id].bits || --budget_ < 0)
    return false;
  const DebugTerm &term = info_->terms[id];
  const Node address{.immediate = term.immediate};
  switch (term.kind) {
  case TermKind::Node:
  case TermKind::Bytes: return false;
  case TermKind::Either:
    return attempt([&] { return push(term.first, bits, addend); }) || push(term.second, bits, addend);
  case TermKind::Join: return push(term.first, bits, addend);
  case TermKind::Constant: addNumber(wrappingSum(term.immediate, addend)); return true;
  case TermKind::StackAddress:
    needsFrame = true;
    return pushFrameAddress(StackObjectId(address.index()), wrappingSum(address.offset(), addend));
  case TermKind::Symbol:
    if (symbol || !bytes.empty())
      return false;
    symbol = address.symbol();
    addend = wrappingSum(addend, address.offset());
    break;
  case TermKind::Resident:
    if (const DebugContents::Home home = homeOf(term, bits, true); home < DebugContents::firstSlot) {
      addRegister(DW_OP_breg0, DW_OP_bregx, static_cast<Register>(home));
      appendSigned(bytes, addend);
      return true;
    } else if (home == DebugContents::noHome || !pushFrameAddress(contents_.slotAt(home), 0)) {
      return false;
    }
    addLoad(llvm::divideCeil(bits, 8));
    break;
  case TermKind::OnEntry: {
    // From an inlined frame, gdb 13 works out the caller's argument in the wrong frame.
    if (isInlined_)
      return false;
    const size_t size = bytes.size() + 1;
    bytes.insert(bytes.end(), {entryValueCode_, 0});
    addRegister(DW_OP_reg0, DW_OP_regx, static_cast<Register>(term.immediate));
    bytes[size] = bytes.size() - size - 1;
    break;
  }
  case TermKind::Load:
    if ((isDuringCall_ && term.immediate == 0) || !push(term.first, wordBits_))
      return false;
    addLoad(llvm::divideCeil(std::min(term.bits, wordBits_), 8));
    break;
  case TermKind::Operation:
    if (resizesInteger(term.op) && bits <= info_->terms[term.first].bits)
      return push(term.first, bits, addend);
    if (term.op == Op::Add && info_->terms[term.second].kind == TermKind::Constant)
      return push(term.first, bits, wrappingSum(addend, info_->terms[term.second].immediate));
    if (!pushOperation(term, bits))
      return false;
  }
  addOffset(addend);
  return true;
}

void DebugExpressions::writeDuringCall(DebugTermId term, uint32_t scope) {
  reset(true, scope);
  attempt([&] { return term && push(term, info_->terms[term].bits); });
}

//===--- Locations ---===//

bool DebugExpressions::locate(DebugTermId id, uint32_t skipped, uint32_t size) {
  const unsigned bits = 8 * (skipped + size);
  if (!id || bits > info_->terms[id].bits || --budget_ < 0)
    return false;
  const DebugTerm &term = info_->terms[id];
  switch (term.kind) {
  case TermKind::Either:
    return attempt([&] { return locate(term.first, skipped, size); }) || locate(term.second, skipped, size);
  case TermKind::Join: return locate(term.first, skipped, size);
  case TermKind::Load: return push(term.first, wordBits_, skipped);
  case TermKind::Operation:
    if (resizesInteger(term.op) && bits <= info_->terms[term.first].bits)
      return locate(term.first, skipped, size);
    break;
  case TermKind::Constant:
    if (bits <= wordBits_)
      break;
    [[fallthrough]];
  case TermKind::Bytes: addLiteral(term, skipped, size); return true;
  case TermKind::Resident: {
    const DebugContents::Home home = homeOf(term, bits, skipped != 0);
    if (home >= DebugContents::firstSlot)
      return home != DebugContents::noHome && pushFrameAddress(contents_.slotAt(home), skipped);
    if (skipped != 0)
      break;
    addRegister(DW_OP_reg0, DW_OP_regx, static_cast<Register>(home));
    return true;
  }
  default: break;
  }
  if (!push(id, bits))
    return false;
  if (skipped != 0) {
    addNumber(int64_t{8} * skipped);
    bytes.push_back(DW_OP_shr);
  }
  bytes.push_back(DW_OP_stack_value);
  return true;
}

/// Adds a piece with the location that `write` gives, or else an unknown one.
void DebugExpressions::addPart(uint32_t size, auto write) {
  const auto endPiece = [&](uint32_t length) {
    lastPiece_ = bytes.size();
    bytes.push_back(DW_OP_piece);
    appendUnsigned(bytes, length);
  };
  budget_ = maxVisits;
  if (!attempt([&] {
        if (gap_ != 0)
          endPiece(gap_);
        return write();
      })) {
    gap_ += size;
    return;
  }
  parts_ += std::exchange(gap_, 0) != 0 ? 2 : 1;
  endPiece(size);
}

/// A value that the legalizer has split needs a piece for each part.
void DebugExpressions::addValue(DebugTermId term, uint32_t skipped, uint32_t size) {
  DebugTermId whole = term;
  while (whole && info_->terms[whole].op == Op::Truncate)
    whole = info_->terms[whole].first;
  if (!whole || info_->terms[whole].kind != TermKind::Join || info_->terms[whole].immediate % 8 != 0)
    return addPart(size, [&] { return locate(term, skipped, size); });
  const DebugTerm &join = info_->terms[whole];
  const uint32_t boundary = join.immediate / 8,
                 below = std::min(size, boundary - std::min(boundary, skipped));
  if (below != 0)
    addValue(join.first, skipped, below);
  if (below != size)
    addValue(join.second, skipped + below - boundary, size - below);
}

void DebugExpressions::writeLocation(std::span<const FunctionDebugInfo::Piece> pieces,
                                     std::span<const uint32_t> meanings, uint32_t scope) {
  reset(false, scope);
  for (size_t first = 0, end = 0; first < pieces.size(); first = end) {
    const FunctionDebugInfo::Meaning &meaning = info_->meanings[meanings[first]];
    uint32_t size = pieces[first].bytes;
    for (end = first + 1; end < pieces.size() && info_->areAlike(meanings[first], meanings[end]); ++end)
      size += pieces[end].bytes;
    const uint32_t skipped = pieces[first].offset - meaning.offset;
    if (!meaning.term || meaning.isAddress) {
      addPart(size, [&] { return push(meaning.term, wordBits_, skipped); });
      continue;
    }
    const uint32_t length = info_->terms[meaning.term].bits / 8, rest = length - std::min(length, skipped);
    const uint32_t known = size == 0 ? rest : std::min(size, rest);
    if (known != 0)
      addValue(meaning.term, skipped, known);
    if (size > known && !(meaning.isPadded && pieces.size() == 1 && parts_ == 1))
      gap_ += size - known;
  }
  if (parts_ == 1 && gap_ == 0) {
    bytes.resize(lastPiece_);
  } else if (parts_ != 0 && gap_ != 0) {
    bytes.push_back(DW_OP_piece);
    appendUnsigned(bytes, gap_);
  }
}

} // namespace pleat

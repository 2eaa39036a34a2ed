// Spares LLVM's bitcode reader the work that only an optimizer needs, which is a third of its time. The
// command is linked statically to LLVM 22, and the linker's --wrap sends the reader's calls here.
#include "read/bitcode/bits.h"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/ValueHandle.h>

/// Declares `name` as the replacement for a member function, and `original` as that function.
#define WRAP(Result, name, original, parameters, symbol)                                                     \
  Result name parameters asm("__wrap_" symbol);                                                              \
  Result original parameters asm("__real_" symbol)

namespace pleat {

using llvm::BitCodeAbbrevOp;
using llvm::BitstreamCursor;

WRAP(void, attachIfWanted, attach, (llvm::Instruction *, unsigned, llvm::MDNode *),
     "_ZN4llvm11Instruction11setMetadataEjPNS_6MDNodeE");

/// Each attachment is an entry in a hash table, and those about aliases are verified too.
void attachIfWanted(llvm::Instruction *instruction, unsigned kind, llvm::MDNode *node) {
  using Context = llvm::LLVMContext;
  if (!llvm::is_contained({Context::MD_tbaa, Context::MD_tbaa_struct, Context::MD_alias_scope,
                           Context::MD_noalias, Context::MD_range, Context::MD_nonnull, Context::MD_noundef,
                           Context::MD_align, Context::MD_loop},
                          kind))
    attach(instruction, kind, node);
}

WRAP(llvm::Error, enterOrSkipBlock, enterBlock, (BitstreamCursor *, unsigned, unsigned *),
     "_ZN4llvm15BitstreamCursor13EnterSubBlockEjPj");

/// Nothing depends on the order of a value's uses. A block's last bits are zeros, which read as its end.
llvm::Error enterOrSkipBlock(BitstreamCursor *cursor, unsigned block, unsigned *wordCount) {
  if (block != llvm::bitc::USELIST_BLOCK_ID || wordCount)
    return enterBlock(cursor, block, wordCount);
  unsigned words = 0;
  llvm::Error error = enterBlock(cursor, block, &words);
  const uint64_t end = cursor->GetCurrentBitNo() + uint64_t{words} * 32;
  if (error || words == 0 || end / 8 > cursor->SizeInBytes())
    return error;
  return cursor->JumpToBit(end - cursor->getAbbrevIDWidth());
}

/// The members of llvm::ValueHandleBase.
struct ValueHandle {
  static constexpr uintptr_t kindMask = 7;
  uintptr_t previousAndKind;
  ValueHandle *next;
  const llvm::Value *value;
};
static_assert(sizeof(ValueHandle) == sizeof(llvm::ValueHandleBase));

WRAP(void, trackUnlessInstruction, track, (ValueHandle *), "_ZN4llvm15ValueHandleBase12AddToUseListEv");
WRAP(void, trackCopyIfTracked, trackCopy, (ValueHandle *, ValueHandle **),
     "_ZN4llvm15ValueHandleBase20AddToExistingUseListEPPS0_");
WRAP(void, untrackIfTracked, untrack, (ValueHandle *), "_ZN4llvm15ValueHandleBase17RemoveFromUseListEv");

/// The reader watches each value, through a hash table, in case it is replaced; but it never replaces an
/// instruction while it watches. A handle that is in no list has no previous one.
void trackUnlessInstruction(ValueHandle *handle) {
  if (llvm::isa<llvm::Instruction>(handle->value))
    handle->previousAndKind &= ValueHandle::kindMask;
  else
    track(handle);
}

void trackCopyIfTracked(ValueHandle *handle, ValueHandle **list) {
  if (list)
    trackCopy(handle, list);
  else
    handle->previousAndKind &= ValueHandle::kindMask;
}

void untrackIfTracked(ValueHandle *handle) {
  if (handle->previousAndKind > ValueHandle::kindMask)
    untrack(handle);
}

namespace {

uint64_t readField(bitcode::Bits &bits, const BitCodeAbbrevOp &format) {
  if (format.isLiteral())
    return format.getLiteralValue();
  if (format.getEncoding() == BitCodeAbbrevOp::Fixed)
    return bits.fixed(format.getEncodingData());
  if (format.getEncoding() == BitCodeAbbrevOp::VBR)
    return bits.variable(format.getEncodingData());
  bits.hasFailed = true;
  return 0;
}

} // namespace

WRAP(llvm::Expected<unsigned>, readNumbers, readRecord,
     (BitstreamCursor *, unsigned, llvm::SmallVectorImpl<uint64_t> &, llvm::StringRef *),
     "_ZN4llvm15BitstreamCursor10readRecordEjRNS_15SmallVectorImplImEEPNS_9StringRefE");

/// A record of plain numbers, with no call for each. Text, blobs and damage are left to LLVM.
llvm::Expected<unsigned> readNumbers(BitstreamCursor *cursor, unsigned abbreviation,
                                     llvm::SmallVectorImpl<uint64_t> &fields, llvm::StringRef *blob) {
  using bitcode::plainWidth;
  bitcode::Bits bits(cursor->getBitcodeBytes(), cursor->GetCurrentBitNo());
  const size_t oldSize = fields.size();
  auto readArray = [&](auto readElement) {
    const uint64_t count = bits.variable(plainWidth);
    bits.hasFailed |= count > cursor->SizeInBytes();
    for (uint64_t index = 0; index < count && !bits.hasFailed; ++index)
      fields.push_back(readElement());
  };
  uint64_t code = 0;
  if (abbreviation == llvm::bitc::UNABBREV_RECORD) {
    code = bits.variable(plainWidth);
    readArray([&] { return bits.variable(plainWidth); });
  } else {
    llvm::Expected<const llvm::BitCodeAbbrev *> formats = cursor->getAbbrev(abbreviation);
    if (!formats)
      return formats.takeError();
    const unsigned count = (*formats)->getNumOperandInfos();
    code = readField(bits, (*formats)->getOperandInfo(0));
    for (unsigned index = 1; index < count; ++index) {
      const BitCodeAbbrevOp &format = (*formats)->getOperandInfo(index);
      if (index + 2 != count || format.isLiteral() || format.getEncoding() != BitCodeAbbrevOp::Array) {
        fields.push_back(readField(bits, format));
        continue;
      }
      const BitCodeAbbrevOp &element = (*formats)->getOperandInfo(++index);
      bits.hasFailed |= element.isLiteral();
      readArray([&] { return readField(bits, element); });
    }
  }
  if (bits.hasFailed) {
    fields.truncate(oldSize);
    return readRecord(cursor, abbreviation, fields, blob);
  }
  if (llvm::Error error = cursor->JumpToBit(bits.position))
    return error;
  return static_cast<unsigned>(code);
}

} // namespace pleat

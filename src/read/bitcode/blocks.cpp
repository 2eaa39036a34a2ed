#include "read/bitcode/blocks.h"

#include <llvm/Bitstream/BitCodes.h>

namespace pleat::bitcode {
namespace {

namespace bitc = llvm::bitc;
using Encoding = llvm::BitCodeAbbrevOp::Encoding;
using FieldKind = FieldFormat::Kind;

constexpr unsigned maxFieldWidth = 32;

FieldFormat readFormat(Bits &bits) {
  if (bits.fixed(1) != 0)
    return {FieldKind::Literal, bits.variable(8)};
  switch (const uint64_t encoding = bits.fixed(3)) {
  case Encoding::Fixed:
  case Encoding::VBR: {
    const uint64_t width = bits.variable(5);
    require(width <= maxFieldWidth && (encoding == Encoding::Fixed || width != 1));
    return {width == 0                    ? FieldKind::Literal
            : encoding == Encoding::Fixed ? FieldKind::Fixed
                                          : FieldKind::Variable,
            width};
  }
  case Encoding::Char6: return {FieldKind::Character};
  case Encoding::Array: return {FieldKind::Array};
  case Encoding::Blob: return {FieldKind::Blob};
  default: throw Declined();
  }
}

Abbreviation readAbbreviation(Bits &bits) {
  Abbreviation made;
  for (uint64_t left = bits.variable(5); left != 0; --left) {
    const FieldFormat format = readFormat(bits);
    if (format.kind < FieldKind::Array) {
      made.first.push_back(format);
      continue;
    }
    made.rest = format.kind;
    require(left == (format.kind == FieldKind::Array ? 2 : 1));
    if (format.kind == FieldKind::Array)
      made.element = readFormat(bits);
    break;
  }
  require(!made.first.empty() && made.element.kind < FieldKind::Array);
  return made;
}

inline uint64_t readField(Bits &bits, const FieldFormat &format) {
  switch (format.kind) {
  case FieldKind::Fixed: return bits.fixed(format.detail);
  case FieldKind::Variable: return bits.variable(format.detail);
  case FieldKind::Character: return llvm::BitCodeAbbrevOp::DecodeChar6(bits.fixed(6));
  default: return format.detail;
  }
}

} // namespace

void BlockReader::readSharedAbbreviations(Stream &stream, const BlockPlace &place) {
  BlockReader reader(stream, place);
  std::vector<Abbreviation> *list = nullptr;
  // A definition belongs to the kind that the last record before it names.
  for (bool hasMore = true; hasMore;) {
    hasMore = reader.next();
    require(list || reader.own_.empty());
    for (Abbreviation &abbreviation : std::exchange(reader.own_, {}))
      list->push_back(std::move(abbreviation));
    if (hasMore && !reader.inner && reader.code == bitc::BLOCKINFO_CODE_SETBID) {
      const uint64_t kind = reader.fields.take();
      require(kind != bitc::BLOCKINFO_BLOCK_ID && kind < Stream::blockKinds);
      list = &stream.abbreviations[kind];
    }
  }
}

bool BlockReader::next() {
  Bits bits(stream_.bytes, position_);
  inner = {};
  blob = {};
  uint64_t id = bits.fixed(place_.codeWidth);
  for (; id == bitc::DEFINE_ABBREV; id = bits.fixed(place_.codeWidth))
    own_.push_back(readAbbreviation(bits));
  if (id == bitc::ENTER_SUBBLOCK) {
    stepOverBlock(bits);
  } else if (id == bitc::UNABBREV_RECORD) {
    code = bits.variable(plainWidth);
    buffer_.clear();
    for (uint64_t &field : startArray(bits))
      field = bits.variable(plainWidth);
    fields = {buffer_};
  } else if (id == bitc::END_BLOCK) {
    // LLVM's reader goes by the records alone, so it would not notice a wrong length.
    bits.skipToWord();
    require(bits.position == place_.end);
  } else {
    const uint64_t index = id - bitc::FIRST_APPLICATION_ABBREV;
    require(index < shared_.size() + own_.size());
    readAbbreviated(bits, index < shared_.size() ? shared_[index] : own_[index - shared_.size()]);
  }
  position_ = bits.position;
  require(!bits.hasFailed && position_ <= place_.end);
  return id != bitc::END_BLOCK;
}

inline void BlockReader::stepOverBlock(Bits &bits) {
  const uint64_t kind = bits.variable(bitc::BlockIDWidth), width = bits.variable(bitc::CodeLenWidth);
  require(kind < Stream::blockKinds && width <= maxFieldWidth);
  bits.skipToWord();
  const uint64_t words = bits.fixed(bitc::BlockSizeWidth);
  inner = {static_cast<unsigned>(kind), static_cast<unsigned>(width), bits.position,
           bits.position + 32 * words};
  bits.position = inner.end;
}

inline llvm::MutableArrayRef<uint64_t> BlockReader::startArray(Bits &bits) {
  const uint64_t count = bits.variable(plainWidth);
  require(bits.position <= place_.end && count <= place_.end - bits.position);
  buffer_.resize_for_overwrite(buffer_.size() + count);
  return llvm::MutableArrayRef(buffer_).take_back(count);
}

inline void BlockReader::readAbbreviated(Bits &bits, const Abbreviation &abbreviation) {
  buffer_.resize_for_overwrite(abbreviation.first.size());
  for (uint64_t *field = buffer_.data(); const FieldFormat &format : abbreviation.first)
    *field++ = readField(bits, format);
  if (abbreviation.rest == FieldKind::Array) {
    for (const FieldFormat format = abbreviation.element; uint64_t &field : startArray(bits))
      field = readField(bits, format);
  } else if (abbreviation.rest == FieldKind::Blob) {
    const uint64_t size = bits.variable(plainWidth);
    bits.skipToWord();
    require(bits.position <= place_.end && size <= (place_.end - bits.position) / 8);
    blob = {reinterpret_cast<const char *>(stream_.bytes.data()) + bits.position / 8, size};
    bits.position += 8 * size;
    bits.skipToWord();
  }
  code = buffer_.front();
  fields = {llvm::ArrayRef(buffer_).drop_front()};
}

} // namespace pleat::bitcode

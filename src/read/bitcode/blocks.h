// The blocks and records of LLVM's bitstream format.
#pragma once

#include "read/bitcode/bits.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <vector>

namespace pleat::bitcode {

/// Thrown both for a rare construct and for damaged input. LLVM's reader then takes over, and either reads it
/// or reports the damage.
struct Declined {};

inline void require(bool condition) {
  if (!condition) [[unlikely]]
    throw Declined();
}

struct FieldFormat {
  enum class Kind : uint8_t { Literal, Fixed, Variable, Character, Array, Blob };
  Kind kind;
  uint64_t detail = 0; ///< The literal, or the width.
};

/// The formats of a record's code and of its first fields, and that of all the others.
struct Abbreviation {
  llvm::SmallVector<FieldFormat, 8> first;
  FieldFormat::Kind rest = FieldFormat::Kind::Literal; ///< An Array, a Blob, or nothing.
  FieldFormat element = {};
};

struct Stream {
  static constexpr unsigned blockKinds = 32;
  llvm::ArrayRef<uint8_t> bytes;
  std::array<std::vector<Abbreviation>, blockKinds> abbreviations = {}; ///< For every block of a kind.
};

/// Where a block's contents lie, in bits.
struct BlockPlace {
  unsigned kind = 0;
  unsigned codeWidth = 0;
  uint64_t start = 0, end = 0;

  explicit operator bool() const { return end != 0; }
};

/// Fields that are taken from the front.
class Fields {
public:
  Fields(llvm::ArrayRef<uint64_t> list = {}) : rest(list) {}
  bool empty() const { return rest.empty(); }
  size_t size() const { return rest.size(); }
  uint64_t take() {
    require(!empty());
    return rest.consume_front();
  }
  /// 0 if there is none.
  uint64_t takeOptional() { return empty() ? 0 : take(); }
  /// With its sign in the lowest bit.
  int64_t takeSigned() {
    const uint64_t field = take(), magnitude = field >> 1;
    return static_cast<int64_t>(field % 2 == 0 ? magnitude : field == 1 ? uint64_t{1} << 63 : -magnitude);
  }
  /// All the remaining fields, as the words of one integer.
  llvm::APInt takeInteger(unsigned bits) {
    llvm::SmallVector<uint64_t, 4> words{static_cast<uint64_t>(takeSigned())};
    while (!empty())
      words.push_back(takeSigned());
    return {bits, words};
  }
  void skip(uint64_t count) {
    require(count <= size());
    rest = rest.drop_front(count);
  }
  /// The bounds of a range of integers of this width.
  void skipRange(uint64_t bits) {
    const uint64_t wordCounts = bits > 64 ? take() : 0;
    skip(bits > 64 ? (wordCounts >> 32) + (wordCounts & 0xffffffff) : 2);
  }

  llvm::ArrayRef<uint64_t> rest;
};

/// Goes through the records of one block, and steps over the blocks within it.
class BlockReader {
public:
  BlockReader(const Stream &stream, const BlockPlace &place)
      : stream_(stream), shared_(stream.abbreviations[place.kind]), place_(place), position_(place.start) {}

  /// False at the end. Otherwise either `inner` is set, or `code`, `fields` and `blob` are.
  bool next();
  /// Reads a block of kind BLOCKINFO into the stream.
  static void readSharedAbbreviations(Stream &stream, const BlockPlace &place);

  BlockPlace inner;
  unsigned code = 0;
  Fields fields;
  llvm::StringRef blob;

private:
  void stepOverBlock(Bits &bits);
  void readAbbreviated(Bits &bits, const Abbreviation &abbreviation);
  /// Makes room for as many more fields as the stream says.
  llvm::MutableArrayRef<uint64_t> startArray(Bits &bits);

  const Stream &stream_;
  const std::vector<Abbreviation> &shared_;
  std::vector<Abbreviation> own_;
  BlockPlace place_;
  uint64_t position_;
  llvm::SmallVector<uint64_t, 64> buffer_;
};

} // namespace pleat::bitcode

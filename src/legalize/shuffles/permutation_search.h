// Finds the cheapest way to rearrange the bytes of two registers with at most three of a target's
// permutations. A plan is a last step whose two inputs are each a source, or one step from the sources.
#pragma once

#include "target/target.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <map>

namespace pleat::legalize {

/// For each byte of a result: its position in the two sources laid end to end, or one of the two constants
/// below.
using ByteMask = llvm::SmallVector<int32_t, 16>;
inline constexpr int32_t anyByte = -1; ///< The byte does not matter.
inline constexpr int32_t zeroByte = -2;

class PermutationSearch {
public:
  enum class Source : uint8_t { Left, Right, Zero };
  static constexpr uint32_t noEntry = ~0U;
  /// An entry of Target::permutations applied to sources or, with no entry, just the first source.
  struct Move {
    uint32_t entry = noEntry;
    Source inputs[2] = {};
  };
  /// An entry applied to the results of two moves or, with no entry, just the first move.
  struct Plan {
    uint32_t entry = noEntry;
    Move inputs[2];
  };

  PermutationSearch(const Target &target, FeatureSet features, Type vector);
  bool serves(FeatureSet features, Type vector) const {
    return features == features_ && vector.bytes() == bytes_ &&
           target_.registerClassOf(vector) == registerClass_;
  }
  bool isEmpty() const { return entries_.empty(); }
  /// Remembers its answers. A plan has at most three steps, and one of a single step is quick to find.
  std::optional<Plan> find(const ByteMask &mask, unsigned mostSteps = 3);
  /// The entry that packs lanes into so many bytes each, provided that they are extensions of that size.
  std::optional<uint32_t> findPacking(unsigned bytes, bool isSigned) const;

private:
  /// Each byte of the result has a row for each byte of the inputs, and these rows too.
  enum SpecialRow : uint8_t { Empty, IsZero, FromFirst, FromSecond, SpecialRowCount };
  struct WantedByte {
    uint32_t byte;
    int32_t source;
  };
  /// A mask without the bytes that do not matter.
  using Demand = llvm::SmallVector<WantedByte, 64>;
  using Bytes = llvm::ArrayRef<WantedByte>;

  void fillRows();
  Demand demandOf(const ByteMask &mask) const;
  bool passBack(Bytes demand, uint32_t entry, Demand (&needed)[2]) const;
  std::optional<Plan> endWith(uint32_t entry, Bytes demand) const;
  void markHopeless(Bytes demand, unsigned groupSize, llvm::MutableArrayRef<uint64_t> hopeless) const;
  std::optional<Plan> search(Bytes demand);
  std::optional<Move> findMove(Bytes demand) const;
  /// Both return the cheapest entry that meets the demand from these inputs. The second is faster, but needs
  /// the rows.
  uint32_t scanEntries(Bytes demand, Source first, Source second) const;
  uint32_t firstEntryFor(Bytes demand, Source first, Source second) const;
  std::span<const uint32_t> sourcesOf(uint32_t entry) const {
    return target_.permutations[entry].sources.of(target_.numbers);
  }
  unsigned costOf(uint32_t entry) const;
  unsigned rowOf(unsigned resultByte, unsigned row) const {
    return resultByte * (2 * bytes_ + SpecialRowCount) + row;
  }

  const Target &target_;
  FeatureSet features_;
  unsigned bytes_;
  uint8_t registerClass_;
  std::vector<uint32_t> packings_;
  std::vector<uint32_t> entries_; ///< The usable ones, from the cheapest up.
  /// An index of entries_. A row stands for one byte of the result and one place that it could come from, and
  /// has a bit for each entry that takes it from there. The first words of all the rows come first, then the
  /// second words, and so on.
  std::vector<uint64_t> rows_;
  std::vector<uint64_t> summaries_; ///< By row: which of its words, modulo 64, are not zero.
  size_t words_ = 0;
  size_t questions_ = 0;
  std::map<ByteMask, std::optional<Plan>> answers_;
};

} // namespace pleat::legalize

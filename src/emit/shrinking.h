// What follows from linker relaxation. Once the linker may delete bytes, a distance across them is no longer
// known, and it moves only symbols, not addends. So such a distance becomes a pair of relocations, and a
// place after them needs a label of its own:
//
//   a:  call f        ; may shrink            .4byte b - a    ->    0, add b, subtract a
//   b:
//
// Distances that cross no such place stay plain numbers.
#pragma once

#include "ir/bytes.h"

#include <algorithm>
#include <span>

namespace pleat {

/// The offsets, in a function or a section, of the instructions and padding that the linker may shorten.
class ShrinkPoints {
public:
  /// Offsets must not decrease.
  void add(uint32_t offset) { offsets_.push_back(offset); }
  void addAll(const ShrinkPoints &others, uint32_t start) {
    for (const uint32_t offset : others.offsets_)
      add(start + offset);
  }
  bool empty() const { return offsets_.empty(); }
  bool lieBetween(uint64_t one, uint64_t other) const {
    const auto next = std::ranges::lower_bound(offsets_, std::min(one, other));
    return next != offsets_.end() && *next < std::max(one, other);
  }

private:
  std::vector<uint32_t> offsets_;
};

/// A field of a table, to which the linker adds the distance between two offsets in a function.
struct CodeDistance {
  uint32_t offset, bytes;
  uint32_t from, to;
};

/// Appends the distance or, if it may shrink, zeros and a request for the linker.
inline void appendDistance(std::vector<uint8_t> &table, unsigned bytes, uint32_t from, uint32_t to,
                           const ShrinkPoints &points, std::vector<CodeDistance> &open) {
  const bool mayShrink = points.lieBetween(from, to);
  if (mayShrink)
    open.push_back({static_cast<uint32_t>(table.size()), bytes, from, to});
  appendNumber(table, mayShrink ? 0 : to - from, bytes);
}

} // namespace pleat

// The program points at which each register is taken. There is a bit for each register and point, so testing
// a live range against a register costs one operation for 64 points. A register is taken either by a piece,
// which may be evicted, or by an instruction that needs this very register ("fixed").
#pragma once

#include "allocate/live_ranges.h"

#include <utility>

namespace pleat {

using PieceId = Id<struct PieceTag>;

class Occupancy {
public:
  static constexpr Point never = ~0U;

  /// Frees everything. Only the given registers get rows of their own, and no other may be asked about.
  void reset(RegisterSet registers, Point pointCount) {
    const size_t stride = pointCount / 64 + 1;
    size_t size = stride;
    rows_.fill(0);
    for (const Register reg : registers)
      rows_[static_cast<size_t>(reg)] = std::exchange(size, size + stride);
    taken_.assign(size, 0);
    fixed_.assign(size, 0);
    firstOwner_.assign(size, 0);
    owners_.resize(1);
    wordsTested_ = 0;
  }

  /// How many words the tests of segments have read since the reset, as a measure of their work.
  uint64_t wordsTested() const { return wordsTested_; }

  /// Calls `visit(word, mask)` for each word that the points touch, until it returns true.
  template <class Visitor>
  static bool anyWord(Point start, Point end, Visitor visit) {
    uint32_t word = start / 64;
    const uint32_t last = (end - 1) / 64;
    uint64_t mask = ~uint64_t{0} << start % 64;
    for (; word < last; ++word, mask = ~uint64_t{0})
      if (visit(word, mask))
        return true;
    return visit(word, mask & ~uint64_t{0} >> (63 - (end - 1) % 64));
  }

  bool isTaken(Register reg, Point point) const {
    return (taken_[row(reg) + point / 64] >> point % 64 & 1) != 0;
  }
  bool isFree(Register reg, std::span<const Segment> segments) const {
    return isClear(taken_, reg, segments);
  }
  /// Whether the register is nowhere fixed in the segments, so that evicting pieces would free it.
  bool isUnconstrained(Register reg, std::span<const Segment> segments) const {
    return isClear(fixed_, reg, segments);
  }

  /// The first and the last point in [start, end) at which the register is taken, or `never`.
  Point firstTaken(Register reg, Point start, Point end) const {
    Point found = never;
    anyWord(start, end, [&, words = &taken_[row(reg)]](uint32_t word, uint64_t mask) {
      if ((mask &= words[word]) != 0)
        found = word * 64 + std::countr_zero(mask);
      return mask != 0;
    });
    return found;
  }
  Point lastTaken(Register reg, Point start, Point end) const {
    Point found = never;
    anyWord(start, end, [&, words = &taken_[row(reg)]](uint32_t word, uint64_t mask) {
      if ((mask &= words[word]) != 0)
        found = word * 64 + 63 - std::countl_zero(mask);
      return false;
    });
    return found;
  }

  void fix(Register reg, uint32_t word, uint64_t mask) {
    taken_[row(reg) + word] |= mask;
    fixed_[row(reg) + word] |= mask;
  }
  void fix(Register reg, Point point) { fix(reg, point / 64, uint64_t{1} << point % 64); }

  void take(Register reg, std::span<const Segment> segments, PieceId owner) {
    const size_t first = row(reg);
    for (const Segment &segment : segments)
      anyWord(segment.start, segment.end, [&](uint32_t word, uint64_t mask) {
        taken_[first + word] |= mask;
        uint32_t &head = firstOwner_[first + word];
        if (head != 0 && owners_[head].piece == owner) {
          owners_[head].mask |= mask;
        } else {
          owners_.push_back({mask, owner, head});
          head = owners_.size() - 1;
        }
        return false;
      });
  }
  void release(Register reg, std::span<const Segment> segments, PieceId owner) {
    const size_t first = row(reg);
    for (const Segment &segment : segments)
      anyWord(segment.start, segment.end, [&](uint32_t word, uint64_t mask) {
        taken_[first + word] &= ~mask | fixed_[first + word]; // A run's register may be both owned and fixed.
        uint32_t *link = &firstOwner_[first + word];
        while (*link != 0 && owners_[*link].piece != owner)
          link = &owners_[*link].next;
        if (*link != 0)
          *link = owners_[*link].next;
        return false;
      });
  }

  /// Calls `visit(PieceId)`, perhaps repeatedly, for each piece that has the register somewhere in the
  /// segments, until it returns true.
  template <class Visitor>
  bool anyOwner(Register reg, std::span<const Segment> segments, Visitor visit) const {
    const size_t first = row(reg);
    for (const Segment &segment : segments)
      if (anyWord(segment.start, segment.end, [&](uint32_t word, uint64_t mask) {
            for (uint32_t entry = firstOwner_[first + word]; entry != 0; entry = owners_[entry].next)
              if ((owners_[entry].mask & mask) != 0 && visit(owners_[entry].piece))
                return true;
            return false;
          }))
        return true;
    return false;
  }

private:
  /// A piece's share of one word. Each word has a list of them, from firstOwner_.
  struct Owner {
    uint64_t mask;
    PieceId piece;
    uint32_t next; ///< 0 ends the list.
  };

  size_t row(Register reg) const { return rows_[static_cast<size_t>(reg)]; }
  bool isClear(const std::vector<uint64_t> &table, Register reg, std::span<const Segment> segments) const {
    const uint64_t *words = &table[row(reg)];
    uint64_t tested = 0;
    const bool isClear = std::ranges::none_of(segments, [&](const Segment &segment) {
      return anyWord(segment.start, segment.end,
                     [&](uint32_t word, uint64_t mask) { return ++tested, (words[word] & mask) != 0; });
    });
    wordsTested_ += tested;
    return isClear;
  }

  std::array<uint32_t, RegisterSet::capacity> rows_;
  mutable uint64_t wordsTested_ = 0;
  std::vector<uint64_t> taken_, fixed_;
  std::vector<uint32_t> firstOwner_;
  std::vector<Owner> owners_;
};

} // namespace pleat

// What is known of an integer of up to 64 bits: its range as a signed and as an unsigned number, and which
// bits may be set. A value that is poison may lie outside its bounds.
#pragma once

#include "ir/operation.h"

#include <cstdint>
#include <optional>

namespace pleat::optimize {

struct Bounds {
  unsigned bits;
  int64_t least, most;      ///< Signed.
  uint64_t lowest, highest; ///< Unsigned.
  uint64_t mayBeOne;

  static Bounds any(unsigned bits);
  static Bounds exactly(unsigned bits, int64_t number);
  /// Of an operation's result. For one with a single operand, `right` is `left` again. `flags` are a Node's.
  static Bounds of(Op op, uint16_t flags, unsigned bits, const Bounds &left, const Bounds &right);
  /// Whether `of` can say anything for the operation.
  static bool follows(Op op);

  Bounds joinedWith(const Bounds &other) const;
  /// Adds that `value comparison other` holds.
  void assume(Op comparison, const Bounds &other);
  /// Whether `value comparison other` holds, if that is the same for all the values.
  std::optional<bool> compare(Op comparison, const Bounds &other) const;
  bool isExact() const { return lowest == highest; }
  /// Whether the Add, Sub or Mul cannot overflow.
  bool neverWraps(Op op, bool isSigned, const Bounds &other) const;

private:
  /// Lets each of the three say what it can about the others.
  void tighten();
};

/// What `a known b` says about `a asked b`.
std::optional<bool> implies(Op known, Op asked);

} // namespace pleat::optimize

// Which numbers an immediate holds, and the bits of the field that stand for each.
#pragma once

#include "target/target.h"

#include <algorithm>

namespace pleat {

/// The entry for the number, or null. `table` is Target::computedNumbers.
inline const ComputedNumber *findComputed(std::span<const ComputedNumber> table, const ImmediateKind &kind,
                                          int64_t number) {
  const auto numbers = kind.computed.of(table);
  const auto found = std::ranges::lower_bound(numbers, number, {}, &ComputedNumber::number);
  return found != numbers.end() && found->number == number ? &*found : nullptr;
}

inline bool holdsNumber(std::span<const ComputedNumber> table, const ImmediateKind &kind, int64_t number) {
  return number >= kind.min && number <= kind.max &&
         (kind.multipleOf <= 1 || kind.scaledPart(number) % kind.multipleOf == 0) &&
         (kind.computed.empty() || findComputed(table, kind, number));
}

/// The number that an immediate of this kind would hold for a Constant node, if it fits.
inline std::optional<int64_t> immediateFor(const Target &target, const ImmediateKind &kind,
                                           const Node &constant) {
  const int64_t number =
      kind.min < 0 ? constant.immediate : static_cast<int64_t>(constant.unsignedImmediate());
  return holdsNumber(target.computedNumbers, kind, number) ? std::optional(number) : std::nullopt;
}

/// The field for a number that the immediate holds. Only its low `kind.bits` bits count.
inline int64_t fieldForNumber(std::span<const ComputedNumber> table, const ImmediateKind &kind,
                              int64_t number) {
  if (!kind.computed.empty())
    return findComputed(table, kind, number)->field;
  number = kind.scaledPart(number);
  if (kind.multipleOf > 1)
    number /= kind.multipleOf;
  // If the low part is negative, the rest must be one greater.
  return kind.signedLowBits == 0 ? number : number + 2 * (number & int64_t{1} << (kind.signedLowBits - 1));
}

/// The reverse, for a field that is given without a sign. Nothing if it stands for no number.
std::optional<int64_t> numberForField(const Target &target, const ImmediateKind &kind, int64_t field);

} // namespace pleat

// The records of a Target that say how instructions work together.
#pragma once

#include "target/register_records.h"

namespace pleat {

/// One form that does what two others do in turn.
struct Fusion {
  enum class Kind : uint8_t {
    Pair,       ///< Two accesses to neighbouring addresses, the lower first.
    WriteBack,  ///< An access, and an addition to its base register, in either order.
    SameInputs, ///< A form that only sets state, and one that computes a result from the same inputs.
  };
  static constexpr unsigned maxOperands = 8;
  struct Part {
    Op form;
    /// For each of its operands, the position of that operand in the fused form. An address may go to a
    /// register, which is then its base. An immediate that goes to noIndex must be `number`.
    uint8_t places[maxOperands];
    int16_t number; ///< For an address that goes to an address: how far beyond that one it lies.
    bool negates;   ///< Its immediate is the negative of the fused form's.
  };
  Op form;
  Kind kind;
  Part parts[2];
};

/// A form that adds or subtracts one word of a longer number. Its inputs are the left word and the right one.
/// Between the steps of a chain, the carry or the borrow is the answer to a condition.
struct CarryStep {
  Op form;
  Op operation;       ///< Add or Sub.
  uint8_t takes;      ///< The condition that it adds or subtracts too, or noIndex.
  uint8_t gives;      ///< The condition that is its carry or its borrow, or noIndex.
  uint8_t signedLess; ///< If not noIndex, this says that the left number is less, if these are the top words.
};

} // namespace pleat

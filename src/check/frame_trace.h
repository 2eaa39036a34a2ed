// Follows the stack pointer, and the addresses that added instructions compute from it, along all paths. So
// it finds the bytes of the frame that each spill, reload, push and pop reaches.
#pragma once

#include "check/additions.h"
#include "check/pairing.h"

#include <map>
#include <optional>

namespace pleat::check {

struct FrameAddress {
  enum class Base : uint8_t {
    Unknown,
    Entry,   ///< The stack pointer before the call of this function: the canonical frame address.
    Aligned, ///< The stack pointer as the prologue has aligned it.
    Shifted, ///< On the way to Aligned: an address from Entry, shifted right.
    Bank,    ///< The bank's stack pointer on entry.
  };
  Base base = Base::Unknown;
  int64_t offset = 0;

  bool isKnown() const { return base != Base::Unknown && base != Base::Shifted; }
  FrameAddress operator+(int64_t distance) const {
    return isKnown() ? FrameAddress{base, offset + distance} : FrameAddress();
  }
  auto operator<=>(const FrameAddress &) const = default;
};

class FrameTrace : Versions {
public:
  /// What holds on every path to an action.
  struct Facts {
    /// Of an added instruction's memory operand, or of the one that a paired instruction has gained.
    FrameAddress address;
    uint32_t bytes = 0;  ///< The size of that access.
    FrameAddress result; ///< Of an added instruction or a Move, if that is an address.
    std::optional<int64_t>
        scratchNumber; ///< What the scratch register held before, if that is a known number.
    /// The lower of their values before and after the action.
    FrameAddress stackPointer, bankPointer;
    bool mayHaveUsedObjects = false;
    bool mayHaveTakenAddress = false; ///< Of a stack object, so any access may be to one.
    bool mayHaveReleased = false;     ///< The stack pointer has gone up.
    /// Only in a function that calls setjmp: no paired instruction has run since the address was written.
    bool isJustWritten = false;
  };

  FrameTrace(const Versions &versions, const Pairing &pairing);

  const Facts &operator[](ActionId action) const { return facts_[action]; }
  /// An AddScratch is an Add where the number is known, and is otherwise Unknown.
  static Addition withScratchNumber(Addition addition, const Facts &facts);
  /// If not 0, Aligned is Entry plus unalignedOffset(), rounded down to a multiple of this.
  uint64_t alignment() const { return alignment_; }
  int64_t unalignedOffset() const { return unalignedOffset_; }

private:
  struct State {
    std::map<Register, FrameAddress> addresses;
    std::vector<FrameAddress> justWritten;
    std::optional<int64_t> scratchNumber;
    bool mayHaveUsedObjects = false, mayHaveTakenAddress = false, mayHaveReleased = false;

    FrameAddress operator[](Register reg) const;
    void set(Register reg, FrameAddress address);
    /// Keeps what holds in both. Returns whether that is less than before.
    bool meet(const State &other);
  };

  void advance(State &state, const Action &action, Facts &facts);
  void runAdded(State &state, const Node &node, Facts &facts);
  void runPaired(State &state, const Action &action, Facts &facts) const;
  void forgetUnpreserved(State &state, const Convention &convention) const;
  FrameAddress align(FrameAddress address, uint64_t alignment);

  IdVector<ActionId, Facts> facts_;
  uint64_t alignment_ = 0;
  int64_t unalignedOffset_ = 0;
};

} // namespace pleat::check

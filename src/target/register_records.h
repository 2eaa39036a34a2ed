// The records of a Target that say what the processor has: features, registers, and the types that they hold.
#pragma once

#include "ir/function.h"

#include <bit>

namespace pleat {

/// A run of Target::characters.
struct Text : Range {};

/// A bit for each register.
class RegisterSet {
public:
  static constexpr unsigned capacity = 128;

  /// The registers below this number, which is less than the capacity.
  static RegisterSet first(unsigned count) {
    RegisterSet set;
    set.bits_ = (Bits{1} << count) - 1;
    return set;
  }
  bool contains(Register reg) const { return (bits_ >> static_cast<unsigned>(reg) & 1) != 0; }
  void insert(Register reg) { bits_ |= Bits{1} << static_cast<unsigned>(reg); }
  void erase(Register reg) { bits_ &= ~(Bits{1} << static_cast<unsigned>(reg)); }
  bool empty() const { return bits_ == 0; }
  RegisterSet operator|(RegisterSet other) const { return other.bits_ |= bits_, other; }
  RegisterSet operator&(RegisterSet other) const { return other.bits_ &= bits_, other; }
  RegisterSet operator-(RegisterSet other) const { return other.bits_ = bits_ & ~other.bits_, other; }
  bool operator==(const RegisterSet &) const = default;

  /// A set is its own iterator, from the lowest register up.
  RegisterSet begin() const { return *this; }
  static RegisterSet end() { return {}; }
  void operator++() { bits_ &= bits_ - 1; }
  Register operator*() const {
    const auto low = static_cast<uint64_t>(bits_);
    return static_cast<Register>(low ? std::countr_zero(low)
                                     : 64 + std::countr_zero(static_cast<uint64_t>(bits_ >> 64)));
  }

private:
  __extension__ using Bits = unsigned __int128;
  Bits bits_ = 0;
};

/// A bit for each piece of state that is never allocated: flags, control words.
using StateSet = uint32_t;
/// Marks an absent index in the records below.
inline constexpr uint8_t noIndex = 0xff;
inline constexpr Op noForm = Op::Undefined;

struct Feature {
  Text name;
  FeatureSet implied;  ///< Itself, and all that it implies.
  FeatureSet unless;   ///< If there are any, it is present exactly when none of these is.
  FeatureSet excluded; ///< With it these are absent.
  uint32_t vectorBits; ///< If not 0, it stands for a function's wish to have no longer vectors.
};

struct Processor {
  Text name;
  FeatureSet features;
};

struct RegisterInfo {
  Range names; ///< In Target::texts: one for each width at which the syntax names it.
  uint16_t encoding;
  uint16_t dwarfNumber;
  uint8_t registerClass;
};

/// The forms that copy, load and store a value of up to `bytes` bytes. Apart from their address, `load` and
/// `store` have one operand. None changes any state.
struct Transfer {
  uint32_t bytes;
  uint32_t alignment; ///< That the memory needs.
  FeatureSet features;
  Op move, load, store;
};

/// Classes are disjoint.
struct RegisterClass {
  Text name;
  Range allocationOrder; ///< In Target::registerLists. Reserved registers are left out.
  RegisterSet members;
  /// In Target::registerLists: more registers, beside the members, that only some forms can name.
  Range extraRegisters;
  FeatureSet extraFeatures; ///< Without these they do not exist.
  Range transfers;          ///< In Target::transfers, from the smallest up.
  uint32_t bits;
  /// The registers are the top of a stack, the first being the topmost. An instruction pops its inputs and
  /// pushes its results, so between instructions every value of the class is in memory.
  bool isStack;
};

/// A type that a register class holds, in its low bits, with garbage above unless it is kept extended.
struct LegalType {
  Type type;
  uint8_t registerClass;
  bool isSignExtended; ///< Every value of the type has copies of its sign in the rest of its register.
  FeatureSet features;
  Op loadAddress; ///< The form that computes an address as this type, if any: (result, address).
};

} // namespace pleat

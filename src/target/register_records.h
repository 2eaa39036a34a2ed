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

  /// The set of registers 0 to `count` - 1. The count must be less than the capacity.
  static RegisterSet first(unsigned count) {
    RegisterSet set;
    set.bits_ = (Bits{1} << count) - 1;
    return set;
  }
  bool contains(Register reg) const { return (bits_ >> static_cast<unsigned>(reg) & 1) != 0; }
  void insert(Register reg) { bits_ |= Bits{1} << static_cast<unsigned>(reg); }
  void erase(Register reg) { bits_ &= ~(Bits{1} << static_cast<unsigned>(reg)); }
  bool empty() const { return bits_ == 0; }
  bool includes(RegisterSet other) const { return (other.bits_ & ~bits_) == 0; }
  unsigned size() const {
    return std::popcount(static_cast<uint64_t>(bits_)) + std::popcount(static_cast<uint64_t>(bits_ >> 64));
  }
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
  FeatureSet implied;   ///< This feature and all that it implies.
  FeatureSet unless;    ///< If not empty, this feature is present exactly when none of these is.
  FeatureSet excluded;  ///< This feature switches these off.
  RegisterSet reserved; ///< With this feature, the code leaves these registers alone.
  uint32_t vectorBits; ///< If not 0, the feature means that a function prefers vectors of at most this width.
  bool isAbi;          ///< It stands for an ABI, of which a function has one.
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
  Register next; ///< The register of its class with the next greater encoding, or else with the least.
};

/// The forms that copy, load and store a value of up to `bytes` bytes. Apart from their address, `load` and
/// `store` have one operand. None changes any state.
struct Transfer {
  uint32_t bytes;
  uint32_t alignment; ///< The alignment that the load and the store need.
  FeatureSet features;
  Op move, load, store;
};

/// Registers that can stand in for each other. No register is in two classes.
struct RegisterClass {
  Text name;
  Range allocationOrder; ///< In Target::registerLists. Reserved registers are left out.
  RegisterSet members;
  RegisterSet allocatable;  ///< Those of allocationOrder and extraRegisters.
  RegisterSet unrestricted; ///< The members that every slot of every selectable form takes.
  RegisterSet favoured;     ///< If any, the registers to which most short forms are limited.
  /// In Target::registerLists: more registers, beside the members. A slot takes them only if its set says so.
  Range extraRegisters;
  FeatureSet extraFeatures; ///< The extra registers exist only with these features.
  Range transfers;          ///< In Target::transfers, from the smallest up.
  uint32_t bits;
  /// The registers are the top of a stack, the first being the topmost. An instruction pops its inputs and
  /// pushes its results, so between instructions every value of the class is in memory.
  bool isStack;
};

/// A set of legal types is a word with a bit for each.
inline constexpr unsigned maxLegalTypes = 64;

/// A type that a register class holds, in its low bits, with garbage above unless it is kept extended.
struct LegalType {
  Type type;
  uint8_t registerClass;
  bool isSignExtended; ///< Every value of the type is kept sign-extended to its whole register.
  FeatureSet features;
  Op loadAddress; ///< The form that computes an address as this type, if any: (result, address).
  /// If a second class holds such values too: that class's own type, which they have while they are there.
  Type otherType;
};

/// A form that only copies the low bits of a register to one of another class, for a LegalType::otherType.
struct Crossing {
  Op form;
  uint16_t bits;
};

} // namespace pleat

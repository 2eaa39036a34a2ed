// The memory descriptor: what is known about an access beyond its address, its size and its alignment. Every
// access has one, from import to emission. The descriptor with nothing set is right for any plain access, so
// code that makes an access of its own need not think about it.
#pragma once

#include <bit>
#include <cstdint>

namespace pleat {

/// As in C11 and LLVM.
enum class Ordering : uint8_t { NotAtomic, Unordered, Relaxed, Acquire, Release, AcquireRelease, Sequential };

constexpr bool acquires(Ordering ordering) {
  return ordering == Ordering::Acquire || ordering == Ordering::AcquireRelease ||
         ordering == Ordering::Sequential;
}
constexpr bool releases(Ordering ordering) {
  return ordering == Ordering::Release || ordering == Ordering::AcquireRelease ||
         ordering == Ordering::Sequential;
}

/// Whether an access or a fence that gives the one ordering may stand where the other is wanted.
constexpr bool suffices(Ordering given, Ordering wanted) {
  return wanted == Ordering::Sequential
             ? given == wanted
             : (acquires(given) || !acquires(wanted)) && (releases(given) || !releases(wanted));
}

/// The weakest ordering that is at least as strong as both.
constexpr Ordering strongerOf(Ordering one, Ordering other) {
  if (one == Ordering::Sequential || other == Ordering::Sequential)
    return Ordering::Sequential;
  if (acquires(one) || acquires(other))
    return releases(one) || releases(other) ? Ordering::AcquireRelease : Ordering::Acquire;
  if (releases(one) || releases(other))
    return Ordering::Release;
  return one == Ordering::Relaxed || other == Ordering::NotAtomic ? one : other;
}

struct Access {
  /// How many bits of a Node's immediate hold the descriptor.
  static constexpr unsigned bitCount = 28;
  static constexpr unsigned aliasClassBits = 19;

  Ordering ordering : 3 = Ordering::NotAtomic;
  bool isVolatile : 1 = false;        ///< Node::Volatile.
  bool isInvariant : 1 = false;       ///< Node::Invariant.
  bool isSingleThreaded : 1 = false;  ///< Its ordering holds only against this thread's signal handlers.
  bool isNonTemporal : 1 = false;     ///< A hint to bypass the cache.
  bool isDereferenceable : 1 = false; ///< It cannot fault, wherever it is moved to.
  bool isInOtherSpace : 1 = false;    ///< Its address is not in address space 0.
  /// One of Module::aliasClasses, or 0 if it may touch an object of any type.
  uint32_t aliasClass : aliasClassBits = 0;
  uint32_t spare : 32 - bitCount = 0;

  static Access fromBits(uint32_t bits) { return std::bit_cast<Access>(bits); }
  uint32_t bits() const { return std::bit_cast<uint32_t>(*this); }
  bool operator==(const Access &other) const { return bits() == other.bits(); }

  /// For one access that does the work of both. It promises only what both do, and demands what either does.
  Access mergedWith(Access other) const {
    Access merged = *this;
    merged.ordering = strongerOf(ordering, other.ordering);
    merged.isSingleThreaded &= other.isSingleThreaded;
    merged.isInOtherSpace |= other.isInOtherSpace;
    merged.isVolatile |= other.isVolatile;
    merged.isInvariant &= other.isInvariant;
    merged.isNonTemporal &= other.isNonTemporal;
    merged.isDereferenceable &= other.isDereferenceable;
    merged.aliasClass = aliasClass == other.aliasClass ? aliasClass : 0;
    return merged;
  }
};

} // namespace pleat

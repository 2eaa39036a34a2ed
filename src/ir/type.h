#pragma once

#include <cstdint>
#include <string>

namespace pleat {

/// An element kind, an element width and a lane count. Pointers are integers, a vector of one lane is a
/// scalar, and aggregates are flattened at import. A float of 80 bits has an explicit integer bit.
class Type {
public:
  enum class Kind : uint8_t { None, Integer, Float, BrainFloat };
  static constexpr unsigned maxElementBits = (1U << 16) - 1;
  static constexpr unsigned maxLanes = (1U << 14) - 1;

  constexpr Type() = default;
  constexpr Type(Kind kind, unsigned elementBits, unsigned lanes = 1)
      : raw_(static_cast<uint32_t>(kind) << 30 | (lanes - 1) << 16 | elementBits) {}
  static constexpr Type integer(unsigned bits) { return {Kind::Integer, bits}; }
  static constexpr Type floating(unsigned bits) { return {Kind::Float, bits}; }

  constexpr Kind kind() const { return static_cast<Kind>(raw_ >> 30); }
  constexpr unsigned elementBits() const { return raw_ & 0xffff; }
  constexpr unsigned lanes() const { return (raw_ >> 16 & 0x3fff) + 1; }
  constexpr unsigned bits() const { return elementBits() * lanes(); }
  /// The bytes that a load or store accesses.
  constexpr unsigned bytes() const { return (bits() + 7) / 8; }

  constexpr bool isNone() const { return raw_ == 0; }
  constexpr bool isVector() const { return lanes() > 1; }
  /// isInteger and isFloat look at the element, so they hold for vectors too.
  constexpr bool isInteger() const { return kind() == Kind::Integer; }
  constexpr bool isFloat() const { return kind() >= Kind::Float; }
  constexpr bool isScalarInteger() const { return raw_ >> 16 == integer(0).raw_ >> 16; }

  constexpr Type element() const { return {kind(), elementBits()}; }
  constexpr Type withLanes(unsigned lanes) const { return {kind(), elementBits(), lanes}; }
  constexpr Type withElement(Type element) const { return element.withLanes(lanes()); }
  constexpr Type asInteger() const { return {Kind::Integer, elementBits(), lanes()}; }

  constexpr uint32_t raw() const { return raw_; }
  constexpr bool operator==(const Type &) const = default;
  /// "i32", "f64", "bf16", "v4i32" or "void".
  std::string name() const;

private:
  uint32_t raw_ = 0;
};

inline constexpr Type i1 = Type::integer(1);
inline constexpr Type i8 = Type::integer(8);
inline constexpr Type i16 = Type::integer(16);
inline constexpr Type i32 = Type::integer(32);
inline constexpr Type i64 = Type::integer(64);
inline constexpr Type f32 = Type::floating(32);
inline constexpr Type f64 = Type::floating(64);

constexpr bool isMask(Type type) { return type.isVector() && type.element() == i1; }

} // namespace pleat

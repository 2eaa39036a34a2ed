// How each type that a target lacks is represented by types that are closer to its own, within a function
// and between functions. Arguments and results are broken up as LLVM does it:
//
// - An integer goes in as many words as it needs, the lowest first.
// - A float that is not legal goes as its bits: in a legal type of a passing rule that names it, if any.
// - A type whose parameter rule has a carrier goes as its bits, in values of that type.
// - A vector of i1 never goes in a mask register: its lanes are of odd width.
// - A short vector is widened, and a long one of 2^n lanes is split. Lanes of odd width grow until they fill
//   a legal vector. Any other vector goes lane by lane.
#pragma once

#include "target/target.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

/// One step from a type towards legal types. `first` and `second` may need further steps.
struct Shape {
  enum class Kind : uint8_t {
    Legal,
    Promoted, ///< In the low bits of the wider elements of `first`.
    Softened, ///< A float, as the integer `first`.
    Widened,  ///< In the first lanes of `first`.
    Split,    ///< The low bits or lanes in `first`, and the rest in `second`.
    Halved,   ///< The low half of each lane in `first`, and the high half in `second`.
  };
  Kind kind;
  Type first, second;
};

class TypeShapes {
public:
  TypeShapes(const Target &target, FeatureSet features);

  FeatureSet features() const { return features_; }
  bool isLegal(Type type) const { return (bitOf(type) & legal_) != 0; }
  Shape shapeOf(Type type) const;
  /// If the target is an array machine, its only vector type, whose lanes are narrower than its words; else
  /// void. Such a machine keeps all vectors of integers in lanes of that width.
  Type arrayType() const { return array_; }
  /// The narrowest legal integer of at least this width, or void.
  Type integerOfAtLeast(unsigned bits) const;
  Type widestInteger() const { return integers_.back(); }
  std::span<const Type> integers() const { return integers_; }
  /// The shortest legal vector of this element with at least this many lanes, or void.
  Type vectorOfAtLeast(Type element, unsigned lanes) const;
  bool hasVectorsOf(Type element) const { return !vectorOfAtLeast(element, 2).isNone(); }
  /// Whether vectors of i1 are legal, and so have a bit for each lane.
  bool hasMaskRegisters() const { return hasMaskRegisters_; }
  /// The legal vector of this many lanes with the narrowest integers of at least this width, or void.
  Type vectorWithLanes(unsigned lanes, unsigned elementBits) const;

  /// The type to which a value is converted as a whole before it is passed, or void.
  Type standInFor(Type type, const Convention &convention) const;
  bool isPassedInHalves(Type type) const;
  /// The type of the values in which one of this type travels, or void if it needs none.
  Type carrierOf(Type type, Passing passing, const Convention &convention) const;
  /// Appends the types of the legal values that are passed for one of this type.
  void findPassedTypes(Type type, Passing passing, const Convention &convention,
                       llvm::SmallVectorImpl<Type> &types) const;
  bool fitsResultRegisters(std::span<const Type> results, const Convention &convention) const;

protected:
  static constexpr unsigned maxTypes = 64;

  uint64_t bitOf(Type type) const {
    const unsigned index = target_->typeIndex(type);
    return index < maxTypes ? uint64_t{1} << index : 0;
  }
  const Target *target_;
  FeatureSet features_;
  uint64_t legal_ = 0;
  bool hasMaskRegisters_ = false;
  Type array_;
  llvm::SmallVector<Type, 8> integers_; ///< From the narrowest up.
  llvm::SmallVector<Type, 8> vectors_;  ///< From the smallest up.
};

} // namespace pleat

// How the legalizer represents a type that no register class holds: as one or two types that are closer to
// legal.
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

protected:
  uint64_t bitOf(Type type) const {
    const unsigned index = target_->typeIndex(type);
    return index < maxLegalTypes ? uint64_t{1} << index : 0;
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

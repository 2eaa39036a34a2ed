// What a target can do under one set of features, digested from its rules so that most questions take one
// look-up, and how each type that it lacks is represented by types that are closer to its own.
#pragma once

#include "target/target.h"

namespace pleat {

/// One step from a type towards legal types. `first` and `second` may need further steps.
struct Shape {
  enum class Kind : uint8_t {
    Legal,
    Promoted, ///< In the low bits of the wider elements of `first`.
    Softened, ///< A float, as the integer `first`.
    Widened,  ///< In the first lanes of `first`.
    Split,    ///< The low bits or lanes in `first`, and the rest in `second`.
  };
  Kind kind;
  Type first, second;
};

constexpr bool isMask(Type type) { return type.isVector() && type.element() == i1; }

class Capabilities {
public:
  Capabilities(const Target &target, FeatureSet features);

  FeatureSet features() const { return features_; }
  bool isLegal(Type type) const { return (bitOf(type) & legal_) != 0; }
  Shape shapeOf(Type type) const;
  /// The narrowest legal integer of at least this width, or void.
  Type integerOfAtLeast(unsigned bits) const;
  Type widestInteger() const { return integers_.back(); }
  std::span<const Type> integers() const { return integers_; }
  /// The shortest legal vector of this element with at least this many lanes, or void.
  Type vectorOfAtLeast(Type element, unsigned lanes) const;
  bool hasVectorsOf(Type element) const { return !vectorOfAtLeast(element, 2).isNone(); }
  /// The legal vector of this many lanes with the narrowest integers of at least this width, or void.
  Type vectorWithLanes(unsigned lanes, unsigned elementBits) const;

  /// Whether some rule selects the operation whatever its operands are. `source` is the first one's type.
  bool supports(Op op, Type result, Type source) const {
    return (entry(op, result).sources & bitOf(source)) != 0;
  }
  bool supports(Op op, Type type) const { return supports(op, type, type); }
  /// Whether some rule selects the operation on this comparison, whatever the other operands are.
  bool supportsCondition(Op op, Type result, Op comparison, Type compared) const {
    return entry(op, result).takesCondition && entry(comparison, compared).isCondition;
  }
  /// Whether any selection rule or expansion, however special, is filed under the operation and type.
  bool hasRules(Op op, Type key) const { return entry(op, key).hasRules; }
  /// Whether any selection rule, however special, has a comparison as the first operand.
  bool takesComparisons(Op op, Type result) const { return entry(op, result).takesComparisons; }
  /// Whether some rule tests this scalar comparison, perhaps swapped or inverted, whatever its operands are.
  bool canTest(Op comparison, Type compared) const;
  /// Whether a Load or Store can be selected for any address with this alignment.
  bool canAccess(Op op, Type type, unsigned alignmentLog2) const {
    return entry(op, type).alignmentLog2 <= alignmentLog2;
  }

private:
  struct Entry {
    uint64_t sources = 0;
    uint8_t alignmentLog2 = 0xff;
    bool takesCondition = false;
    bool takesComparisons = false;
    bool isCondition = false;
    bool isTested = false;
    bool hasRules = false;
  };
  static constexpr unsigned maxTypes = 64;

  uint64_t bitOf(Type type) const {
    const unsigned index = target_->typeIndex(type);
    return index < maxTypes ? uint64_t{1} << index : 0;
  }
  /// Void has the last row but one. Illegal types share the last, which stays empty.
  size_t position(Op op, Type type) const {
    const size_t count = target_->legalTypes.size();
    const size_t row = type.isNone() ? count : std::min<size_t>(target_->typeIndex(type), count + 1);
    return row * genericOpCount + static_cast<size_t>(op);
  }
  const Entry &entry(Op op, Type type) const { return entries_[position(op, type)]; }
  void digestRules(Type key);
  void digestSelection(const Rule &rule, Op op, Type key);
  unsigned alignmentFor(const Rule &rule, Type accessed) const;

  const Target *target_;
  FeatureSet features_;
  uint64_t legal_ = 0;
  std::vector<Type> integers_; ///< From the narrowest up.
  std::vector<Type> vectors_;  ///< From the smallest up.
  std::vector<Entry> entries_;
};

} // namespace pleat

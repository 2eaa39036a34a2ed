// What a target can do under one set of features, digested from its rules so that most questions take one
// look-up.
#pragma once

#include "target/type_shapes.h"

namespace pleat {

class Capabilities : public TypeShapes {
public:
  /// Which rules count. Ordinary code may use all. Strict code may use only those that round and raise
  /// exceptions exactly as their patterns do, which depends on whether its comparisons are quiet or
  /// signalling; see Rule::isLoose.
  enum class Floats : uint8_t { Quiet, Signalling, Loose };
  Capabilities(const Target &target, FeatureSet features, Floats floats = Floats::Loose);

  Floats floats() const { return floats_; }
  /// Whether the target is an array machine (see arrayType), and keeps this type in its array.
  bool isInArray(Type type) const { return !arrayType().isNone() && type.isVector() && type.isInteger(); }

  /// Whether some rule selects the operation whatever its operands are. `source` is the first one's type.
  bool supports(Op op, Type result, Type source) const {
    return (entry(op, result).sources & bitOf(source)) != 0;
  }
  bool supports(Op op, Type type) const { return supports(op, type, type); }
  /// The narrowest type for which `supports` holds with this source, or void.
  Type resultOf(Op op, Type source) const;
  /// Whether some rule selects the operation on this comparison, whatever the other operands are.
  bool supportsCondition(Op op, Type result, Op comparison, Type compared) const {
    return entry(op, result).takesCondition && entry(comparison, compared).isCondition;
  }
  /// Whether the operation has any selection or Expansion rule for the type, even one for particular
  /// operands.
  bool hasRules(Op op, Type key) const { return entry(op, key).hasRules; }
  /// Whether any selection rule for the operation has some comparison as its first operand.
  bool takesComparisons(Op op, Type result) const { return entry(op, result).takesComparisons; }
  /// Whether some rule tests this scalar comparison, perhaps swapped or inverted, whatever its operands are.
  bool canTest(Op comparison, Type compared) const;
  /// Whether any rule at all takes a scalar comparison of this type.
  bool isCompared(Type type) const { return (compared_ & bitOf(type)) != 0; }
  /// Whether any condition rule takes a chain.
  bool chainsComparisons() const { return chainsComparisons_; }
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
  /// There is a row for each of the target's types, then one for void, and then an empty one for all other
  /// types.
  size_t position(Op op, Type type) const {
    const size_t count = target_->legalTypes.size();
    const size_t row = type.isNone() ? count : std::min<size_t>(target_->typeIndex(type), count + 1);
    return row * genericOpCount + static_cast<size_t>(op);
  }
  const Entry &entry(Op op, Type type) const { return entries_[position(op, type)]; }
  void digestRules(Type key);
  void digestSelection(const Rule &rule, Op op, Type key);
  unsigned alignmentFor(const Rule &rule, Type accessed) const;

  Floats floats_;
  bool chainsComparisons_ = false;
  uint64_t compared_ = 0;
  std::vector<Entry> entries_;
};

} // namespace pleat

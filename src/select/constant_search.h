// Finds the cheapest way to make a number that no single instruction makes. The search runs backwards through
// the rules that apply an immediate to a register:
//
//   0x12345678  =  add (0x12345000, 0x678)          0xffffffff  =  lshr (-1, 32)
#pragma once

#include "target/target.h"

namespace pleat {

class ConstantSearch {
public:
  /// The last instruction of a sequence: the rule, applied to `from` and the immediate.
  struct LastStep {
    const Rule *rule = nullptr;
    int64_t from = 0, immediate = 0;
  };

  explicit ConstantSearch(const Target &target) : target_(target) {}

  /// The number has the pointer's type. The rule is null if a load from the constant pool is cheaper.
  LastStep find(int64_t number, FeatureSet features);

private:
  /// A rule for `op (and x, kept), immediate`. Most have no `and`.
  struct Move {
    const Rule *rule;
    const ImmediateKind *kind;
    Op op;
    int64_t kept;
  };

  void prepare(FeatureSet features);
  unsigned costOfStart(int64_t number) const;
  template <class Visit>
  void forEachOrigin(const Move &move, int64_t number, Visit visit) const;
  unsigned search(int64_t number, unsigned limit, unsigned depth, std::span<const Move> moves,
                  LastStep *last) const;

  const Target &target_;
  std::optional<FeatureSet> features_;
  std::vector<Move> starts_, moves_;
  std::vector<Move> replacements_; ///< The moves that have an `and`.
  unsigned width_ = 0, leastCost_ = 0, poolCost_ = 0;
  unsigned startZeros_ = 0; ///< The most low bits that one of the starts always clears.
};

} // namespace pleat

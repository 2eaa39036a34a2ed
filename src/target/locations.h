// Where a calling convention puts each argument, parameter or result.
#pragma once

#include "target/target.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

struct ArgumentLocation {
  Register reg = Register::None;
  int32_t offset = 0; ///< Into the arguments on the stack, if there is no register.
};

struct ArgumentLocations {
  llvm::SmallVector<ArgumentLocation, 12> list;                      ///< One for each value.
  std::array<uint32_t, PassingRule::maxCounters> registersUsed = {}; ///< By PassingRule::counter.
  uint32_t stackBytes = 0;
  uint32_t stackAlignment = 1;
};

/// The flags of a load or a store at this offset into an area of the stack.
inline uint16_t alignmentFlags(int64_t offset, uint32_t areaAlignment) {
  return std::countr_zero(static_cast<uint64_t>(offset) | areaAlignment);
}

/// Places values one after the other. `rules` are the convention's rules for parameters or those for results.
class LocationAssigner {
public:
  LocationAssigner(const Target &target, const Convention &convention, Range rules,
                   ArgumentLocations &locations)
      : target_(target), convention_(convention), rules_(rules.of(target.passingRules)),
        locations_(locations) {}

  /// Appends the location of a value of a legal type. `passings` are its own and those of all later values.
  /// Returns the type that the value must have there: its own, or the carrier of a rule that it falls through
  /// to.
  Type place(Type type, std::span<const Passing> passings);

private:
  bool placeByAttribute(const Passing &passing);
  const PassingRule *ruleAfter(const PassingRule &full, Type type, const Passing &passing) const;
  void takeRegister(const PassingRule &rule, Type type);
  void takeStack(uint32_t bytes, uint32_t alignment, uint32_t slotBytes);

  const Target &target_;
  const Convention &convention_;
  std::span<const PassingRule> rules_;
  ArgumentLocations &locations_;
  unsigned partsOnStack_ = 0; ///< So many of the next values must go on the stack.
};

/// The values must have the types in which they travel, and `passings` has an entry for each.
ArgumentLocations assignLocations(const Target &target, const Function &function,
                                  const Convention &convention, Range rules, std::span<const Value> values,
                                  Range passings);

} // namespace pleat

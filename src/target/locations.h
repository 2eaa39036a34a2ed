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

/// The values must have legal types. `rules` are the convention's rules for parameters or those for results,
/// and `passings` has an entry for each value.
ArgumentLocations assignLocations(const Target &target, const Function &function,
                                  const Convention &convention, Range rules, std::span<const Value> values,
                                  Range passings);

} // namespace pleat

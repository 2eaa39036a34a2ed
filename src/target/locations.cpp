#include "target/locations.h"

#include "ir/error.h"
#include "target/passing.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {

ArgumentLocations assignLocations(const Target &target, const Function &function,
                                  const Convention &convention, Range rules, std::span<const Value> values,
                                  Range passings) {
  ArgumentLocations assignment;
  auto takeStack = [&](uint32_t bytes, uint32_t alignment) {
    const uint64_t offset =
        llvm::alignTo(assignment.stackBytes, std::max(alignment, convention.stackSlotBytes));
    const uint64_t end = offset + llvm::alignTo(bytes, convention.stackSlotBytes);
    if (!llvm::isUInt<30>(end))
      throw CompileError("the arguments of a call take more than 1 GiB");
    assignment.stackBytes = end;
    assignment.stackAlignment = std::max(assignment.stackAlignment, alignment);
    assignment.list.push_back({.offset = static_cast<int32_t>(offset)});
  };
  unsigned partsOnStack = 0;
  for (size_t index = 0; index < values.size(); ++index) {
    const Passing passing = index < passings.count ? function.passings[passings.first + index] : Passing();
    if (passing.is(Passing::InMemory)) {
      takeStack(std::max(passing.bytes, 1U), passing.alignment); // An empty one takes a slot, as with llc.
      continue;
    }
    if (passing.is(Passing::Chain)) {
      if (convention.chainRegister == Register::None)
        throw CompileError("the calling convention has no register for a nest argument");
      assignment.list.push_back({convention.chainRegister});
      continue;
    }
    const Type type = function.typeOf(values[index]);
    const auto candidates = rules.of(target.passingRules);
    const auto rule = std::ranges::find_if(
        candidates, [&](const PassingRule &candidate) { return takes(target, candidate, type, passing); });
    if (rule == candidates.end())
      throw CompileError("the calling convention cannot pass " + type.name());
    uint32_t &used = assignment.registersUsed[rule->counter];
    if (convention.splitsMemoryArguments && passing.alignment > convention.stackSlotBytes)
      used = llvm::alignTo(used, passing.alignment / convention.stackSlotBytes);
    if (passing.parts > 1 && !convention.splitsIntegers && used + passing.parts > rule->registers.count)
      partsOnStack = passing.parts;
    if (partsOnStack == 0 && used < rule->registers.count) {
      assignment.list.push_back({target.registerLists[rule->registers.first + used++]});
      continue;
    }
    partsOnStack -= partsOnStack > 0;
    const uint32_t size = std::bit_ceil(type.bytes());
    if (passing.original.isFloat() && !passing.is(Passing::Carried) &&
        size > std::max(passing.original.bytes(), convention.stackSlotBytes))
      throw CompileError("unsupported: an argument of type " + passing.original.name() +
                         " on the stack, on this processor");
    takeStack(size, std::max<uint32_t>(size, passing.alignment));
  }
  return assignment;
}

} // namespace pleat

#include "target/locations.h"

#include "ir/error.h"
#include "target/passing.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {

void LocationAssigner::takeStack(uint32_t bytes, uint32_t alignment, uint32_t slotBytes) {
  const uint64_t offset = llvm::alignTo(locations_.stackBytes, std::max(alignment, slotBytes));
  const uint64_t end = offset + llvm::alignTo(bytes, slotBytes);
  if (!llvm::isUInt<30>(end))
    throw CompileError("the arguments of a call take more than 1 GiB");
  locations_.stackBytes = end;
  locations_.stackAlignment = std::max(locations_.stackAlignment, alignment);
  locations_.list.push_back({.offset = static_cast<int32_t>(offset)});
}

void LocationAssigner::takeRegister(const PassingRule &rule, Type type) {
  const Register reg = target_.registerLists[rule.registers.first + locations_.registersUsed[rule.counter]++];
  if (!rule.mistake.empty() && target_.info(reg).registerClass != target_.registerClassOf(type))
    throw CompileError(std::string(target_.text(rule.mistake)));
  locations_.list.push_back({reg});
}

/// Returns false if the value is for the rules to place.
bool LocationAssigner::placeByAttribute(const Passing &passing) {
  if (passing.is(Passing::InMemory)) {
    // An empty one takes a slot, as with llc.
    takeStack(std::max(passing.bytes, 1U), passing.alignment, convention_.stackSlotBytes);
  } else if (passing.is(Passing::Chain)) {
    if (convention_.chainRegister == Register::None)
      throw CompileError("the calling convention has no register for a nest argument");
    locations_.list.push_back({convention_.chainRegister});
  } else if (passing.is(Passing::ResultPointer) && convention_.resultPointerRegister != Register::None) {
    locations_.list.push_back({convention_.resultPointerRegister});
  } else {
    return false;
  }
  return true;
}

/// The rule to which a value falls through, if one has a register left.
const PassingRule *LocationAssigner::ruleAfter(const PassingRule &full, Type type,
                                               const Passing &passing) const {
  const PassingRule *previous = &full;
  for (const PassingRule &rule : rules_.subspan(&full - rules_.data() + 1)) {
    if (!previous->fallsThrough)
      break;
    if (!takes(target_, rule, type, {.flags = passing.flags}))
      continue;
    if (locations_.registersUsed[rule.counter] < rule.registers.count)
      return &rule;
    previous = &rule;
  }
  return nullptr;
}

Type LocationAssigner::place(Type type, std::span<const Passing> passings) {
  const Passing passing = passings.empty() ? Passing() : passings.front();
  if (placeByAttribute(passing))
    return type;
  const auto rule = std::ranges::find_if(
      rules_, [&](const PassingRule &candidate) { return takes(target_, candidate, type, passing); });
  if (rule == rules_.end())
    throw CompileError("the calling convention cannot pass " + type.name());
  uint32_t &used = locations_.registersUsed[rule->counter];
  if (passing.is(Passing::StartsPair))
    used = llvm::alignTo(used, 2);
  if (convention_.splitsMemoryArguments && passing.alignment > convention_.stackSlotBytes)
    used = llvm::alignTo(used, passing.alignment / convention_.stackSlotBytes);
  if (passing.parts > 1 && !convention_.splitsIntegers && used + passing.parts > rule->registers.count)
    partsOnStack_ = passing.parts;
  const bool isInWholeArray =
      convention_.keepsArraysWhole && passing.is(Passing::InArray) && !rule->splitsArrays;
  const auto continues = [](const Passing &later) { return later.is(Passing::Continues); };
  const size_t followers =
      isInWholeArray ? std::ranges::find_if_not(passings.subspan(1), continues) - passings.begin() - 1 : 0;
  // No later value takes the registers that an array has had to leave.
  if (isInWholeArray && used + followers >= rule->registers.count)
    used = std::max(used, rule->registers.count);

  if (partsOnStack_ == 0 && used < rule->registers.count) {
    takeRegister(*rule, type);
    return type;
  }
  if (const PassingRule *next =
          partsOnStack_ == 0 && !isInWholeArray ? ruleAfter(*rule, type, passing) : nullptr) {
    const Type carried = next->carrier.isNone() || !type.isFloat() ? type : next->carrier;
    if (carried != type && (carried.bits() < type.bits() || !carried.isInteger() || type.isVector()))
      throw CompileError("unsupported: " + type.name() + " falls through to the carrier " + carried.name());
    takeRegister(*next, carried);
    return carried;
  }
  partsOnStack_ -= partsOnStack_ > 0;
  const uint32_t size = std::bit_ceil(type.bytes());
  if (passing.original.isFloat() && !passing.is(Passing::Carried) &&
      size > std::max(passing.original.bytes(), isInWholeArray ? 1 : rule->slotBytes))
    throw CompileError("unsupported: an argument of type " + passing.original.name() +
                       " on the stack, on this processor");
  if (!isInWholeArray) {
    takeStack(size, std::max<uint32_t>(size, passing.alignment), rule->slotBytes);
    return type;
  }
  // An array lies on the stack as it does in memory, and only the whole of it is padded.
  const uint32_t alignment = std::max<uint32_t>(
      passing.alignment, passing.arrayAlignment == 0
                             ? size
                             : std::min<uint32_t>(passing.arrayAlignment, target_.machine().stackAlignment));
  takeStack(size, continues(passing) ? 1 : std::max(alignment, rule->slotBytes), 1);
  if (followers == 0)
    locations_.stackBytes = llvm::alignTo(locations_.stackBytes, rule->slotBytes);
  return type;
}

ArgumentLocations assignLocations(const Target &target, const Function &function,
                                  const Convention &convention, Range rules, std::span<const Value> values,
                                  Range passings) {
  ArgumentLocations locations;
  LocationAssigner assigner(target, convention, rules, locations);
  std::span<const Passing> rest = passings.of(function.passings);
  for (const Value value : values) {
    if (const Type type = function.typeOf(value); assigner.place(type, rest) != type)
      throw CompileError("an argument of type " + type.name() + " lacks the type of its rule's carrier");
    rest = rest.subspan(rest.empty() ? 0 : 1);
  }
  return locations;
}

} // namespace pleat

#include "target/passing.h"

#include "ir/error.h"
#include "target/locations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

bool names(const Target &target, const PassingRule &rule, Type type) {
  return llvm::is_contained(rule.types.of(target.types), type);
}

} // namespace

bool takes(const Target &target, const PassingRule &rule, Type type, Passing passing) {
  if ((rule.namedOnly && passing.is(Passing::Unnamed)) ||
      (rule.markedOnly && !(passing.is(Passing::Marked) && passing.is(Passing::Carried))))
    return false;
  if (passing.original.isNone())
    return names(target, rule, type);
  return names(target, rule, passing.original) &&
         (rule.registers.empty() || target.info(target.registerLists[rule.registers.first]).registerClass ==
                                        target.registerClassOf(type));
}

bool PassingShapes::isPacked(Type type, Passing passing) const {
  return convention_.packsVectors && (type.isVector() || passing.is(Passing::OneLane)) &&
         type.elementBits() >= 8 && std::has_single_bit(type.bits());
}

bool PassingShapes::countsAsVector(Type type, Passing passing) const {
  return type.isVector() || (passing.is(Passing::OneLane) &&
                             llvm::is_contained(convention_.widenedLanes.of(target_.types), type));
}

Type PassingShapes::carrierOf(Type type, Passing passing) const {
  if (!convention_.hasCarriers)
    return {};
  if (isPacked(type, passing))
    return type == shapes_.widestInteger() ? Type() : shapes_.widestInteger();
  for (const PassingRule &rule : convention_.parameterRules.of(target_.passingRules)) {
    if ((rule.namedOnly && passing.is(Passing::Unnamed)) || !names(target_, rule, type) ||
        (passing.is(Passing::OneLane) && hasIntegerLanes(type) && !rule.carrier.isInteger()))
      continue;
    // A narrow integer is in the same register either way, but one that must be extended may not be.
    const bool isInPlace = type.isScalarInteger() && shapes_.isLegal(type) &&
                           (!target_.keepsSignExtended(type) || passing.is(Passing::SignExtended));
    return rule.carrier == type || isInPlace ? Type() : rule.carrier;
  }
  return {};
}

/// The first rule that names a float which is not legal, and also a legal type that is as wide.
const PassingRule *PassingShapes::ruleForSoftened(Type element) const {
  if (!element.isFloat() || shapes_.isLegal(element))
    return nullptr;
  for (const PassingRule &rule : convention_.parameterRules.of(target_.passingRules))
    if (names(target_, rule, element) && llvm::any_of(rule.types.of(target_.types), [&](Type holder) {
          return shapes_.isLegal(holder) && holder.bits() >= element.bits();
        }))
      return &rule;
  return nullptr;
}

/// The vector that holds the bits of a lone lane. It has narrower lanes if that makes it smaller.
Type PassingShapes::smallestVectorFor(Type lane) const {
  const Type own = shapes_.vectorOfAtLeast(lane.asInteger(), 2),
             bytes = shapes_.vectorOfAtLeast(i8, lane.bytes());
  return !bytes.isNone() && bytes.bits() < own.bits() ? bytes : own;
}

Type PassingShapes::standInFor(Type type, Passing passing) const {
  if (convention_.packsVectors && type.isVector())
    return {};
  if (shapes_.isLegal(type) && isWidenedLane(type, passing))
    return smallestVectorFor(type);
  if (convention_.promotesLanes && type.isVector() && type.isInteger() && !shapes_.isLegal(type))
    if (const Type wider = shapes_.vectorWithLanes(type.lanes(), type.elementBits()); !wider.isNone())
      return wider;
  const Shape shape = shapes_.shapeOf(type);
  if ((type.isVector() || passing.is(Passing::OneLane)) && shape.kind == Shape::Kind::Promoted &&
      type.elementBits() > 2 * shapes_.widestInteger().bits() && shapes_.arrayType().isNone())
    return shape.first;
  if (isMask(type) && shapes_.hasMaskRegisters()) {
    const Type lanes = shapes_.vectorWithLanes(type.lanes(), 8);
    if (!shapes_.isLegal(type))
      return shape.kind == Shape::Kind::Split && shapes_.isLegal(shape.first) ? lanes : Type();
    return lanes.isNone() ? type.withElement(i8) : lanes;
  }
  // A narrow float may be legal only so that it can be stored and passed. Its vectors then go as integers.
  if (type.isVector() && type.isFloat() && type.elementBits() < f32.bits() &&
      shapes_.isLegal(type.element()) && !shapes_.hasVectorsOf(type.element()))
    return shapes_.vectorOfAtLeast(type.asInteger().element(), type.lanes());
  if (const PassingRule *rule = ruleForSoftened(type.element()); rule && !rule->registers.empty()) {
    if (const Type bits = shapes_.vectorOfAtLeast(type.asInteger().element(), type.lanes());
        countsAsVector(type, passing) && !bits.isNone())
      return bits;
    for (const Type holder : rule->types.of(target_.types))
      if (!type.isVector() && shapes_.isLegal(holder) && holder.bits() >= type.bits())
        return holder;
  }
  const bool isArray = !shapes_.arrayType().isNone();
  if (shape.kind == Shape::Kind::Promoted && type.isVector())
    return isArray ? shape.first : shapes_.vectorWithLanes(type.lanes(), type.elementBits());
  // An odd number of lanes grows no further than the next power of two.
  if (shape.kind == Shape::Kind::Widened && !isArray && !std::has_single_bit(type.lanes()) &&
      shape.first.lanes() > 2 * type.lanes())
    return {};
  return shape.kind == Shape::Kind::Softened || shape.kind == Shape::Kind::Widened ? shape.first : Type();
}

bool PassingShapes::isPaddedWithOnes(Type type, Passing passing) const {
  const PassingRule *rule = convention_.padsWithOnes ? ruleForSoftened(type) : nullptr;
  return rule && rule->padsWithOnes && !countsAsVector(type, passing);
}

/// Whether it is a vector of illegal floats that go as integers, although a lone one would not.
bool PassingShapes::hasBareLanes(Type type) const {
  return type.isVector() && type.isFloat() && !shapes_.isLegal(type.element()) &&
         (convention_.packsVectors || hasIntegerLanes(type));
}

bool PassingShapes::hasIntegerLanes(Type type) const {
  return llvm::is_contained(convention_.integerLanes.of(target_.types), type.element());
}

/// A float that is not legal counts as a float if a legal one can hold it.
bool PassingShapes::isMadeOfIntegers(Type type) const {
  const auto holdsIt = [&](Type holder) {
    return shapes_.isLegal(holder) && holder.bits() >= type.elementBits();
  };
  return !type.isFloat() || hasIntegerLanes(type) || !(holdsIt(type.element()) || holdsIt(f32));
}

bool PassingShapes::isPassedInHalves(Type type) const {
  const Shape shape = shapes_.shapeOf(type);
  return shape.kind == Shape::Kind::Split && shape.first == shape.second && !isMask(type) &&
         !(convention_.packsVectors && type.isVector()) && !hasBareLanes(type);
}

Passing PassingShapes::passingOfLane(Type vector, Passing passing) const {
  // A lane that fills a vector register by itself stays a vector.
  const Type lane = vector.element();
  if (hasBareLanes(vector) ||
      (countsAsVector(lane, {.flags = Passing::OneLane}) && smallestVectorFor(lane).bits() == lane.bits()))
    passing.flags |= Passing::OneLane;
  return passing;
}

void PassingShapes::requireDefined(Type type, Passing passing) const {
  const auto applies = [&](const UndefinedPassing &undefined) {
    return (undefined.type == type || undefined.type == type.element()) &&
           (!undefined.sparesScalars || type.isVector() || passing.is(Passing::OneLane)) &&
           (undefined.features & ~shapes_.features()) == 0 && (undefined.unless & shapes_.features()) == 0;
  };
  const bool lacksVectors = countsAsVector(type, passing) &&
                            llvm::is_contained(convention_.widenedLanes.of(target_.types), type.element()) &&
                            !shapes_.hasVectorsOf(type.asInteger().element());
  if (lacksVectors || llvm::any_of(convention_.undefined.of(target_.undefinedPassings), applies))
    throw CompileError("unsupported: an argument or result of type " + type.name() + " on this processor");
}

void PassingShapes::breakUp(Type type, Passing passing, PassedParts &parts) const {
  const auto append = [&](unsigned count, Type part) {
    parts.types.append(count, part);
    parts.passings.append(count, passing);
  };
  if (const Type carrier = carrierOf(type, passing); !carrier.isNone()) {
    passing.flags |= Passing::Carried;
    // A packed vector of half a word counts as a number of that width.
    if (isPacked(type, passing) && 2 * type.bits() == carrier.bits())
      passing.original = type.isFloat() ? Type::floating(type.bits()) : Type::integer(type.bits());
    else if (!isPacked(type, passing) && type.isScalarInteger())
      passing.original = type;
    return append(llvm::divideCeil(type.bits(), carrier.bits()), carrier);
  }
  const Shape shape = shapes_.shapeOf(type);
  if (isPassedAsIs(type, passing))
    return append(1, type);
  if (const Type standIn = standInFor(type, passing); !standIn.isNone()) {
    if (!countsAsVector(type, passing) && ruleForSoftened(type))
      passing.original = type;
    return breakUp(standIn, passing, parts);
  }
  if (!type.isVector()) {
    const Type word = shapes_.isLegal(shape.first) ? shape.first : shapes_.widestInteger();
    return append(llvm::divideCeil(type.bits(), word.bits()), word);
  }
  if ((!shapes_.arrayType().isNone() && type.isInteger()) || isPassedInHalves(type)) {
    breakUp(shape.first, passing, parts);
    return breakUp(shape.second, passing, parts);
  }
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    breakUp(type.element(), passingOfLane(type, passing), parts);
}

void PassingShapes::appendParts(Type type, Passing passing, PassedParts &parts) const {
  requireDefined(type, passing);
  const size_t first = parts.types.size();
  breakUp(type, passing, parts);
  if (!type.isScalarInteger() || passing.is(Passing::OneLane) || parts.types.size() != first + 2 ||
      type.bits() != 2 * parts.types[first].bits())
    return;
  parts.passings[first].parts = 2;
  parts.passings[first + 1].alignment = 0;
  if (!convention_.splitsIntegers)
    parts.passings[first].alignment = std::max<uint16_t>(passing.alignment, type.bytes());
}

bool PassingShapes::isPassedByReference(Type type, Passing passing) const {
  if (convention_.maxArgumentParts == UINT32_MAX || shapes_.isLegal(type) || !isMadeOfIntegers(type))
    return false;
  PassedParts parts;
  breakUp(type, passing, parts);
  return parts.types.size() > convention_.maxArgumentParts;
}

/// `types` are those of the argument's parts.
void PassingShapes::alignPair(Type type, Passing passing, std::span<const Type> types,
                              Passing &leading) const {
  const Type word = shapes_.widestInteger();
  if (convention_.alignsAllWords) {
    if (types.size() < 2 || types.front() != word ||
        (convention_.keepsArraysWhole && passing.is(Passing::InArray)))
      return;
  } else if (shapes_.isLegal(type) || std::bit_ceil(type.bytes()) != 2 * word.bytes()) {
    return; // As in llc, the size of the value decides, even if only its address is passed.
  }
  if (!convention_.packsNamedPairs || passing.is(Passing::Unnamed))
    leading.flags |= Passing::StartsPair;
  if (convention_.alignsAllWords || (types.size() == 2 && isMadeOfIntegers(type)))
    leading.alignment = std::max<uint16_t>(leading.alignment, 2 * word.bytes());
}

void PassingShapes::appendArgument(Type type, Passing passing, PassedParts &parts) const {
  const size_t first = parts.types.size();
  if (isPassedByReference(type, passing)) {
    requireDefined(type, passing);
    parts.types.push_back(target_.machine().pointer);
    parts.passings.push_back(
        {.flags = static_cast<uint16_t>(passing.flags &
                                        (Passing::Unnamed | Passing::InArray | Passing::Continues))});
  } else {
    appendParts(type, passing, parts);
  }
  Passing &leading = parts.passings[first];
  if (passing.is(Passing::InArray)) {
    for (Passing &later : llvm::drop_begin(parts.passings, first + 1))
      later.flags |= Passing::Continues;
    if (convention_.keepsArraysWhole && leading.arrayAlignment == 0)
      leading.arrayAlignment = std::min(std::bit_ceil(type.bytes()), target_.machine().stackAlignment);
  }
  if (convention_.alignsPairs)
    alignPair(type, passing, std::span(parts.types).subspan(first), leading);
}

void PassingShapes::placeArguments(PassedParts &arguments) const {
  if (arguments.types.size() <= convention_.maxUnchangedValues)
    return;
  ArgumentLocations locations;
  LocationAssigner assigner(target_, convention_, convention_.parameterRules, locations);
  for (auto [index, type, passing] : llvm::enumerate(arguments.types, arguments.passings))
    if (const Type placed = assigner.place(type, std::span(arguments.passings).subspan(index));
        placed != type) {
      type = placed;
      passing.flags |= Passing::Carried;
      passing.original = {};
    }
}

bool PassingShapes::placeResults(PassedParts &results) const {
  if (results.types.size() > convention_.maxResultParts)
    return false;
  std::array<unsigned, PassingRule::maxCounters> used = {};
  const auto rules = convention_.resultRules.of(target_.passingRules);
  for (auto [type, passing] : llvm::zip(results.types, results.passings)) {
    if (llvm::none_of(rules, [&](const PassingRule &rule) { return names(target_, rule, passing.original); }))
      passing.original = {};
    const auto applies = [&](const PassingRule &rule) {
      return takes(target_, rule, type, passing) &&
             (rule.promotedTo.isNone() || shapes_.isLegal(rule.promotedTo));
    };
    const auto listing =
        std::ranges::find_if(rules, [&](const PassingRule &rule) { return names(target_, rule, type); });
    if (type.isFloat() && listing != rules.end() && listing->carrier.isInteger() &&
        listing->carrier.bits() >= type.bits()) {
      type = listing->carrier;
      passing.flags |= Passing::Carried;
      passing.original = {};
    }
    auto rule = std::ranges::find_if(rules, applies);
    // Its caller or callee may be the C library's, which would look for it in a register.
    if (rule == rules.end() && passing.original.isFloat() && !passing.is(Passing::Carried))
      throw CompileError("unsupported: a result of type " + passing.original.name() + " on this processor");
    const auto isFull = [&] { return rule != rules.end() && used[rule->counter] >= rule->registers.count; };
    if (isFull() && type.isFloat() && passing.is(Passing::Carried)) {
      type = type.asInteger();
      rule = std::ranges::find_if(rules, applies);
    } else if (isFull()) {
      rule = std::find_if(rule + 1, rules.end(), [&](const PassingRule &later) {
        return !later.promotedTo.isNone() && applies(later);
      });
    }
    if (rule == rules.end() || used[rule->counter]++ >= rule->registers.count)
      return false;
    if (!rule->promotedTo.isNone())
      type = rule->promotedTo;
  }
  return true;
}

} // namespace pleat

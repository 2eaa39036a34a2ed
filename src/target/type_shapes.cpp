#include "target/type_shapes.h"

#include "ir/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

Type roundedUpInteger(unsigned bits) {
  if (std::bit_ceil(bits) > Type::maxElementBits)
    throw CompileError("i" + std::to_string(bits) + " is too wide");
  return Type::integer(std::bit_ceil(std::max(bits, 8U)));
}

} // namespace

TypeShapes::TypeShapes(const Target &target, FeatureSet features) : target_(&target), features_(features) {
  if (target.legalTypes.size() > maxTypes)
    throw CompileError("the target has more than " + std::to_string(maxTypes) + " legal types");
  for (const LegalType &legal : target.legalTypes) {
    if ((legal.features & ~features) != 0)
      continue;
    legal_ |= bitOf(legal.type);
    hasMaskRegisters_ |= isMask(legal.type);
    if (legal.type.isVector())
      vectors_.push_back(legal.type);
    else if (legal.type.isInteger())
      integers_.push_back(legal.type);
  }
  std::ranges::sort(integers_, {}, &Type::bits);
  std::ranges::sort(vectors_, {}, [](Type type) { return std::pair(type.bits(), type.raw()); });
  if (vectors_.size() == 1 && vectors_[0].isInteger() && vectors_[0].elementBits() < widestInteger().bits())
    array_ = vectors_[0];
}

Type TypeShapes::integerOfAtLeast(unsigned bits) const {
  for (const Type type : integers_)
    if (type.bits() >= bits)
      return type;
  return {};
}

Type TypeShapes::vectorOfAtLeast(Type element, unsigned lanes) const {
  for (const Type type : vectors_)
    if (type.element() == element && type.lanes() >= lanes)
      return type;
  return {};
}

Type TypeShapes::vectorWithLanes(unsigned lanes, unsigned elementBits) const {
  for (const Type type : vectors_)
    if (type.isInteger() && type.lanes() == lanes && type.elementBits() >= elementBits)
      return type;
  return {};
}

Shape TypeShapes::shapeOf(Type type) const {
  if (type.isNone() || isLegal(type))
    return {Shape::Kind::Legal, type};
  const unsigned bits = type.elementBits();
  if (!type.isVector()) {
    if (type.isFloat())
      return {Shape::Kind::Softened, type.asInteger()};
    if (const Type wider = integerOfAtLeast(bits); !wider.isNone())
      return {Shape::Kind::Promoted, wider};
    if (!std::has_single_bit(bits))
      return {Shape::Kind::Promoted, roundedUpInteger(bits)};
    return {Shape::Kind::Split, Type::integer(bits / 2), Type::integer(bits / 2)};
  }
  if (!array_.isNone() && type.isInteger()) {
    if (bits < array_.elementBits())
      return {Shape::Kind::Promoted, type.withElement(array_.element())};
    if (const Type half = type.withElement(Type::integer(bits / 2));
        bits > array_.elementBits() && std::has_single_bit(bits))
      return {Shape::Kind::Halved, half, half};
  }
  const bool isPacked = isMask(type) && hasMaskRegisters_;
  if (isMask(type) && !isPacked)
    if (const Type lanes = vectorWithLanes(std::bit_ceil(type.lanes()), 8); !lanes.isNone())
      return {Shape::Kind::Promoted, lanes.withLanes(type.lanes())};
  if (type.isInteger() && !isPacked && (bits < 8 || !std::has_single_bit(bits)))
    return {Shape::Kind::Promoted, type.withElement(roundedUpInteger(bits))};
  if (const Type longer = vectorOfAtLeast(type.element(), type.lanes()); !longer.isNone())
    return {Shape::Kind::Widened, longer};
  const unsigned low = std::bit_floor(type.lanes() - 1);
  return {Shape::Kind::Split, type.withLanes(low), type.withLanes(type.lanes() - low)};
}

Type TypeShapes::standInFor(Type type, const Convention &convention) const {
  if (isMask(type) && hasMaskRegisters_) {
    const bool isWhole = isLegal(type);
    const Type lanes = vectorWithLanes(type.lanes(), 8);
    return !isWhole ? Type() : lanes.isNone() ? type.withElement(i8) : lanes;
  }
  const Shape shape = shapeOf(type);
  if (type.isFloat() && !isLegal(type.element()))
    for (const PassingRule &rule : convention.parameterRules.of(target_->passingRules)) {
      const auto types = rule.types.of(target_->types);
      if (std::ranges::find(types, type.element()) == types.end())
        continue;
      if (const Type bits = vectorOfAtLeast(type.asInteger().element(), type.lanes());
          type.isVector() && !bits.isNone())
        return bits;
      for (const Type holder : types)
        if (!type.isVector() && isLegal(holder) && holder.bits() >= type.bits())
          return holder;
    }
  if (shape.kind == Shape::Kind::Promoted && type.isVector())
    return !array_.isNone() ? shape.first : vectorWithLanes(type.lanes(), type.elementBits());
  // An odd number of lanes grows no further than the next power of two.
  if (shape.kind == Shape::Kind::Widened && array_.isNone() && !std::has_single_bit(type.lanes()) &&
      shape.first.lanes() > 2 * type.lanes())
    return {};
  return shape.kind == Shape::Kind::Softened || shape.kind == Shape::Kind::Widened ? shape.first : Type();
}

bool TypeShapes::isPassedInHalves(Type type) const {
  const Shape shape = shapeOf(type);
  if (shape.kind != Shape::Kind::Split || shape.first != shape.second)
    return false;
  return !isMask(type) || !vectorWithLanes(type.lanes(), 8).isNone();
}

Type TypeShapes::carrierOf(Type type, Passing passing, const Convention &convention) const {
  if (!convention.hasCarriers)
    return {};
  for (const PassingRule &rule : convention.parameterRules.of(target_->passingRules)) {
    if ((rule.namedOnly && passing.is(Passing::Unnamed)) ||
        !llvm::is_contained(rule.types.of(target_->types), type))
      continue;
    // A narrow integer is in the same register either way, but one that must be extended may not be.
    const bool isInPlace = type.isScalarInteger() && isLegal(type) &&
                           (!target_->keepsSignExtended(type) || passing.is(Passing::SignExtended));
    return rule.carrier == type || isInPlace ? Type() : rule.carrier;
  }
  return {};
}

void TypeShapes::findPassedTypes(Type type, Passing passing, const Convention &convention,
                                 llvm::SmallVectorImpl<Type> &types) const {
  if (const Type carrier = carrierOf(type, passing, convention); !carrier.isNone())
    return types.append(llvm::divideCeil(type.bits(), carrier.bits()), carrier);
  const Shape shape = shapeOf(type);
  if (shape.kind == Shape::Kind::Legal && !isMask(type))
    return types.push_back(type);
  if (const Type standIn = standInFor(type, convention); !standIn.isNone())
    return findPassedTypes(standIn, passing, convention, types);
  if (!type.isVector()) {
    const Type word = isLegal(shape.first) ? shape.first : widestInteger();
    return types.append(llvm::divideCeil(type.bits(), word.bits()), word);
  }
  if (!array_.isNone() && type.isInteger()) {
    findPassedTypes(shape.first, passing, convention, types);
    return findPassedTypes(shape.second, passing, convention, types);
  }
  const unsigned count = isPassedInHalves(type) ? 2 : type.lanes();
  for (unsigned index = 0; index < count; ++index)
    findPassedTypes(type.withLanes(type.lanes() / count), passing, convention, types);
}

bool TypeShapes::fitsResultRegisters(std::span<const Type> results, const Convention &convention) const {
  llvm::SmallVector<Type, 8> types;
  for (const Type result : results)
    findPassedTypes(result, {}, convention, types);
  const auto rules = convention.resultRules.of(target_->passingRules);
  llvm::SmallVector<unsigned, 4> used;
  for (const Type type : types) {
    const auto rule = std::ranges::find_if(rules, [&](const PassingRule &each) {
      return llvm::is_contained(each.types.of(target_->types), type);
    });
    if (rule == rules.end())
      return false;
    used.resize(std::max<size_t>(used.size(), rule->counter + 1));
    if (++used[rule->counter] > rule->registers.count)
      return false;
  }
  return true;
}

} // namespace pleat

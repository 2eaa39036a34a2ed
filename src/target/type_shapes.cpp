#include "target/type_shapes.h"

#include "ir/error.h"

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

} // namespace pleat

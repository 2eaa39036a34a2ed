// Legal vectors whose halves are legal too. The lower half is the same register under another type.
#include "legalize/legalizer.h"

#include <numeric>

namespace pleat::legalize {

Type Legalizer::halfTypeOf(Type type) const {
  const Type half = type.withLanes(std::max(type.lanes() / 2, 1U));
  return half.isVector() && !isMask(type) && can_->isLegal(type) && can_->isLegal(half) ? half : Type();
}

/// A register may have become longer before the instructions on it did.
bool Legalizer::worksInHalves(Op op, Type type) const {
  const Type half = halfTypeOf(type);
  if (half.isNone())
    return false;
  return type.isInteger() && !can_->supports(Op::Add, type)
             ? !can_->supports(op, type)
             : !can_->hasRules(op, type) && can_->hasRules(op, half);
}

Term Legalizer::inRegisterAs(Value vector, Type type) {
  if (typeOf(vector) == type)
    return term(vector);
  if (opOf(vector) == Op::Undefined)
    return undefined(type);
  if (opOf(vector) == Op::Constant)
    return constant(type, function_[vector].immediate);
  if (opOf(vector) == Op::Data)
    return literal(type, bitsOf(vector).zextOrTrunc(type.bits()));
  if (opOf(vector) == Op::Resize)
    return inRegisterAs(operand(vector, 0), type);
  return term(builder_.place(create(Op::Resize, type, {&vector, 1})));
}

Term Legalizer::halfOf(Value vector, bool isUpper) {
  const Type type = typeOf(vector), half = halfTypeOf(type);
  if (isLiteral(vector))
    return literal(half, bitsOf(vector).extractBits(half.bits(), isUpper ? half.bits() : 0));
  if (opOf(vector) == Op::Undefined)
    return undefined(half);
  halves_.resize(function_.nodes.size());
  const Halves known = halves_[vector];
  if (const Value part = known.parts[isUpper];
      known.isJoined || (part && function_[part].block == builder_.block()))
    return term(part);
  const Term part = extractHalf(vector, isUpper);
  halves_[vector].parts[isUpper] = part;
  return part;
}

Term Legalizer::extractHalf(Value vector, bool isUpper) {
  const Type type = typeOf(vector), half = halfTypeOf(type);
  if (opOf(vector) == Op::Bitcast && !halfTypeOf(operand(vector, 0).type()).isNone())
    return halfOf(operand(vector, 0), isUpper).as(half);
  if (!isUpper)
    return inRegisterAs(vector, half);
  ByteMask mask(type.bytes(), anyByte);
  std::iota(mask.begin(), mask.begin() + half.bytes(), half.bytes());
  if (const Value lowered = tryPermute(term(vector), term(vector), mask))
    return inRegisterAs(lowered, half);
  const auto [address, flags] = temporary(type.bytes());
  if (!can_->canAccess(Op::Store, type, flags))
    unsupported(create(Op::Resize, half, {&vector, 1}));
  store(vector, address, 0, flags);
  return load(half, address, half.bytes(), flags);
}

Term Legalizer::joinHalves(Value lower, Value upper) {
  const Type half = typeOf(lower), type = half.withLanes(2 * half.lanes());
  if (opOf(upper) == Op::Undefined)
    return inRegisterAs(lower, type);
  if (isLiteral(lower) && isLiteral(upper))
    return literal(type, bitsOf(upper).concat(bitsOf(lower)));
  ByteMask mask(type.bytes(), zeroByte);
  std::iota(mask.begin(), mask.begin() + half.bytes(), 0);
  if (!function_.isConstant(upper, 0))
    std::iota(mask.begin() + half.bytes(), mask.end(), type.bytes());
  const Term first = inRegisterAs(lower, type);
  if (const Value joined = tryPermute(first, inRegisterAs(upper, type), mask)) {
    halves_.resize(function_.nodes.size());
    halves_[joined] = {{lower, upper}, true};
    return term(joined);
  }
  const auto [address, flags] = temporary(type.bytes());
  if (!can_->canAccess(Op::Load, type, flags))
    unsupported(create(Op::Resize, type, {&lower, 1}));
  store(lower, address, 0, flags);
  store(upper, address, half.bytes(), flags);
  return load(type, address, 0, flags);
}

/// Follows a lane into halves until its source is no longer than the type.
Lane Legalizer::shortenSource(Lane lane, Type type) {
  while (lane.source && typeOf(lane.source).bits() > type.bits() && !isLiteral(lane.source)) {
    const Type half = halfTypeOf(typeOf(lane.source));
    if (half.isNone())
      break;
    lane = resolveLane({halfOf(lane.source, lane.index >= half.lanes()), lane.index % half.lanes()});
  }
  return lane;
}

Term Legalizer::gatherInHalves(Type type, const Lanes &lanes) {
  const Type half = halfTypeOf(type);
  const auto middle = lanes.begin() + half.lanes();
  const Term lower = gather(half, {lanes.begin(), middle});
  return joinHalves(lower, gather(half, {middle, lanes.end()}));
}

} // namespace pleat::legalize

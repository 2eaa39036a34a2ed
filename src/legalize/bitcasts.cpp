// Reads bits as another type: in the same register if it can, else by halves, by lanes or through memory.
#include "legalize/legalizer.h"

#include <algorithm>

namespace pleat::legalize {

/// A vector that has been taken apart is not put together again.
Value Legalizer::lowerBitcastOnce(Value node) {
  const Term source = operand(node, 0);
  const Type type = typeOf(node);
  if (const Value whole = wholeBits_.lookup(Value(source).index); whole && typeOf(whole) == type)
    return whole;
  const Value result = lowerBitcast(node);
  if (result && movesAsIntegers(type) && source.type() == type.asInteger())
    wholeBits_[result.index] = source;
  return result;
}

Value Legalizer::lowerBitcast(Value node) {
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const Type from = source.type();
  if (from == type)
    return source;
  if (opOf(source) == Op::Undefined)
    return undefined(type);
  if (isLiteral(source))
    return literal(type, bitsOf(source));
  if (opOf(source) == Op::Bitcast && operand(source, 0).type() == type)
    return operand(source, 0);
  if (const Value selected = tryRules(node))
    return selected;

  const Shape shape = can_->shapeOf(type), sourceShape = can_->shapeOf(from);
  if ((isInArray(type) || isInArray(from)) && type.elementBits() % 8 == 0 && from.elementBits() % 8 == 0 &&
      std::has_single_bit(type.elementBits()) && std::has_single_bit(from.elementBits())) {
    const auto [address, flags] = temporary(type.bytes());
    store(source, address, 0, flags);
    return load(type, address, 0, flags);
  }
  if (sourceShape.kind == Kind::Softened)
    return firstPiece(source).as(type);
  if (shape.kind == Kind::Softened)
    return fromPieces(type, {source.as(shape.first)});
  if (shape.kind == Kind::Widened && sourceShape.kind == Kind::Widened &&
      shape.first.bits() == sourceShape.first.bits())
    return fromPieces(type, {firstPiece(source).as(shape.first)});

  // A scalar may be lane 0 of a short vector's register.
  const auto holding = [&](Type scalar, const Shape &vector) {
    const bool fits =
        !scalar.isVector() && vector.kind == Kind::Widened && vector.first.bits() % scalar.bits() == 0;
    const Type holder = fits ? scalar.withLanes(vector.first.bits() / scalar.bits()) : Type();
    return can_->isLegal(holder) ? holder : Type();
  };
  if (const Type holder = holding(type, sourceShape); !holder.isNone())
    return extract(firstPiece(source).as(holder), 0);
  if (const Type holder = holding(from, shape); !holder.isNone())
    return fromPieces(type, {source.convert(Op::ScalarToVector, holder).as(shape.first)});
  if (const Value halves = bitcastInHalves(source, type))
    return halves;

  const bool isOneFloat = (!type.isVector() && type.isFloat()) || (!from.isVector() && from.isFloat());
  if (isOneFloat && !type.isVector() && !from.isVector()) {
    const auto [address, flags] = temporary(std::bit_ceil(type.bytes()));
    if (!can_->canAccess(Op::Store, type.isFloat() ? type : from, flags))
      unsupported(node);
    store(source, address, 0, flags);
    return load(type, address, 0, flags);
  }
  if (!from.isVector() && from.isFloat())
    return source.as(from.asInteger()).as(type);
  const Term integer = from.isVector() ? term(packLanes(source)) : source;
  return type.isVector() ? unpackLanes(integer, type) : integer.as(type);
}

/// Gives no value unless one of the types is split at a place where the other can be.
Value Legalizer::bitcastInHalves(Term source, Type to) {
  const Type from = source.type();
  for (const Shape &shape : {can_->shapeOf(from), can_->shapeOf(to)}) {
    if (shape.kind != Kind::Split)
      continue;
    const unsigned lowBits = shape.first.bits();
    const auto splits = [&](Type type) {
      return type.isVector() ? lowBits % type.elementBits() == 0
                             : kindOf(type) == Kind::Split && 2 * lowBits == type.bits();
    };
    if (!splits(from) || !splits(to))
      continue;
    const auto part = [&](Type type, unsigned bits) {
      return type.isVector() ? type.withLanes(bits / type.elementBits()) : Type::integer(bits);
    };
    const unsigned lanes = lowBits / from.elementBits();
    const Term low = (from.isVector() ? slice(source, 0, lanes) : firstPiece(source)).as(part(to, lowBits));
    const Term high = (from.isVector() ? slice(source, lanes, from.lanes() - lanes) : secondPiece(source))
                          .as(part(to, to.bits() - lowBits));
    return to.isVector() ? concatenate(low, high) : fromPieces(to, {low, high});
  }
  return {};
}

/// The integer with a bit for each lane, which is all ones or all zeros. No value if no instruction helps.
Value Legalizer::collectSigns(Term lanes) {
  const Type type = lanes.type(), integer = Type::integer(type.lanes());
  const Shape shape = can_->shapeOf(type);
  const auto ways =
      std::ranges::equal_range(target_.intrinsics, signBitsIntrinsic, {},
                               [&](const TargetIntrinsic &way) { return target_.text(way.name); });
  if (ways.empty() || !type.isVector() || !can_->hasVectorsOf(type.element()))
    return {};
  for (const TargetIntrinsic &way : ways) {
    const Rule &rule = target_.rules[way.rule];
    const auto pattern = rule.pattern.of(target_.patterns);
    if (shape.kind == Kind::Split || pattern[1].type != shape.first ||
        (rule.features & ~can_->features()) != 0)
      continue;
    const Value whole = shape.kind == Kind::Legal ? lanes : firstPiece(lanes);
    const Value signs =
        builder_.place(create(Op::Intrinsic, pattern[0].type, {&whole, 1}, &way - target_.intrinsics.data()));
    if (const Shape result = can_->shapeOf(integer);
        shape.kind == Kind::Legal && result.kind == Kind::Promoted)
      return narrowed(integer, resized(signs, ZeroBits, result.first), ZeroBits);
    return resized(signs, AnyBits, integer);
  }
  if (type.elementBits() > 8)
    return collectSigns(resizeMask(lanes, type.withElement(Type::integer(type.elementBits() / 2))));
  if (shape.kind != Kind::Split && halfTypeOf(shape.first).isNone())
    return {};
  const unsigned count = std::bit_floor(type.lanes() - 1);
  const Value low = collectSigns(slice(lanes, 0, count));
  const Value high = low ? collectSigns(slice(lanes, count, type.lanes() - count)) : Value();
  return high ? resized(high, AnyBits, integer) << count | resized(low, ZeroBits, integer) : Value();
}

/// The integer with a vector's bits.
Value Legalizer::packLanes(Term vector) {
  const Type type = vector.type(), integer = Type::integer(type.bits());
  if (isMask(type) && kindOf(type) == Kind::Promoted) {
    const Term carrier = firstPiece(vector);
    if (const Value signs = collectSigns(carrier))
      return signs;
    if (type.lanes() <= carrier.width() && can_->hasVectorsOf(carrier.type().element())) {
      llvm::APInt weights(carrier.type().bits(), 0);
      for (unsigned lane = 0; lane < type.lanes(); ++lane)
        weights.setBit(lane * carrier.width() + lane);
      return resized(reduce(Op::Or, carrier & literal(carrier.type(), weights)), AnyBits, integer);
    }
  }
  const unsigned lanes = std::bit_floor(type.lanes() - 1), lowBits = lanes * type.elementBits();
  const Term low = slice(vector, 0, lanes).as(Type::integer(lowBits));
  const Term high = slice(vector, lanes, type.lanes() - lanes).as(Type::integer(type.bits() - lowBits));
  const Term upper = resized(high, AnyBits, integer) << lowBits;
  return upper | resized(low, ZeroBits, integer);
}

Value Legalizer::unpackLanes(Term integer, Type to) {
  const Type carrier = can_->shapeOf(to).first;
  if (isMask(to) && to.lanes() <= carrier.elementBits() && can_->hasVectorsOf(carrier.element())) {
    llvm::APInt weights(carrier.bits(), 0);
    for (unsigned lane = 0; lane < to.lanes(); ++lane)
      weights.setBit(lane * carrier.elementBits() + lane);
    const Term bits = literal(carrier, weights);
    return (resized(integer, AnyBits, carrier.element()).convert(Op::Splat, carrier) & bits).is(Op::Eq, bits);
  }
  const Type low = to.withLanes(std::bit_floor(to.lanes() - 1)),
             high = to.withLanes(to.lanes() - low.lanes());
  const Term first = resized(integer, AnyBits, Type::integer(low.bits())).as(low);
  return concatenate(first, resized(integer >> low.bits(), AnyBits, Type::integer(high.bits())).as(high));
}

} // namespace pleat::legalize

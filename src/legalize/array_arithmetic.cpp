// An array machine has lanes of one width. A wider lane is carried as its halves, in two vectors, so what it
// needs beyond wide_integers.cpp is here. So are sums of lanes, and the constants that such a machine
// computes.
#include "legalize/legalizer.h"

#include <map>

namespace pleat::legalize {

Term Legalizer::elementHalf(Value value, bool isHigh) {
  const Type type = typeOf(value), half = Type::integer(type.elementBits() / 2);
  if (type.isVector())
    return isHigh ? secondPiece(value) : firstPiece(value);
  if (opOf(value) == Op::Undefined)
    return undefined(half);
  return resized(term(value) >> (isHigh ? half.bits() : 0), AnyBits, half);
}

Value Legalizer::moveHalves(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const auto moved = [&](bool isHigh) {
    Values operands = operandsOf(node);
    for (size_t position = op == Op::Select ? 1 : 0;
         position < operands.size() - (op == Op::InsertLane ? 1 : 0); ++position)
      operands[position] = elementHalf(operands[position], isHigh);
    return emit(op, can_->shapeOf(type).first, operands);
  };
  return fromPieces(type, {moved(false), moved(true)});
}

/// The carry is a mask, and so -1. A target with a carry flag has rules for just these shapes.
Value Legalizer::addHalves(Value node) {
  const Op op = opOf(node);
  const Pieces left = piecesOf(operand(node, 0)), right = piecesOf(operand(node, 1));
  const Type half = typeOf(left.first);
  const Term low = term(left.first).apply(op, right.first);
  if (function_.isConstant(right.first, 0))
    return fromPieces(typeOf(node), {low, term(left.second).apply(op, right.second)});
  const Term high = term(left.second).apply(op, right.second);
  const Term carry = emit(op == Op::Add ? Op::UAddOverflow : Op::ULt, half, {left.first, right.first});
  return fromPieces(typeOf(node), {low, op == Op::Add ? high - carry : high + carry});
}

/// Neither type is Promoted.
Value Legalizer::resizeHalves(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  if (op == Op::Truncate)
    return resized(firstPiece(operand(node, 0)), AnyBits, type);
  const Term low = operand(node, 0).convert(op, can_->shapeOf(type).first);
  return fromPieces(type, {low, op == Op::SignExtend ? low.sign() : constant(low.type(), 0)});
}

/// The sum of the lanes, each extended or truncated to `total`.
Term Legalizer::sumLanes(Term vector, Type total, Extension extension) {
  const Type type = vector.type();
  if (!type.isVector())
    return resized(vector, extension, total);
  if (function_.isConstant(vector, 0))
    return constant(total, 0);
  const Shape shape = can_->shapeOf(type);
  switch (shape.kind) {
  case Kind::Promoted:
    return sumLanes(extended(vector, total.bits() <= vector.width() ? AnyBits : extension, shape.first),
                    total, extension);
  case Kind::Widened:
    return sumLanes(concatenate(vector, constant(type.withLanes(shape.first.lanes() - type.lanes()), 0)),
                    total, extension);
  case Kind::Split: {
    const Term first = sumLanes(firstPiece(vector), total, extension);
    return first + sumLanes(secondPiece(vector), total, extension);
  }
  case Kind::Halved: {
    const Term low = firstPiece(vector), high = secondPiece(vector);
    if (total.bits() <= low.width())
      return sumLanes(low, total, extension);
    const bool isSignOfLow = opOf(high) == Op::AShr && operand(high, 0) == low &&
                             function_.isConstant(operand(high, 1), low.width() - 1);
    if (isSignOfLow && (extension == SignBits || total.bits() <= vector.width()))
      return sumLanes(low, total, SignBits);
    const Term lowSum = sumLanes(low, total, ZeroBits);
    return lowSum + (sumLanes(high, total, extension) << low.width());
  }
  default: break;
  }
  // The machine's sum is signed. To flip the top bit turns an unsigned lane into a signed one, less a bias.
  const bool isBiased = extension == ZeroBits && total.bits() > vector.width();
  const Type wide = Type::integer(2 * vector.width());
  const Value lanes = isBiased ? vector ^ signBit(type) : vector;
  const Term sum = term(builder_.place(create(Op::Reduce, wide, {&lanes, 1}, static_cast<int64_t>(Op::Add))));
  return resized(isBiased ? sum + (int64_t{type.lanes()} << (vector.width() - 1)) : sum, SignBits, total);
}

/// Gives no value if the lanes have to be combined in halves.
Value Legalizer::reduceArray(Op op, Term vector) {
  const Type type = vector.type(), array = can_->arrayType(), wide = Type::integer(2 * array.elementBits());
  if (!can_->supports(Op::Reduce, wide, array))
    return {};
  if (op == Op::Add)
    return sumLanes(vector, type.element(), SignBits);
  if (!isMask(type) || (op != Op::And && op != Op::Or))
    return {};
  const Term count = sumLanes(vector, wide, SignBits);
  return op == Op::Or ? count.is(Op::Ne, 0) : count.is(Op::Eq, -int64_t{type.lanes()});
}

/// From the lanes' numbers, if the lanes are a progression, or have one value in a run and another elsewhere.
Value Legalizer::computeLaneConstant(Value data) {
  const Type type = typeOf(data);
  const unsigned count = type.lanes(), width = type.elementBits();
  const llvm::APInt bits = bitsOf(data);
  const auto at = [&](unsigned lane) { return bits.extractBits(width, lane * width); };
  llvm::APInt numbers(type.bits(), 0);
  llvm::SmallVector<unsigned, 4> changes;
  bool isProgression = true;
  for (unsigned lane = 1; lane < count; ++lane) {
    numbers.insertBits(lane, lane * width, width);
    isProgression &= at(lane) - at(lane - 1) == at(1) - at(0);
    if (at(lane) != at(lane - 1))
      changes.push_back(lane);
  }
  const Term lanes = literal(type, numbers);
  if (bits == numbers || !isSelectable(lanes))
    return {};
  if (isProgression)
    return lanes * uniform(type, at(1) - at(0)) + uniform(type, at(0));
  if (changes.size() > 2 || (changes.size() == 2 && at(0) != at(count - 1)))
    return {};
  const unsigned end = changes.size() == 2 ? changes[1] : count;
  const Term isInRun = emit(Op::ULt, type, {lanes - changes[0], constant(type, end - changes[0])});
  const llvm::APInt inside = at(changes[0]), outside = at(0);
  return (isInRun & uniform(type, inside ^ outside)) ^ uniform(type, outside);
}

/// They are computed on entry, since the allocator can reload one for less than it costs to make.
void Legalizer::computeLaneConstants() {
  Values constants;
  for (Value node(1); node.index < function_.nodes.size(); ++node.index)
    if (opOf(node) == Op::Data && typeOf(node) == can_->arrayType())
      constants.push_back(node);
  if (constants.empty())
    return;
  builder_.rewrite(function_, [&](Value node) {
    std::map<std::vector<uint8_t>, Value> computed;
    location_ = 0;
    for (const Value data : std::exchange(constants, {})) {
      const auto [entry, isNew] = computed.try_emplace(function_.bytesOf(data));
      if (isNew)
        entry->second = computeLaneConstant(data);
      if (entry->second)
        function_.replace(data, entry->second);
    }
    if (!computed.empty())
      resolveInputs(node);
    builder_.place(node);
  });
}

} // namespace pleat::legalize

// Operations that work lane by lane: on vectors that are too short or too long, and those that the target
// lacks. A vector of i1 is carried as a mask, each lane of which is all ones or all zeros.
#include "legalize/legalizer.h"

namespace pleat::legalize {

Value Legalizer::lowerVector(Value node) {
  const Op op = opOf(node);
  const Value result = reshapeVector(node);
  // A truncation that follows may clamp by itself.
  const bool isBound = isOneOf(op, {Op::SMin, Op::SMax, Op::UMin}) && function_.isConstant(operand(node, 1));
  return isBound ? rememberOrigin(result, node) : result;
}

Value Legalizer::reshapeVector(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Shape shape = can_->shapeOf(type);
  if (isInArray(type) && isDivision(op))
    return divideByLoop(node);
  if (shape.kind == Kind::Halved)
    return op == Op::Add || op == Op::Sub ? addHalves(node) : splitInteger(node);
  if (shape.kind == Kind::Split)
    return splitVector(node, shape.first.lanes());
  if (shape.kind == Kind::Legal)
    return expandVector(node);
  // Spare lanes are free only if no lane is computed on its own.
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift && opOf(operand(node, 1)) == Op::Data && !isInArray(type))
    return shiftVector(node);
  const bool isDear =
      has(op, OpInfo::MayTrap) || op == Op::FRem || op == Op::FusedMulAdd ||
      isOneOf(op, {Op::Floor, Op::Ceil, Op::RoundToZero, Op::Round, Op::RoundEven, Op::Rint, Op::NearbyInt});
  if ((isDear && !can_->hasRules(op, shape.first)) || function_[node].is(Node::StrictFloat))
    return scalarize(node);
  return widenVector(node, shape.first.lanes());
}

Value Legalizer::splitVector(Value node, unsigned lowLanes) {
  const Type type = typeOf(node);
  const auto part = [&](unsigned first, unsigned count) {
    Values operands = operandsOf(node);
    for (Value &value : operands)
      value = slice(value, first, count);
    return emitLike(node, type.withLanes(count), operands);
  };
  const Term low = part(0, lowLanes);
  return concatenate(low, part(lowLanes, type.lanes() - lowLanes));
}

Value Legalizer::widenVector(Value node, unsigned lanes) {
  const Type type = typeOf(node);
  Values operands = operandsOf(node);
  if (has(opOf(node), OpInfo::MayTrap))
    operands[1] = concatenate(operands[1], constant(type.withLanes(lanes - type.lanes()), 1));
  for (Value &value : operands)
    value = slice(value, 0, lanes);
  return slice(emitLike(node, type.withLanes(lanes), operands), 0, type.lanes());
}

Value Legalizer::scalarize(Value node) {
  const Type type = typeOf(node);
  Values elements;
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    Values operands = operandsOf(node);
    for (Value &value : operands)
      value = extract(value, lane);
    elements.push_back(emitLike(node, type.element(), operands));
    // Whoever takes the lane may be in another environment, and so must not repeat the comparison.
    if (isStrict() && isComparison(elements.back()))
      elements.back() = narrowed(i1, firstPiece(elements.back()), ZeroBits);
  }
  return buildVector(type, elements);
}

/// The type is legal, but no rule has the operation.
Value Legalizer::expandVector(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  if (worksInHalves(op, type))
    return splitVector(node, type.lanes() / 2);
  if (op == Op::Shl || op == Op::LShr || op == Op::AShr)
    return shiftVector(node);
  if (op == Op::And || op == Op::Or || op == Op::Xor)
    for (const Type element : can_->integers())
      if (const Type other = element.withLanes(type.bits() / element.bits()); can_->supports(op, other)) {
        const Term left = operand(node, 0).as(other);
        return left.apply(op, operand(node, 1).as(other)).as(type);
      }
  if (const Value moved = moveBytesInLanes(node))
    return moved;
  const bool isWideProduct = (op == Op::SMulHigh || op == Op::UMulHigh) && type.elementBits() >= 64;
  const Value expansion = isWideProduct ? Value() : expand(node);
  return expansion ? expansion : scalarize(node);
}

/// A ByteSwap, or a rotation by whole bytes, as a permutation. No value if there is no short one.
Value Legalizer::moveBytesInLanes(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const bool rotates = (op == Op::RotateLeft || op == Op::RotateRight) &&
                       function_.isConstant(operand(node, 1)) &&
                       function_[operand(node, 1)].immediate % 8 == 0;
  if ((op != Op::ByteSwap && !rotates) || isInArray(type))
    return {};
  const uint64_t size = type.element().bytes(),
                 count = rotates ? function_[operand(node, 1)].unsignedImmediate() / 8 : 0;
  ByteMask mask;
  for (uint64_t byte = 0; byte < type.bytes(); ++byte) {
    const uint64_t source = !rotates ? ~byte : op == Op::RotateRight ? byte + count : byte - count;
    mask.push_back(static_cast<int32_t>(byte / size * size + source % size));
  }
  return permuteOrLookUp(operand(node, 0), mask);
}

Value Legalizer::shiftVector(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term value = operand(node, 0), amount = operand(node, 1);
  if (const Value splat = originOf(amount);
      splat && opOf(splat) == Op::Splat && can_->isLegal(type.element()))
    // A Splat that only this shift uses needs no rule of its own. If no rule covers it, it is dead.
    if (const Value selected =
            trySelect(op, type, {value, builder_.place(create(Op::Splat, type, operandsOf(splat)))}))
      return selected;
  if (op == Op::Shl && opOf(amount) == Op::Data && can_->supports(Op::Mul, can_->shapeOf(type).first)) {
    const unsigned width = type.elementBits();
    const llvm::APInt counts = bitsOf(amount);
    llvm::APInt factors(type.bits(), 0);
    for (unsigned bit = 0; bit < type.bits(); bit += width)
      factors.setBit(bit + counts.extractBits(width, bit).urem(width));
    return value * literal(type, factors);
  }
  // The amount becomes the exponent of -1.0. Unlike 2^31, its negative converts.
  if (const Type floats = type.withElement(f32);
      op == Op::Shl && type.element() == i32 && !isLiteral(amount) && !isStrict() &&
      can_->supports(Op::Mul, type) && can_->supports(Op::FloatToSigned, type, floats)) {
    constexpr int64_t fractionBits = 23, minusOne = 0xbf800000;
    return -(value * ((amount << fractionBits) + minusOne).as(floats).convert(Op::FloatToSigned, type));
  }
  // One bit of the amounts at a time, if that takes fewer steps than there are lanes.
  if (type.lanes() > 4 && !isLiteral(amount) && can_->hasRules(op, type)) {
    Term result = value;
    for (unsigned step = 1; step < type.elementBits(); step *= 2) {
      const Term shifted = result.apply(op, step);
      result = (amount & step).is(Op::Eq, 0).select(result, shifted);
    }
    return result;
  }
  return scalarize(node);
}

Value Legalizer::compareVectors(Value node) {
  const Type type = typeOf(node), compared = operand(node, 0).type();
  if (const Value selected = tryRules(node))
    return selected;
  const Shape shape = can_->shapeOf(compared);
  if (shape.kind == Kind::Promoted)
    return promoteComparison(node, shape.first);
  if (shape.kind == Kind::Halved)
    return extended(splitComparison(node), SignBits, type);
  if (!can_->hasVectorsOf(compared.element()))
    return scalarize(node);
  if (const Type bits = type.withElement(i1); can_->supports(opOf(node), bits, compared))
    return emitLike(node, bits, operandsOf(node)).convert(Op::SignExtend, type);
  if (isMask(type))
    return narrowed(type, emitLike(node, compared.asInteger(), operandsOf(node)), SignBits);
  if (shape.kind == Kind::Split)
    return splitVector(node, shape.first.lanes());
  if (shape.kind == Kind::Legal)
    return worksInHalves(Op::Add, compared) ? splitVector(node, type.lanes() / 2) : compareLegalVectors(node);
  return function_[node].is(Node::StrictFloat) ? scalarize(node) : widenVector(node, shape.first.lanes());
}

Value Legalizer::compareLegalVectors(Value node) {
  const Op op = opOf(node);
  const Term left = operand(node, 0), right = operand(node, 1);
  const Type type = typeOf(node), compared = left.type();
  if (!isIntegerComparison(op) && !isFloatComparison(op))
    return extended(expandOverflow(node), SignBits, type);
  const auto has = [&](Op test) { return can_->supports(test, type, compared); };
  const auto hasEitherWay = [&](Op test) { return has(test) || has(*withSwappedOperands(test)); };
  const auto isAvailable = [&](Op test) {
    return hasEitherWay(test) || hasEitherWay(*invertedComparison(test));
  };
  const auto compare = [&](Op test, Value first, Value second) { return emit(test, type, {first, second}); };
  if (const Op swapped = *withSwappedOperands(op); has(swapped))
    return builder_.place(create(swapped, type, std::array<Value, 2>{right, left}, 0, function_[node].flags));
  if (isAvailable(op))
    return ~compare(*invertedComparison(op), left, right);
  if (isFloatComparison(op)) {
    const auto tests = twoTestsFor(op, isAvailable);
    if (!tests)
      return scalarize(node);
    const Term first = compare(tests->first, left, right);
    return first.apply(tests->combination, compare(tests->second, left, right));
  }
  if (!isUnsignedComparison(op))
    return scalarize(node);
  if ((op == Op::ULe || op == Op::UGe) && has(Op::Eq) && has(Op::USubSaturate))
    return compare(Op::Eq,
                   op == Op::ULe ? left.apply(Op::USubSaturate, right) : right.apply(Op::USubSaturate, left),
                   constant(type, 0));
  const Op signedOp = withOtherSignedness(op);
  if (!isAvailable(signedOp))
    return scalarize(node);
  // To flip the top bit is to add it, which the offset of a test for a range can do as well.
  const bool hasOffset = opOf(left) == Op::Add && function_.isConstant(operand(left, 1));
  const Term flipped =
      hasOffset ? operand(left, 0) + (operand(left, 1) ^ signBit(type)) : left ^ signBit(type);
  return compare(signedOp, flipped, right ^ signBit(type));
}

Value Legalizer::selectLanes(Value node) {
  const Type type = typeOf(node), integers = type.asInteger();
  const Term condition = operand(node, 0), ifTrue = operand(node, 1), ifFalse = operand(node, 2);
  if (condition.type() == integers && !isMask(integers) && can_->isLegal(type) && can_->isLegal(integers)) {
    if (function_.isConstant(ifFalse, 0))
      return (condition & ifTrue.as(integers)).as(type);
    if (function_.isConstant(ifTrue, 0))
      return (~condition & ifFalse.as(integers)).as(type);
  }
  if (const Value selected = tryRules(node))
    return selected;
  if (kindOf(type) == Kind::Halved)
    return moveHalves(node);
  if (!can_->hasVectorsOf(type.element()) || !can_->hasVectorsOf(integers.element()))
    return scalarize(node);
  if (isMask(condition.type()))
    return extended(condition, SignBits, integers).select(ifTrue, ifFalse);
  if (!can_->isLegal(type))
    return lowerVector(node);
  if (opOf(condition) == Op::Xor && function_.isConstant(operand(condition, 1), -1))
    return operand(condition, 0).select(ifFalse, ifTrue);
  // An update of some lanes is an update of all, by zero in the others.
  if (const Op op = opOf(ifTrue); op == Op::Add || op == Op::Sub || op == Op::Or || op == Op::Xor)
    for (const unsigned kept : {0, 1})
      if (operand(ifTrue, kept) == ifFalse && (kept == 0 || op != Op::Sub))
        return ifFalse.apply(op, condition & operand(ifTrue, 1 - kept));
  const Term taken = condition & ifTrue.as(integers), other = ifFalse.as(integers);
  return (taken | (~condition & other)).as(type);
}

Value Legalizer::reduce(Op op, Value vector) {
  const Type type = typeOf(vector);
  const unsigned count = type.lanes();
  if (count == 1)
    return vector;
  if (isInArray(type))
    if (const Value total = reduceArray(op, term(vector)))
      return total;
  const unsigned low = std::bit_floor(count - 1);
  if (2 * low != count) {
    const Term first = term(reduce(op, slice(vector, 0, low)));
    return first.apply(op, reduce(op, slice(vector, low, count - low)));
  }
  // The last step stays in the register too, which saves moving a lane out.
  const bool staysInRegister =
      count == 2 && can_->supports(op, can_->shapeOf(type).first) && can_->shapeOf(type).first.isVector();
  const unsigned lanes = staysInRegister ? 2 : low;
  const Term first = slice(vector, 0, lanes);
  const Term combined = first.apply(op, slice(vector, low, lanes));
  return staysInRegister ? extract(combined, 0) : reduce(op, combined);
}

} // namespace pleat::legalize

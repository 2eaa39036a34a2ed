// Operations that work lane by lane: on vectors that are too short or too long, and those that the target
// lacks. A vector of i1 is carried as a mask, each lane of which is all ones or all zeros.
#include "legalize/legalizer.h"

namespace pleat::legalize {

Value Legalizer::lowerVector(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Shape shape = can_->shapeOf(type);
  if (isInArray(type) && op >= Op::SDiv && op <= Op::URem)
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
  const bool isDear = has(op, OpInfo::MayTrap) || op == Op::FRem || op == Op::FusedMulAdd ||
                      (op >= Op::Floor && op <= Op::NearbyInt);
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
  const bool isWideProduct = (op == Op::SMulHigh || op == Op::UMulHigh) && type.elementBits() >= 64;
  const Value expansion = isWideProduct ? Value() : expand(node);
  return expansion ? expansion : scalarize(node);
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
  if (op < Op::ULt)
    return scalarize(node);
  if ((op == Op::ULe || op == Op::UGe) && has(Op::Eq) && has(Op::USubSaturate))
    return compare(Op::Eq,
                   op == Op::ULe ? left.apply(Op::USubSaturate, right) : right.apply(Op::USubSaturate, left),
                   constant(type, 0));
  const Op signedOp = withOtherSignedness(op);
  if (!isAvailable(signedOp))
    return scalarize(node);
  const Term flipped = left ^ signBit(type);
  return compare(signedOp, flipped, right ^ signBit(type));
}

Value Legalizer::selectLanes(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  const Type type = typeOf(node), integers = type.asInteger();
  const Term condition = operand(node, 0), ifTrue = operand(node, 1), ifFalse = operand(node, 2);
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
  const Term taken = condition & ifTrue.as(integers), other = ifFalse.as(integers);
  return (taken | (~condition & other)).as(type);
}

/// Whether each lane is plainly the extension of so many bits.
bool Legalizer::lanesFit(Value vector, unsigned bits, bool isSigned) {
  const Type type = typeOf(vector);
  if (has(opOf(vector), OpInfo::Floating) || !type.isVector() || type.elementBits() > 64)
    return false;
  if (kindOf(type) != Kind::Legal) {
    const Pieces pieces = piecesOf(vector);
    return kindOf(type) != Kind::Promoted && lanesFit(pieces.first, bits, isSigned) &&
           (!pieces.second || lanesFit(pieces.second, bits, isSigned));
  }
  if (function_.operands(vector).size() != 2 || !function_.isConstant(operand(vector, 1)))
    return false;
  const auto fits = [&](Value bound) {
    const int64_t number = function_[bound].immediate;
    return function_.isConstant(bound) &&
           (isSigned ? llvm::isIntN(bits, number) : llvm::isUIntN(bits, number));
  };
  const Op op = opOf(vector);
  const Term inner = operand(vector, 0), right = operand(vector, 1);
  const int64_t number = function_[right].immediate, spare = type.elementBits() - bits;
  switch (op) {
  case Op::LShr: return number >= spare + (isSigned ? 1 : 0);
  case Op::AShr: return isSigned && number >= spare;
  case Op::And:
  case Op::UMin: return number >= 0 && fits(right);
  case Op::SMin:
  case Op::SMax:
    return opOf(inner) == (op == Op::SMin ? Op::SMax : Op::SMin) && fits(right) && fits(operand(inner, 1));
  default: return false;
  }
}

/// Doubles the lanes by pairing each with its filling, and halves them by keeping every other one.
Value Legalizer::resizeVector(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const unsigned from = source.width(), to = type.elementBits();
  if (isInArray(type))
    return resizeHalves(node);
  if (!can_->hasVectorsOf(type.element()) || !can_->hasVectorsOf(source.type().element()) ||
      type.lanes() * std::max(from, to) / std::min(from, to) > Type::maxLanes)
    return scalarize(node);
  if (const Value converted = convertInRegisters(node))
    return converted;
  if (op == Op::Truncate) {
    for (const bool isSigned : {false, true})
      if (const auto entry = packingFor(source.type(), to, isSigned); entry && lanesFit(source, to, isSigned))
        return pack(source, type, *entry);
    if (const auto entry = packingFor(source.type(), to, false))
      return pack(source & lowBits(source.type(), to), type, *entry);
    if (const auto entry = packingFor(source.type(), to, true); entry && from == 2 * to)
      return pack((source << to).apply(Op::AShr, to), type, *entry);
  }
  if (to > 2 * from || from > 2 * to) {
    const Type between = type.withElement(Type::integer(to > from ? 2 * from : from / 2));
    return source.convert(op, between).convert(op, type);
  }
  Lanes lanes;
  if (op == Op::Truncate) {
    const Term halves = source.as(type.withLanes(2 * type.lanes()));
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      lanes.push_back({halves, 2 * lane});
    return gather(type, std::move(lanes));
  }
  const Value filling = op == Op::SignExtend ? extended(source.is(Op::SLt, 0), SignBits, source.type())
                                             : constant(source.type(), 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    lanes.append({{source, lane}, {op == Op::AnyExtend ? source : filling, lane}});
  return gather(source.type().withLanes(2 * type.lanes()), std::move(lanes)).as(type);
}

std::optional<uint32_t> Legalizer::packingFor(Type source, unsigned bits, bool isSigned) {
  const Type whole = can_->vectorOfAtLeast(source.element(), 2);
  return whole.isNone() ? std::nullopt : searchFor(whole).findPacking(bits / 8, isSigned);
}

/// Halves the lanes until they have the type. The entry may be for narrower lanes than these, if what it
/// needs holds for them too.
Term Legalizer::pack(Term source, Type to, uint32_t entry) {
  if (source.type() == to)
    return source;
  const Type half = Type::integer(source.width() / 2);
  Type whole = can_->vectorOfAtLeast(source.type().element(), 2);
  const Permutation &narrowest = target_.permutations[entry];
  uint32_t chosen = entry;
  for (Type longer = whole.withLanes(2 * whole.lanes());
       can_->isLegal(longer) && 2 * longer.lanes() <= to.lanes();
       longer = longer.withLanes(2 * longer.lanes()))
    if (const auto found = searchFor(longer).findPacking(narrowest.packedBytes, narrowest.packsSigned))
      std::tie(whole, chosen) = std::pair(longer, *found);
  const auto sources = target_.permutations[chosen].sources.of(target_.numbers);
  const unsigned count = whole.lanes();
  Lanes lanes(to.lanes());
  for (unsigned first = 0; first < to.lanes(); first += 2 * count) {
    const Term low = slice(source, first, count);
    const Term high = first + count < to.lanes() ? slice(source, first + count, count) : low;
    const Term packed = emit(Op::Permute, whole, {low, high}, chosen).as(half.withLanes(2 * count));
    for (unsigned lane = 0; lane < 2 * count; ++lane)
      if (const unsigned place = first + sources[size_t{lane} * half.bytes()] / (2 * half.bytes());
          place < to.lanes())
        lanes[place] = {packed, lane};
  }
  return pack(gather(to.withElement(half), std::move(lanes)), to, entry);
}

Term Legalizer::resizeMask(Value mask, Type to) {
  Term lanes = term(mask);
  if (to.elementBits() < lanes.width() && can_->hasVectorsOf(to.element()))
    if (const auto entry = packingFor(lanes.type(), 8, true))
      return pack(lanes, to, *entry);
  if (to.elementBits() <= lanes.width() || convertsLanes(Op::SignExtend, to, lanes.type()) ||
      !can_->hasVectorsOf(to.element()) || !can_->hasVectorsOf(lanes.type().element()))
    return resized(mask, SignBits, to);
  while (lanes.type() != to) {
    Lanes doubled;
    for (unsigned lane = 0; lane < to.lanes(); ++lane)
      doubled.append(2, {lanes, lane});
    lanes = gather(lanes.type().withLanes(2 * to.lanes()), std::move(doubled))
                .as(to.withElement(Type::integer(2 * lanes.width())));
  }
  return lanes;
}

/// Whether one instruction converts a few such lanes.
bool Legalizer::convertsLanes(Op op, Type to, Type from) const {
  const Type result = can_->vectorOfAtLeast(to.element(), 2),
             source = can_->vectorOfAtLeast(from.element(), 2);
  return !result.isNone() && !source.isNone() && can_->supports(op, result, source);
}

/// For lanes that change their width: the registers that hold the two vectors then differ in their lengths.
Value Legalizer::convertInRegisters(Value node) {
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const Op op = opOf(node) == Op::AnyExtend ? Op::ZeroExtend : opOf(node);
  if (type.elementBits() == source.width() || !convertsLanes(op, type, source.type()) ||
      function_[node].is(Node::StrictFloat))
    return {};
  const Shape to = can_->shapeOf(type), from = can_->shapeOf(source.type());
  if (to.kind == Kind::Split || from.kind == Kind::Split || !can_->supports(op, to.first, from.first))
    return splitVector(node, std::bit_floor(type.lanes() - 1));
  const Value whole = from.kind == Kind::Legal ? source : firstPiece(source);
  const Value converted = builder_.place(create(op, to.first, {&whole, 1}));
  return to.kind == Kind::Legal ? converted : fromPieces(type, {converted});
}

/// Conversions to, from and between floats.
Value Legalizer::convertVector(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  if (const Value converted = convertInRegisters(node))
    return converted;
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const bool fromInteger = source.type().isInteger();
  const Type floats = fromInteger ? type : source.type(), integers = floats.asInteger();
  const Type legal = can_->vectorOfAtLeast(floats.element(), 2);
  if (op == Op::FExtend || op == Op::FTruncate || legal.isNone() || function_[node].is(Node::StrictFloat))
    return scalarize(node);
  const Op signedOp = fromInteger ? Op::SignedToFloat : Op::FloatToSigned;
  const auto has = [&](Op conversion) {
    return fromInteger ? can_->supports(conversion, legal, legal.asInteger())
                       : can_->supports(conversion, legal.asInteger(), legal);
  };
  const unsigned width = fromInteger ? source.width() : type.elementBits();
  for (const Type between : {integers, integers.withElement(Type::integer(floats.elementBits() / 2))}) {
    if (width >= between.elementBits())
      break;
    if (fromInteger && convertsLanes(signedOp, type, between))
      return extended(source, op == signedOp ? SignBits : ZeroBits, between).convert(signedOp, type);
    if (!fromInteger && convertsLanes(signedOp, between, floats))
      return source.convert(signedOp, between).convert(Op::Truncate, type);
  }
  // The number becomes the fraction of a double whose last place is worth 1.
  if (op == Op::UnsignedToFloat && type.element() == f64 && width <= 32 && can_->hasVectorsOf(i64)) {
    const Term bias = powerOfTwo(type, 52);
    return (extended(source, ZeroBits, integers) | bias.as(integers)).as(type).apply(Op::FSub, bias);
  }
  // Likewise each half of a wider one. Only their sum rounds.
  if (op == Op::UnsignedToFloat && type.element() == f64 && width == 64 && !has(signedOp) &&
      can_->hasVectorsOf(i64)) {
    constexpr int64_t bothBiases = 0x4530000000100000; // 2^84 + 2^52
    const Term low = ((source & lowBits(integers, 32)) | powerOfTwo(type, 52).as(integers)).as(type);
    const Term high = (source >> 32 | powerOfTwo(type, 84).as(integers)).as(type);
    return high.apply(Op::FSub, bothBiases).apply(Op::FAdd, low);
  }
  if (width != floats.elementBits() || !has(signedOp))
    return scalarize(node);
  if (const Shape shape = can_->shapeOf(floats); shape.kind != Kind::Legal)
    return shape.kind == Kind::Split ? splitVector(node, shape.first.lanes())
                                     : widenVector(node, shape.first.lanes());
  if (op == Op::FloatToUnsigned)
    return floatToUnsignedBySigned(source, type);
  // Each half converts exactly, so only the sum rounds.
  const unsigned half = width / 2;
  const Term high = (source >> half).convert(signedOp, type);
  const Term scaled = high.apply(Op::FMul, powerOfTwo(type, static_cast<int>(half)));
  return scaled.apply(Op::FAdd, (source & lowBits(integers, half)).convert(signedOp, type));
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

// Integers that are wider than any register, whose width is a power of two, as operations on their halves.
// The same serves lanes that are wider than any vector's.
#include "legalize/legalizer.h"

namespace pleat::legalize {

Value Legalizer::splitInteger(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term low = firstPiece(operand(node, 0)), high = secondPiece(operand(node, 0));
  const Type half = low.type();
  const auto count = [&](Value number) { return fromPieces(type, {number, constant(half, 0)}); };
  switch (op) {
  case Op::Freeze: return fromPieces(type, {low.apply(op), high.apply(op)});
  case Op::ByteSwap:
  case Op::BitReverse: return fromPieces(type, {high.apply(op), low.apply(op)});
  case Op::And:
  case Op::Or:
  case Op::Xor: {
    const Pieces right = piecesOf(operand(node, 1));
    return fromPieces(type, {low.apply(op, right.first), high.apply(op, right.second)});
  }
  case Op::Add:
  case Op::Sub: {
    const Pieces right = piecesOf(operand(node, 1));
    const Term result = low.apply(op, right.first);
    const bool hasCarry = op == Op::Add && !function_.isConstant(low) && !function_.isConstant(right.first) &&
                          can_->canTest(Op::UAddOverflow, half);
    const Term carry = hasCarry ? low.is(Op::UAddOverflow, right.first)
                                : (op == Op::Add ? result : low).is(Op::ULt, right.first);
    const Term upper = high.apply(op, right.second);
    return fromPieces(type, {result, upper.apply(op, extended(carry, ZeroBits, half))});
  }
  case Op::Mul: return splitMultiply(node);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr: return splitShift(node);
  case Op::SDiv:
  case Op::UDiv:
  case Op::SRem:
  case Op::URem:
    return type.bits() <= 2 * can_->widestInteger().bits() ? integerByLibrary(node) : divideByLoop(node);
  case Op::PopCount: {
    const Term lowCount = low.apply(op);
    return count(lowCount + high.apply(op));
  }
  case Op::LeadingZeros:
  case Op::LeadingZerosNonzero:
  case Op::TrailingZeros:
  case Op::TrailingZerosNonzero: {
    const bool isLeading = op == Op::LeadingZeros || op == Op::LeadingZerosNonzero;
    const Term near = isLeading ? high : low, far = isLeading ? low : high;
    const Term inNear = near.apply(isLeading ? Op::LeadingZerosNonzero : Op::TrailingZerosNonzero);
    const Term inFar = far.apply(op) + half.elementBits();
    return count(near.is(Op::Ne, 0).select(inNear, inFar));
  }
  default:
    if (const Value expansion = expand(node))
      return expansion;
    unsupported(node);
  }
}

Value Legalizer::splitMultiply(Value node) {
  const Pieces left = piecesOf(operand(node, 0)), right = piecesOf(operand(node, 1));
  const Term a = term(left.first), b = term(right.first);
  const auto isSignExtended = [&](const Pieces &pieces) {
    if (function_.isConstant(pieces.first))
      return function_.isConstant(pieces.second, function_[pieces.first].immediate >> 63);
    return opOf(pieces.second) == Op::AShr && function_.operand(pieces.second, 0) == pieces.first &&
           function_.isConstant(operand(pieces.second, 1), a.width() - 1);
  };
  const Term low = a * b;
  if (isSignExtended(left) && isSignExtended(right))
    return fromPieces(typeOf(node), {low, a.apply(Op::SMulHigh, b)});
  Term high = a.apply(Op::UMulHigh, b);
  high = high + a * right.second;
  return fromPieces(typeOf(node), {low, high + b * left.second});
}

Value Legalizer::splitShift(Value node) {
  const Op op = opOf(node);
  const bool isLeft = op == Op::Shl;
  const Term low = firstPiece(operand(node, 0)), high = secondPiece(operand(node, 0));
  const Term amount = firstPiece(operand(node, 1));
  const Type half = low.type();
  const unsigned bits = half.elementBits();

  // Bits leave the source half for the other one, and those that come in behind them are the filling.
  const Term within = amount & (bits - 1);
  Term source = (isLeft ? low : high).apply(op, within), other = source;
  const auto filling = [&] { return op == Op::AShr ? high.sign() : constant(half, 0); };
  const auto funnel = [&] {
    if (function_.isConstant(within, 0))
      return isLeft ? high : low;
    return emit(isLeft ? Op::FunnelLeft : Op::FunnelRight, half, {high, low, amount});
  };
  const Term crosses = (amount & bits).is(Op::Ne, 0);
  if (function_.isConstant(crosses, 0)) {
    other = funnel();
  } else if (function_.isConstant(crosses)) {
    source = filling();
  } else {
    other = crosses.select(source, funnel());
    source = crosses.select(filling(), source);
  }
  return fromPieces(typeOf(node), isLeft ? Pieces{source, other} : Pieces{other, source});
}

Value Legalizer::splitComparison(Value node) {
  const Op op = opOf(node);
  if (!isIntegerComparison(op))
    return expandOverflow(node);
  const Term low = firstPiece(operand(node, 0)), high = secondPiece(operand(node, 0));
  const Pieces right = piecesOf(operand(node, 1));
  if (op == Op::Eq || op == Op::Ne) {
    const Term difference = low ^ right.first;
    return (difference | (high ^ right.second)).is(op, 0);
  }
  const Op lowOp = isSignedComparison(op) ? withOtherSignedness(op) : op;
  // No low half is below 0 or above all ones.
  if (function_.isConstant(right.first, lowOp == Op::ULt || lowOp == Op::UGe ? 0 : -1))
    return high.is(op, right.second);
  const Term byLow = low.is(lowOp, right.first), byHigh = high.is(op, right.second);
  return high.is(Op::Eq, right.second).select(byLow, byHigh);
}

/// Long division, a bit at a time, for widths that the library lacks.
Value Legalizer::divideByLoop(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node), word = can_->widestInteger();
  const Term dividend = operand(node, 0), divisor = operand(node, 1);
  if (op == Op::SDiv || op == Op::SRem) {
    const Term sign = (op == Op::SDiv ? dividend ^ divisor : dividend).sign();
    const Term magnitude = dividend.apply(Op::Abs);
    return (magnitude.apply(op == Op::SDiv ? Op::UDiv : Op::URem, divisor.apply(Op::Abs)) ^ sign) - sign;
  }
  const BlockId loop = function_.addBlock(), done = function_.addBlock();
  const Values state = addParameters(loop, {type, type, word});
  Values initial;
  for (const Value value : {dividend, constant(type, 0), constant(word, type.elementBits())})
    flatten(value, initial);
  builder_.jump(loop, initial);

  // The quotient's bits take the places that the dividend's leave.
  builder_.open(loop);
  const Term bits = term(state[0]), partial = term(state[1]) << 1;
  const Term shifted = partial | (bits >> (type.elementBits() - 1));
  const Term fits = shifted.is(Op::UGe, divisor);
  const Term remainder = fits.select(shifted - divisor, shifted);
  const Term room = bits << 1;
  const Term quotient = room | extended(fits, ZeroBits, type);
  const Term left = term(state[2]) - 1;
  const Edge again = edgeTo(loop, {quotient, remainder, left}, 0.99F);
  branch(left.is(Op::Ne, 0), again, edgeTo(done, {}, 0.01F));
  builder_.open(done);
  return op == Op::UDiv ? quotient : remainder;
}

} // namespace pleat::legalize

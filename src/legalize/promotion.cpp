// Integer operations done in wider elements, because the type is illegal or the operation is missing at it;
// and changes of width.
//
// What is known about a carrier's upper bits holds even if the value is poison, so no fact here rests on a
// flag such as NoUnsignedWrap.
#include "legalize/legalizer.h"

namespace pleat::legalize {

/// A mask stays in the lanes that an operand already has.
Type Legalizer::carrierFor(Value node) {
  const Type type = typeOf(node);
  if (isMask(type))
    for (const Value value : function_.operands(node))
      if (typeOf(value) == type && !has(opOf(value), OpInfo::Blockless))
        return firstPiece(value).type();
  return can_->shapeOf(type).first;
}

Type Legalizer::widerWithRules(Op op, Type type) const {
  for (const Type wider : can_->integers())
    if (wider.bits() > type.bits() && can_->hasRules(op, wider))
      return wider;
  return {};
}

/// And, Or, Xor and Select, which keep an extension that their operands share.
Value Legalizer::promoteBitwise(Value node, Type wide) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const unsigned first = op == Op::Select ? 1 : 0;
  const Value left = operand(node, first), right = operand(node, first + 1);
  if (op == Op::Xor && isComparison(left) && function_.isConstant(right, -1))
    if (const auto inverse = invertedComparison(opOf(left)))
      return emit(*inverse, i1, operandsOf(left), 0, function_[left].flags);

  const uint8_t leftKnown = knownExtension(left), rightKnown = knownExtension(right);
  const uint8_t known = op == Op::And ? (leftKnown & rightKnown) | ((leftKnown | rightKnown) & ZeroBits)
                                      : leftKnown & rightKnown;
  Extension extension = (known & ZeroBits) != 0 ? ZeroBits : (known & SignBits) != 0 ? SignBits : AnyBits;
  if (isMask(type))
    extension = SignBits;
  const Term wideLeft = extended(left, (leftKnown & extension) != 0 ? extension : AnyBits, wide);
  const Term wideRight = extended(right, (rightKnown & extension) != 0 ? extension : AnyBits, wide);
  return narrowed(
      type, op == Op::Select ? operand(node, 0).select(wideLeft, wideRight) : wideLeft.apply(op, wideRight),
      extension);
}

Value Legalizer::promote(Value node, Type wide) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const unsigned bits = type.elementBits(), spare = wide.elementBits() - bits;
  const auto input = [&](unsigned position, Extension extension) {
    return extended(operand(node, position), extension, wide);
  };
  const auto binary = [&](Extension left, Extension right, uint8_t known) {
    const Term first = input(0, left);
    return narrowed(type, first.apply(op, input(1, right)), known);
  };
  switch (op) {
  case Op::And:
  case Op::Or:
  case Op::Xor: return promoteBitwise(node, wide);
  case Op::Freeze: {
    const Value source = operand(node, 0);
    if (!isComparison(source))
      return narrowed(type, input(0, AnyBits).apply(op));
    Values frozen = operandsOf(source);
    for (Value &value : frozen)
      value = isLiteral(value) ? value : term(value).apply(op);
    return emitLike(source, i1, frozen);
  }
  case Op::Add:
  case Op::Sub:
  case Op::Mul: return binary(AnyBits, AnyBits, AnyBits);
  case Op::Shl: return binary(AnyBits, ZeroBits, AnyBits);
  case Op::AShr: return binary(SignBits, ZeroBits, AnyBits);
  case Op::SDiv: return binary(SignBits, SignBits, AnyBits);
  case Op::LShr:
  case Op::UDiv:
  case Op::URem:
  case Op::UMin:
  case Op::UMax:
  case Op::USubSaturate: return binary(ZeroBits, ZeroBits, ZeroBits);
  case Op::SRem:
  case Op::SMin:
  case Op::SMax: return binary(SignBits, SignBits, SignBits);
  case Op::SMulHigh:
  case Op::UMulHigh: {
    const Extension extension = op == Op::SMulHigh ? SignBits : ZeroBits;
    const Term left = input(0, extension), right = input(1, extension);
    return narrowed(type, spare >= bits ? (left * right) >> bits : (left << spare).apply(op, right));
  }
  case Op::UAddSaturate: {
    const Term left = input(0, ZeroBits);
    return narrowed(type, (left + input(1, ZeroBits)).apply(Op::UMin, lowBits(wide, bits)), ZeroBits);
  }
  case Op::SAddSaturate:
  case Op::SSubSaturate: {
    const Term left = input(0, SignBits), greatest = lowBits(wide, bits - 1);
    const Term exact = left.apply(op == Op::SAddSaturate ? Op::Add : Op::Sub, input(1, SignBits));
    return narrowed(type, exact.apply(Op::SMin, greatest).apply(Op::SMax, ~greatest), SignBits);
  }
  case Op::Abs: return narrowed(type, input(0, SignBits).apply(op), ZeroBits);
  case Op::PopCount: return narrowed(type, input(0, ZeroBits).apply(op), ZeroBits);
  case Op::LeadingZeros: return narrowed(type, input(0, ZeroBits).apply(op) - spare, ZeroBits);
  case Op::LeadingZerosNonzero: return narrowed(type, (input(0, AnyBits) << spare).apply(op));
  case Op::TrailingZerosNonzero: return narrowed(type, input(0, AnyBits).apply(op));
  case Op::TrailingZeros: {
    const Term stop = uniform(wide, llvm::APInt::getOneBitSet(wide.elementBits(), bits));
    return narrowed(type, (input(0, AnyBits) | stop).apply(Op::TrailingZerosNonzero), ZeroBits);
  }
  case Op::ByteSwap:
    if (bits == 16)
      return operand(node, 0).apply(Op::RotateLeft, 8);
    [[fallthrough]];
  case Op::BitReverse: return narrowed(type, input(0, AnyBits).apply(op) >> spare, ZeroBits);
  default:
    if (const Value expansion = expand(node))
      return expansion;
    unsupported(node);
  }
}

Value Legalizer::promoteComparison(Value node, Type wide) {
  const Op op = opOf(node);
  if (!isIntegerComparison(op))
    return expandOverflow(node);
  const Value left = operand(node, 0), right = operand(node, 1);
  // Sign extension keeps the unsigned order too.
  const uint8_t known = knownExtension(left) & knownExtension(right);
  const bool isSigned = isSignedComparison(op);
  const bool isKeptExtended = can_->isLegal(typeOf(left)) && target_.keepsSignExtended(typeOf(left));
  const Extension extension = isSigned || known == SignBits || isKeptExtended ? SignBits : ZeroBits;
  const Term wideLeft = extended(left, extension, wide);
  return wideLeft.is(op, extended(right, extension, wide));
}

Value Legalizer::lowerResize(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const Extension extension = op == Op::ZeroExtend ? ZeroBits : op == Op::SignExtend ? SignBits : AnyBits;
  if (isLiteral(source))
    return resizeLiteral(source, extension, type);
  if (opOf(source) == Op::Undefined)
    return extended(source, extension, type);
  if (const Value selected = tryRules(node))
    return selected;

  const Shape shape = can_->shapeOf(type);
  const Kind sourceKind = kindOf(source.type());
  if (op == Op::Truncate && sourceKind == Kind::Promoted)
    return resized(firstPiece(source), AnyBits, type);
  if (shape.kind == Kind::Promoted)
    return narrowed(type, isMask(type) ? source : resized(source, extension, shape.first), extension);
  if (sourceKind == Kind::Promoted && !isComparison(source))
    return extended(source, extension, type);
  if (type.isVector())
    return resizeVector(node);

  if (op == Op::Truncate && sourceKind == Kind::Split)
    return resized(firstPiece(source), AnyBits, type);
  if (shape.kind == Kind::Split) {
    const Term low = extended(source, extension, shape.first);
    return fromPieces(type, {low, extension == SignBits ? low.sign() : constant(shape.second, 0)});
  }
  if (isComparison(source))
    return extendComparison(source, extension, type);
  if (extension == AnyBits)
    unsupported(node);
  return extendedInPlace(source.convert(Op::AnyExtend, type), source.width(), extension);
}

} // namespace pleat::legalize

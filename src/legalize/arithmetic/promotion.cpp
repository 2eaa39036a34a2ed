#include "legalize/arithmetic/promotion.h"

#include "legalize/arithmetic/conditions.h"
#include "legalize/arithmetic/expansions.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/vectors/conversions.h"

namespace pleat::legalize {

Type carrierFor(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  if (isMask(type))
    for (const Value value : core.function.operands(node))
      if (core.typeOf(value) == type && !has(core.opOf(value), OpInfo::Blockless))
        return core.firstPiece(value).type();
  return core.can().shapeOf(type).first;
}

Type widerWithRules(Legalizer &core, Op op, Type type) {
  for (const Type wider : core.can().integers())
    if (wider.bits() > type.bits() && core.can().hasRules(op, wider))
      return wider;
  return {};
}

Value promoteBitwise(Legalizer &core, Value node, Type wide) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const unsigned first = op == Op::Select ? 1 : 0;
  const Value left = core.operand(node, first), right = core.operand(node, first + 1);
  if (op == Op::Xor && core.isComparison(left) && core.isConstant(right, -1)) {
    if (isChain(core.function[left])) {
      const BoundValue opposite = ~core.operand(left, 0);
      return opposite.apply(core.opOf(left) == Op::And ? Op::Or : Op::And, ~core.operand(left, 1));
    }
    if (const auto inverse = invertedComparison(core.opOf(left)))
      return core.emit(*inverse, i1, core.operandsOf(left), 0, core.function[left].flags);
  }
  if (op == Op::And || op == Op::Or)
    if (const Value chain = chainComparisons(core, op, left, right))
      return chain;

  const uint8_t leftKnown = knownExtension(core, left), rightKnown = knownExtension(core, right);
  const uint8_t known = op == Op::And ? (leftKnown & rightKnown) | ((leftKnown | rightKnown) & ZeroBits)
                                      : leftKnown & rightKnown;
  Extension extension = (known & ZeroBits) != 0 ? ZeroBits : (known & SignBits) != 0 ? SignBits : AnyBits;
  if (isMask(type))
    extension = SignBits;
  const BoundValue wideLeft = extended(core, left, (leftKnown & extension) != 0 ? extension : AnyBits, wide);
  const BoundValue wideRight =
      extended(core, right, (rightKnown & extension) != 0 ? extension : AnyBits, wide);
  return narrowed(core, type,
                  op == Op::Select ? core.operand(node, 0).select(wideLeft, wideRight)
                                   : wideLeft.apply(op, wideRight),
                  extension);
}

Value promote(Legalizer &core, Value node, Type wide) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const unsigned bits = type.elementBits(), spare = wide.elementBits() - bits;
  const auto input = [&](unsigned position, Extension extension) {
    return extended(core, core.operand(node, position), extension, wide);
  };
  const auto binary = [&](Extension left, Extension right, uint8_t known) {
    const BoundValue first = input(0, left);
    return narrowed(core, type, first.apply(op, input(1, right)), known);
  };
  switch (op) {
  case Op::And:
  case Op::Or:
  case Op::Xor: return promoteBitwise(core, node, wide);
  case Op::Freeze: {
    const Value source = core.operand(node, 0);
    if (!core.isComparison(source))
      return narrowed(core, type, input(0, AnyBits).apply(op));
    Values frozen = core.operandsOf(source);
    for (Value &value : frozen)
      value = core.isLiteral(value) ? value : core.bind(value).apply(op);
    return core.emitLike(source, i1, frozen);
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
    const BoundValue left = input(0, extension), right = input(1, extension);
    return narrowed(core, type, spare >= bits ? (left * right) >> bits : (left << spare).apply(op, right));
  }
  case Op::UAddSaturate: {
    const BoundValue left = input(0, ZeroBits);
    return narrowed(core, type, (left + input(1, ZeroBits)).apply(Op::UMin, lowBits(core, wide, bits)),
                    ZeroBits);
  }
  case Op::SAddSaturate:
  case Op::SSubSaturate: {
    const BoundValue left = input(0, SignBits), greatest = lowBits(core, wide, bits - 1);
    const BoundValue exact = left.apply(op == Op::SAddSaturate ? Op::Add : Op::Sub, input(1, SignBits));
    return narrowed(core, type, exact.apply(Op::SMin, greatest).apply(Op::SMax, ~greatest), SignBits);
  }
  case Op::Abs: return narrowed(core, type, input(0, SignBits).apply(op), ZeroBits);
  case Op::PopCount: return narrowed(core, type, input(0, ZeroBits).apply(op), ZeroBits);
  case Op::LeadingZeros: return narrowed(core, type, input(0, ZeroBits).apply(op) - spare, ZeroBits);
  case Op::LeadingZerosNonzero: return narrowed(core, type, (input(0, AnyBits) << spare).apply(op));
  case Op::TrailingZerosNonzero: return narrowed(core, type, input(0, AnyBits).apply(op));
  case Op::TrailingZeros: {
    const BoundValue stop = uniform(core, wide, llvm::APInt::getOneBitSet(wide.elementBits(), bits));
    return narrowed(core, type, (input(0, AnyBits) | stop).apply(Op::TrailingZerosNonzero), ZeroBits);
  }
  case Op::ByteSwap:
    if (bits == 16)
      return core.operand(node, 0).apply(Op::RotateLeft, 8);
    [[fallthrough]];
  case Op::BitReverse: return narrowed(core, type, input(0, AnyBits).apply(op) >> spare, ZeroBits);
  default:
    if (const Value expansion = expand(core, node))
      return expansion;
    core.unsupported(node);
  }
}

Value promoteComparison(Legalizer &core, Value node, Type wide) {
  const Op op = core.opOf(node);
  if (!isIntegerComparison(op))
    return expandOverflow(core, node);
  const Value left = core.operand(node, 0), right = core.operand(node, 1);
  // An unsigned comparison may use either extension, since sign extension preserves the unsigned order too.
  const uint8_t known = knownExtension(core, left) & knownExtension(core, right);
  const bool isSigned = isSignedComparison(op);
  const bool isKeptExtended =
      core.can().isLegal(core.typeOf(left)) && core.target.keepsSignExtended(core.typeOf(left));
  const Extension extension = isSigned || known == SignBits || isKeptExtended ? SignBits : ZeroBits;
  const BoundValue wideLeft = extended(core, left, extension, wide);
  return wideLeft.is(op, extended(core, right, extension, wide));
}

Value legalizeResize(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const BoundValue source = core.operand(node, 0);
  const Extension extension = op == Op::ZeroExtend ? ZeroBits : op == Op::SignExtend ? SignBits : AnyBits;
  if (core.isLiteral(source))
    return resizeLiteral(core, source, extension, type);
  if (core.opOf(source) == Op::Undefined)
    return extended(core, source, extension, type);
  if (const Value selected = core.tryRules(node))
    return selected;

  const Shape shape = core.can().shapeOf(type);
  const Kind sourceKind = core.kindOf(source.type());
  if (op == Op::Truncate && sourceKind == Kind::Promoted)
    return resized(core, core.firstPiece(source), AnyBits, type);
  if (shape.kind == Kind::Promoted)
    return narrowed(core, type, isMask(type) ? source : resized(core, source, extension, shape.first),
                    extension);
  if (sourceKind == Kind::Promoted && !core.isComparison(source))
    return extended(core, source, extension, type);
  if (type.isVector())
    return resizeVector(core, node);

  if (op == Op::Truncate && sourceKind == Kind::Split)
    return resized(core, core.firstPiece(source), AnyBits, type);
  if (shape.kind == Kind::Split) {
    const BoundValue low = extended(core, source, extension, shape.first);
    return core.fromPieces(type, {low, extension == SignBits ? low.sign() : core.constant(shape.second, 0)});
  }
  if (core.isComparison(source))
    return extendComparison(core, source, extension, type);
  if (extension == AnyBits)
    core.unsupported(node);
  return extendedInPlace(core, source.convert(Op::AnyExtend, type), source.width(), extension);
}

} // namespace pleat::legalize

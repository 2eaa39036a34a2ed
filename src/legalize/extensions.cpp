#include "legalize/extensions.h"

#include "legalize/constants.h"
#include "legalize/vectors/conversions.h"

namespace pleat::legalize {
namespace {

Op operationFor(Extension extension) {
  return extension == ZeroBits ? Op::ZeroExtend : extension == SignBits ? Op::SignExtend : Op::AnyExtend;
}

} // namespace

BoundValue narrowed(Legalizer &core, Type type, Value carrier, uint8_t known) {
  if (core.isLiteral(carrier))
    return resizeLiteral(core, carrier, AnyBits, type);
  if (core.can().isLegal(type))
    return core.bind(carrier).convert(Op::Truncate, type);
  if (isMask(type) && (known & SignBits) == 0) {
    const BoundValue lanes = core.bind(carrier);
    carrier = (known & ZeroBits) != 0 ? -lanes : -(lanes & 1);
    known = SignBits;
  }
  return core.fromPieces(type, {carrier, {}, known});
}

uint8_t knownExtension(Legalizer &core, Value value) {
  if (core.isLiteral(value) || core.opOf(value) == Op::Undefined)
    return ZeroBits | SignBits;
  if (core.isComparison(value))
    return ZeroBits;
  return core.kindOf(core.typeOf(value)) == Kind::Promoted ? core.piecesOf(value).known : uint8_t{AnyBits};
}

BoundValue extended(Legalizer &core, Value value, Extension extension, Type wide) {
  const Type type = core.typeOf(value);
  if (type == wide)
    return core.bind(value);
  if (core.isLiteral(value))
    return resizeLiteral(core, value, extension, wide);
  if (core.opOf(value) == Op::Undefined)
    return extension == AnyBits ? core.undefined(wide) : core.constant(wide, 0);
  if (core.isComparison(value))
    return core.emit(extension == SignBits ? Op::SignExtend : Op::ZeroExtend, wide, {value});
  if (core.kindOf(type) != Kind::Promoted)
    return core.emit(operationFor(extension), wide, {value});

  const Pieces pieces = core.piecesOf(value);
  if (isMask(type)) {
    const BoundValue lanes = resizeMask(core, pieces.first, wide);
    return extension == ZeroBits ? lanes & 1 : lanes;
  }
  if (extension == AnyBits || (pieces.known & extension) != 0)
    return resized(core, pieces.first, extension, wide);
  if (type == i1 && pieces.known == ZeroBits)
    return -resized(core, pieces.first, ZeroBits, wide);
  // Extending in place at the final width saves a second extension afterwards.
  const BoundValue carrier =
      core.can().isLegal(wide) ? resized(core, pieces.first, AnyBits, wide) : core.bind(pieces.first);
  return resized(core, extendedInPlace(core, carrier, type.elementBits(), extension), extension, wide);
}

BoundValue extendedInPlace(Legalizer &core, BoundValue carrier, unsigned bits, Extension extension) {
  const Type type = carrier.type();
  const unsigned spare = carrier.width() - bits;
  if (spare == 0)
    return carrier;
  if (extension == ZeroBits)
    return carrier & lowBits(core, type, bits);
  if (!type.isVector() && core.kindOf(type) == Kind::Split) {
    const unsigned half = type.bits() / 2;
    if (bits > half)
      return core.fromPieces(type, {core.firstPiece(carrier),
                                    extendedInPlace(core, core.secondPiece(carrier), bits - half, SignBits)});
    const BoundValue low = extendedInPlace(core, core.firstPiece(carrier), bits, SignBits);
    return core.fromPieces(type, {low, low.sign()});
  }
  const Type narrow = type.withElement(Type::integer(bits));
  if (!type.isVector() && core.can().supports(Op::SignExtend, type, narrow))
    return carrier.convert(Op::Truncate, narrow).convert(Op::SignExtend, type);
  return bits == 1 ? -(carrier & 1) : (carrier << spare).apply(Op::AShr, spare);
}

BoundValue resized(Legalizer &core, Value value, Extension extension, Type to) {
  if (core.typeOf(value) == to)
    return core.bind(value);
  return core.emit(to.elementBits() < core.typeOf(value).elementBits() ? Op::Truncate
                                                                       : operationFor(extension),
                   to, {value});
}

} // namespace pleat::legalize

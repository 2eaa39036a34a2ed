// Takes values of illegal types apart, puts them together, and carries them along edges.
#include "legalize/legalizer.h"

namespace pleat::legalize {
namespace {

Op operationFor(Extension extension) {
  return extension == ZeroBits ? Op::ZeroExtend : extension == SignBits ? Op::SignExtend : Op::AnyExtend;
}

/// Conditions cross edges in a form that needs no further work.
Extension extensionOnEdges(Type type) { return isMask(type) ? SignBits : type == i1 ? ZeroBits : AnyBits; }

} // namespace

Pieces Legalizer::piecesOf(Value value) {
  if (value.index < pieces_.size() && pieces_[value].first)
    return pieces_[value];
  const Type type = typeOf(value);
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted) {
    assert(isLiteral(value) || opOf(value) == Op::Undefined || isComparison(value));
    const Extension extension = isMask(type) ? SignBits : ZeroBits;
    return {extended(value, extension, shape.first), {}, extension};
  }
  const bool isSplit = shape.kind == Kind::Split || shape.kind == Kind::Halved;
  if (opOf(value) == Op::Undefined)
    return {undefined(shape.first), isSplit ? undefined(shape.second) : Value()};
  assert(isLiteral(value) && "a value of illegal type is used before it is lowered");
  if (shape.kind == Kind::Halved)
    return {
        resizeLiteral(value, AnyBits, shape.first),
        resizeLiteral(literal(type, bitsOf(value).lshr(shape.first.elementBits())), AnyBits, shape.first)};
  if (opOf(value) == Op::Constant && !isSplit)
    return {constant(shape.first, function_[value].immediate)};
  const llvm::APInt bits = bitsOf(value);
  const Value first = literal(shape.first, bits.zextOrTrunc(shape.first.bits()));
  return {first, isSplit ? literal(shape.second, bits.extractBits(shape.second.bits(), shape.first.bits()))
                         : Value()};
}

Term Legalizer::fromPieces(Type type, Pieces pieces) {
  const Value value = function_.create(Op::Result, type);
  pieces_.resize(function_.nodes.size());
  pieces_[value] = pieces;
  return term(value);
}

Term Legalizer::narrowed(Type type, Value carrier, uint8_t known) {
  if (isLiteral(carrier))
    return resizeLiteral(carrier, AnyBits, type);
  if (can_->isLegal(type))
    return term(carrier).convert(Op::Truncate, type);
  if (isMask(type) && (known & SignBits) == 0) {
    const Term lanes = term(carrier);
    carrier = (known & ZeroBits) != 0 ? -lanes : -(lanes & 1);
    known = SignBits;
  }
  return fromPieces(type, {carrier, {}, known});
}

uint8_t Legalizer::knownExtension(Value value) {
  if (isLiteral(value) || opOf(value) == Op::Undefined)
    return ZeroBits | SignBits;
  if (isComparison(value))
    return ZeroBits;
  return kindOf(typeOf(value)) == Kind::Promoted ? piecesOf(value).known : uint8_t{AnyBits};
}

Term Legalizer::extended(Value value, Extension extension, Type wide) {
  const Type type = typeOf(value);
  if (type == wide)
    return term(value);
  if (isLiteral(value))
    return resizeLiteral(value, extension, wide);
  if (opOf(value) == Op::Undefined)
    return extension == AnyBits ? undefined(wide) : constant(wide, 0);
  if (isComparison(value))
    return emit(extension == SignBits ? Op::SignExtend : Op::ZeroExtend, wide, {value});
  if (kindOf(type) != Kind::Promoted)
    return emit(operationFor(extension), wide, {value});

  const Pieces pieces = piecesOf(value);
  if (isMask(type)) {
    const Term lanes = resizeMask(pieces.first, wide);
    return extension == ZeroBits ? lanes & 1 : lanes;
  }
  if (extension == AnyBits || (pieces.known & extension) != 0)
    return resized(pieces.first, extension, wide);
  if (type == i1 && pieces.known == ZeroBits)
    return -resized(pieces.first, ZeroBits, wide);
  // One instruction at the final width saves a second extension.
  const Term carrier = can_->isLegal(wide) ? resized(pieces.first, AnyBits, wide) : term(pieces.first);
  return resized(extendedInPlace(carrier, type.elementBits(), extension), extension, wide);
}

Term Legalizer::extendedInPlace(Term carrier, unsigned bits, Extension extension) {
  const Type type = carrier.type();
  const unsigned spare = carrier.width() - bits;
  if (spare == 0)
    return carrier;
  if (extension == ZeroBits)
    return carrier & lowBits(type, bits);
  if (!type.isVector() && kindOf(type) == Kind::Split) {
    const unsigned half = type.bits() / 2;
    if (bits > half)
      return fromPieces(type,
                        {firstPiece(carrier), extendedInPlace(secondPiece(carrier), bits - half, SignBits)});
    const Term low = extendedInPlace(firstPiece(carrier), bits, SignBits);
    return fromPieces(type, {low, low.sign()});
  }
  const Type narrow = type.withElement(Type::integer(bits));
  if (!type.isVector() && can_->supports(Op::SignExtend, type, narrow))
    return carrier.convert(Op::Truncate, narrow).convert(Op::SignExtend, type);
  return bits == 1 ? -(carrier & 1) : (carrier << spare).apply(Op::AShr, spare);
}

Term Legalizer::resized(Value value, Extension extension, Type to) {
  if (typeOf(value) == to)
    return term(value);
  return emit(to.elementBits() < typeOf(value).elementBits() ? Op::Truncate : operationFor(extension), to,
              {value});
}

void Legalizer::flatten(Value value, Values &leaves) {
  const Shape shape = can_->shapeOf(typeOf(value));
  if (shape.kind == Kind::Legal)
    return leaves.push_back(value);
  if (shape.kind == Kind::Promoted)
    return flatten(extended(value, extensionOnEdges(typeOf(value)), shape.first), leaves);
  const Pieces pieces = piecesOf(value);
  flatten(pieces.first, leaves);
  if (pieces.second)
    flatten(pieces.second, leaves);
}

Value Legalizer::createParameter(Type type, BlockId block, Values &leaves) {
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Legal) {
    leaves.push_back(function_.create(Op::Parameter, type));
    function_[leaves.back()].block = block;
    return leaves.back();
  }
  const Value first = createParameter(shape.first, block, leaves);
  const Value second = !shape.second.isNone() ? createParameter(shape.second, block, leaves) : Value();
  return fromPieces(type, {first, second, extensionOnEdges(type)});
}

Values Legalizer::addParameters(BlockId block, llvm::ArrayRef<Type> types) {
  Values parameters, leaves;
  for (const Type type : types)
    parameters.push_back(createParameter(type, block, leaves));
  function_[block].parameters = function_.addValues(leaves);
  return parameters;
}

Edge Legalizer::edgeTo(BlockId block, llvm::ArrayRef<Value> arguments, float probability) {
  Values leaves;
  for (const Value argument : arguments)
    flatten(argument, leaves);
  return {block, function_.addValues(leaves), probability};
}

} // namespace pleat::legalize

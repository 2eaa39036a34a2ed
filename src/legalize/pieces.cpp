// The part of the core that maps values of illegal types to their pieces, and carries them along edges.
#include "legalize/legalizer.h"

#include "ir/function_debug_info.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"

namespace pleat::legalize {
namespace {

/// Conditions and masks cross edges already extended, so that their users need not extend them again.
Extension extensionOnEdges(Type type) { return isMask(type) ? SignBits : type == i1 ? ZeroBits : AnyBits; }

/// Unknown unless the pieces hold the value's bits in their order.
DebugTermId debugTermFor(const Function &function, Type type, Kind kind, Pieces pieces) {
  FunctionDebugInfo &debug = *function.debugInfo;
  if (isMask(type) || kind == Kind::Halved || (kind == Kind::Promoted && (type.isVector() || type.isFloat())))
    return {};
  const DebugTermId first = debug.termFor(pieces.first, function.typeOf(pieces.first).bits());
  if (kind != Kind::Split)
    return debug.operation(Op::Truncate, type.bits(), first);
  const DebugTermId second = debug.termFor(pieces.second, function.typeOf(pieces.second).bits());
  return debug.terms.append({DebugTerm::Kind::Join, type.bits(), first, second, debug.terms[first].bits});
}

} // namespace

Pieces Legalizer::piecesOf(Value value) {
  if (value.index < pieces_.size() && pieces_[value].first)
    return pieces_[value];
  const Type type = typeOf(value);
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted) {
    assert(isLiteral(value) || opOf(value) == Op::Undefined || isComparison(value));
    const Extension extension = isMask(type) ? SignBits : ZeroBits;
    return {extended(*this, value, extension, shape.first), {}, extension};
  }
  const bool isSplit = shape.kind == Kind::Split || shape.kind == Kind::Halved;
  if (opOf(value) == Op::Undefined)
    return {undefined(shape.first), isSplit ? undefined(shape.second) : Value()};
  assert(isLiteral(value) && "a value of illegal type is used before it is legalized");
  if (shape.kind == Kind::Halved)
    return {resizeLiteral(*this, value, AnyBits, shape.first),
            resizeLiteral(*this, literal(*this, type, bitsOf(*this, value).lshr(shape.first.elementBits())),
                          AnyBits, shape.first)};
  if (opOf(value) == Op::Constant && !isSplit)
    return {constant(shape.first, function[value].immediate)};
  const llvm::APInt bits = bitsOf(*this, value);
  const Value first = literal(*this, shape.first, bits.zextOrTrunc(shape.first.bits()));
  return {first, isSplit
                     ? literal(*this, shape.second, bits.extractBits(shape.second.bits(), shape.first.bits()))
                     : Value()};
}

BoundValue Legalizer::fromPieces(Type type, Pieces pieces) {
  const Value value = function.create(Op::Result, type);
  pieces_.resize(function.nodes.size());
  pieces_[value] = pieces;
  if (function.debugInfo)
    function.debugInfo->standIns[value.index] =
        debugTermFor(function, type, can_->shapeOf(type).kind, pieces);
  return bind(value);
}

void Legalizer::flatten(Value value, Values &leaves) {
  const Shape shape = can_->shapeOf(typeOf(value));
  if (shape.kind == Kind::Legal)
    return leaves.push_back(value);
  if (shape.kind == Kind::Promoted)
    return flatten(extended(*this, value, extensionOnEdges(typeOf(value)), shape.first), leaves);
  const Pieces pieces = piecesOf(value);
  flatten(pieces.first, leaves);
  if (pieces.second)
    flatten(pieces.second, leaves);
}

Value Legalizer::createParameter(Type type, BlockId block, Values &leaves) {
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Legal) {
    leaves.push_back(function.create(Op::Parameter, type));
    function[leaves.back()].block = block;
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
  function[block].parameters = function.addValues(leaves);
  return parameters;
}

Edge Legalizer::edgeTo(BlockId block, llvm::ArrayRef<Value> arguments, float probability) {
  Values leaves;
  for (const Value argument : arguments)
    flatten(argument, leaves);
  return {block, function.addValues(leaves), probability};
}

} // namespace pleat::legalize

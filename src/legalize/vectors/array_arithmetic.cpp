#include "legalize/vectors/array_arithmetic.h"

#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/vectors/lanes.h"

#include <map>

namespace pleat::legalize {
namespace {

/// The sum of the lanes, each extended or truncated to `total`.
BoundValue sumLanes(Legalizer &core, BoundValue vector, Type total, Extension extension) {
  const Type type = vector.type();
  if (!type.isVector())
    return resized(core, vector, extension, total);
  if (core.isConstant(vector, 0))
    return core.constant(total, 0);
  const Shape shape = core.can().shapeOf(type);
  switch (shape.kind) {
  case Kind::Promoted:
    return sumLanes(core,
                    extended(core, vector, total.bits() <= vector.width() ? AnyBits : extension, shape.first),
                    total, extension);
  case Kind::Widened:
    return sumLanes(
        core, concatenate(core, vector, core.constant(type.withLanes(shape.first.lanes() - type.lanes()), 0)),
        total, extension);
  case Kind::Split: {
    const BoundValue first = sumLanes(core, core.firstPiece(vector), total, extension);
    return first + sumLanes(core, core.secondPiece(vector), total, extension);
  }
  case Kind::Halved: {
    const BoundValue low = core.firstPiece(vector), high = core.secondPiece(vector);
    if (total.bits() <= low.width())
      return sumLanes(core, low, total, extension);
    const bool isSignOfLow = core.opOf(high) == Op::AShr && core.operand(high, 0) == low &&
                             core.isConstant(core.operand(high, 1), low.width() - 1);
    if (isSignOfLow && (extension == SignBits || total.bits() <= vector.width()))
      return sumLanes(core, low, total, SignBits);
    const BoundValue lowSum = sumLanes(core, low, total, ZeroBits);
    return lowSum + (sumLanes(core, high, total, extension) << low.width());
  }
  default: break;
  }
  // The instruction adds signed lanes. Flipping the top bit makes an unsigned lane signed and subtracts a
  // bias, which is added back afterwards.
  const bool isBiased = extension == ZeroBits && total.bits() > vector.width();
  const Type wide = Type::integer(2 * vector.width());
  const Value lanes = isBiased ? vector ^ signBit(core, type) : vector;
  const BoundValue sum =
      core.bind(core.place(core.create(Op::Reduce, wide, {&lanes, 1}, static_cast<int64_t>(Op::Add))));
  return resized(core, isBiased ? sum + (int64_t{type.lanes()} << (vector.width() - 1)) : sum, SignBits,
                 total);
}

/// Computes a constant vector from the vector of lane numbers, if it is an arithmetic progression, or has one
/// value in a run of lanes and another elsewhere. Otherwise returns no value.
Value computeLaneConstant(Legalizer &core, Value data) {
  const Type type = core.typeOf(data);
  const unsigned count = type.lanes(), width = type.elementBits();
  const llvm::APInt bits = bitsOf(core, data);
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
  const BoundValue lanes = literal(core, type, numbers);
  if (bits == numbers || !core.isSelectable(lanes))
    return {};
  if (isProgression)
    return lanes * uniform(core, type, at(1) - at(0)) + uniform(core, type, at(0));
  if (changes.size() > 2 || (changes.size() == 2 && at(0) != at(count - 1)))
    return {};
  const unsigned end = changes.size() == 2 ? changes[1] : count;
  const BoundValue isInRun =
      core.emit(Op::ULt, type, {lanes - changes[0], core.constant(type, end - changes[0])});
  const llvm::APInt inside = at(changes[0]), outside = at(0);
  return (isInRun & uniform(core, type, inside ^ outside)) ^ uniform(core, type, outside);
}

} // namespace

BoundValue elementHalf(Legalizer &core, Value value, bool isHigh) {
  const Type type = core.typeOf(value), half = Type::integer(type.elementBits() / 2);
  if (type.isVector())
    return isHigh ? core.secondPiece(value) : core.firstPiece(value);
  if (core.opOf(value) == Op::Undefined)
    return core.undefined(half);
  return resized(core, core.bind(value) >> (isHigh ? half.bits() : 0), AnyBits, half);
}

Value moveHalvedLanes(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const auto moved = [&](bool isHigh) {
    Values operands = core.operandsOf(node);
    for (size_t position = op == Op::Select ? 1 : 0;
         position < operands.size() - (op == Op::InsertLane ? 1 : 0); ++position)
      operands[position] = elementHalf(core, operands[position], isHigh);
    return core.emit(op, core.can().shapeOf(type).first, operands);
  };
  return core.fromPieces(type, {moved(false), moved(true)});
}

Value addHalvedLanes(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Pieces left = core.piecesOf(core.operand(node, 0)), right = core.piecesOf(core.operand(node, 1));
  const Type half = core.typeOf(left.first);
  const BoundValue low = core.bind(left.first).apply(op, right.first);
  if (core.isConstant(right.first, 0))
    return core.fromPieces(core.typeOf(node), {low, core.bind(left.second).apply(op, right.second)});
  const BoundValue high = core.bind(left.second).apply(op, right.second);
  const BoundValue carry =
      core.emit(op == Op::Add ? Op::UAddOverflow : Op::ULt, half, {left.first, right.first});
  return core.fromPieces(core.typeOf(node), {low, op == Op::Add ? high - carry : high + carry});
}

Value resizeHalvedLanes(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  if (op == Op::Truncate)
    return resized(core, core.firstPiece(core.operand(node, 0)), AnyBits, type);
  const BoundValue low = core.operand(node, 0).convert(op, core.can().shapeOf(type).first);
  return core.fromPieces(type, {low, op == Op::SignExtend ? low.sign() : core.constant(low.type(), 0)});
}

Value reduceArray(Legalizer &core, Op op, BoundValue vector) {
  const Type type = vector.type(), array = core.can().arrayType(),
             wide = Type::integer(2 * array.elementBits());
  if (!core.can().supports(Op::Reduce, wide, array))
    return {};
  if (op == Op::Add)
    return sumLanes(core, vector, type.element(), SignBits);
  if (!isMask(type) || (op != Op::And && op != Op::Or))
    return {};
  const BoundValue count = sumLanes(core, vector, wide, SignBits);
  return op == Op::Or ? count.is(Op::Ne, 0) : count.is(Op::Eq, -int64_t{type.lanes()});
}

void computeLaneConstants(Legalizer &core) {
  Values constants;
  for (Value node(1); node.index < core.function.nodes.size(); ++node.index)
    if (core.opOf(node) == Op::Data && core.typeOf(node) == core.can().arrayType())
      constants.push_back(node);
  if (constants.empty())
    return;
  core.builder.rewrite(core.function, [&](Value node) {
    std::map<std::vector<uint8_t>, Value> computed;
    core.setLocation(0);
    for (const Value data : std::exchange(constants, {})) {
      const auto [entry, isNew] = computed.try_emplace(core.function.bytesOf(data));
      if (isNew)
        entry->second = computeLaneConstant(core, data);
      if (entry->second)
        core.function.replace(data, entry->second);
    }
    if (!computed.empty())
      core.resolveInputs(node);
    core.place(node);
  });
}

} // namespace pleat::legalize

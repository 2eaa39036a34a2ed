#include "legalize/vectors/lanes.h"

#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/shuffles/whole_registers.h"
#include "legalize/vectors/array_arithmetic.h"
#include "legalize/vectors/construction.h"

#include <algorithm>

namespace pleat::legalize {
namespace {

Value extractLegal(Legalizer &core, Value vector, unsigned lane) {
  const Type type = core.typeOf(vector), element = type.element();
  const auto tryLane = [&](Value from, unsigned index) {
    return core.tryRules(
        core.create(Op::ExtractLane, element, std::array<Value, 2>{from, core.constant(i32, index)}));
  };
  if (const Type whole = wholeRegisterFor(core, type); !whole.isNone() && whole != type) {
    const Lane same = laneOfWhole(core, {vector, lane});
    return extractLegal(core, inRegisterAs(core, same.source, whole), same.index);
  }
  if (const Type half = separateHalfOf(core, type); !half.isNone())
    return extract(core, halfOf(core, vector, lane >= half.lanes()), lane % half.lanes());
  if (const Value selected = tryLane(vector, lane))
    return selected;
  const Type wide = Type::integer(2 * element.bits());
  const bool hasPairs =
      element.isInteger() && core.can().isLegal(wide) && core.can().isLegal(wide.withLanes(type.lanes() / 2));
  if (lane != 0 && !(hasPairs && element.bits() < 32) && tryLane(vector, 0)) {
    ByteMask mask(type.bytes(), anyByte);
    for (unsigned byte = 0; byte < element.bytes(); ++byte)
      mask[byte] = static_cast<int32_t>(lane * element.bytes() + byte);
    if (const Value moved = tryPermute(core, core.bind(vector), core.bind(vector), mask))
      return tryLane(moved, 0);
  }
  if (hasPairs) {
    const BoundValue pair = extract(core, core.bind(vector).as(wide.withLanes(type.lanes() / 2)), lane / 2);
    return (pair >> lane % 2 * element.bits()).convert(Op::Truncate, element);
  }
  if (element.isFloat() && core.can().isLegal(type.asInteger()))
    return extract(core, core.bind(vector).as(type.asInteger()), lane).as(element);
  const auto [address, facts] = temporary(core, type.bytes());
  if (!core.can().canAccess(Op::Store, type, facts.alignmentLog2))
    core.unsupported(core.create(Op::ExtractLane, element, {&vector, 1}));
  store(core, vector, address, 0, facts);
  return load(core, element, address, lane * element.bytes(), facts);
}

/// If the insertion ends a chain that sets every lane, the same vector built in one step. Otherwise no value.
Value completedVector(Legalizer &core, Value insertion) {
  const Type type = core.typeOf(insertion);
  if (type.lanes() > 64)
    return {};
  Values elements(type.lanes());
  Value link = insertion;
  for (unsigned count = 0; count < type.lanes(); ++count) {
    if (!link || core.opOf(link) != Op::InsertLane)
      return {};
    Value &element = elements[core.function[core.operand(link, 2)].immediate];
    if (element)
      return {};
    element = core.operand(link, 1);
    link = originOf(core, core.operand(link, 0));
  }
  return buildVector(core, type, elements);
}

Value insertAt(Legalizer &core, Value node, unsigned lane) {
  const Type type = core.typeOf(node);
  const BoundValue vector = core.operand(node, 0), element = core.operand(node, 1);
  if (lane == 0 && core.opOf(vector) == Op::Undefined)
    return element.convert(Op::ScalarToVector, type);
  if (const Value selected = core.tryRules(node))
    return selected;
  const auto insert = [&](BoundValue into, Value value, unsigned index) -> Value {
    if (!into.type().isVector())
      return value;
    return insertAt(core,
                    core.create(Op::InsertLane, into.type(),
                                std::array<Value, 3>{into, value, core.constant(i32, index)}),
                    index);
  };
  const Shape shape = core.can().shapeOf(type);
  if (shape.kind == Kind::Promoted) {
    const BoundValue carrier = core.firstPiece(vector);
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    return narrowed(core, type,
                    insert(carrier, extended(core, element, extension, carrier.type().element()), lane),
                    extension);
  }
  if (shape.kind == Kind::Halved)
    return moveHalvedLanes(core, node);
  if (shape.kind != Kind::Legal) {
    Pieces pieces = core.piecesOf(vector);
    if (lane < shape.first.lanes())
      pieces.first = insert(core.bind(pieces.first), element, lane);
    else
      pieces.second = insert(core.bind(pieces.second), element, lane - shape.first.lanes());
    return core.fromPieces(type, pieces);
  }
  if (const Type whole = wholeRegisterFor(core, type); !whole.isNone() && whole != type)
    return inRegisterAs(core, insert(inRegisterAs(core, vector, whole), element, lane), type);
  if (const Type half = separateHalfOf(core, type); !half.isNone()) {
    Value halves[] = {halfOf(core, vector, false), halfOf(core, vector, true)};
    Value &changed = halves[lane / half.lanes()];
    changed = insert(core.bind(changed), element, lane % half.lanes());
    return joinHalves(core, halves[0], halves[1]);
  }
  Lanes lanes;
  for (unsigned index = 0; index < type.lanes(); ++index)
    lanes.push_back(index == lane ? Lane{element} : Lane{vector, index});
  return pickLanes(core, type, std::move(lanes));
}

/// Extracts or inserts at an index that is not constant, through the stack. An index out of range gives
/// poison, but it must not touch other memory.
Value accessVariableLane(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  const bool inserts = core.opOf(node) == Op::InsertLane;
  const BoundValue vector = core.operand(node, 0), index = core.operand(node, inserts ? 2 : 1);
  const Type type = vector.type();
  const Shape shape = core.can().shapeOf(type);
  if (shape.kind == Kind::Promoted) {
    const BoundValue carrier = core.firstPiece(vector);
    const Type element = carrier.type().element();
    if (!inserts)
      return core.emit(Op::ExtractLane, element, {carrier, index}).convert(Op::Truncate, type.element());
    return narrowed(core, type,
                    core.emit(Op::InsertLane, carrier.type(),
                              {carrier, extended(core, core.operand(node, 1), AnyBits, element), index}));
  }
  const unsigned size = type.element().bytes(), slots = std::bit_ceil(type.lanes());
  const auto [base, facts] = temporary(core, uint64_t{slots} * size);
  store(core, vector, base, 0, facts);
  const BoundValue slot = resized(core, index, ZeroBits, core.pointer()) & (slots - 1);
  const BoundValue address =
      core.bind(base) + (std::has_single_bit(size) ? slot << std::countr_zero(size) : slot * size);
  const AccessFacts laneFacts = facts.atOffset(size);
  if (!inserts)
    return load(core, type.element(), address, 0, laneFacts);
  store(core, core.operand(node, 1), address, 0, laneFacts);
  return load(core, type, base, 0, facts);
}

} // namespace

BoundValue extract(Legalizer &core, Value vector, unsigned lane) {
  const Type type = core.typeOf(vector);
  return type.isVector() ? core.emit(Op::ExtractLane, type.element(), {vector, core.constant(i32, lane)})
                         : core.bind(vector);
}

BoundValue slice(Legalizer &core, Value vector, unsigned first, unsigned count) {
  const Type type = core.typeOf(vector), part = type.withLanes(count);
  if (core.opOf(vector) == Op::Constant)
    return core.constant(part, core.function[vector].immediate);
  if (const Shape shape = core.can().shapeOf(type); shape.kind == Kind::Split && type.isVector()) {
    if (first == 0 && part == shape.first)
      return core.firstPiece(vector);
    if (first == shape.first.lanes() && part == shape.second)
      return core.secondPiece(vector);
  }
  if (part == halfTypeOf(core, type) && (first == 0 || first == count))
    return halfOf(core, vector, first != 0);
  Lanes lanes(count);
  for (unsigned index = 0; index < count && first + index < type.lanes(); ++index)
    lanes[index] = {vector, first + index};
  return pickLanes(core, part, std::move(lanes));
}

BoundValue concatenate(Legalizer &core, Value low, Value high) {
  const Type type = core.typeOf(low).withLanes(core.typeOf(low).lanes() + core.typeOf(high).lanes());
  if (const Shape shape = core.can().shapeOf(type);
      shape.kind == Kind::Split && shape.first == core.typeOf(low))
    return core.fromPieces(type, {low, high});
  if (halfTypeOf(core, type) == core.typeOf(low))
    return joinHalves(core, low, high);
  Lanes lanes;
  for (const Value part : {low, high})
    for (unsigned index = 0; index < core.typeOf(part).lanes(); ++index)
      lanes.push_back({part, index});
  return pickLanes(core, type, std::move(lanes));
}

Value originOf(Legalizer &core, Value value) {
  const auto &origins = core.state<LaneState>().origins;
  return value.index < origins.size() ? origins[value] : Value();
}

Value definitionOf(Legalizer &core, Value value) {
  const Value origin = originOf(core, value);
  return origin ? origin : value;
}

Value rememberOrigin(Legalizer &core, Value value, Value node) {
  if (has(core.opOf(value), OpInfo::Blockless) || originOf(core, value) ||
      llvm::is_contained(core.function.operands(node), value))
    return value;
  // The node itself may be about to become an Alias of its replacement.
  const Value copy = core.function.create(core.opOf(node), core.typeOf(node), core.operandsOf(node));
  auto &origins = core.state<LaneState>().origins;
  origins.resize(core.function.nodes.size());
  origins[value] = copy;
  return value;
}

Value legalizeExtractLane(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const Value vector = core.operand(node, 0), index = core.operand(node, 1);
  if (!core.isConstant(index))
    return accessVariableLane(core, node);
  if (core.function[index].unsignedImmediate() >= core.typeOf(vector).lanes())
    return core.undefined(type);
  const Lane lane = resolveLane(core, {vector, static_cast<unsigned>(core.function[index].immediate)});
  if (!lane.source)
    return core.undefined(type);
  const Type holder = core.typeOf(lane.source);
  if (!holder.isVector())
    return lane.source;
  if (core.isLiteral(lane.source))
    return literal(core, type, bitsOf(core, lane.source).extractBits(type.bits(), lane.index * type.bits()));
  if (core.kindOf(holder) == Kind::Promoted) {
    const BoundValue wide = extract(core, core.firstPiece(lane.source), lane.index);
    return isMask(holder) ? wide.is(Op::Ne, 0) : wide.convert(Op::Truncate, type);
  }
  if (core.kindOf(holder) == Kind::Halved) {
    const BoundValue high =
        resized(core, extract(core, core.secondPiece(lane.source), lane.index), AnyBits, type)
        << type.bits() / 2;
    return high | resized(core, extract(core, core.firstPiece(lane.source), lane.index), ZeroBits, type);
  }
  return extractLegal(core, lane.source, lane.index);
}

Value legalizeInsertLane(Legalizer &core, Value node) {
  const Value index = core.operand(node, 2);
  if (!core.isConstant(index))
    return accessVariableLane(core, node);
  if (core.function[index].unsignedImmediate() >= core.typeOf(node).lanes())
    return core.undefined(core.typeOf(node));
  if (const Value whole = completedVector(core, node))
    return whole;
  return rememberOrigin(core, insertAt(core, node, static_cast<unsigned>(core.function[index].immediate)),
                        node);
}

} // namespace pleat::legalize

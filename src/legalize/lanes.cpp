// Moves values into and out of lanes, and builds vectors from scalars.
#include "legalize/legalizer.h"

#include <algorithm>

namespace pleat::legalize {

Term Legalizer::extract(Value vector, unsigned lane) {
  const Type type = typeOf(vector);
  return type.isVector() ? emit(Op::ExtractLane, type.element(), {vector, constant(i32, lane)})
                         : term(vector);
}

Term Legalizer::slice(Value vector, unsigned first, unsigned count) {
  const Type type = typeOf(vector), part = type.withLanes(count);
  if (opOf(vector) == Op::Constant)
    return constant(part, function_[vector].immediate);
  if (const Shape shape = can_->shapeOf(type); shape.kind == Kind::Split && type.isVector()) {
    if (first == 0 && part == shape.first)
      return firstPiece(vector);
    if (first == shape.first.lanes() && part == shape.second)
      return secondPiece(vector);
  }
  if (part == halfTypeOf(type) && (first == 0 || first == count))
    return halfOf(vector, first != 0);
  Lanes lanes(count);
  for (unsigned index = 0; index < count && first + index < type.lanes(); ++index)
    lanes[index] = {vector, first + index};
  return gather(part, std::move(lanes));
}

Term Legalizer::concatenate(Value low, Value high) {
  const Type type = typeOf(low).withLanes(typeOf(low).lanes() + typeOf(high).lanes());
  if (const Shape shape = can_->shapeOf(type); shape.kind == Kind::Split && shape.first == typeOf(low))
    return fromPieces(type, {low, high});
  if (halfTypeOf(type) == typeOf(low))
    return joinHalves(low, high);
  Lanes lanes;
  for (const Value part : {low, high})
    for (unsigned index = 0; index < typeOf(part).lanes(); ++index)
      lanes.push_back({part, index});
  return gather(type, std::move(lanes));
}

/// The node may be about to become an Alias, so a copy is kept.
Value Legalizer::rememberOrigin(Value value, Value node) {
  if (has(opOf(value), OpInfo::Blockless) || originOf(value) ||
      llvm::is_contained(function_.operands(node), value))
    return value;
  const Value copy = function_.create(opOf(node), typeOf(node), operandsOf(node));
  origins_.resize(function_.nodes.size());
  origins_[value] = copy;
  return value;
}

Value Legalizer::lowerExtract(Value node) {
  const Type type = typeOf(node);
  const Value vector = operand(node, 0), index = operand(node, 1);
  if (!function_.isConstant(index))
    return accessVariableLane(node);
  if (function_[index].unsignedImmediate() >= typeOf(vector).lanes())
    return undefined(type);
  const Lane lane = resolveLane({vector, static_cast<unsigned>(function_[index].immediate)});
  if (!lane.source)
    return undefined(type);
  const Type holder = typeOf(lane.source);
  if (!holder.isVector())
    return lane.source;
  if (isLiteral(lane.source))
    return literal(type, bitsOf(lane.source).extractBits(type.bits(), lane.index * type.bits()));
  if (kindOf(holder) == Kind::Promoted) {
    const Term wide = extract(firstPiece(lane.source), lane.index);
    return isMask(holder) ? wide.is(Op::Ne, 0) : wide.convert(Op::Truncate, type);
  }
  if (kindOf(holder) == Kind::Halved) {
    const Term high = resized(extract(secondPiece(lane.source), lane.index), AnyBits, type)
                      << type.bits() / 2;
    return high | resized(extract(firstPiece(lane.source), lane.index), ZeroBits, type);
  }
  return extractLegal(lane.source, lane.index);
}

Value Legalizer::extractLegal(Value vector, unsigned lane) {
  const Type type = typeOf(vector), element = type.element();
  const auto tryLane = [&](Value from, unsigned index) {
    return tryRules(create(Op::ExtractLane, element, std::array<Value, 2>{from, constant(i32, index)}));
  };
  if (const Type half = halfTypeOf(type); !half.isNone())
    return extract(halfOf(vector, lane >= half.lanes()), lane % half.lanes());
  if (const Value selected = tryLane(vector, lane))
    return selected;
  const Type wide = Type::integer(2 * element.bits());
  const bool hasPairs =
      element.isInteger() && can_->isLegal(wide) && can_->isLegal(wide.withLanes(type.lanes() / 2));
  if (lane != 0 && !(hasPairs && element.bits() < 32) && tryLane(vector, 0)) {
    ByteMask mask(type.bytes(), anyByte);
    for (unsigned byte = 0; byte < element.bytes(); ++byte)
      mask[byte] = static_cast<int32_t>(lane * element.bytes() + byte);
    if (const Value moved = tryPermute(term(vector), term(vector), mask))
      return tryLane(moved, 0);
  }
  if (hasPairs) {
    const Term pair = extract(term(vector).as(wide.withLanes(type.lanes() / 2)), lane / 2);
    return (pair >> lane % 2 * element.bits()).convert(Op::Truncate, element);
  }
  if (element.isFloat() && can_->isLegal(type.asInteger()))
    return extract(term(vector).as(type.asInteger()), lane).as(element);
  const auto [address, flags] = temporary(type.bytes());
  if (!can_->canAccess(Op::Store, type, flags))
    unsupported(create(Op::ExtractLane, element, {&vector, 1}));
  store(vector, address, 0, flags);
  return load(element, address, lane * element.bytes(), flags);
}

/// If this ends a chain of insertions that sets every lane, the vector built in one go.
Value Legalizer::completedVector(Value insertion) {
  const Type type = typeOf(insertion);
  if (type.lanes() > 64)
    return {};
  Values elements(type.lanes());
  Value link = insertion;
  for (unsigned count = 0; count < type.lanes(); ++count) {
    if (!link || opOf(link) != Op::InsertLane)
      return {};
    Value &element = elements[function_[operand(link, 2)].immediate];
    if (element)
      return {};
    element = operand(link, 1);
    link = originOf(operand(link, 0));
  }
  return buildVector(type, elements);
}

Value Legalizer::lowerInsert(Value node) {
  const Value index = operand(node, 2);
  if (!function_.isConstant(index))
    return accessVariableLane(node);
  if (function_[index].unsignedImmediate() >= typeOf(node).lanes())
    return undefined(typeOf(node));
  if (const Value whole = completedVector(node))
    return whole;
  return rememberOrigin(insertAt(node, static_cast<unsigned>(function_[index].immediate)), node);
}

Value Legalizer::insertAt(Value node, unsigned lane) {
  const Type type = typeOf(node);
  const Term vector = operand(node, 0), element = operand(node, 1);
  if (lane == 0 && opOf(vector) == Op::Undefined)
    return element.convert(Op::ScalarToVector, type);
  if (const Value selected = tryRules(node))
    return selected;
  const auto insert = [&](Term into, Value value, unsigned index) -> Value {
    if (!into.type().isVector())
      return value;
    return insertAt(
        create(Op::InsertLane, into.type(), std::array<Value, 3>{into, value, constant(i32, index)}), index);
  };
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted) {
    const Term carrier = firstPiece(vector);
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    return narrowed(type, insert(carrier, extended(element, extension, carrier.type().element()), lane),
                    extension);
  }
  if (shape.kind == Kind::Halved)
    return moveHalves(node);
  if (shape.kind != Kind::Legal) {
    Pieces pieces = piecesOf(vector);
    if (lane < shape.first.lanes())
      pieces.first = insert(term(pieces.first), element, lane);
    else
      pieces.second = insert(term(pieces.second), element, lane - shape.first.lanes());
    return fromPieces(type, pieces);
  }
  if (const Type half = halfTypeOf(type); !half.isNone()) {
    Value halves[] = {halfOf(vector, false), halfOf(vector, true)};
    Value &changed = halves[lane / half.lanes()];
    changed = insert(term(changed), element, lane % half.lanes());
    return joinHalves(halves[0], halves[1]);
  }
  Lanes lanes;
  for (unsigned index = 0; index < type.lanes(); ++index)
    lanes.push_back(index == lane ? Lane{element} : Lane{vector, index});
  return gather(type, std::move(lanes));
}

/// Goes through memory. An index out of range gives poison, but must touch nothing else.
Value Legalizer::accessVariableLane(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  const bool inserts = opOf(node) == Op::InsertLane;
  const Term vector = operand(node, 0), index = operand(node, inserts ? 2 : 1);
  const Type type = vector.type();
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted) {
    const Term carrier = firstPiece(vector);
    const Type element = carrier.type().element();
    if (!inserts)
      return emit(Op::ExtractLane, element, {carrier, index}).convert(Op::Truncate, type.element());
    return narrowed(type, emit(Op::InsertLane, carrier.type(),
                               {carrier, extended(operand(node, 1), AnyBits, element), index}));
  }
  const unsigned size = type.element().bytes(), slots = std::bit_ceil(type.lanes());
  const auto [base, flags] = temporary(uint64_t{slots} * size);
  store(vector, base, 0, flags);
  const Term slot = resized(index, ZeroBits, pointer()) & (slots - 1);
  const Term address =
      term(base) + (std::has_single_bit(size) ? slot << std::countr_zero(size) : slot * size);
  const auto laneFlags = std::min<uint16_t>(flags, std::countr_zero(size));
  if (!inserts)
    return load(type.element(), address, 0, laneFlags);
  store(operand(node, 1), address, 0, laneFlags);
  return load(type, base, 0, flags);
}

Value Legalizer::lowerScalarToVector(Value node) {
  const Type type = typeOf(node);
  const Term scalar = operand(node, 0);
  if (opOf(scalar) == Op::Undefined)
    return undefined(type);
  if (isLiteral(scalar))
    return literal(type, bitsOf(scalar).zext(type.bits()));
  if (const Value selected = tryRules(node))
    return selected;
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return narrowed(
        type, extended(scalar, AnyBits, shape.first.element()).convert(Op::ScalarToVector, shape.first));
  if (shape.kind == Kind::Halved)
    return moveHalves(node);
  if (shape.kind != Kind::Legal)
    return fromPieces(type, {scalar.convert(Op::ScalarToVector, shape.first),
                             shape.kind == Kind::Split ? undefined(shape.second) : Value()});
  if (const Type half = halfTypeOf(type); !half.isNone())
    return inRegisterAs(scalar.convert(Op::ScalarToVector, half), type);
  if (can_->isLegal(scalar.type())) {
    for (const Type wider : can_->integers())
      if (const Type vector = wider.withLanes(type.bits() / wider.bits());
          type.isInteger() && wider.bits() > scalar.width() &&
          can_->supports(Op::ScalarToVector, vector, wider))
        return extended(scalar, AnyBits, wider).convert(Op::ScalarToVector, vector).as(type);
    for (const Value base : {undefined(type), constant(type, 0)})
      if (const Value inserted = trySelect(Op::InsertLane, type, {base, scalar, constant(i32, 0)}))
        return inserted;
    if (const Value everywhere = trySelect(Op::Splat, type, {scalar}))
      return everywhere;
  }
  const auto [address, flags] = temporary(type.bytes());
  if (!can_->canAccess(Op::Load, type, flags))
    unsupported(node);
  store(scalar, address, 0, flags);
  return load(type, address, 0, flags);
}

Value Legalizer::lowerSplat(Value node) {
  const Type type = typeOf(node);
  const Term scalar = operand(node, 0);
  if (isLiteral(scalar))
    return uniform(type, bitsOf(scalar));
  if (const Value selected = tryRules(node))
    return selected;
  const Shape shape = can_->shapeOf(type);
  switch (shape.kind) {
  case Kind::Promoted: {
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    return narrowed(type, extended(scalar, extension, shape.first.element()).convert(Op::Splat, shape.first),
                    extension);
  }
  case Kind::Halved: return moveHalves(node);
  case Kind::Widened: return fromPieces(type, {scalar.convert(Op::Splat, shape.first)});
  case Kind::Split: {
    const Value low = scalar.convert(Op::Splat, shape.first);
    return fromPieces(type,
                      {low, shape.second == shape.first ? low : scalar.convert(Op::Splat, shape.second)});
  }
  default: return rememberOrigin(gather(type, Lanes(type.lanes(), {scalar})), node);
  }
}

Value Legalizer::buildVector(Type type, llvm::ArrayRef<Value> elements) {
  if (!type.isVector())
    return elements[0];
  if (llvm::all_equal(elements))
    return emit(Op::Splat, type, {elements[0]});
  const Shape shape = can_->shapeOf(type);
  Values wide(elements);
  switch (shape.kind) {
  case Kind::Promoted: {
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    for (Value &element : wide)
      element = extended(element, extension, shape.first.element());
    return narrowed(type, buildVector(shape.first, wide), extension);
  }
  case Kind::Widened:
    wide.resize(shape.first.lanes(), undefined(type.element()));
    return fromPieces(type, {buildVector(shape.first, wide)});
  case Kind::Split:
    return fromPieces(type, {buildVector(shape.first, elements.take_front(shape.first.lanes())),
                             buildVector(shape.second, elements.drop_front(shape.first.lanes()))});
  case Kind::Halved: return moveHalves(create(Op::BuildVector, type, elements));
  default: return buildLegalVector(type, elements);
  }
}

Value Legalizer::buildLegalVector(Type type, llvm::ArrayRef<Value> elements) {
  if (isMask(type)) {
    Lanes lanes;
    for (const Value element : elements)
      lanes.push_back({element});
    return gatherMask(type, std::move(lanes));
  }
  const auto isVariable = [&](Value element) {
    return !isLiteral(element) && opOf(element) != Op::Undefined;
  };
  llvm::APInt known(type.bits(), 0);
  for (unsigned lane = 0; lane < elements.size(); ++lane)
    if (isLiteral(elements[lane]))
      known.insertBits(bitsOf(elements[lane]), lane * type.elementBits());
  if (std::ranges::none_of(elements, isVariable))
    return literal(type, known);
  if (const Value selected = tryRules(create(Op::BuildVector, type, elements)))
    return selected;
  if (const Type half = halfTypeOf(type); !half.isNone()) {
    const Value lower = buildVector(half, elements.take_front(half.lanes()));
    return joinHalves(lower, buildVector(half, elements.drop_front(half.lanes())));
  }

  if (can_->isLegal(type.element())) {
    const bool hasConstants =
        std::ranges::any_of(elements, [&](Value element) { return isLiteral(element); });
    Value vector = hasConstants ? literal(type, known) : term(elements[0]).convert(Op::ScalarToVector, type);
    for (unsigned lane = hasConstants ? 0 : 1; vector && lane < elements.size(); ++lane)
      if (isVariable(elements[lane]))
        vector = trySelect(Op::InsertLane, type, {vector, elements[lane], constant(i32, lane)});
    if (vector)
      return vector;
  }

  // Four bytes at a time are joined as a scalar, since each move into a vector is dear.
  if (const Type words = i32.withLanes(type.lanes() / 4); type.element() == i8 && !isInArray(type) &&
                                                          can_->isLegal(words) && can_->isLegal(i32) &&
                                                          std::ranges::count_if(elements, isVariable) > 2) {
    Values joined(words.lanes(), undefined(i32));
    for (unsigned lane = 0; lane < elements.size(); ++lane) {
      if (opOf(elements[lane]) == Op::Undefined)
        continue;
      const Term placed = extended(elements[lane], ZeroBits, i32) << 8 * (lane % 4);
      Value &word = joined[lane / 4];
      word = opOf(word) == Op::Undefined ? placed : placed | word;
    }
    return term(buildVector(words, joined)).as(type);
  }

  // Joins neighbours, into runs that double in length.
  Values runs;
  for (const Value element : elements)
    runs.push_back(opOf(element) == Op::Undefined ? undefined(type)
                                                  : Value(term(element).convert(Op::ScalarToVector, type)));
  for (unsigned size = type.element().bytes(); runs.size() % 2 == 0; size *= 2) {
    ByteMask mask(type.bytes(), anyByte);
    for (unsigned byte = 0; byte < 2 * size; ++byte)
      mask[byte] = static_cast<int32_t>(byte < size ? byte : type.bytes() + byte - size);
    if (!searchFor(type).find(mask))
      break;
    for (size_t index = 0; index < runs.size(); index += 2)
      runs[index / 2] = opOf(runs[index + 1]) == Op::Undefined
                            ? runs[index]
                            : tryPermute(term(runs[index]), term(runs[index + 1]), mask);
    runs.resize(runs.size() / 2);
  }
  if (runs.size() == 1)
    return runs[0];

  const auto [address, flags] = temporary(type.bytes());
  if (!can_->canAccess(Op::Load, type, flags))
    unsupported(create(Op::BuildVector, type, {}));
  for (unsigned lane = 0; lane < elements.size(); ++lane)
    if (opOf(elements[lane]) != Op::Undefined)
      store(elements[lane], address, lane * type.element().bytes(), flags);
  return load(type, address, 0, flags);
}

} // namespace pleat::legalize

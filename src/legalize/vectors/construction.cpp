#include "legalize/vectors/construction.h"

#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/shuffles/whole_registers.h"
#include "legalize/vectors/array_arithmetic.h"
#include "legalize/vectors/lanes.h"
#include "legalize/vectors/mask_registers.h"

#include <algorithm>

namespace pleat::legalize {

Value legalizeScalarToVector(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const BoundValue scalar = core.operand(node, 0);
  if (core.opOf(scalar) == Op::Undefined)
    return core.undefined(type);
  if (core.isLiteral(scalar))
    return literal(core, type, bitsOf(core, scalar).zext(type.bits()));
  if (const Value selected = core.tryRules(node))
    return selected;
  const Shape shape = core.can().shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return narrowed(
        core, type,
        extended(core, scalar, AnyBits, shape.first.element()).convert(Op::ScalarToVector, shape.first));
  if (shape.kind == Kind::Halved)
    return moveHalvedLanes(core, node);
  if (shape.kind != Kind::Legal)
    return core.fromPieces(type, {scalar.convert(Op::ScalarToVector, shape.first),
                                  shape.kind == Kind::Split ? core.undefined(shape.second) : Value()});
  if (const Type whole = wholeRegisterFor(core, type); !whole.isNone() && whole != type)
    return inRegisterAs(core, scalar.convert(Op::ScalarToVector, whole), type);
  if (const Type half = separateHalfOf(core, type); !half.isNone())
    return inRegisterAs(core, scalar.convert(Op::ScalarToVector, half), type);
  if (core.can().isLegal(scalar.type())) {
    for (const Type wider : core.can().integers())
      if (const Type vector = wider.withLanes(type.bits() / wider.bits());
          type.isInteger() && wider.bits() > scalar.width() &&
          core.can().supports(Op::ScalarToVector, vector, wider))
        return extended(core, scalar, AnyBits, wider).convert(Op::ScalarToVector, vector).as(type);
    for (const Value base : {core.undefined(type), core.constant(type, 0)})
      if (const Value inserted = core.trySelect(Op::InsertLane, type, {base, scalar, core.constant(i32, 0)}))
        return inserted;
    if (const Value everywhere = core.trySelect(Op::Splat, type, {scalar}))
      return everywhere;
  }
  const auto [address, facts] = temporary(core, type.bytes());
  if (!core.can().canAccess(Op::Load, type, facts.alignmentLog2))
    core.unsupported(node);
  store(core, scalar, address, 0, facts);
  return load(core, type, address, 0, facts);
}

Value legalizeSplat(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const BoundValue scalar = core.operand(node, 0);
  if (core.isLiteral(scalar))
    return uniform(core, type, bitsOf(core, scalar));
  if (const Value selected = core.tryRules(node))
    return selected;
  const Shape shape = core.can().shapeOf(type);
  switch (shape.kind) {
  case Kind::Promoted: {
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    return narrowed(core, type,
                    extended(core, scalar, extension, shape.first.element()).convert(Op::Splat, shape.first),
                    extension);
  }
  case Kind::Halved: return moveHalvedLanes(core, node);
  case Kind::Widened: return core.fromPieces(type, {scalar.convert(Op::Splat, shape.first)});
  case Kind::Split: {
    const Value low = scalar.convert(Op::Splat, shape.first);
    return core.fromPieces(
        type, {low, shape.second == shape.first ? low : scalar.convert(Op::Splat, shape.second)});
  }
  default:
    if (core.can().isInArray(type)) // An array's lanes are picked by splats.
      return buildLegalVector(core, type, Values(type.lanes(), scalar));
    return rememberOrigin(core, pickLanes(core, type, Lanes(type.lanes(), {scalar})), node);
  }
}

Value buildVector(Legalizer &core, Type type, llvm::ArrayRef<Value> elements) {
  if (!type.isVector())
    return elements[0];
  if (llvm::all_equal(elements))
    return core.emit(Op::Splat, type, {elements[0]});
  const Shape shape = core.can().shapeOf(type);
  Values wide(elements);
  switch (shape.kind) {
  case Kind::Promoted: {
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    for (Value &element : wide)
      element = extended(core, element, extension, shape.first.element());
    return narrowed(core, type, buildVector(core, shape.first, wide), extension);
  }
  case Kind::Widened:
    wide.resize(shape.first.lanes(), core.undefined(type.element()));
    return core.fromPieces(type, {buildVector(core, shape.first, wide)});
  case Kind::Split:
    return core.fromPieces(type, {buildVector(core, shape.first, elements.take_front(shape.first.lanes())),
                                  buildVector(core, shape.second, elements.drop_front(shape.first.lanes()))});
  case Kind::Halved: return moveHalvedLanes(core, core.create(Op::BuildVector, type, elements));
  default: return buildLegalVector(core, type, elements);
  }
}

Value buildLegalVector(Legalizer &core, Type type, llvm::ArrayRef<Value> elements) {
  if (isMask(type)) {
    Lanes lanes;
    for (const Value element : elements)
      lanes.push_back({element});
    return pickMaskLanes(core, type, std::move(lanes));
  }
  const auto isVariable = [&](Value element) {
    return !core.isLiteral(element) && core.opOf(element) != Op::Undefined;
  };
  llvm::APInt known(type.bits(), 0);
  for (unsigned lane = 0; lane < elements.size(); ++lane)
    if (core.isLiteral(elements[lane]))
      known.insertBits(bitsOf(core, elements[lane]), lane * type.elementBits());
  if (std::ranges::none_of(elements, isVariable))
    return literal(core, type, known);
  if (const Value selected = core.tryRules(core.create(Op::BuildVector, type, elements)))
    return selected;
  if (const Type whole = wholeRegisterFor(core, type); !whole.isNone() && whole != type) {
    Values padded(elements);
    padded.resize(whole.lanes(), core.undefined(type.element()));
    return inRegisterAs(core, buildLegalVector(core, whole, padded), type);
  }
  if (const Type half = separateHalfOf(core, type); !half.isNone()) {
    const Value lower = buildVector(core, half, elements.take_front(half.lanes()));
    return joinHalves(core, lower, buildVector(core, half, elements.drop_front(half.lanes())));
  }

  if (core.can().isLegal(type.element())) {
    const bool hasConstants =
        std::ranges::any_of(elements, [&](Value element) { return core.isLiteral(element); });
    Value vector =
        hasConstants ? literal(core, type, known) : core.bind(elements[0]).convert(Op::ScalarToVector, type);
    for (unsigned lane = hasConstants ? 0 : 1; vector && lane < elements.size(); ++lane)
      if (isVariable(elements[lane]))
        vector = core.trySelect(Op::InsertLane, type, {vector, elements[lane], core.constant(i32, lane)});
    if (vector)
      return vector;
  }

  // Moves into a vector register are expensive, so join each four bytes in a scalar register first.
  if (const Type words = i32.withLanes(type.lanes() / 4);
      type.element() == i8 && !core.can().isInArray(type) && core.can().isLegal(words) &&
      core.can().isLegal(i32) && std::ranges::count_if(elements, isVariable) > 2) {
    Values joined(words.lanes(), core.undefined(i32));
    for (unsigned lane = 0; lane < elements.size(); ++lane) {
      if (core.opOf(elements[lane]) == Op::Undefined)
        continue;
      const BoundValue placed = extended(core, elements[lane], ZeroBits, i32) << 8 * (lane % 4);
      Value &word = joined[lane / 4];
      word = core.opOf(word) == Op::Undefined ? placed : placed | word;
    }
    return core.bind(buildVector(core, words, joined)).as(type);
  }

  // Start with each element in its own vector, and join adjacent runs of elements until one is left.
  Values runs;
  for (const Value element : elements)
    runs.push_back(core.opOf(element) == Op::Undefined
                       ? core.undefined(type)
                       : Value(core.bind(element).convert(Op::ScalarToVector, type)));
  for (unsigned size = type.element().bytes(); runs.size() % 2 == 0; size *= 2) {
    ByteMask mask(type.bytes(), anyByte);
    for (unsigned byte = 0; byte < 2 * size; ++byte)
      mask[byte] = static_cast<int32_t>(byte < size ? byte : type.bytes() + byte - size);
    if (!searchFor(core, type).find(mask))
      break;
    for (size_t index = 0; index < runs.size(); index += 2)
      runs[index / 2] = core.opOf(runs[index + 1]) == Op::Undefined
                            ? runs[index]
                            : tryPermute(core, core.bind(runs[index]), core.bind(runs[index + 1]), mask);
    runs.resize(runs.size() / 2);
  }
  if (runs.size() == 1)
    return runs[0];

  const auto [address, facts] = temporary(core, type.bytes());
  if (!core.can().canAccess(Op::Load, type, facts.alignmentLog2))
    core.unsupported(core.create(Op::BuildVector, type, {}));
  for (unsigned lane = 0; lane < elements.size(); ++lane)
    if (core.opOf(elements[lane]) != Op::Undefined)
      store(core, elements[lane], address, lane * type.element().bytes(), facts);
  return load(core, type, address, 0, facts);
}

} // namespace pleat::legalize

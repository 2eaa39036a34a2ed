#include "legalize/vectors/bitcasts.h"

#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/vectors/conversions.h"
#include "legalize/vectors/lanes.h"
#include "legalize/vectors/lanewise.h"
#include "legalize/vectors/reductions.h"

#include <algorithm>

namespace pleat::legalize {
namespace {

/// Casts the low and the high part separately. Returns no value unless one of the types is Split at a bit
/// where the other can be divided.
Value bitcastInHalves(Legalizer &core, BoundValue source, Type to) {
  const Type from = source.type();
  for (const Shape &shape : {core.can().shapeOf(from), core.can().shapeOf(to)}) {
    if (shape.kind != Kind::Split)
      continue;
    const unsigned lowBits = shape.first.bits();
    const auto splits = [&](Type type) {
      return type.isVector() ? lowBits % type.elementBits() == 0
                             : core.kindOf(type) == Kind::Split && 2 * lowBits == type.bits();
    };
    if (!splits(from) || !splits(to))
      continue;
    const auto part = [&](Type type, unsigned bits) {
      return type.isVector() ? type.withLanes(bits / type.elementBits()) : Type::integer(bits);
    };
    const unsigned lanes = lowBits / from.elementBits();
    const BoundValue low =
        (from.isVector() ? slice(core, source, 0, lanes) : core.firstPiece(source)).as(part(to, lowBits));
    const BoundValue high =
        (from.isVector() ? slice(core, source, lanes, from.lanes() - lanes) : core.secondPiece(source))
            .as(part(to, to.bits() - lowBits));
    return to.isVector() ? concatenate(core, low, high) : core.fromPieces(to, {low, high});
  }
  return {};
}

/// Tries the ways to cast, from the cheapest on.
Value castBits(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const BoundValue source = core.operand(node, 0);
  const Type from = source.type();
  if (from == type)
    return source;
  if (core.opOf(source) == Op::Undefined)
    return core.undefined(type);
  if (core.isLiteral(source))
    return literal(core, type, bitsOf(core, source));
  if (core.opOf(source) == Op::Bitcast && core.operand(source, 0).type() == type)
    return core.operand(source, 0);
  if (const Value selected = core.tryRules(node))
    return selected;

  const Shape shape = core.can().shapeOf(type), sourceShape = core.can().shapeOf(from);
  if ((core.can().isInArray(type) || core.can().isInArray(from)) && type.elementBits() % 8 == 0 &&
      from.elementBits() % 8 == 0 && std::has_single_bit(type.elementBits()) &&
      std::has_single_bit(from.elementBits())) {
    const auto [address, facts] = temporary(core, type.bytes());
    store(core, source, address, 0, facts);
    return load(core, type, address, 0, facts);
  }
  if (sourceShape.kind == Kind::Softened)
    return core.firstPiece(source).as(type);
  if (shape.kind == Kind::Softened)
    return core.fromPieces(type, {source.as(shape.first)});
  if (shape.kind == Kind::Widened && sourceShape.kind == Kind::Widened &&
      shape.first.bits() == sourceShape.first.bits())
    return core.fromPieces(type, {core.firstPiece(source).as(shape.first)});

  // A short vector lies at the start of a register, where it can be read or written as lane 0 of wider
  // elements.
  const auto holding = [&](Type scalar, const Shape &vector) {
    const bool fits =
        !scalar.isVector() && vector.kind == Kind::Widened && vector.first.bits() % scalar.bits() == 0;
    const Type holder = fits ? scalar.withLanes(vector.first.bits() / scalar.bits()) : Type();
    return core.can().isLegal(holder) ? holder : Type();
  };
  if (const Type holder = holding(type, sourceShape); !holder.isNone())
    return extract(core, core.firstPiece(source).as(holder), 0);
  if (const Type holder = holding(from, shape); !holder.isNone())
    return core.fromPieces(type, {source.convert(Op::ScalarToVector, holder).as(shape.first)});
  if (const Value halves = bitcastInHalves(core, source, type))
    return halves;

  const bool isOneFloat = (!type.isVector() && type.isFloat()) || (!from.isVector() && from.isFloat());
  if (isOneFloat && !type.isVector() && !from.isVector()) {
    // A float that is wider than any integer may share its registers with a vector of them.
    const Type word = core.can().widestInteger(),
               words = word.withLanes(std::max(type.bits() / word.bits(), 1U));
    if (words.isVector() && words.bits() == type.bits() && core.can().isLegal(words) &&
        core.target.registerClassOf(words) == core.target.registerClassOf(type.isFloat() ? type : from))
      return source.as(words).as(type);
    const auto [address, facts] = temporary(core, std::bit_ceil(type.bytes()));
    if (!core.can().canAccess(Op::Store, type.isFloat() ? type : from, facts.alignmentLog2))
      core.unsupported(node);
    store(core, source, address, 0, facts);
    return load(core, type, address, 0, facts);
  }
  if (!from.isVector() && from.isFloat())
    return source.as(from.asInteger()).as(type);
  const BoundValue integer = from.isVector() ? core.bind(packLanes(core, source)) : source;
  return type.isVector() ? unpackLanes(core, integer, type) : integer.as(type);
}

/// An integer with one bit for each lane, which must be all ones or all zeros. Returns no value if the target
/// has no instruction for that.
Value collectSigns(Legalizer &core, BoundValue lanes) {
  const Type type = lanes.type(), integer = Type::integer(type.lanes());
  const Shape shape = core.can().shapeOf(type);
  const bool hasRules = llvm::any_of(core.can().integers(),
                                     [&](Type word) { return core.can().hasRules(Op::LaneSigns, word); });
  if (!hasRules || !type.isVector() || !core.can().hasVectorsOf(type.element()))
    return {};
  if (const Type word = core.can().resultOf(Op::LaneSigns, shape.first);
      shape.kind != Kind::Split && !word.isNone()) {
    const Value signs =
        (shape.kind == Kind::Legal ? lanes : core.firstPiece(lanes)).convert(Op::LaneSigns, word);
    if (const Shape result = core.can().shapeOf(integer);
        shape.kind == Kind::Legal && result.kind == Kind::Promoted)
      return narrowed(core, integer, resized(core, signs, ZeroBits, result.first), ZeroBits);
    return resized(core, signs, AnyBits, integer);
  }
  if (type.elementBits() > 8)
    return collectSigns(core,
                        resizeMask(core, lanes, type.withElement(Type::integer(type.elementBits() / 2))));
  if (shape.kind != Kind::Split && halfTypeOf(core, shape.first).isNone())
    return {};
  const unsigned count = std::bit_floor(type.lanes() - 1);
  const Value low = collectSigns(core, slice(core, lanes, 0, count));
  const Value high = low ? collectSigns(core, slice(core, lanes, count, type.lanes() - count)) : Value();
  return high ? resized(core, high, AnyBits, integer) << count | resized(core, low, ZeroBits, integer)
              : Value();
}

/// The same by keeping a different bit of each lane, and combining the lanes. Returns no value if they are
/// too narrow for that.
Value combineWeights(Legalizer &core, BoundValue lanes) {
  const Type type = lanes.type();
  const unsigned count = type.lanes(), width = lanes.width();
  if (!core.can().hasVectorsOf(type.element()))
    return {};
  // With twice as many lanes as bits, a lane of each half makes up a wider one.
  const Type pairs = Type::integer(2 * width).withLanes(width);
  const bool isPaired = count == 2 * width && reducesByRule(core, Op::Add, pairs);
  if (count > width && !isPaired)
    return {};
  llvm::APInt weights(type.bits(), 0);
  Lanes paired;
  for (unsigned lane = 0; lane < count; ++lane)
    weights.setBit(lane * width + lane % width);
  const BoundValue bits = lanes & literal(core, type, weights);
  if (!isPaired)
    return reduce(
        core, reducesByRule(core, Op::Add, core.can().vectorOfAtLeast(type.element(), 2)) ? Op::Add : Op::Or,
        bits);
  for (unsigned lane = 0; lane < width; ++lane)
    paired.append({{bits, lane}, {bits, width + lane}});
  return reduce(core, Op::Add, pickLanes(core, type, std::move(paired)).as(pairs));
}

} // namespace

Value legalizeBitcast(Legalizer &core, Value node) {
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node);
  // A vector of 16-bit floats is carried as scalars. If it was cast from integers, a cast back takes the
  // original.
  auto &integerSources = core.state<BitcastState>().integerSources;
  if (const Value whole = integerSources.lookup(Value(source).index); whole && core.typeOf(whole) == type)
    return whole;
  const Value result = castBits(core, node);
  if (result && movesAsIntegers(core, type) && source.type() == type.asInteger())
    integerSources[result.index] = source;
  return result;
}

Value packLanes(Legalizer &core, BoundValue vector) {
  const Type type = vector.type(), integer = Type::integer(type.bits());
  if (isMask(type) && core.kindOf(type) == Kind::Promoted) {
    const BoundValue carrier = core.firstPiece(vector);
    if (const Value signs = collectSigns(core, carrier))
      return signs;
    if (const Value bits = combineWeights(core, carrier))
      return resized(core, bits, AnyBits, integer);
  }
  const unsigned lanes = std::bit_floor(type.lanes() - 1), lowBits = lanes * type.elementBits();
  const BoundValue low = slice(core, vector, 0, lanes).as(Type::integer(lowBits));
  const BoundValue high =
      slice(core, vector, lanes, type.lanes() - lanes).as(Type::integer(type.bits() - lowBits));
  const BoundValue upper = resized(core, high, AnyBits, integer) << lowBits;
  return upper | resized(core, low, ZeroBits, integer);
}

Value unpackLanes(Legalizer &core, BoundValue integer, Type to) {
  const Type carrier = core.can().shapeOf(to).first;
  if (isMask(to) && to.lanes() <= carrier.elementBits() && core.can().hasVectorsOf(carrier.element())) {
    llvm::APInt weights(carrier.bits(), 0);
    for (unsigned lane = 0; lane < to.lanes(); ++lane)
      weights.setBit(lane * carrier.elementBits() + lane);
    const BoundValue bits = literal(core, carrier, weights);
    return (resized(core, integer, AnyBits, carrier.element()).convert(Op::Splat, carrier) & bits)
        .is(Op::Eq, bits);
  }
  const Type low = to.withLanes(std::bit_floor(to.lanes() - 1)),
             high = to.withLanes(to.lanes() - low.lanes());
  const BoundValue first = resized(core, integer, AnyBits, Type::integer(low.bits())).as(low);
  return concatenate(core, first,
                     resized(core, integer >> low.bits(), AnyBits, Type::integer(high.bits())).as(high));
}

} // namespace pleat::legalize

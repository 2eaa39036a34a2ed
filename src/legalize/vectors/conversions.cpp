#include "legalize/vectors/conversions.h"

#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/floats/half_floats.h"
#include "legalize/floats/scalar_floats.h"
#include "legalize/memory/accesses.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/shuffles/whole_registers.h"
#include "legalize/vectors/array_arithmetic.h"
#include "legalize/vectors/lanes.h"
#include "legalize/vectors/lanewise.h"

namespace pleat::legalize {
namespace {

/// Whether the vector's definition shows that each lane is the zero or sign extension of its low `bits`.
bool lanesFit(Legalizer &core, Value vector, unsigned bits, bool isSigned) {
  const Type type = core.typeOf(vector);
  if (has(core.opOf(vector), OpInfo::Blockless) || !type.isVector() || type.elementBits() > 64)
    return false;
  if (core.kindOf(type) != Kind::Legal) {
    const Pieces pieces = core.piecesOf(vector);
    return core.kindOf(type) != Kind::Promoted && lanesFit(core, pieces.first, bits, isSigned) &&
           (!pieces.second || lanesFit(core, pieces.second, bits, isSigned));
  }
  vector = definitionOf(core, vector);
  if (core.function.operands(vector).size() != 2 || !core.isConstant(core.operand(vector, 1)))
    return false;
  const auto fits = [&](Value bound) {
    const int64_t number = core.function[bound].immediate;
    return core.isConstant(bound) && (isSigned ? llvm::isIntN(bits, number) : llvm::isUIntN(bits, number));
  };
  const Op op = core.opOf(vector);
  const BoundValue inner = core.bind(definitionOf(core, core.operand(vector, 0))),
                   right = core.operand(vector, 1);
  const int64_t number = core.function[right].immediate, spare = type.elementBits() - bits;
  switch (op) {
  case Op::LShr: return number >= spare + (isSigned ? 1 : 0);
  case Op::AShr: return isSigned && number >= spare;
  case Op::And:
  case Op::UMin: return number >= 0 && fits(right);
  case Op::SMin:
  case Op::SMax:
    return core.opOf(inner) == (op == Op::SMin ? Op::SMax : Op::SMin) && fits(right) &&
           fits(core.operand(inner, 1));
  default: return false;
  }
}

/// The entry of Target::permutations that packs the shortest legal vector of such lanes, provided that they
/// are extensions of `bits` bits.
std::optional<uint32_t> packingFor(Legalizer &core, Type source, unsigned bits, bool isSigned) {
  const Type whole = core.can().vectorOfAtLeast(source.element(), 2);
  return whole.isNone() ? std::nullopt : searchFor(core, whole).findPacking(bits / 8, isSigned);
}

/// The same for a packing to half the width that saturates the lanes which do not fit.
std::optional<uint32_t> clampingPacking(Legalizer &core, Type source, bool isSigned) {
  const std::optional<uint32_t> entry = packingFor(core, source, source.elementBits() / 2, isSigned);
  const auto clamps = [&](uint32_t packing) { return core.target.permutations[packing].saturates; };
  if (!entry || !clamps(*entry))
    return std::nullopt;
  // `pack` may take those of longer registers.
  for (Type whole = core.can().vectorOfAtLeast(source.element(), 2); core.can().isLegal(whole);
       whole = whole.withLanes(2 * whole.lanes()))
    if (const auto other = searchFor(core, whole).findPacking(source.elementBits() / 16, isSigned);
        other && !clamps(*other))
      return std::nullopt;
  return entry;
}

/// Halves the width of the lanes with a packing until they have the type `to`. The entry may be one for
/// narrower lanes, if the source read as such lanes also meets its condition.
BoundValue pack(Legalizer &core, BoundValue source, Type to, uint32_t entry) {
  if (source.type() == to)
    return source;
  const Type half = Type::integer(source.width() / 2);
  Type whole = core.can().vectorOfAtLeast(source.type().element(), 2);
  const Permutation &narrowest = core.target.permutations[entry];
  uint32_t chosen = entry;
  for (Type longer = whole.withLanes(2 * whole.lanes());
       core.can().isLegal(longer) && 2 * longer.lanes() <= to.lanes();
       longer = longer.withLanes(2 * longer.lanes()))
    if (const auto found = searchFor(core, longer).findPacking(narrowest.packedBytes, narrowest.packsSigned))
      std::tie(whole, chosen) = std::pair(longer, *found);
  const auto sources = core.target.permutations[chosen].sources.of(core.target.numbers);
  const unsigned count = whole.lanes();
  Lanes lanes(to.lanes());
  for (unsigned first = 0; first < to.lanes(); first += 2 * count) {
    const BoundValue low = slice(core, source, first, count);
    const BoundValue high = first + count < to.lanes() ? slice(core, source, first + count, count) : low;
    const BoundValue packed =
        core.emit(Op::Permute, whole, {low, high}, chosen).as(half.withLanes(2 * count));
    for (unsigned lane = 0; lane < 2 * count; ++lane)
      if (const unsigned place = first + sources[size_t{lane} * half.bytes()] / (2 * half.bytes());
          place < to.lanes())
        lanes[place] = {packed, lane};
  }
  return pack(core, pickLanes(core, to.withElement(half), std::move(lanes)), to, entry);
}

/// Truncates lanes that were clamped to exactly the range of the result, with saturating packs in place of
/// the clamping. Returns no value if the source is not of that form.
Value packClamped(Legalizer &core, BoundValue source, Type to) {
  std::optional<int64_t> least, most;
  const auto peel = [&](Op op, std::optional<int64_t> &bound) {
    if (const Value node = definitionOf(core, source);
        !bound && core.opOf(node) == op && core.isConstant(core.operand(node, 1))) {
      bound = core.function[core.operand(node, 1)].immediate;
      source = core.operand(node, 0);
    }
  };
  const unsigned from = source.width(), bits = to.elementBits();
  // An unsigned minimum acts as a signed one only on lanes that are not negative.
  peel(Op::UMin, most);
  const bool needsPositive = most.has_value();
  peel(Op::SMin, most);
  peel(Op::SMax, least);
  peel(Op::SMin, most);
  if (!least && most && lanesFit(core, source, from - 1, false))
    least = 0;
  const bool isSigned = least == llvm::minIntN(bits);
  if (from > 64 || most != llvm::maxIntN(isSigned ? bits : bits + 1) ||
      (isSigned ? needsPositive : least != 0))
    return {};
  llvm::SmallVector<uint32_t, 3> entries;
  for (unsigned width = from; width > bits; width /= 2) {
    const auto entry =
        clampingPacking(core, to.withElement(Type::integer(width)), isSigned || width > 2 * bits);
    if (!entry)
      return {};
    entries.push_back(*entry);
  }
  for (const uint32_t entry : entries)
    source = pack(core, source, to.withElement(Type::integer(source.width() / 2)), entry);
  return source;
}

/// Widens each lane by filling it with copies of itself.
BoundValue repeatLanes(Legalizer &core, BoundValue lanes, Type to) {
  while (lanes.type() != to) {
    Lanes doubled;
    for (unsigned lane = 0; lane < to.lanes(); ++lane)
      doubled.append(2, {lanes, lane});
    lanes = pickLanes(core, lanes.type().withLanes(2 * to.lanes()), std::move(doubled))
                .as(to.withElement(Type::integer(2 * lanes.width())));
  }
  return lanes;
}

/// Whether a rule converts between the shortest legal vectors of these element types.
bool convertsLanes(Legalizer &core, Op op, Type to, Type from) {
  const Type result = core.can().vectorOfAtLeast(to.element(), 2),
             source = core.can().vectorOfAtLeast(from.element(), 2);
  return !result.isNone() && !source.isNone() && core.can().supports(op, result, source);
}

/// How many lanes a rule converts between half a register and a whole one, on a target whose instructions
/// take such halves. Otherwise 0.
unsigned lanesConvertedByHalves(Legalizer &core, Op op, Type to, Type from) {
  const Type half =
      core.can().vectorOfAtLeast((to.elementBits() > from.elementBits() ? from : to).element(), 2);
  return !wholeRegisterFor(core, half).isNone() && to.elementBits() != from.elementBits() &&
                 core.can().supports(op, to.withLanes(half.lanes()), from.withLanes(half.lanes()))
             ? half.lanes()
             : 0;
}

/// Uses a conversion that changes the width of the lanes, and so converts only the first lanes of one of its
/// two registers. Returns no value if the target has none.
Value convertInRegisters(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const BoundValue source = core.operand(node, 0);
  const Op op = core.opOf(node) == Op::AnyExtend ? Op::ZeroExtend : core.opOf(node);
  if (const unsigned lanes = lanesConvertedByHalves(core, op, type, source.type())) {
    if (type.lanes() > lanes)
      return splitVector(core, node, std::bit_floor(type.lanes() - 1));
    if (core.function[node].is(Node::StrictFloat))
      return {};
    return type.lanes() == lanes ? core.trySelect(op, type, {source}) : widenVector(core, node, lanes);
  }
  if (type.elementBits() == source.width() || !convertsLanes(core, op, type, source.type()) ||
      core.function[node].is(Node::StrictFloat))
    return {};
  const Shape to = core.can().shapeOf(type), from = core.can().shapeOf(source.type());
  if (to.kind == Kind::Split || from.kind == Kind::Split || !core.can().supports(op, to.first, from.first)) {
    const unsigned lowLanes = std::bit_floor(type.lanes() - 1);
    if (type.elementBits() < source.width() || !canLoadAgain(core, source))
      return splitVector(core, node, lowLanes);
    // Load each part separately, so that selection can fold the load into the extension.
    const auto part = [&](unsigned first, unsigned count) {
      return load(core, source.type().withLanes(count), core.operand(source, 0),
                  uint64_t{first} * source.width() / 8, AccessFacts::of(core.function[source]))
          .convert(op, type.withLanes(count));
    };
    const BoundValue low = part(0, lowLanes);
    return concatenate(core, low, part(lowLanes, type.lanes() - lowLanes));
  }
  const Value whole = from.kind == Kind::Legal ? source : core.firstPiece(source);
  const Value converted = core.place(core.create(op, to.first, {&whole, 1}));
  return to.kind == Kind::Legal ? converted : core.fromPieces(type, {converted});
}

} // namespace

Value resizeVector(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const BoundValue source = core.operand(node, 0);
  const unsigned from = source.width(), to = type.elementBits();
  if (core.can().isInArray(type))
    return resizeHalvedLanes(core, node);
  if (!core.can().hasVectorsOf(type.element()) || !core.can().hasVectorsOf(source.type().element()) ||
      type.lanes() * std::max(from, to) / std::min(from, to) > Type::maxLanes)
    return scalarize(core, node);
  if (const Value packed = op == Op::Truncate ? packClamped(core, source, type) : Value())
    return packed;
  if (const Value converted = convertInRegisters(core, node))
    return converted;
  if (op == Op::Truncate) {
    for (const bool isSigned : {false, true})
      if (const auto entry = packingFor(core, source.type(), to, isSigned);
          entry && (core.function[node].is(isSigned ? Node::NoSignedWrap : Node::NoUnsignedWrap) ||
                    lanesFit(core, source, to, isSigned)))
        return pack(core, source, type, *entry);
    if (const auto entry = packingFor(core, source.type(), to, false))
      return pack(core, source & lowBits(core, source.type(), to), type, *entry);
    if (const auto entry = packingFor(core, source.type(), to, true); entry && from == 2 * to)
      return pack(core, (source << to).apply(Op::AShr, to), type, *entry);
  }
  // Repeat each lane and shift once. Extending step by step would take a comparison at each step.
  if (op == Op::SignExtend && (to > 2 * from || core.kindOf(type) != Kind::Split) && to <= 32 &&
      lanesConvertedByHalves(core, op, Type::integer(2 * from), source.type()) == 0 &&
      core.can().hasRules(Op::AShr, core.can().vectorOfAtLeast(type.element(), 2)))
    return repeatLanes(core, source, type).apply(Op::AShr, to - from);
  if (to > 2 * from || from > 2 * to) {
    const Type between = type.withElement(Type::integer(op == Op::SignExtend ? to / 2
                                                        : to > from          ? 2 * from
                                                                             : from / 2));
    return source.convert(op, between).convert(op, type);
  }
  Lanes lanes;
  if (op == Op::Truncate) {
    const BoundValue halves = source.as(type.withLanes(2 * type.lanes()));
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      lanes.push_back({halves, 2 * lane});
    return pickLanes(core, type, std::move(lanes));
  }
  const Value filling = op == Op::SignExtend ? extended(core, source.is(Op::SLt, 0), SignBits, source.type())
                                             : core.constant(source.type(), 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    lanes.append({{source, lane}, {op == Op::AnyExtend ? source : filling, lane}});
  return pickLanes(core, source.type().withLanes(2 * type.lanes()), std::move(lanes)).as(type);
}

BoundValue resizeMask(Legalizer &core, Value mask, Type to) {
  const BoundValue lanes = core.bind(mask);
  if (to.elementBits() < lanes.width() && core.can().hasVectorsOf(to.element()))
    if (const auto entry = packingFor(core, lanes.type(), 8, true))
      return pack(core, lanes, to, *entry);
  if (to.elementBits() <= lanes.width() || convertsLanes(core, Op::SignExtend, to, lanes.type()) ||
      !core.can().hasVectorsOf(to.element()) || !core.can().hasVectorsOf(lanes.type().element()))
    return resized(core, mask, SignBits, to);
  return repeatLanes(core, lanes, to);
}

Value convertVector(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  if (const Value converted = convertInRegisters(core, node))
    return converted;
  if (const Value converted = convertBySingles(core, node))
    return converted;
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const BoundValue source = core.operand(node, 0);
  const bool fromInteger = source.type().isInteger();
  const Type floats = fromInteger ? type : source.type(), integers = floats.asInteger();
  const Type legal = core.can().vectorOfAtLeast(floats.element(), 2);
  if (op == Op::FExtend || op == Op::FTruncate || legal.isNone() || core.function[node].is(Node::StrictFloat))
    return scalarize(core, node);
  const Op signedOp = fromInteger ? Op::SignedToFloat : Op::FloatToSigned;
  const auto has = [&](Op conversion) {
    return fromInteger ? core.can().supports(conversion, legal, legal.asInteger())
                       : core.can().supports(conversion, legal.asInteger(), legal);
  };
  const unsigned width = fromInteger ? source.width() : type.elementBits();
  for (const Type between : {integers, integers.withElement(Type::integer(floats.elementBits() / 2))}) {
    if (width >= between.elementBits())
      break;
    if (fromInteger && convertsLanes(core, signedOp, type, between))
      return extended(core, source, op == signedOp ? SignBits : ZeroBits, between).convert(signedOp, type);
    if (fromInteger || !convertsLanes(core, signedOp, between, floats))
      continue;
    // A number that does not fit the result is poison, so the lanes may be assumed to fit.
    const BoundValue wide = source.convert(signedOp, between);
    const bool packs =
        core.can().hasVectorsOf(type.element()) && !convertsLanes(core, Op::Truncate, type, between);
    const auto entry = packs ? packingFor(core, between, width, op == signedOp) : std::nullopt;
    return entry ? pack(core, wide, type, *entry) : wide.convert(Op::Truncate, type);
  }
  if (const Type doubles = floats.withElement(f64);
      !fromInteger && floats.element() == f32 && width == 64 &&
      lanesConvertedByHalves(core, Op::FExtend, doubles, floats) != 0)
    return source.convert(Op::FExtend, doubles).convert(op, type);
  // Put the integer into the fraction of 2^52, whose unit in the last place is 1, and subtract 2^52.
  if (op == Op::UnsignedToFloat && type.element() == f64 && width <= 32 && core.can().hasVectorsOf(i64)) {
    const BoundValue bias = powerOfTwo(core, type, 52);
    return (extended(core, source, ZeroBits, integers) | bias.as(integers)).as(type).apply(Op::FSub, bias);
  }
  // The same for each half of a 64-bit integer. Only the final addition rounds.
  if (op == Op::UnsignedToFloat && type.element() == f64 && width == 64 && !has(signedOp) &&
      core.can().hasVectorsOf(i64)) {
    constexpr int64_t bothBiases = 0x4530000000100000; // 2^84 + 2^52
    const BoundValue low =
        ((source & lowBits(core, integers, 32)) | powerOfTwo(core, type, 52).as(integers)).as(type);
    const BoundValue high = (source >> 32 | powerOfTwo(core, type, 84).as(integers)).as(type);
    return high.apply(Op::FSub, bothBiases).apply(Op::FAdd, low);
  }
  if (width != floats.elementBits() || !has(signedOp))
    return scalarize(core, node);
  if (const Shape shape = core.can().shapeOf(floats); shape.kind != Kind::Legal)
    return shape.kind == Kind::Split ? splitVector(core, node, shape.first.lanes())
                                     : widenVector(core, node, shape.first.lanes());
  if (op == signedOp) // Only a shorter vector has the instruction.
    return splitVector(core, node, type.lanes() / 2);
  if (op == Op::FloatToUnsigned)
    return floatToUnsignedBySigned(core, source, type);
  // Each half converts exactly, so only the sum rounds.
  const unsigned half = width / 2;
  const BoundValue high = (source >> half).convert(signedOp, type);
  const BoundValue scaled = high.apply(Op::FMul, powerOfTwo(core, type, static_cast<int>(half)));
  return scaled.apply(Op::FAdd, (source & lowBits(core, integers, half)).convert(signedOp, type));
}

} // namespace pleat::legalize

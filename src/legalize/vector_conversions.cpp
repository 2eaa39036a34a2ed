// Changes the type of a vector's lanes: their width, or between integers and floats.
#include "legalize/legalizer.h"

namespace pleat::legalize {
namespace {

/// A description lists under this name the packings that clamp signed lanes which do not fit.
constexpr std::string_view clampingPackIntrinsic = "clampingpack";

} // namespace

/// Whether each lane is plainly the extension of so many bits.
bool Legalizer::lanesFit(Value vector, unsigned bits, bool isSigned) {
  const Type type = typeOf(vector);
  if (has(opOf(vector), OpInfo::Blockless) || !type.isVector() || type.elementBits() > 64)
    return false;
  if (kindOf(type) != Kind::Legal) {
    const Pieces pieces = piecesOf(vector);
    return kindOf(type) != Kind::Promoted && lanesFit(pieces.first, bits, isSigned) &&
           (!pieces.second || lanesFit(pieces.second, bits, isSigned));
  }
  vector = definitionOf(vector);
  if (function_.operands(vector).size() != 2 || !function_.isConstant(operand(vector, 1)))
    return false;
  const auto fits = [&](Value bound) {
    const int64_t number = function_[bound].immediate;
    return function_.isConstant(bound) &&
           (isSigned ? llvm::isIntN(bits, number) : llvm::isUIntN(bits, number));
  };
  const Op op = opOf(vector);
  const Term inner = term(definitionOf(operand(vector, 0))), right = operand(vector, 1);
  const int64_t number = function_[right].immediate, spare = type.elementBits() - bits;
  switch (op) {
  case Op::LShr: return number >= spare + (isSigned ? 1 : 0);
  case Op::AShr: return isSigned && number >= spare;
  case Op::And:
  case Op::UMin: return number >= 0 && fits(right);
  case Op::SMin:
  case Op::SMax:
    return opOf(inner) == (op == Op::SMin ? Op::SMax : Op::SMin) && fits(right) && fits(operand(inner, 1));
  default: return false;
  }
}

/// Doubles the lanes by pairing each with its filling, and halves them by keeping every other one.
Value Legalizer::resizeVector(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const unsigned from = source.width(), to = type.elementBits();
  if (isInArray(type))
    return resizeHalves(node);
  if (!can_->hasVectorsOf(type.element()) || !can_->hasVectorsOf(source.type().element()) ||
      type.lanes() * std::max(from, to) / std::min(from, to) > Type::maxLanes)
    return scalarize(node);
  if (const Value packed = op == Op::Truncate ? packClamped(source, type) : Value())
    return packed;
  if (const Value converted = convertInRegisters(node))
    return converted;
  if (op == Op::Truncate) {
    for (const bool isSigned : {false, true})
      if (const auto entry = packingFor(source.type(), to, isSigned);
          entry && (function_[node].is(isSigned ? Node::NoSignedWrap : Node::NoUnsignedWrap) ||
                    lanesFit(source, to, isSigned)))
        return pack(source, type, *entry);
    if (const auto entry = packingFor(source.type(), to, false))
      return pack(source & lowBits(source.type(), to), type, *entry);
    if (const auto entry = packingFor(source.type(), to, true); entry && from == 2 * to)
      return pack((source << to).apply(Op::AShr, to), type, *entry);
  }
  // One shift fills the lanes with their signs, where each doubling would take a comparison.
  if (op == Op::SignExtend && (to > 2 * from || kindOf(type) != Kind::Split) && to <= 32 &&
      can_->hasRules(Op::AShr, can_->vectorOfAtLeast(type.element(), 2)))
    return repeatLanes(source, type).apply(Op::AShr, to - from);
  if (to > 2 * from || from > 2 * to) {
    const Type between = type.withElement(Type::integer(op == Op::SignExtend ? to / 2
                                                        : to > from          ? 2 * from
                                                                             : from / 2));
    return source.convert(op, between).convert(op, type);
  }
  Lanes lanes;
  if (op == Op::Truncate) {
    const Term halves = source.as(type.withLanes(2 * type.lanes()));
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      lanes.push_back({halves, 2 * lane});
    return gather(type, std::move(lanes));
  }
  const Value filling = op == Op::SignExtend ? extended(source.is(Op::SLt, 0), SignBits, source.type())
                                             : constant(source.type(), 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    lanes.append({{source, lane}, {op == Op::AnyExtend ? source : filling, lane}});
  return gather(source.type().withLanes(2 * type.lanes()), std::move(lanes)).as(type);
}

std::optional<uint32_t> Legalizer::packingFor(Type source, unsigned bits, bool isSigned) {
  const Type whole = can_->vectorOfAtLeast(source.element(), 2);
  return whole.isNone() ? std::nullopt : searchFor(whole).findPacking(bits / 8, isSigned);
}

/// The packing of the shortest register with such lanes, if it clamps them to the range of half their width.
std::optional<uint32_t> Legalizer::clampingPacking(Type source, bool isSigned) {
  const std::optional<uint32_t> entry = packingFor(source, source.elementBits() / 2, isSigned);
  const auto clamps = [&](uint32_t packing) {
    return std::ranges::any_of(
        std::ranges::equal_range(target_.intrinsics, clampingPackIntrinsic, {},
                                 [&](const TargetIntrinsic &way) { return target_.text(way.name); }),
        [&](const TargetIntrinsic &way) {
          return target_.rules[way.rule].steps.of(target_.steps).back().op ==
                 target_.permutations[packing].form;
        });
  };
  if (!entry || !clamps(*entry))
    return std::nullopt;
  // `pack` may take those of longer registers.
  for (Type whole = can_->vectorOfAtLeast(source.element(), 2); can_->isLegal(whole);
       whole = whole.withLanes(2 * whole.lanes()))
    if (const auto other = searchFor(whole).findPacking(source.elementBits() / 16, isSigned);
        other && !clamps(*other))
      return std::nullopt;
  return entry;
}

/// The truncation of lanes that were clamped to just the range of the result, by packings that clamp. Or no
/// value.
Value Legalizer::packClamped(Term source, Type to) {
  std::optional<int64_t> least, most;
  const auto peel = [&](Op op, std::optional<int64_t> &bound) {
    if (const Value node = definitionOf(source);
        !bound && opOf(node) == op && function_.isConstant(operand(node, 1))) {
      bound = function_[operand(node, 1)].immediate;
      source = operand(node, 0);
    }
  };
  const unsigned from = source.width(), bits = to.elementBits();
  // An unsigned minimum is a signed one only of what is not negative.
  peel(Op::UMin, most);
  const bool needsPositive = most.has_value();
  peel(Op::SMin, most);
  peel(Op::SMax, least);
  peel(Op::SMin, most);
  if (!least && most && lanesFit(source, from - 1, false))
    least = 0;
  const bool isSigned = least == llvm::minIntN(bits);
  if (from > 64 || most != llvm::maxIntN(isSigned ? bits : bits + 1) ||
      (isSigned ? needsPositive : least != 0))
    return {};
  llvm::SmallVector<uint32_t, 3> entries;
  for (unsigned width = from; width > bits; width /= 2) {
    const auto entry = clampingPacking(to.withElement(Type::integer(width)), isSigned || width > 2 * bits);
    if (!entry)
      return {};
    entries.push_back(*entry);
  }
  for (const uint32_t entry : entries)
    source = pack(source, to.withElement(Type::integer(source.width() / 2)), entry);
  return source;
}

/// Halves the lanes until they have the type. The entry may be for narrower lanes than these, if what it
/// needs holds for them too.
Term Legalizer::pack(Term source, Type to, uint32_t entry) {
  if (source.type() == to)
    return source;
  const Type half = Type::integer(source.width() / 2);
  Type whole = can_->vectorOfAtLeast(source.type().element(), 2);
  const Permutation &narrowest = target_.permutations[entry];
  uint32_t chosen = entry;
  for (Type longer = whole.withLanes(2 * whole.lanes());
       can_->isLegal(longer) && 2 * longer.lanes() <= to.lanes();
       longer = longer.withLanes(2 * longer.lanes()))
    if (const auto found = searchFor(longer).findPacking(narrowest.packedBytes, narrowest.packsSigned))
      std::tie(whole, chosen) = std::pair(longer, *found);
  const auto sources = target_.permutations[chosen].sources.of(target_.numbers);
  const unsigned count = whole.lanes();
  Lanes lanes(to.lanes());
  for (unsigned first = 0; first < to.lanes(); first += 2 * count) {
    const Term low = slice(source, first, count);
    const Term high = first + count < to.lanes() ? slice(source, first + count, count) : low;
    const Term packed = emit(Op::Permute, whole, {low, high}, chosen).as(half.withLanes(2 * count));
    for (unsigned lane = 0; lane < 2 * count; ++lane)
      if (const unsigned place = first + sources[size_t{lane} * half.bytes()] / (2 * half.bytes());
          place < to.lanes())
        lanes[place] = {packed, lane};
  }
  return pack(gather(to.withElement(half), std::move(lanes)), to, entry);
}

Term Legalizer::resizeMask(Value mask, Type to) {
  const Term lanes = term(mask);
  if (to.elementBits() < lanes.width() && can_->hasVectorsOf(to.element()))
    if (const auto entry = packingFor(lanes.type(), 8, true))
      return pack(lanes, to, *entry);
  if (to.elementBits() <= lanes.width() || convertsLanes(Op::SignExtend, to, lanes.type()) ||
      !can_->hasVectorsOf(to.element()) || !can_->hasVectorsOf(lanes.type().element()))
    return resized(mask, SignBits, to);
  return repeatLanes(lanes, to);
}

/// Fills each wider lane with copies of the narrow one.
Term Legalizer::repeatLanes(Term lanes, Type to) {
  while (lanes.type() != to) {
    Lanes doubled;
    for (unsigned lane = 0; lane < to.lanes(); ++lane)
      doubled.append(2, {lanes, lane});
    lanes = gather(lanes.type().withLanes(2 * to.lanes()), std::move(doubled))
                .as(to.withElement(Type::integer(2 * lanes.width())));
  }
  return lanes;
}

/// Whether one instruction converts a few such lanes.
bool Legalizer::convertsLanes(Op op, Type to, Type from) const {
  const Type result = can_->vectorOfAtLeast(to.element(), 2),
             source = can_->vectorOfAtLeast(from.element(), 2);
  return !result.isNone() && !source.isNone() && can_->supports(op, result, source);
}

/// For lanes that change their width: the registers that hold the two vectors then differ in their lengths.
Value Legalizer::convertInRegisters(Value node) {
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const Op op = opOf(node) == Op::AnyExtend ? Op::ZeroExtend : opOf(node);
  if (type.elementBits() == source.width() || !convertsLanes(op, type, source.type()) ||
      function_[node].is(Node::StrictFloat))
    return {};
  const Shape to = can_->shapeOf(type), from = can_->shapeOf(source.type());
  if (to.kind == Kind::Split || from.kind == Kind::Split || !can_->supports(op, to.first, from.first)) {
    const unsigned lowLanes = std::bit_floor(type.lanes() - 1);
    if (type.elementBits() < source.width() || !canLoadAgain(source))
      return splitVector(node, lowLanes);
    // Each part can then be widened straight from memory.
    const auto part = [&](unsigned first, unsigned count) {
      return load(source.type().withLanes(count), operand(source, 0), uint64_t{first} * source.width() / 8,
                  function_[source].flags)
          .convert(op, type.withLanes(count));
    };
    const Term low = part(0, lowLanes);
    return concatenate(low, part(lowLanes, type.lanes() - lowLanes));
  }
  const Value whole = from.kind == Kind::Legal ? source : firstPiece(source);
  const Value converted = builder_.place(create(op, to.first, {&whole, 1}));
  return to.kind == Kind::Legal ? converted : fromPieces(type, {converted});
}

/// Conversions to, from and between floats.
Value Legalizer::convertVector(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  if (const Value converted = convertInRegisters(node))
    return converted;
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term source = operand(node, 0);
  const bool fromInteger = source.type().isInteger();
  const Type floats = fromInteger ? type : source.type(), integers = floats.asInteger();
  const Type legal = can_->vectorOfAtLeast(floats.element(), 2);
  if (op == Op::FExtend || op == Op::FTruncate || legal.isNone() || function_[node].is(Node::StrictFloat))
    return scalarize(node);
  const Op signedOp = fromInteger ? Op::SignedToFloat : Op::FloatToSigned;
  const auto has = [&](Op conversion) {
    return fromInteger ? can_->supports(conversion, legal, legal.asInteger())
                       : can_->supports(conversion, legal.asInteger(), legal);
  };
  const unsigned width = fromInteger ? source.width() : type.elementBits();
  for (const Type between : {integers, integers.withElement(Type::integer(floats.elementBits() / 2))}) {
    if (width >= between.elementBits())
      break;
    if (fromInteger && convertsLanes(signedOp, type, between))
      return extended(source, op == signedOp ? SignBits : ZeroBits, between).convert(signedOp, type);
    if (fromInteger || !convertsLanes(signedOp, between, floats))
      continue;
    // What does not fit the result is poison.
    const Term wide = source.convert(signedOp, between);
    const bool packs = can_->hasVectorsOf(type.element()) && !convertsLanes(Op::Truncate, type, between);
    const auto entry = packs ? packingFor(between, width, op == signedOp) : std::nullopt;
    return entry ? pack(wide, type, *entry) : wide.convert(Op::Truncate, type);
  }
  // The number becomes the fraction of a double whose last place is worth 1.
  if (op == Op::UnsignedToFloat && type.element() == f64 && width <= 32 && can_->hasVectorsOf(i64)) {
    const Term bias = powerOfTwo(type, 52);
    return (extended(source, ZeroBits, integers) | bias.as(integers)).as(type).apply(Op::FSub, bias);
  }
  // Likewise each half of a wider one. Only their sum rounds.
  if (op == Op::UnsignedToFloat && type.element() == f64 && width == 64 && !has(signedOp) &&
      can_->hasVectorsOf(i64)) {
    constexpr int64_t bothBiases = 0x4530000000100000; // 2^84 + 2^52
    const Term low = ((source & lowBits(integers, 32)) | powerOfTwo(type, 52).as(integers)).as(type);
    const Term high = (source >> 32 | powerOfTwo(type, 84).as(integers)).as(type);
    return high.apply(Op::FSub, bothBiases).apply(Op::FAdd, low);
  }
  if (width != floats.elementBits() || !has(signedOp))
    return scalarize(node);
  if (const Shape shape = can_->shapeOf(floats); shape.kind != Kind::Legal)
    return shape.kind == Kind::Split ? splitVector(node, shape.first.lanes())
                                     : widenVector(node, shape.first.lanes());
  if (op == signedOp) // Only a shorter vector has the instruction.
    return splitVector(node, type.lanes() / 2);
  if (op == Op::FloatToUnsigned)
    return floatToUnsignedBySigned(source, type);
  // Each half converts exactly, so only the sum rounds.
  const unsigned half = width / 2;
  const Term high = (source >> half).convert(signedOp, type);
  const Term scaled = high.apply(Op::FMul, powerOfTwo(type, static_cast<int>(half)));
  return scaled.apply(Op::FAdd, (source & lowBits(integers, half)).convert(signedOp, type));
}

} // namespace pleat::legalize

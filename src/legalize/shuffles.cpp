// Rearranges lanes. `gather` traces each lane to a legal vector, and builds each legal piece of the result
// from two sources at a time with permutations.cpp or, as a last resort, lane by lane.
#include "legalize/legalizer.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>

namespace pleat::legalize {

Value Legalizer::lowerShuffle(Value node) {
  const unsigned count = operand(node, 0).type().lanes();
  Lanes lanes;
  for (const int32_t source : function_.shuffleMask(node))
    lanes.push_back(source < 0 ? Lane() : Lane{operand(node, source / count), source % count});
  const auto isFirstLane = [&](Lane lane) {
    return !lane.source || (lane.source == operand(node, 0) && lane.index == 0);
  };
  if (const Value origin = originOf(operand(node, 0)); origin && opOf(origin) == Op::InsertLane &&
                                                       function_.isConstant(operand(origin, 2), 0) &&
                                                       std::ranges::all_of(lanes, isFirstLane))
    return operand(origin, 1).convert(Op::Splat, typeOf(node));
  return gather(typeOf(node), std::move(lanes));
}

/// Follows a lane into the pieces that have the same element type.
Lane Legalizer::resolveLane(Lane lane) {
  while (lane.source && !isLiteral(lane.source)) {
    if (opOf(lane.source) == Op::Undefined)
      return {};
    const Type type = typeOf(lane.source);
    const Shape shape = can_->shapeOf(type);
    if (!type.isVector() || (shape.kind != Kind::Widened && shape.kind != Kind::Split))
      break;
    const Pieces pieces = piecesOf(lane.source);
    lane = lane.index < shape.first.lanes() ? Lane{pieces.first, lane.index}
                                            : Lane{pieces.second, lane.index - shape.first.lanes()};
  }
  return lane;
}

Term Legalizer::gather(Type type, Lanes lanes) {
  if (!type.isVector())
    return lanes[0].source ? extract(lanes[0].source, lanes[0].index) : undefined(type);
  const auto used = std::ranges::find_if(lanes, [](Lane lane) { return static_cast<bool>(lane.source); });
  if (used == lanes.end())
    return undefined(type);
  const Lane sample = *used;
  bool isWhole = typeOf(sample.source) == type;
  for (unsigned index = 0; isWhole && index < lanes.size(); ++index)
    isWhole = !lanes[index].source || (lanes[index].source == sample.source && lanes[index].index == index);
  if (isWhole)
    return term(sample.source);

  const Shape shape = can_->shapeOf(type);
  switch (shape.kind) {
  case Kind::Widened:
    lanes.resize(shape.first.lanes());
    return fromPieces(type, {gather(shape.first, std::move(lanes))});
  case Kind::Split: {
    const auto middle = lanes.begin() + shape.first.lanes();
    return fromPieces(
        type, {gather(shape.first, {lanes.begin(), middle}), gather(shape.second, {middle, lanes.end()})});
  }
  case Kind::Promoted: {
    const bool hasCarrier = typeOf(sample.source).isVector() && !has(opOf(sample.source), OpInfo::Blockless);
    const Type element = (hasCarrier ? firstPiece(sample.source).type() : shape.first).element();
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    llvm::SmallDenseMap<uint32_t, Value> carriers;
    for (Lane &lane : lanes) {
      if (!lane.source)
        continue;
      Value &carrier = carriers[lane.source.index];
      if (!carrier)
        carrier = extended(lane.source, extension, typeOf(lane.source).withElement(element));
      lane.source = carrier;
    }
    return narrowed(type, gather(type.withElement(element), std::move(lanes)), extension);
  }
  case Kind::Halved: {
    const auto gatherHalves = [&](bool isHigh) {
      llvm::SmallDenseMap<uint32_t, Value> halves;
      Lanes halfLanes = lanes;
      for (Lane &lane : halfLanes) {
        Value &half = halves[lane.source.index];
        lane.source = half = half || !lane.source ? half : elementHalf(lane.source, isHigh);
      }
      return gather(shape.first, std::move(halfLanes));
    };
    return fromPieces(type, {gatherHalves(false), gatherHalves(true)});
  }
  default:
    return term(isMask(type) ? gatherMask(type, std::move(lanes)) : gatherLegal(type, std::move(lanes)));
  }
}

Value Legalizer::gatherLegal(Type type, Lanes lanes) {
  const unsigned count = type.lanes(), width = type.elementBits(), size = width / 8;
  // All constant lanes come from one vector, which has them in their places.
  llvm::APInt known(type.bits(), 0);
  Values sources;
  bool hasConstants = false, fitsRegisters = width % 8 == 0;
  const Type half = halfTypeOf(type);
  if (!half.isNone() && std::ranges::none_of(llvm::drop_begin(lanes, half.lanes()),
                                             [](Lane lane) { return static_cast<bool>(lane.source); }))
    return gatherInHalves(type, lanes);
  for (unsigned index = 0; index < count; ++index) {
    const Lane lane = lanes[index] = shortenSource(resolveLane(lanes[index]), type);
    if (!lane.source)
      continue;
    if (isLiteral(lane.source)) {
      hasConstants = true;
      if (!function_.isConstant(lane.source, 0))
        known.insertBits(bitsOf(lane.source).extractBits(width, lane.index * width), index * width);
    } else if (!llvm::is_contained(sources, lane.source)) {
      sources.push_back(lane.source);
      const Type from = typeOf(lane.source);
      fitsRegisters &= !from.isVector() || (can_->isLegal(from) && from.bits() <= type.bits() &&
                                            target_.registerClassOf(from) == target_.registerClassOf(type));
    }
  }
  if (sources.empty())
    return hasConstants ? literal(type, known) : undefined(type);
  if (!half.isNone() && sources.size() + hasConstants > 1 &&
      llvm::none_of(sources, [&](Value source) { return typeOf(source) == type; }))
    return gatherInHalves(type, lanes);
  if (const Value found = fitsRegisters && known.isZero() ? gatherByLookups(type, lanes, sources) : Value())
    return found;

  if (isInArray(type))
    return moveLanes(type, lanes);

  // Each round merges one more source into the lanes that are done.
  Value result;
  if (fitsRegisters) {
    const auto inRegister = [&](Value source) {
      return typeOf(source).isVector() ? inRegisterAs(source, type)
                                       : term(source).convert(Op::ScalarToVector, type);
    };
    const bool hasZeros = hasConstants && known.isZero();
    if (hasConstants && !hasZeros)
      sources.push_back(literal(type, known));
    result = inRegister(sources[0]);
    ByteMask mask(type.bytes(), anyByte);
    for (size_t round = 0; result && round < sources.size(); ++round) {
      for (unsigned index = 0; index < count; ++index) {
        const Lane lane = lanes[index];
        const bool isKnown = lane.source && isLiteral(lane.source);
        const bool isDue = isKnown ? round + 1 == sources.size() : lane.source == sources[round];
        const unsigned first = (round > 0 ? type.bytes() : 0) + (isKnown ? index : lane.index) * size;
        for (unsigned byte = 0; isDue && byte < size; ++byte)
          mask[index * size + byte] = isKnown && hasZeros ? zeroByte : static_cast<int32_t>(first + byte);
      }
      if (round == 0 && sources.size() > 1)
        continue;
      result = permute(term(result), round > 0 ? inRegister(sources[round]) : term(result), mask);
      for (unsigned byte = 0; byte < mask.size(); ++byte)
        mask[byte] = mask[byte] == anyByte ? anyByte : static_cast<int32_t>(byte);
    }
  }
  if (result)
    return result;
  if (!half.isNone())
    return gatherInHalves(type, lanes);
  Values elements;
  for (const Lane lane : lanes)
    elements.push_back(gather(type.element(), {lane}));
  return buildLegalVector(type, elements);
}

} // namespace pleat::legalize

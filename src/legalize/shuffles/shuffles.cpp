#include "legalize/shuffles/shuffles.h"

#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/lookups.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/whole_registers.h"
#include "legalize/vectors/array_arithmetic.h"
#include "legalize/vectors/array_moves.h"
#include "legalize/vectors/construction.h"
#include "legalize/vectors/lanes.h"
#include "legalize/vectors/mask_registers.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>

namespace pleat::legalize {
namespace {

/// `pickLanes` for a legal vector that is not a mask.
Value pickLegalLanes(Legalizer &core, Type type, Lanes lanes) {
  if (const Value picked =
          wholeRegisterFor(core, type).isNone() ? Value() : pickInWholeRegister(core, type, lanes))
    return picked;
  const unsigned count = type.lanes(), width = type.elementBits(), size = width / 8;
  // The constant lanes are collected in one constant vector, each at its final position.
  llvm::APInt known(type.bits(), 0);
  Values sources;
  bool hasConstants = false, fitsRegisters = width % 8 == 0;
  const Type half = separateHalfOf(core, type);
  if (!half.isNone() && std::ranges::none_of(llvm::drop_begin(lanes, half.lanes()),
                                             [](Lane lane) { return static_cast<bool>(lane.source); }))
    return pickInHalves(core, type, lanes);
  for (unsigned index = 0; index < count; ++index) {
    const Lane lane = lanes[index] = shortenSource(core, resolveLane(core, lanes[index]), type);
    if (!lane.source)
      continue;
    if (core.isLiteral(lane.source)) {
      hasConstants = true;
      if (!core.isConstant(lane.source, 0))
        known.insertBits(bitsOf(core, lane.source).extractBits(width, lane.index * width), index * width);
    } else if (!llvm::is_contained(sources, lane.source)) {
      sources.push_back(lane.source);
      const Type from = core.typeOf(lane.source);
      fitsRegisters &=
          !from.isVector() || (core.can().isLegal(from) && from.bits() <= type.bits() &&
                               core.target.registerClassOf(from) == core.target.registerClassOf(type));
    }
  }
  if (sources.empty())
    return hasConstants ? literal(core, type, known) : core.undefined(type);
  if (!half.isNone() && sources.size() + hasConstants > 1 &&
      llvm::none_of(sources, [&](Value source) { return core.typeOf(source) == type; }))
    return pickInHalves(core, type, lanes);
  if (const Value found =
          fitsRegisters && known.isZero() ? pickByLookups(core, type, lanes, sources) : Value())
    return found;

  if (core.can().isInArray(type))
    return moveLanes(core, type, lanes);

  // Each round permutes the result so far together with one more source.
  Value result;
  if (fitsRegisters) {
    const auto inRegister = [&](Value source) {
      return core.typeOf(source).isVector() ? inRegisterAs(core, source, type)
                                            : core.bind(source).convert(Op::ScalarToVector, type);
    };
    const bool hasZeros = hasConstants && known.isZero();
    if (hasConstants && !hasZeros)
      sources.push_back(literal(core, type, known));
    result = inRegister(sources[0]);
    ByteMask mask(type.bytes(), anyByte);
    for (size_t round = 0; result && round < sources.size(); ++round) {
      for (unsigned index = 0; index < count; ++index) {
        const Lane lane = lanes[index];
        const bool isKnown = lane.source && core.isLiteral(lane.source);
        const bool isDue = isKnown ? round + 1 == sources.size() : lane.source == sources[round];
        const unsigned first = (round > 0 ? type.bytes() : 0) + (isKnown ? index : lane.index) * size;
        for (unsigned byte = 0; isDue && byte < size; ++byte)
          mask[index * size + byte] = isKnown && hasZeros ? zeroByte : static_cast<int32_t>(first + byte);
      }
      if (round == 0 && sources.size() > 1)
        continue;
      result =
          permute(core, core.bind(result), round > 0 ? inRegister(sources[round]) : core.bind(result), mask);
      for (unsigned byte = 0; byte < mask.size(); ++byte)
        mask[byte] = mask[byte] == anyByte ? anyByte : static_cast<int32_t>(byte);
    }
  }
  if (result)
    return result;
  if (!half.isNone())
    return pickInHalves(core, type, lanes);
  Values elements;
  for (const Lane lane : lanes)
    elements.push_back(pickLanes(core, type.element(), {lane}));
  return buildLegalVector(core, type, elements);
}

} // namespace

Value legalizeShuffle(Legalizer &core, Value node) {
  const unsigned count = core.operand(node, 0).type().lanes();
  Lanes lanes;
  for (const int32_t source : core.function.shuffleMask(node))
    lanes.push_back(source < 0 ? Lane() : Lane{core.operand(node, source / count), source % count});
  const auto isFirstLane = [&](Lane lane) {
    return !lane.source || (lane.source == core.operand(node, 0) && lane.index == 0);
  };
  if (const Value origin = originOf(core, core.operand(node, 0));
      origin && core.opOf(origin) == Op::InsertLane && core.isConstant(core.operand(origin, 2), 0) &&
      std::ranges::all_of(lanes, isFirstLane))
    return core.operand(origin, 1).convert(Op::Splat, core.typeOf(node));
  return pickLanes(core, core.typeOf(node), std::move(lanes));
}

Lane resolveLane(Legalizer &core, Lane lane) {
  while (lane.source && !core.isLiteral(lane.source)) {
    if (core.opOf(lane.source) == Op::Undefined)
      return {};
    const Type type = core.typeOf(lane.source);
    const Shape shape = core.can().shapeOf(type);
    if (!type.isVector() || (shape.kind != Kind::Widened && shape.kind != Kind::Split))
      break;
    const Pieces pieces = core.piecesOf(lane.source);
    lane = lane.index < shape.first.lanes() ? Lane{pieces.first, lane.index}
                                            : Lane{pieces.second, lane.index - shape.first.lanes()};
  }
  return lane;
}

BoundValue pickLanes(Legalizer &core, Type type, Lanes lanes) {
  if (!type.isVector())
    return lanes[0].source ? extract(core, lanes[0].source, lanes[0].index) : core.undefined(type);
  const auto used = std::ranges::find_if(lanes, [](Lane lane) { return static_cast<bool>(lane.source); });
  if (used == lanes.end())
    return core.undefined(type);
  const Lane sample = *used;
  bool isWhole = core.typeOf(sample.source) == type;
  for (unsigned index = 0; isWhole && index < lanes.size(); ++index)
    isWhole = !lanes[index].source || (lanes[index].source == sample.source && lanes[index].index == index);
  if (isWhole)
    return core.bind(sample.source);

  const Shape shape = core.can().shapeOf(type);
  switch (shape.kind) {
  case Kind::Widened:
    lanes.resize(shape.first.lanes());
    return core.fromPieces(type, {pickLanes(core, shape.first, std::move(lanes))});
  case Kind::Split: {
    const auto middle = lanes.begin() + shape.first.lanes();
    return core.fromPieces(type, {pickLanes(core, shape.first, {lanes.begin(), middle}),
                                  pickLanes(core, shape.second, {middle, lanes.end()})});
  }
  case Kind::Promoted: {
    const bool hasCarrier =
        core.typeOf(sample.source).isVector() && !has(core.opOf(sample.source), OpInfo::Blockless);
    const Type element = (hasCarrier ? core.firstPiece(sample.source).type() : shape.first).element();
    const Extension extension = isMask(type) ? SignBits : AnyBits;
    llvm::SmallDenseMap<uint32_t, Value> carriers;
    for (Lane &lane : lanes) {
      if (!lane.source)
        continue;
      Value &carrier = carriers[lane.source.index];
      if (!carrier)
        carrier = extended(core, lane.source, extension, core.typeOf(lane.source).withElement(element));
      lane.source = carrier;
    }
    return narrowed(core, type, pickLanes(core, type.withElement(element), std::move(lanes)), extension);
  }
  case Kind::Halved: {
    const auto pickHalves = [&](bool isHigh) {
      llvm::SmallDenseMap<uint32_t, Value> halves;
      Lanes halfLanes = lanes;
      for (Lane &lane : halfLanes) {
        Value &half = halves[lane.source.index];
        lane.source = half = half || !lane.source ? half : elementHalf(core, lane.source, isHigh);
      }
      return pickLanes(core, shape.first, std::move(halfLanes));
    };
    return core.fromPieces(type, {pickHalves(false), pickHalves(true)});
  }
  default:
    return core.bind(isMask(type) ? pickMaskLanes(core, type, std::move(lanes))
                                  : pickLegalLanes(core, type, std::move(lanes)));
  }
}

} // namespace pleat::legalize

#include "legalize/shuffles/whole_registers.h"

#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/vectors/lanes.h"

namespace pleat::legalize {
namespace {

bool isInVectorRegister(Legalizer &core, Lane lane) {
  return lane.source && !core.isLiteral(lane.source) && core.typeOf(lane.source).isVector();
}

/// If the lanes are one half of a register in order, where that starts. It has no source if none of them has.
std::optional<Lane> halfTakenBy(Legalizer &core, llvm::ArrayRef<Lane> lanes) {
  Lane start;
  for (unsigned place = 0; place < lanes.size(); ++place) {
    const Lane lane = lanes[place];
    if (!lane.source)
      continue;
    if (!isInVectorRegister(core, lane) || lane.index % lanes.size() != place ||
        (start.source && (start.source != lane.source || start.index + place != lane.index)))
      return std::nullopt;
    start = {lane.source, lane.index - place};
  }
  return start;
}

Value halfAt(Legalizer &core, Lane start, Type half) {
  return !start.source                       ? core.undefined(half)
         : core.typeOf(start.source) == half ? core.bind(start.source)
                                             : halfOf(core, start.source, start.index != 0);
}

/// A Splat, unlike a permutation, can be covered by the rule of an instruction that takes one element.
Value repeatOneLane(Legalizer &core, Type type, const Lanes &lanes) {
  Lanes used = lanes;
  llvm::erase_if(used, [](Lane lane) { return !lane.source; });
  if (used.size() < 2 || !isInVectorRegister(core, used[0]) || llvm::any_of(used, [&](Lane lane) {
        return lane.source != used[0].source || lane.index != used[0].index;
      }))
    return {};
  return extract(core, used[0].source, used[0].index).convert(Op::Splat, type);
}

bool takesOneStep(Legalizer &core, Type type, const Lanes &lanes, llvm::ArrayRef<Value> sources) {
  const unsigned size = type.element().bytes();
  ByteMask mask(type.bytes(), anyByte);
  for (unsigned byte = 0; byte < type.bytes(); ++byte) {
    const Lane lane = lanes[byte / size];
    if (!lane.source)
      continue;
    if (lane.source != sources[0] && lane.source != sources[1])
      return false;
    mask[byte] = static_cast<int32_t>((lane.source == sources[0] ? 0 : type.bytes()) + lane.index * size +
                                      byte % size);
  }
  return searchFor(core, type).find(mask, 1).has_value();
}

/// Joins short sources in pairs, so that one lookup reaches both.
void joinShortSources(Legalizer &core, Type type, Lanes &lanes) {
  const Type half = halfTypeOf(core, type);
  Values sources;
  for (const Lane lane : lanes)
    if (isInVectorRegister(core, lane) && core.typeOf(lane.source) == half &&
        !llvm::is_contained(sources, lane.source))
      sources.push_back(lane.source);
  if (sources.size() < 2 || takesOneStep(core, type, lanes, sources))
    return;
  for (size_t first = 0; first + 1 < sources.size(); first += 2) {
    const Value joined = joinHalves(core, sources[first], sources[first + 1]);
    for (Lane &lane : lanes)
      if (lane.source == sources[first] || lane.source == sources[first + 1])
        lane = {joined, lane.index + (lane.source == sources[first] ? 0 : half.lanes())};
  }
}

} // namespace

Type wholeRegisterFor(Legalizer &core, Type type) {
  if (!type.isVector() || type.elementBits() % 8 != 0 || !core.can().isLegal(type))
    return {};
  for (const Type whole : {type, type.withLanes(2 * type.lanes())})
    if (core.can().supports(Op::UpperHalf, i8.withLanes(whole.bytes() / 2), i8.withLanes(whole.bytes())) &&
        core.can().isLegal(whole))
      return whole;
  return {};
}

Type separateHalfOf(Legalizer &core, Type type) {
  const Type half = halfTypeOf(core, type);
  return half.isNone() || wholeRegisterFor(core, type).isNone() ? half : Type();
}

Lane laneOfWhole(Legalizer &core, Lane lane) {
  if (!lane.source || !isOneOf(core.opOf(lane.source), {Op::UpperHalf, Op::Resize}))
    return lane;
  const unsigned count = core.typeOf(lane.source).lanes();
  const BoundValue whole = core.operand(lane.source, 0);
  if (whole.type().lanes() < count)
    return lane;
  return {whole, lane.index + (core.opOf(lane.source) == Op::UpperHalf ? count : 0)};
}

Value pickInWholeRegister(Legalizer &core, Type type, Lanes &lanes) {
  const Type whole = wholeRegisterFor(core, type), half = halfTypeOf(core, whole);
  for (Lane &lane : lanes)
    lane = laneOfWhole(core, resolveLane(core, lane));
  if (const Value repeated = repeatOneLane(core, type, lanes))
    return repeated;
  if (half.isNone())
    return {};
  const std::optional<Lane> lower = halfTakenBy(core, llvm::ArrayRef(lanes).take_front(half.lanes()));
  if (type == half) {
    if (lower)
      return halfAt(core, *lower, half);
    lanes.resize(whole.lanes());
    return inRegisterAs(core, pickLanes(core, whole, lanes), half);
  }
  // Halves that lie elsewhere in their registers take one permutation.
  const std::optional<Lane> upper = halfTakenBy(core, llvm::ArrayRef(lanes).take_back(half.lanes()));
  if (lower && lower->source && lower->index == 0 && upper &&
      (!upper->source || core.typeOf(upper->source) == half)) {
    const Value first = halfAt(core, *lower, half);
    return joinHalves(core, first, halfAt(core, *upper, half));
  }
  if (type.elementBits() <= 16)
    joinShortSources(core, type, lanes);
  return {};
}

} // namespace pleat::legalize

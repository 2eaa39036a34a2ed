#include "legalize/shuffles/halves.h"

#include "legalize/constants.h"
#include "legalize/memory/accesses.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/shuffles.h"

#include <numeric>

namespace pleat::legalize {
namespace {

BoundValue extractHalf(Legalizer &core, Value vector, bool isUpper) {
  const Type type = core.typeOf(vector), half = halfTypeOf(core, type);
  if (core.can().supports(Op::UpperHalf, half, type))
    return isUpper ? core.emit(Op::UpperHalf, half, {vector}) : inRegisterAs(core, vector, half);
  if (core.opOf(vector) == Op::Bitcast && !halfTypeOf(core, core.operand(vector, 0).type()).isNone())
    return halfOf(core, core.operand(vector, 0), isUpper).as(half);
  if (!isUpper)
    return inRegisterAs(core, vector, half);
  ByteMask mask(type.bytes(), anyByte);
  std::iota(mask.begin(), mask.begin() + half.bytes(), half.bytes());
  if (const Value lowered = tryPermute(core, core.bind(vector), core.bind(vector), mask))
    return inRegisterAs(core, lowered, half);
  const auto [address, facts] = temporary(core, type.bytes());
  if (!core.can().canAccess(Op::Store, type, facts.alignmentLog2))
    core.unsupported(core.create(Op::Resize, half, {&vector, 1}));
  store(core, vector, address, 0, facts);
  return load(core, half, address, half.bytes(), facts);
}

} // namespace

Type halfTypeOf(Legalizer &core, Type type) {
  const Type half = type.withLanes(std::max(type.lanes() / 2, 1U));
  return half.isVector() && !isMask(type) && core.can().isLegal(type) && core.can().isLegal(half) ? half
                                                                                                  : Type();
}

bool worksInHalves(Legalizer &core, Op op, Type type) {
  const Type half = halfTypeOf(core, type);
  if (half.isNone())
    return false;
  return type.isInteger() && !core.can().supports(Op::Add, type)
             ? !core.can().supports(op, type)
             : !core.can().hasRules(op, type) && core.can().hasRules(op, half);
}

BoundValue inRegisterAs(Legalizer &core, Value vector, Type type) {
  if (core.typeOf(vector) == type)
    return core.bind(vector);
  if (core.opOf(vector) == Op::Undefined)
    return core.undefined(type);
  if (core.opOf(vector) == Op::Constant)
    return core.constant(type, core.function[vector].immediate);
  if (core.opOf(vector) == Op::Data)
    return literal(core, type, bitsOf(core, vector).zextOrTrunc(type.bits()));
  if (core.opOf(vector) == Op::Resize)
    return inRegisterAs(core, core.operand(vector, 0), type);
  return core.bind(core.place(core.create(Op::Resize, type, {&vector, 1})));
}

BoundValue halfOf(Legalizer &core, Value vector, bool isUpper) {
  const Type type = core.typeOf(vector), half = halfTypeOf(core, type);
  if (core.isLiteral(vector))
    return literal(core, half, bitsOf(core, vector).extractBits(half.bits(), isUpper ? half.bits() : 0));
  if (core.opOf(vector) == Op::Undefined)
    return core.undefined(half);
  auto &halves = core.state<HalvesState>().halves;
  halves.resize(core.function.nodes.size());
  const HalvesState::Entry known = halves[vector];
  if (const Value part = known.parts[isUpper];
      known.isJoined || (part && core.function[part].block == core.builder.block()))
    return core.bind(part);
  const BoundValue part = extractHalf(core, vector, isUpper);
  halves[vector].parts[isUpper] = part;
  return part;
}

BoundValue joinHalves(Legalizer &core, Value lower, Value upper) {
  const Type half = core.typeOf(lower), type = half.withLanes(2 * half.lanes());
  if (core.opOf(upper) == Op::Undefined)
    return inRegisterAs(core, lower, type);
  if (core.isLiteral(lower) && core.isLiteral(upper))
    return literal(core, type, bitsOf(core, upper).concat(bitsOf(core, lower)));
  ByteMask mask(type.bytes(), zeroByte);
  std::iota(mask.begin(), mask.begin() + half.bytes(), 0);
  if (!core.isConstant(upper, 0))
    std::iota(mask.begin() + half.bytes(), mask.end(), type.bytes());
  Value joined;
  if (core.can().supports(Op::JoinHalves, type, half) && !core.isConstant(upper, 0)) {
    joined = core.emit(Op::JoinHalves, type, {lower, upper});
  } else {
    const BoundValue first = inRegisterAs(core, lower, type);
    joined = tryPermute(core, first, inRegisterAs(core, upper, type), mask);
  }
  if (joined) {
    auto &halves = core.state<HalvesState>().halves;
    halves.resize(core.function.nodes.size());
    halves[joined] = {{lower, upper}, true};
    return core.bind(joined);
  }
  const auto [address, facts] = temporary(core, type.bytes());
  if (!core.can().canAccess(Op::Load, type, facts.alignmentLog2))
    core.unsupported(core.create(Op::Resize, type, {&lower, 1}));
  store(core, lower, address, 0, facts);
  store(core, upper, address, half.bytes(), facts);
  return load(core, type, address, 0, facts);
}

Lane shortenSource(Legalizer &core, Lane lane, Type type) {
  while (lane.source && core.typeOf(lane.source).bits() > type.bits() && !core.isLiteral(lane.source)) {
    const Type half = halfTypeOf(core, core.typeOf(lane.source));
    if (half.isNone())
      break;
    lane =
        resolveLane(core, {halfOf(core, lane.source, lane.index >= half.lanes()), lane.index % half.lanes()});
  }
  return lane;
}

BoundValue pickInHalves(Legalizer &core, Type type, const Lanes &lanes) {
  const Type half = halfTypeOf(core, type);
  const auto middle = lanes.begin() + half.lanes();
  const BoundValue lower = pickLanes(core, half, {lanes.begin(), middle});
  return joinHalves(core, lower, pickLanes(core, half, {middle, lanes.end()}));
}

} // namespace pleat::legalize

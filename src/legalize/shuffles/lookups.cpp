#include "legalize/shuffles/lookups.h"

#include "legalize/constants.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/shuffles.h"

#include <algorithm>
#include <numeric>

namespace pleat::legalize {
namespace {

/// The vector of indices with which the instruction performs the permutation, if there is one.
std::optional<llvm::APInt> indicesFor(const LaneLookup &lookup, const ByteMask &mask) {
  const int32_t size = lookup.laneBytes, block = lookup.blockBytes;
  llvm::APInt indices(8 * mask.size(), 0);
  for (int32_t lane = 0; lane < static_cast<int32_t>(mask.size()); lane += size) {
    int32_t start = anyByte;
    for (int32_t byte = 0; byte < size; ++byte) {
      const int32_t source = mask[lane + byte], wanted = source == zeroByte ? zeroByte : source - byte;
      if (source == anyByte)
        continue;
      if ((source >= 0 && (source % size != byte || source / block != lane / block)) ||
          (source == zeroByte && !lookup.clears) || (start != anyByte && start != wanted))
        return std::nullopt;
      start = wanted;
    }
    if (start == zeroByte)
      indices.setBits(8 * lane, 8 * (lane + size));
    else if (start != anyByte)
      indices.insertBits(start % block / size << lookup.indexShift, 8 * lane, 8);
  }
  return indices;
}

/// Splits a permutation into two steps: `coarse` moves whole units into the blocks that need them, and then
/// `fine` moves bytes within blocks. Fails if a block needs more units than it can hold.
bool moveUnitsFirst(const ByteMask &mask, int32_t block, int32_t unit, ByteMask &coarse, ByteMask &fine) {
  coarse.assign(mask.size(), anyByte);
  fine = mask;
  for (int32_t byte = 0; byte < static_cast<int32_t>(mask.size()); ++byte) {
    if (mask[byte] < 0)
      continue;
    const int32_t first = mask[byte] / unit * unit, end = (byte / block + 1) * block;
    int32_t place = end - block;
    while (place < end && coarse[place] != anyByte && coarse[place] != first)
      place += unit;
    if (place == end)
      return false;
    std::iota(&coarse[place], &coarse[place] + unit, first);
    fine[byte] = place + mask[byte] % unit;
  }
  return true;
}

/// The other order: `fine` forms the result's units in the blocks that their bytes come from, and then
/// `coarse` moves the units.
bool moveUnitsLast(const ByteMask &mask, int32_t block, int32_t unit, ByteMask &fine, ByteMask &coarse) {
  fine.assign(mask.size(), anyByte);
  coarse.assign(mask.size(), anyByte);
  llvm::SmallVector<int32_t, 4> used(mask.size() / block);
  for (size_t start = 0; start < mask.size(); start += unit) {
    const auto bytes = llvm::ArrayRef(mask).slice(start, unit);
    if (std::ranges::count(bytes, anyByte) == unit)
      continue;
    const int32_t home = std::max(std::ranges::max(bytes), 0) / block, place = home * block + used[home];
    if (used[home] == block ||
        llvm::any_of(bytes, [&](int32_t source) { return source >= 0 && source / block != home; }))
      return false;
    used[home] += unit;
    std::ranges::copy(bytes, &fine[place]);
    std::iota(&coarse[start], &coarse[start] + unit, place);
  }
  return true;
}

/// First moves whole blocks of the sources to where their lanes are wanted, and then picks within blocks.
/// Returns no value if the first step is the whole job.
Value pickBlocksFirst(Legalizer &core, Type type, const Lanes &lanes) {
  const unsigned block = core.can().vectorOfAtLeast(type.element(), 2).lanes();
  llvm::SmallVector<Lanes, 4> moves;
  llvm::SmallVector<std::pair<size_t, unsigned>, 32> origins(lanes.size());
  bool movesWithinBlocks = false;
  for (unsigned place = 0; place < lanes.size(); ++place) {
    const Lane lane = lanes[place];
    if (!lane.source || core.isLiteral(lane.source))
      continue;
    const unsigned start = place / block * block, first = lane.index / block * block;
    auto *move = llvm::find_if(moves, [&](const Lanes &each) {
      return !each[start].source || (each[start].source == lane.source && each[start].index == first);
    });
    if (move == moves.end())
      move = &moves.emplace_back(lanes.size());
    for (unsigned offset = 0; offset < block; ++offset)
      (*move)[start + offset] = {lane.source, first + offset};
    origins[place] = {move - moves.begin(), start + lane.index - first};
    movesWithinBlocks |= origins[place].second != place;
  }
  if (moves.size() == 1 && !movesWithinBlocks)
    return {};
  Values moved;
  for (const Lanes &move : moves)
    moved.push_back(pickLanes(core, type, move));
  Lanes near = lanes;
  for (auto [lane, origin] : llvm::zip(near, origins))
    if (lane.source && !core.isLiteral(lane.source))
      lane = {moved[origin.first], origin.second};
  return pickLanes(core, type, std::move(near));
}

} // namespace

std::optional<std::pair<uint32_t, llvm::APInt>> findLookup(Legalizer &core, Type type, const ByteMask &mask) {
  for (auto [entry, lookup] : llvm::enumerate(core.target.laneLookups)) {
    const Form &form = core.target.form(lookup.form);
    if (lookup.bytes != type.bytes() || (form.features & ~core.can().features()) != 0 ||
        core.target.slots[form.slots.first].registerClass != core.target.registerClassOf(type))
      continue;
    if (std::optional<llvm::APInt> indices = indicesFor(lookup, mask))
      return std::pair(static_cast<uint32_t>(entry), std::move(*indices));
  }
  return std::nullopt;
}

Value permuteOrLookUp(Legalizer &core, BoundValue source, const ByteMask &mask) {
  const Type type = source.type();
  const auto lookup = findLookup(core, type, mask);
  const auto plan = searchFor(core, type).find(mask, lookup ? 1 : 3);
  if (plan || !lookup)
    return plan ? tryPermute(core, source, source, mask, lookup ? 1 : 3) : Value();
  return core.place(core.create(
      Op::Lookup, type, std::array<Value, 2>{source, literal(core, type, lookup->second)}, lookup->first));
}

Value lookUpInPair(Legalizer &core, BoundValue left, BoundValue right, const ByteMask &mask) {
  const Type type = left.type();
  Type best;
  llvm::APInt indices;
  const auto merit = [&](Type lanes) {
    return std::pair(lanes.elementBits(), lanes.isFloat() == type.isFloat());
  };
  for (const LegalType &legal : core.target.legalTypes) {
    const Type lanes = legal.type;
    if (lanes.bits() != type.bits() || !core.can().supports(Op::PairLookup, lanes) ||
        (!best.isNone() && merit(lanes) <= merit(best)))
      continue;
    const LaneLookup both{.laneBytes = static_cast<uint8_t>(lanes.element().bytes()),
                          .blockBytes = static_cast<uint16_t>(2 * type.bytes())};
    if (std::optional<llvm::APInt> found = indicesFor(both, mask)) {
      best = lanes;
      indices = std::move(*found);
    }
  }
  if (best.isNone())
    return {};
  return core
      .emit(Op::PairLookup, best, {left.as(best), right.as(best), literal(core, best.asInteger(), indices)})
      .as(type);
}

Value pickByLookups(Legalizer &core, Type type, const Lanes &lanes, llvm::ArrayRef<Value> sources) {
  const unsigned size = type.element().bytes();
  if (size > 2 || sources.size() < 2 || !findLookup(core, type, ByteMask(type.bytes(), zeroByte)) ||
      llvm::any_of(sources, [&](Value source) { return !core.typeOf(source).isVector(); }))
    return {};
  ByteMask whole(type.bytes(), anyByte);
  llvm::SmallVector<ByteMask, 4> masks(sources.size(), whole);
  for (auto [place, lane] : llvm::enumerate(lanes)) {
    const size_t from = llvm::find(sources, lane.source) - sources.begin();
    for (unsigned byte = 0; lane.source && byte < size; ++byte) {
      const auto own = static_cast<int32_t>(lane.index * size + byte);
      for (auto [index, mask] : llvm::enumerate(masks))
        mask[place * size + byte] = index == from ? own : zeroByte;
      whole[place * size + byte] =
          from == sources.size() ? zeroByte : static_cast<int32_t>(from * type.bytes()) + own;
    }
  }
  const bool areInReach =
      llvm::all_of(masks, [&](const ByteMask &mask) { return findLookup(core, type, mask).has_value(); });
  if (sources.size() == 2 && (areInReach || searchFor(core, type).find(whole)))
    return {};
  if (!areInReach)
    return pickBlocksFirst(core, type, lanes);
  BoundValue result = core.constant(type.asInteger(), 0);
  for (auto [source, mask] : llvm::zip(sources, masks))
    result = result |
             core.bind(permuteOrLookUp(core, inRegisterAs(core, source, type), mask)).as(type.asInteger());
  return result.as(type);
}

Value permuteAcrossBlocks(Legalizer &core, BoundValue source, const ByteMask &mask) {
  const Type type = source.type();
  if (halfTypeOf(core, type).isNone())
    return {};
  const auto block = static_cast<int32_t>(core.can().vectorOfAtLeast(type.element(), 2).bytes());
  const auto isOneStep = [&](const ByteMask &step) {
    return searchFor(core, type).find(step, 1) || findLookup(core, type, step);
  };
  ByteMask first, second;
  for (int32_t unit = block / 2; unit >= block / 4; unit /= 2)
    for (const auto split : {moveUnitsFirst, moveUnitsLast})
      if (split(mask, block, unit, first, second) && isOneStep(first) && isOneStep(second))
        return permuteOrLookUp(core, core.bind(permuteOrLookUp(core, source, first)), second);
  if (mask.size() != 2 * static_cast<size_t>(block))
    return {};

  // Each byte is within reach either in the source, or in a copy of it with the two blocks exchanged.
  ByteMask exchanged(mask.size()), near(mask.size(), anyByte), far(mask.size(), anyByte);
  for (int32_t byte = 0; byte < 2 * block; ++byte) {
    exchanged[byte] = byte ^ block;
    if (mask[byte] >= 0)
      ((mask[byte] ^ byte) < block ? near : far)[byte] = mask[byte] % block + byte / block * block;
  }
  if (!isOneStep(exchanged) || !isOneStep(near) || !isOneStep(far))
    return {};
  return permuteAndMerge(core, source, near, core.bind(permuteOrLookUp(core, source, exchanged)), far, mask);
}

Value permuteAndMerge(Legalizer &core, BoundValue left, const ByteMask &leftOwn, BoundValue right,
                      const ByteMask &rightOwn, const ByteMask &mask) {
  const Type type = left.type();
  const auto bytes = static_cast<int32_t>(mask.size());
  ByteMask blend = mask, cleared[2] = {leftOwn, rightOwn};
  for (int32_t byte = 0; byte < bytes; ++byte) {
    if (mask[byte] >= 0)
      blend[byte] = leftOwn[byte] >= 0 ? byte : bytes + byte;
    for (ByteMask &side : cleared)
      if (mask[byte] != anyByte && side[byte] < 0)
        side[byte] = zeroByte;
  }
  if (searchFor(core, type).find(blend, 1)) {
    const Value first = permuteOne(core, left, leftOwn),
                second = first ? permuteOne(core, right, rightOwn) : Value();
    return second ? tryPermute(core, core.bind(first), core.bind(second), blend, 1) : Value();
  }
  if (!findLookup(core, type, cleared[0]) || !findLookup(core, type, cleared[1]))
    return {};
  const BoundValue first = core.bind(permuteOrLookUp(core, left, cleared[0])).as(type.asInteger());
  return (first | core.bind(permuteOrLookUp(core, right, cleared[1])).as(type.asInteger())).as(type);
}

} // namespace pleat::legalize

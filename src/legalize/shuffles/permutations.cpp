#include "legalize/shuffles/permutations.h"

#include "legalize/constants.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/lookups.h"

#include <llvm/ADT/Sequence.h>

#include <algorithm>
#include <numeric>

namespace pleat::legalize {
namespace {

/// The size of the largest aligned groups of bytes that the mask moves as units. The mask must have no
/// zeroByte.
unsigned unitOf(const ByteMask &mask) {
  const auto movesGroupsOf = [&](int32_t size) {
    for (size_t group = 0; group < mask.size(); group += size) {
      int32_t start = anyByte;
      for (int32_t byte = 0; byte < size; ++byte) {
        const int32_t source = mask[group + byte];
        if (source == anyByte)
          continue;
        if (source % size != byte || (start != anyByte && start != source - byte))
          return false;
        start = source - byte;
      }
    }
    return true;
  };
  unsigned unit = 1;
  while (mask.size() % (2 * unit) == 0 && movesGroupsOf(static_cast<int32_t>(2 * unit)))
    unit *= 2;
  return unit;
}

/// Adds the bytes that `other` specifies to `into`, unless the two disagree about some byte.
bool tryMerge(ByteMask &into, const ByteMask &other) {
  for (size_t byte = 0; byte < into.size(); ++byte)
    if (into[byte] != anyByte && other[byte] != anyByte && into[byte] != other[byte])
      return false;
  for (size_t byte = 0; byte < into.size(); ++byte)
    into[byte] = std::max(into[byte], other[byte]);
  return true;
}

bool isBlank(const ByteMask &mask) {
  return std::ranges::all_of(mask, [](int32_t source) { return source == anyByte; });
}

/// Clears the bytes for which `keeps` is false.
BoundValue keepBytes(Legalizer &core, BoundValue vector, llvm::function_ref<bool(unsigned)> keeps) {
  const Type type = vector.type();
  llvm::APInt bits(type.bits(), 0);
  for (unsigned byte = 0; byte < type.bytes(); ++byte)
    if (keeps(byte))
      bits.setBits(8 * byte, 8 * byte + 8);
  return vector & literal(core, type, bits);
}

/// Takes every other lane of two registers with a packing, after clearing or sign-filling the lanes in
/// between. Returns no value for other masks.
Value permuteByPacking(Legalizer &core, BoundValue left, BoundValue right, const ByteMask &mask) {
  const Type type = left.type();
  for (const unsigned size : {1, 2})
    for (const bool isSigned : {false, true}) {
      const auto entry = searchFor(core, type).findPacking(size, isSigned);
      const Type pairs = Type::integer(16 * size).withLanes(type.bytes() / (2 * size));
      const auto takes = [&](unsigned offset) {
        return llvm::equal(mask, core.target.permutations[*entry].sources.of(core.target.numbers),
                           [&](int32_t wanted, uint32_t source) {
                             return wanted == anyByte || wanted == static_cast<int32_t>(source + offset);
                           });
      };
      if (!entry || !core.can().isLegal(pairs) || (!takes(0) && !takes(size)))
        continue;
      const auto fitted = [&](BoundValue source) {
        const BoundValue both = source.as(pairs);
        if (isSigned)
          return (takes(0) ? both << 8 * size : both).apply(Op::AShr, 8 * size).as(type);
        return (takes(0) ? both & lowBits(core, pairs, 8 * size) : both >> 8 * size).as(type);
      };
      const BoundValue first = fitted(left);
      return core.emit(Op::Permute, type, {first, right != left ? fitted(right) : first}, *entry);
    }
  return {};
}

/// First forms the result's pairs of units near where they come from, and then moves whole pairs.
Value permuteInPairs(Legalizer &core, BoundValue source, const ByteMask &mask, unsigned unit) {
  const unsigned pairSize = 2 * unit;
  ByteMask formed(mask.size(), anyByte), moved(mask.size(), anyByte);
  for (unsigned start = 0; start < mask.size(); start += pairSize) {
    const ByteMask pair(mask.begin() + start, mask.begin() + start + pairSize);
    if (isBlank(pair))
      continue;
    const unsigned near = std::ranges::max(pair) / pairSize * pairSize, first = near & ~pairSize;
    const auto tryPlace = [&](unsigned place) {
      ByteMask addition(mask.size(), anyByte);
      std::ranges::copy(pair, addition.begin() + place);
      if (!tryMerge(formed, addition))
        return false;
      std::iota(moved.begin() + start, moved.begin() + start + pairSize, place);
      return true;
    };
    if (!tryPlace(near) && !tryPlace(near == first ? first + pairSize : first))
      return {};
  }
  const Value pairs = tryPermute(core, source, source, formed);
  return pairs ? permuteOne(core, core.bind(pairs), moved) : Value();
}

/// First moves whole pairs of units, and then shifts each unit into the right half of its pair.
Value permuteByShifts(Legalizer &core, BoundValue source, const ByteMask &mask, unsigned unit) {
  const unsigned pairSize = 2 * unit;
  const Type pairs = Type::integer(8 * pairSize).withLanes(mask.size() / pairSize);
  if (!core.can().isLegal(pairs) || !core.can().hasRules(Op::Shl, pairs) ||
      !core.can().hasRules(Op::LShr, pairs))
    return {};
  // The units fall into four parts, by which half of a pair they come from and which half they go to.
  std::array<ByteMask, 4> parts;
  parts.fill(ByteMask(mask.size(), anyByte));
  const auto partOf = [&](unsigned byte) {
    return ((mask[byte] & unit) != 0 ? 2U : 0U) + ((byte & unit) != 0);
  };
  for (unsigned byte = 0; byte < mask.size(); ++byte)
    if (mask[byte] != anyByte)
      std::iota(&parts[partOf(byte)][byte / pairSize * pairSize],
                &parts[partOf(byte)][byte / pairSize * pairSize] + pairSize,
                mask[byte] / pairSize * pairSize);

  // Parts that want the pairs in the same order share the move.
  std::array<unsigned, 4> leader = {0, 1, 2, 3};
  std::array<ByteMask, 4> moves = parts;
  for (unsigned part = 1; part < 4; ++part)
    for (unsigned earlier = 0; earlier < part && leader[part] == part; ++earlier)
      if (leader[earlier] == earlier && tryMerge(moves[earlier], parts[part]))
        leader[part] = earlier;

  std::array<Value, 4> moved;
  BoundValue result = core.constant(pairs, 0);
  for (unsigned part = 0; part < 4; ++part) {
    if (isBlank(parts[part]))
      continue;
    Value &placed = moved[leader[part]];
    if (!placed)
      placed = permuteOne(core, source, moves[leader[part]]);
    if (!placed)
      return {};
    const bool isShifted = part == 1 || part == 2;
    BoundValue units = core.bind(placed).as(pairs);
    if (isShifted)
      units = units.apply(part == 1 ? Op::Shl : Op::LShr, 8 * unit);
    bool needsMask = false;
    for (unsigned byte = 0; byte < mask.size(); ++byte)
      needsMask |=
          mask[byte] != anyByte && partOf(byte) != part && (!isShifted || partOf(byte) % 2 == part % 2);
    if (needsMask)
      units = keepBytes(core, units,
                        [&](unsigned byte) { return mask[byte] != anyByte && partOf(byte) == part; });
    result = result | units;
  }
  return result.as(source.type());
}

} // namespace

PermutationSearch &searchFor(Legalizer &core, Type type) {
  auto &searches = core.state<PermutationState>().searches;
  for (PermutationSearch &search : searches)
    if (search.serves(core.can().features(), type))
      return search;
  return searches.emplace_back(core.target, core.can().features(), type);
}

Value placePermutation(Legalizer &core, Value node) {
  constexpr size_t remembered = 24;
  auto &placed = core.state<PermutationState>().placed;
  const unsigned inputs = core.target.permutations[core.function[node].immediate].inputs;
  for (const Value earlier : llvm::ArrayRef(placed).take_back(remembered))
    if (core.function[earlier].block == core.builder.block() &&
        core.function[earlier].immediate == core.function[node].immediate &&
        core.typeOf(earlier) == core.typeOf(node) &&
        std::ranges::equal(core.function.operands(earlier).first(inputs),
                           core.function.operands(node).first(inputs)))
      return earlier;
  placed.push_back(node);
  return core.place(node);
}

Value tryPermute(Legalizer &core, BoundValue left, BoundValue right, const ByteMask &mask,
                 unsigned mostSteps) {
  using Search = PermutationSearch;
  const Type type = left.type();
  const auto plan = searchFor(core, type).find(mask, mostSteps);
  if (!plan)
    return {};
  const auto apply = [&](uint32_t entry, Value first, auto makeSecond) -> Value {
    if (entry == Search::noEntry)
      return first;
    const Value second =
        core.target.permutations[entry].inputs > 1 ? makeSecond() : Value(core.undefined(type));
    return core.emit(Op::Permute, type, {first, second}, entry);
  };
  const auto source = [&](Search::Source which) -> Value {
    return which == Search::Source::Zero   ? core.constant(type, 0)
           : which == Search::Source::Left ? left
                                           : right;
  };
  const auto move = [&](const Search::Move &step) {
    return apply(step.entry, source(step.inputs[0]), [&] { return source(step.inputs[1]); });
  };
  return apply(plan->entry, move(plan->inputs[0]), [&] { return move(plan->inputs[1]); });
}

Value permute(Legalizer &core, BoundValue left, BoundValue right, const ByteMask &mask) {
  const Type type = left.type(), integers = type.asInteger();
  const auto bytes = static_cast<int32_t>(type.bytes());
  const bool usesRight = std::ranges::max(mask) >= bytes;
  if (usesRight && !searchFor(core, type).find(mask, 1))
    if (const Value found = lookUpInPair(core, left, right, mask))
      return found;
  if (const Value permuted =
          usesRight ? tryPermute(core, left, right, mask) : permuteOrLookUp(core, left, mask))
    return permuted;
  if (!core.can().supports(Op::And, integers) || !core.can().supports(Op::Or, integers))
    return {};
  if (const Value packed = permuteByPacking(core, left, usesRight ? right : left, mask))
    return packed;
  ByteMask own[2] = {ByteMask(bytes, anyByte), ByteMask(bytes, anyByte)};
  for (int32_t byte = 0; byte < bytes; ++byte)
    if (mask[byte] >= 0)
      own[mask[byte] / bytes][byte] = mask[byte] % bytes;
  const bool hasZeros = llvm::is_contained(mask, zeroByte), usesBoth = !isBlank(own[0]) && !isBlank(own[1]);
  if (!hasZeros && !usesBoth)
    return isBlank(own[0]) ? permuteOne(core, right, own[1]) : permuteOne(core, left, own[0]);

  // If no byte position is needed from both sources, blend them into one vector and permute that.
  ByteMask blend(bytes, anyByte), blended = mask;
  bool areApart = usesBoth;
  for (int32_t &source : blended)
    if (source >= 0) {
      areApart &= blend[source % bytes] == anyByte || blend[source % bytes] == source;
      blend[source % bytes] = source;
      source %= bytes;
    }
  if (areApart && searchFor(core, type).find(blend, 1) && findLookup(core, type, blended))
    return permuteOrLookUp(core, core.bind(tryPermute(core, left, right, blend, 1)), blended);
  if (const Value merged = usesBoth ? permuteAndMerge(core, left, own[0], right, own[1], mask) : Value())
    return merged;

  // If each source fills one half of the result, permute each into a lower half and join the two.
  if (!hasZeros &&
      std::ranges::all_of(llvm::ArrayRef(own[0]).take_back(bytes / 2), [](int32_t s) { return s < 0; }) &&
      std::ranges::all_of(llvm::ArrayRef(own[1]).take_front(bytes / 2), [](int32_t s) { return s < 0; })) {
    ByteMask lowered = own[1], joined(bytes);
    std::ranges::rotate(lowered, lowered.begin() + bytes / 2);
    for (int32_t byte = 0; byte < bytes; ++byte)
      joined[byte] = byte < bytes / 2 ? byte : byte + bytes / 2;
    if (searchFor(core, type).find(joined)) {
      const Value low = permuteOne(core, left, own[0]),
                  high = low ? permuteOne(core, right, lowered) : Value();
      return high ? tryPermute(core, core.bind(low), core.bind(high), joined) : Value();
    }
  }
  BoundValue result = core.constant(integers, 0);
  for (const int side : {0, 1}) {
    if (isBlank(own[side]))
      continue;
    const BoundValue source = side == 0 ? left : right;
    ByteMask cleared = own[side];
    for (int32_t byte = 0; byte < bytes; ++byte)
      if (cleared[byte] == anyByte && mask[byte] != anyByte)
        cleared[byte] = zeroByte;
    // Bytes that do not move need no permutation, only the And below.
    const bool moves = llvm::any_of(
        llvm::seq(bytes), [&](int32_t byte) { return cleared[byte] >= 0 && cleared[byte] != byte; });
    if (const Value alone = moves ? tryPermute(core, source, source, cleared, 1) : Value()) {
      result = result | core.bind(alone).as(integers);
      continue;
    }
    const Value placed = permuteOne(core, source, own[side]);
    if (!placed)
      return {};
    result = result | keepBytes(core, core.bind(placed).as(integers),
                                [&](unsigned byte) { return own[side][byte] != anyByte; });
  }
  return result.as(type);
}

Value permuteOne(Legalizer &core, BoundValue source, const ByteMask &mask) {
  if (const Value permuted = permuteOrLookUp(core, source, mask))
    return permuted;
  if (!halfTypeOf(core, source.type()).isNone())
    return permuteAcrossBlocks(core, source, mask);
  const unsigned unit = unitOf(mask);
  if (searchFor(core, source.type()).isEmpty() || mask.size() % (4 * unit) != 0)
    return {};
  const Value paired = permuteInPairs(core, source, mask, unit);
  return paired ? paired : permuteByShifts(core, source, mask, unit);
}

} // namespace pleat::legalize

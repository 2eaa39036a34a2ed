// Rearranges the bytes of one or two legal vectors: by the target's permutations if a short search finds
// some, else by its lookups, else in stages with masks and shifts.
#include "legalize/legalizer.h"

#include <llvm/ADT/Sequence.h>

#include <algorithm>
#include <numeric>

namespace pleat::legalize {
namespace {

/// The size of the largest aligned groups in which the mask moves bytes. It has no zero bytes.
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

/// Combines two masks if they nowhere disagree.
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

} // namespace

PermutationSearch &Legalizer::searchFor(Type type) {
  for (PermutationSearch &search : searches_)
    if (search.serves(can_->features(), type))
      return search;
  return searches_.emplace_back(target_, can_->features(), type);
}

/// Shuffles of the same sources often begin alike, and no later pass would notice.
Value Legalizer::placePermutation(Value node) {
  constexpr size_t remembered = 24;
  const unsigned inputs = target_.permutations[function_[node].immediate].inputs;
  for (const Value earlier : llvm::ArrayRef(permutations_).take_back(remembered))
    if (function_[earlier].block == builder_.block() &&
        function_[earlier].immediate == function_[node].immediate && typeOf(earlier) == typeOf(node) &&
        std::ranges::equal(function_.operands(earlier).first(inputs), function_.operands(node).first(inputs)))
      return earlier;
  permutations_.push_back(node);
  return builder_.place(node);
}

/// With permutations alone, or no value.
Value Legalizer::tryPermute(Term left, Term right, const ByteMask &mask, unsigned mostSteps) {
  using Search = PermutationSearch;
  const Type type = left.type();
  const auto plan = searchFor(type).find(mask, mostSteps);
  if (!plan)
    return {};
  const auto apply = [&](uint32_t entry, Value first, auto makeSecond) -> Value {
    if (entry == Search::noEntry)
      return first;
    const Value second = target_.permutations[entry].inputs > 1 ? makeSecond() : Value(undefined(type));
    return emit(Op::Permute, type, {first, second}, entry);
  };
  const auto source = [&](Search::Source which) -> Value {
    return which == Search::Source::Zero ? constant(type, 0) : which == Search::Source::Left ? left : right;
  };
  const auto move = [&](const Search::Move &step) {
    return apply(step.entry, source(step.inputs[0]), [&] { return source(step.inputs[1]); });
  };
  return apply(plan->entry, move(plan->inputs[0]), [&] { return move(plan->inputs[1]); });
}

Term Legalizer::keepBytes(Term vector, llvm::function_ref<bool(unsigned)> keeps) {
  const Type type = vector.type();
  llvm::APInt bits(type.bits(), 0);
  for (unsigned byte = 0; byte < type.bytes(); ++byte)
    if (keeps(byte))
      bits.setBits(8 * byte, 8 * byte + 8);
  return vector & literal(type, bits);
}

/// Every other lane of two registers is a packing, once the lanes between are made to fit.
Value Legalizer::permuteByPacking(Term left, Term right, const ByteMask &mask) {
  const Type type = left.type();
  for (const unsigned size : {1, 2})
    for (const bool isSigned : {false, true}) {
      const auto entry = searchFor(type).findPacking(size, isSigned);
      const Type pairs = Type::integer(16 * size).withLanes(type.bytes() / (2 * size));
      const auto takes = [&](unsigned offset) {
        return llvm::equal(mask, target_.permutations[*entry].sources.of(target_.numbers),
                           [&](int32_t wanted, uint32_t source) {
                             return wanted == anyByte || wanted == static_cast<int32_t>(source + offset);
                           });
      };
      if (!entry || !can_->isLegal(pairs) || (!takes(0) && !takes(size)))
        continue;
      const auto fitted = [&](Term source) {
        const Term both = source.as(pairs);
        if (isSigned)
          return (takes(0) ? both << 8 * size : both).apply(Op::AShr, 8 * size).as(type);
        return (takes(0) ? both & lowBits(pairs, 8 * size) : both >> 8 * size).as(type);
      };
      const Term first = fitted(left);
      return emit(Op::Permute, type, {first, right != left ? fitted(right) : first}, *entry);
    }
  return {};
}

/// Gives no value if the lanes have to be moved one by one.
Value Legalizer::permute(Term left, Term right, const ByteMask &mask) {
  const Type type = left.type(), integers = type.asInteger();
  const auto bytes = static_cast<int32_t>(type.bytes());
  const bool usesRight = std::ranges::max(mask) >= bytes;
  if (usesRight && !searchFor(type).find(mask, 1))
    if (const Value found = lookUpInPair(left, right, mask))
      return found;
  if (const Value permuted = usesRight ? tryPermute(left, right, mask) : permuteOrLookUp(left, mask))
    return permuted;
  if (!can_->supports(Op::And, integers) || !can_->supports(Op::Or, integers))
    return {};
  if (const Value packed = permuteByPacking(left, usesRight ? right : left, mask))
    return packed;
  ByteMask own[2] = {ByteMask(bytes, anyByte), ByteMask(bytes, anyByte)};
  for (int32_t byte = 0; byte < bytes; ++byte)
    if (mask[byte] >= 0)
      own[mask[byte] / bytes][byte] = mask[byte] % bytes;
  const bool hasZeros = llvm::is_contained(mask, zeroByte), usesBoth = !isBlank(own[0]) && !isBlank(own[1]);
  if (!hasZeros && !usesBoth)
    return isBlank(own[0]) ? permuteOne(right, own[1]) : permuteOne(left, own[0]);

  // If the sources give bytes from different places, they can be blended first.
  ByteMask blend(bytes, anyByte), blended = mask;
  bool areApart = usesBoth;
  for (int32_t &source : blended)
    if (source >= 0) {
      areApart &= blend[source % bytes] == anyByte || blend[source % bytes] == source;
      blend[source % bytes] = source;
      source %= bytes;
    }
  if (areApart && searchFor(type).find(blend, 1) && findLookup(type, blended))
    return permuteOrLookUp(term(tryPermute(left, right, blend, 1)), blended);
  if (const Value merged = usesBoth ? permuteAndMerge(left, own[0], right, own[1], mask) : Value())
    return merged;

  // If each source fills one half of the result, compact them apart and join them.
  if (!hasZeros &&
      std::ranges::all_of(llvm::ArrayRef(own[0]).take_back(bytes / 2), [](int32_t s) { return s < 0; }) &&
      std::ranges::all_of(llvm::ArrayRef(own[1]).take_front(bytes / 2), [](int32_t s) { return s < 0; })) {
    ByteMask lowered = own[1], joined(bytes);
    std::ranges::rotate(lowered, lowered.begin() + bytes / 2);
    for (int32_t byte = 0; byte < bytes; ++byte)
      joined[byte] = byte < bytes / 2 ? byte : byte + bytes / 2;
    if (searchFor(type).find(joined)) {
      const Value low = permuteOne(left, own[0]), high = low ? permuteOne(right, lowered) : Value();
      return high ? tryPermute(term(low), term(high), joined) : Value();
    }
  }
  Term result = constant(integers, 0);
  for (const int side : {0, 1}) {
    if (isBlank(own[side]))
      continue;
    const Term source = side == 0 ? left : right;
    ByteMask cleared = own[side];
    for (int32_t byte = 0; byte < bytes; ++byte)
      if (cleared[byte] == anyByte && mask[byte] != anyByte)
        cleared[byte] = zeroByte;
    // Bytes that stay in place need only the mask.
    const bool moves = llvm::any_of(
        llvm::seq(bytes), [&](int32_t byte) { return cleared[byte] >= 0 && cleared[byte] != byte; });
    if (const Value alone = moves ? tryPermute(source, source, cleared, 1) : Value()) {
      result = result | term(alone).as(integers);
      continue;
    }
    const Value placed = permuteOne(source, own[side]);
    if (!placed)
      return {};
    result = result |
             keepBytes(term(placed).as(integers), [&](unsigned byte) { return own[side][byte] != anyByte; });
  }
  return result.as(type);
}

/// The mask has no zero bytes.
Value Legalizer::permuteOne(Term source, const ByteMask &mask) {
  if (const Value permuted = permuteOrLookUp(source, mask))
    return permuted;
  if (!halfTypeOf(source.type()).isNone())
    return permuteAcrossBlocks(source, mask);
  const unsigned unit = unitOf(mask);
  if (searchFor(source.type()).isEmpty() || mask.size() % (4 * unit) != 0)
    return {};
  const Value paired = permuteInPairs(source, mask, unit);
  return paired ? paired : permuteByShifts(source, mask, unit);
}

/// First forms the pairs of units that the result has, near where they come from, and then moves the pairs.
Value Legalizer::permuteInPairs(Term source, const ByteMask &mask, unsigned unit) {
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
  const Value pairs = tryPermute(source, source, formed);
  return pairs ? permuteOne(term(pairs), moved) : Value();
}

/// Moves pairs of units, and then shifts each unit to its own half of a pair.
Value Legalizer::permuteByShifts(Term source, const ByteMask &mask, unsigned unit) {
  const unsigned pairSize = 2 * unit;
  const Type pairs = Type::integer(8 * pairSize).withLanes(mask.size() / pairSize);
  if (!can_->isLegal(pairs) || !can_->hasRules(Op::Shl, pairs) || !can_->hasRules(Op::LShr, pairs))
    return {};
  // Units fall into four parts, by the half that they come from and the half that they go to.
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
  Term result = constant(pairs, 0);
  for (unsigned part = 0; part < 4; ++part) {
    if (isBlank(parts[part]))
      continue;
    Value &placed = moved[leader[part]];
    if (!placed)
      placed = permuteOne(source, moves[leader[part]]);
    if (!placed)
      return {};
    const bool isShifted = part == 1 || part == 2;
    Term units = term(placed).as(pairs);
    if (isShifted)
      units = units.apply(part == 1 ? Op::Shl : Op::LShr, 8 * unit);
    bool needsMask = false;
    for (unsigned byte = 0; byte < mask.size(); ++byte)
      needsMask |=
          mask[byte] != anyByte && partOf(byte) != part && (!isShifted || partOf(byte) % 2 == part % 2);
    if (needsMask)
      units = keepBytes(units, [&](unsigned byte) { return mask[byte] != anyByte && partOf(byte) == part; });
    result = result | units;
  }
  return result.as(source.type());
}

} // namespace pleat::legalize

#include "legalize/permutation_search.h"

#include <algorithm>

namespace pleat::legalize {

PermutationSearch::PermutationSearch(const Target &target, FeatureSet features, Type vector)
    : target_(target), features_(features), bytes_(vector.bytes()),
      registerClass_(target.registerClassOf(vector)) {
  for (uint32_t entry = 0; entry < target.permutations.size(); ++entry) {
    const Permutation &permutation = target.permutations[entry];
    const Form &form = target.form(permutation.form);
    if (permutation.sources.count == bytes_ && (form.features & ~features) == 0 &&
        target.slots[form.slots.first].registerClass == registerClass_)
      (permutation.packedBytes != 0 ? packings_ : entries_).push_back(entry);
  }
  std::vector<uint64_t> byCost;
  for (const uint32_t entry : entries_)
    byCost.push_back(uint64_t{costOf(entry)} << 32 | entry);
  std::ranges::sort(byCost);
  std::ranges::copy(byCost, entries_.begin());

  words_ = (entries_.size() + 63) / 64;
  rows_.resize(rowStart(bytes_, 0));
  candidates_.resize(words_);
  for (size_t position = 0; position < entries_.size(); ++position) {
    const auto sources = target.permutations[entries_[position]].sources.of(target.numbers);
    for (unsigned byte = 0; byte < bytes_; ++byte) {
      const auto mark = [&](unsigned row) {
        rows_[rowStart(byte, row) + position / 64] |= uint64_t{1} << position % 64;
      };
      if (sources[byte] == Permutation::zeroByte) {
        mark(IsZero);
      } else {
        mark(SpecialRowCount + sources[byte]);
        mark(sources[byte] < bytes_ ? FromFirst : FromSecond);
      }
    }
  }
}

std::optional<uint32_t> PermutationSearch::findPacking(unsigned bytes, bool isSigned) const {
  for (const uint32_t entry : packings_)
    if (target_.permutations[entry].packedBytes == bytes &&
        target_.permutations[entry].packsSigned == isSigned)
      return entry;
  return std::nullopt;
}

unsigned PermutationSearch::costOf(uint32_t entry) const {
  if (entry == noEntry)
    return 0;
  // Overwriting an input often takes a copy.
  constexpr unsigned copyCost = 3;
  const Form &form = target_.form(target_.permutations[entry].form);
  return form.cost + (target_.slots[form.slots.first].role == Slot::Role::TiedOutput ? copyCost : 0);
}

/// Each byte in turn strikes out entries. Most words are empty after one or two, and are then dropped.
uint32_t PermutationSearch::firstEntryFor(const ByteMask &mask, Source first, Source second) const {
  size_t count = words_;
  bool isFirst = true;
  // Neighbouring bytes mostly move together, so far ones go first.
  for (unsigned turn = 0; turn < bytes_ && count != 0; ++turn) {
    const unsigned byte = turn % 2 == 0 ? turn / 2 : bytes_ - 1 - turn / 2;
    const int32_t wanted = mask[byte];
    if (wanted == anyByte)
      continue;
    const bool isZero = wanted == zeroByte, isRight = static_cast<unsigned>(wanted) >= bytes_;
    const Source source = isZero ? Source::Zero : isRight ? Source::Right : Source::Left;
    const unsigned index = SpecialRowCount + wanted - (isRight ? bytes_ : 0);
    const auto row = [&](bool applies, unsigned which) {
      return &rows_[rowStart(byte, applies ? which : unsigned{Empty})];
    };
    const uint64_t *rows[] = {row(isZero, IsZero), row(first == source, isZero ? unsigned{FromFirst} : index),
                              row(second == source, isZero ? unsigned{FromSecond} : index + bytes_)};
    size_t kept = 0;
    for (size_t position = 0; position < count; ++position) {
      Candidates left = isFirst ? Candidates{position, ~uint64_t{0}} : candidates_[position];
      left.bits &= rows[0][left.word] | rows[1][left.word] | rows[2][left.word];
      candidates_[kept] = left;
      kept += left.bits != 0 ? 1 : 0;
    }
    count = kept;
    isFirst = false;
  }
  return count == 0
             ? noEntry
             : entries_[isFirst ? 0 : candidates_[0].word * 64 + std::countr_zero(candidates_[0].bits)];
}

std::optional<PermutationSearch::Move> PermutationSearch::findMove(const ByteMask &mask) const {
  bool uses[3] = {};
  bool isInPlace = true;
  for (unsigned byte = 0; byte < bytes_; ++byte) {
    const auto wanted = static_cast<unsigned>(mask[byte]);
    if (mask[byte] != anyByte)
      uses[static_cast<int>(mask[byte] == zeroByte ? Source::Zero
                            : wanted < bytes_      ? Source::Left
                                                   : Source::Right)] = true;
    isInPlace &= mask[byte] < 0 || wanted == byte || wanted == byte + bytes_;
  }
  const auto [left, right, zero] = uses;
  const Source main = left ? Source::Left : right || !zero ? Source::Right : Source::Zero;
  if (isInPlace && left + right + zero <= 1)
    return Move{noEntry, {main, main}};

  const Source other = left && right ? Source::Right : zero ? Source::Zero : main;
  std::optional<Move> best;
  for (const auto &[first, second] : {std::pair{main, other}, std::pair{other, main}}) {
    const uint32_t entry = firstEntryFor(mask, first, second);
    if (entry != noEntry && (!best || costOf(entry) < costOf(best->entry)))
      best = Move{entry, {first, second}};
    if (main == other)
      break;
  }
  return best;
}

/// Works backwards from each possible last step to what its inputs would have to be.
std::optional<PermutationSearch::Plan> PermutationSearch::search(const ByteMask &mask) const {
  if (const auto move = findMove(mask))
    return Plan{noEntry, {*move}};
  std::optional<Plan> best;
  unsigned bestCost = ~0U;
  ByteMask needed[2] = {mask, mask};
  for (const uint32_t entry : entries_) {
    if (best && costOf(entry) + costOf(entries_.front()) >= bestCost)
      break;
    const auto sources = target_.permutations[entry].sources.of(target_.numbers);
    for (ByteMask &input : needed)
      std::ranges::fill(input, anyByte);
    bool isPossible = true;
    for (unsigned byte = 0; byte < bytes_ && isPossible; ++byte) {
      if (mask[byte] == anyByte)
        continue;
      if (sources[byte] == Permutation::zeroByte) {
        isPossible = mask[byte] == zeroByte;
        continue;
      }
      int32_t &input = sources[byte] < bytes_ ? needed[0][sources[byte]] : needed[1][sources[byte] - bytes_];
      isPossible = input == anyByte || input == mask[byte];
      input = mask[byte];
    }
    const auto first = isPossible ? findMove(needed[0]) : std::nullopt;
    const auto second = first ? findMove(needed[1]) : std::nullopt;
    if (!second)
      continue;
    if (const unsigned cost = costOf(entry) + costOf(first->entry) + costOf(second->entry); cost < bestCost) {
      bestCost = cost;
      best = Plan{entry, {*first, *second}};
    }
  }
  return best;
}

std::optional<PermutationSearch::Plan> PermutationSearch::find(const ByteMask &mask, unsigned mostSteps) {
  if (mostSteps == 1) {
    const std::optional<Move> move = findMove(mask);
    return move ? std::optional(Plan{noEntry, {*move}}) : std::nullopt;
  }
  const auto [answer, isNew] = answers_.try_emplace(mask);
  if (isNew)
    answer->second = search(mask);
  const std::optional<Plan> &plan = answer->second;
  const bool hasThree =
      plan && plan->entry != noEntry && plan->inputs[0].entry != noEntry && plan->inputs[1].entry != noEntry;
  return hasThree && mostSteps < 3 ? std::nullopt : plan;
}

} // namespace pleat::legalize

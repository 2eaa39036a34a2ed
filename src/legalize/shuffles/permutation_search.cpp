#include "legalize/shuffles/permutation_search.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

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
}

void PermutationSearch::fillRows() {
  // Many forms make the same permutation and differ only in the type of their lanes. Keep the cheapest.
  llvm::DenseSet<uint64_t> known(entries_.size());
  std::erase_if(entries_, [&](uint32_t entry) {
    const auto sources = std::as_bytes(sourcesOf(entry));
    const uint64_t hash =
        llvm::xxh3_64bits(llvm::StringRef(reinterpret_cast<const char *>(sources.data()), sources.size()));
    return !known.insert(hash / 2).second; // DenseSet reserves the two largest keys.
  });
  words_ = (entries_.size() + 63) / 64;
  summaries_.resize(rowOf(bytes_, 0));
  rows_.resize(summaries_.size() * words_);
  for (size_t position = 0; position < entries_.size(); ++position) {
    const auto sources = sourcesOf(entries_[position]);
    uint64_t *const word = &rows_[position / 64 * summaries_.size()];
    const uint64_t bit = uint64_t{1} << position % 64;
    for (unsigned byte = 0, bytes = bytes_; byte < bytes; ++byte) {
      uint64_t *const rows = word + rowOf(byte, 0);
      if (sources[byte] == Permutation::zeroByte) {
        rows[IsZero] |= bit;
      } else {
        rows[SpecialRowCount + sources[byte]] |= bit;
        rows[sources[byte] < bytes ? FromFirst : FromSecond] |= bit;
      }
    }
  }
  for (size_t word = 0; word < words_; ++word)
    for (size_t row = 0; row < summaries_.size(); ++row)
      summaries_[row] |= uint64_t{rows_[word * summaries_.size() + row] != 0} << word % 64;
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
  // A form that overwrites an input often needs a copy of it first.
  constexpr unsigned copyCost = 3;
  const Form &form = target_.form(target_.permutations[entry].form);
  return form.cost + (target_.slots[form.slots.first].role == Slot::Role::TiedOutput ? copyCost : 0);
}

uint32_t PermutationSearch::scanEntries(Bytes demand, Source first, Source second) const {
  const auto contentOf = [&](uint32_t source) -> int32_t {
    const Source input = source == Permutation::zeroByte ? Source::Zero : source < bytes_ ? first : second;
    return input == Source::Zero ? zeroByte
                                 : static_cast<int32_t>(source - (source < bytes_ ? 0 : bytes_) +
                                                        (input == Source::Right ? bytes_ : 0));
  };
  for (const uint32_t entry : entries_)
    if (llvm::all_of(demand, [&, sources = sourcesOf(entry)](WantedByte wanted) {
          return contentOf(sources[wanted.byte]) == wanted.source;
        }))
      return entry;
  return noEntry;
}

/// Intersects the rows of all the wanted bytes: first their summaries, to rule out whole words, and then the
/// words that remain.
uint32_t PermutationSearch::firstEntryFor(Bytes demand, Source first, Source second) const {
  llvm::SmallVector<std::array<uint32_t, 3>, 64> rows;
  rows.resize_for_overwrite(demand.size());
  auto *next = rows.begin();
  uint64_t words = ~uint64_t{0};
  for (const auto [byte, wanted] : demand) {
    const bool isZero = wanted == zeroByte, isRight = static_cast<unsigned>(wanted) >= bytes_;
    const Source source = isZero ? Source::Zero : isRight ? Source::Right : Source::Left;
    const unsigned index = SpecialRowCount + wanted - (isRight ? bytes_ : 0), start = rowOf(byte, 0);
    std::array<uint32_t, 3> &ways = *next++;
    ways[0] = start + (isZero ? IsZero : Empty);
    ways[1] = start + (first != source ? Empty : isZero ? FromFirst : index);
    ways[2] = start + (second != source ? Empty : isZero ? FromSecond : index + bytes_);
    words &= summaries_[ways[0]] | summaries_[ways[1]] | summaries_[ways[2]];
    if (words == 0)
      return noEntry;
  }
  for (size_t round = 0; round < words_; round += 64)
    for (uint64_t left = words; left != 0 && round + std::countr_zero(left) < words_; left &= left - 1) {
      const size_t word = round + std::countr_zero(left);
      const uint64_t *const bits = &rows_[word * summaries_.size()];
      uint64_t fitting = ~uint64_t{0};
      for (const auto *ways = rows.begin(); fitting != 0 && ways != rows.end(); ++ways)
        fitting &= bits[(*ways)[0]] | bits[(*ways)[1]] | bits[(*ways)[2]];
      if (fitting != 0)
        return entries_[word * 64 + std::countr_zero(fitting)];
    }
  return noEntry;
}

/// Adjacent bytes mostly move together. Listing distant bytes first makes a wrong entry fail sooner.
PermutationSearch::Demand PermutationSearch::demandOf(const ByteMask &mask) const {
  Demand demand;
  for (const unsigned offset : {0, 2, 1, 3})
    for (unsigned byte = offset; byte < bytes_; byte += 4)
      if (mask[byte] != anyByte)
        demand.push_back({byte, mask[byte]});
  return demand;
}

std::optional<PermutationSearch::Move> PermutationSearch::findMove(Bytes demand) const {
  bool left = false, right = false, zero = false, isInPlace = true;
  for (const auto [byte, source] : demand) {
    const auto wanted = static_cast<unsigned>(source);
    zero |= source == zeroByte;
    left |= wanted < bytes_;
    right |= wanted - bytes_ < bytes_;
    isInPlace &= source == zeroByte || wanted == byte || wanted == byte + bytes_;
  }
  const Source main = left ? Source::Left : right || !zero ? Source::Right : Source::Zero;
  if (isInPlace && left + right + zero <= 1)
    return Move{noEntry, {main, main}};

  const Source other = left && right ? Source::Right : zero ? Source::Zero : main;
  std::optional<Move> best;
  for (const auto &[first, second] : {std::pair{main, other}, std::pair{other, main}}) {
    const uint32_t entry =
        rows_.empty() ? scanEntries(demand, first, second) : firstEntryFor(demand, first, second);
    if (entry != noEntry && (!best || costOf(entry) < costOf(best->entry)))
      best = Move{entry, {first, second}};
    if (main == other)
      break;
  }
  return best;
}

/// Finds what the inputs of the entry must hold for its result to meet the demand. Returns false if no inputs
/// would do.
bool PermutationSearch::passBack(Bytes demand, uint32_t entry, Demand (&needed)[2]) const {
  const auto sources = sourcesOf(entry);
  llvm::SmallVector<int32_t, 128> inputs;
  inputs.resize_for_overwrite(2 * bytes_);
  for (const WantedByte wanted : demand)
    if (sources[wanted.byte] != Permutation::zeroByte)
      inputs[sources[wanted.byte]] = anyByte;
  for (const auto [byte, wanted] : demand) {
    const uint32_t source = sources[byte];
    const int32_t held = source == Permutation::zeroByte ? zeroByte : std::exchange(inputs[source], wanted);
    if (held == anyByte)
      needed[source >= bytes_].push_back({source >= bytes_ ? source - bytes_ : source, wanted});
    else if (held != wanted)
      return false;
  }
  return true;
}

/// Works backwards from the last step to what its inputs would have to be.
std::optional<PermutationSearch::Plan> PermutationSearch::endWith(uint32_t entry, Bytes demand) const {
  Demand needed[2];
  if (!passBack(demand, entry, needed))
    return std::nullopt;
  // Start with the input that must supply more bytes, since it is more likely to fail.
  const bool startsRight = needed[1].size() > needed[0].size();
  const std::optional<Move> one = findMove(needed[startsRight]);
  const std::optional<Move> other = one ? findMove(needed[!startsRight]) : std::nullopt;
  if (!other)
    return std::nullopt;
  return Plan{entry, {startsRight ? *other : *one, startsRight ? *one : *other}};
}

/// Most entries move whole groups of bytes. One is hopeless as the last step if it takes a group from a place
/// where no single move can put what is wanted of that group.
void PermutationSearch::markHopeless(Bytes demand, unsigned groupSize,
                                     llvm::MutableArrayRef<uint64_t> hopeless) const {
  for (unsigned group = 0; group < bytes_; group += groupSize) {
    Demand wanted, moved;
    llvm::copy_if(demand, std::back_inserter(wanted),
                  [&](WantedByte each) { return each.byte - group < groupSize; });
    for (unsigned place = 0; place < bytes_ && wanted.size() > 1; place += groupSize) {
      std::optional<bool> isPossible;
      for (const unsigned input : {place, place + bytes_}) {
        const auto rowFor = [&](WantedByte each) {
          return rowOf(each.byte, SpecialRowCount + input + each.byte - group);
        };
        uint64_t words = ~uint64_t{0};
        for (const WantedByte each : wanted)
          words &= summaries_[rowFor(each)];
        for (; words != 0 && isPossible != true; words &= words - 1)
          for (size_t word = std::countr_zero(words); word < words_; word += 64) {
            uint64_t taking = ~hopeless[word];
            for (const WantedByte each : wanted)
              taking &= rows_[word * summaries_.size() + rowFor(each)];
            if (taking != 0 && !isPossible) {
              moved = wanted;
              for (WantedByte &each : moved)
                each.byte += place - group;
              isPossible = findMove(moved).has_value();
            }
            hopeless[word] |= isPossible == false ? taking : 0;
          }
      }
    }
  }
}

std::optional<PermutationSearch::Plan> PermutationSearch::search(Bytes demand) {
  if (const auto move = findMove(demand))
    return Plan{noEntry, {*move}};
  if (rows_.empty())
    fillRows();
  // A quarter of the bytes is enough to reject most entries.
  const Bytes sample = demand.take_front(bytes_ / 4);
  std::optional<Plan> best;
  unsigned bestCost = ~0U;
  llvm::SmallVector<uint64_t, 64> hopeless(words_);
  for (const unsigned groupSize : {8, 4, 2})
    if (bytes_ % groupSize == 0)
      markHopeless(demand, groupSize, hopeless);
  for (const auto [position, entry] : llvm::enumerate(entries_)) {
    if ((hopeless[position / 64] >> position % 64 & 1) != 0)
      continue;
    if (best && costOf(entry) + costOf(entries_.front()) >= bestCost)
      break;
    const auto plan = endWith(entry, sample) ? endWith(entry, demand) : std::nullopt;
    if (!plan)
      continue;
    if (const unsigned cost = costOf(entry) + costOf(plan->inputs[0].entry) + costOf(plan->inputs[1].entry);
        cost < bestCost) {
      bestCost = cost;
      best = plan;
    }
  }
  return best;
}

std::optional<PermutationSearch::Plan> PermutationSearch::find(const ByteMask &mask, unsigned mostSteps) {
  // Filling the rows costs about as much as this many scans, so it waits until there have been that many.
  if (constexpr unsigned mostScans = 48; ++questions_ == mostScans && rows_.empty())
    fillRows();
  if (mostSteps == 1) {
    const std::optional<Move> move = findMove(demandOf(mask));
    return move ? std::optional(Plan{noEntry, {*move}}) : std::nullopt;
  }
  const auto [answer, isNew] = answers_.try_emplace(mask);
  if (isNew)
    answer->second = search(demandOf(mask));
  const std::optional<Plan> &plan = answer->second;
  const bool hasThree =
      plan && plan->entry != noEntry && plan->inputs[0].entry != noEntry && plan->inputs[1].entry != noEntry;
  return hasThree && mostSteps < 3 ? std::nullopt : plan;
}

} // namespace pleat::legalize

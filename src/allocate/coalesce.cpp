// Joins the two ends of each move in one bundle, the most frequent first, unless their live ranges overlap.
#include "allocate/live_ranges.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

namespace pleat {

Value LiveRanges::leaderOf(Value value) {
  while (const Value next = values_[value].leader) {
    if (const Value further = values_[next].leader)
      values_[value].leader = further;
    value = next;
  }
  return value;
}

void LiveRanges::tryToJoin(Value left, Value right) {
  Value large = leaderOf(left), small = leaderOf(right);
  if (large == small)
    return;
  if (values_[large].segments.count < values_[small].segments.count)
    std::swap(large, small);
  Range &into = values_[large].segments;
  const Range from = values_[small].segments;
  const auto kept = into.of(segments);
  auto next = kept.begin();
  // Joining moves the segments that come after the first new one.
  if (constexpr uint32_t few = 256;
      kept.size() > few && kept[kept.size() - few].start > segments[from.first].start) {
    if (budget_.isSpent())
      return;
    budget_.spend(
        (kept.end() - std::ranges::lower_bound(kept, segments[from.first].start, {}, &Segment::start)) / 64);
  }
  for (const Segment &segment : from.of(segments)) {
    next = std::upper_bound(next, kept.end(), segment.start,
                            [](Point start, const Segment &other) { return start < other.end; });
    if (next != kept.end() && next->start < segment.end)
      return;
  }

  const uint32_t total = into.count + from.count;
  if (total > capacities_[large]) {
    capacities_[large] = 2 * total;
    const auto first = static_cast<uint32_t>(segments.size());
    segments.resize(first + capacities_[large]);
    std::ranges::copy(into.of(segments), segments.begin() + first);
    into.first = first;
  }
  Segment *const first = &segments[into.first], *unmoved = first + into.count, *free = first + total;
  for (const Segment &added : std::views::reverse(from.of(segments))) {
    if (unmoved != first && unmoved[-1].start > added.start) {
      Segment *later = std::ranges::upper_bound(first, unmoved, added.start, {}, &Segment::start);
      free = std::copy_backward(later, std::exchange(unmoved, later), free);
    }
    *--free = added;
  }
  into.count = total;
  values_[small].leader = large;
}

void LiveRanges::coalesce() {
  budget_.start(numberCount());
  capacities_.assign(values_.size(), 0);
  std::ranges::sort(affinities_, [](const Affinity &left, const Affinity &right) {
    return std::tie(right.frequency, left.left, left.right) <
           std::tie(left.frequency, right.left, right.right);
  });
  for (const Affinity &affinity : affinities_)
    if (!isRematerializable(function_[affinity.right]))
      tryToJoin(affinity.left, affinity.right);

  bundles.clear();
  bundles.reserve(std::bit_ceil(defined_.size()));
  for (const Value value : defined_) {
    ValueFacts &facts = values_[value];
    if (facts.leader || facts.uses.empty())
      continue;
    const Node &node = function_[value];
    const uint8_t registerClass = facts.registerClass;
    const bool isUnused =
        capacities_[value] == 0 && facts.uses.count == 1 && uses[facts.uses.first].kind == Use::Kind::MovedTo;
    if (isUnused && !target_.registerClasses[registerClass].isStack)
      continue;
    facts.bundle = bundles.append(
        {facts.segments, facts.uses, node.type.bytes(), registerClass, isRematerializable(node)});
    if (capacities_[value] == 0)
      continue;
    // Each value's uses are in order, and its segments share them out.
    Bundle &bundle = bundles.back();
    bundle.uses = {static_cast<uint32_t>(uses.size()), 0};
    for (const Segment &segment : bundle.segments.of(segments)) {
      ValueFacts &member = values_[segment.value];
      member.bundle = facts.bundle;
      bundle.bytes = std::max(bundle.bytes, function_.typeOf(segment.value).bytes());
      for (; !member.uses.empty() && uses[member.uses.first].point < segment.end; --member.uses.count)
        uses.push_back(uses[member.uses.first++]);
    }
    bundle.uses.count = uses.size() - bundle.uses.first;
  }
}

} // namespace pleat

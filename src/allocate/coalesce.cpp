// Coalescing joins the two ends of each move in one bundle, unless their live ranges overlap. The most
// frequent moves go first. A bundle that gets one register then needs none of those moves.
//
//   b1(%i):                    %i and %next become one bundle, which saves the copy before the
//     %next = add %i, 1        two-address addition, and the copy on the edge.
//     jump b1(%next)
#include "allocate/live_ranges.h"

#include "ir/weight_order.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

namespace pleat {
namespace {

/// At most this many segments are shifted to make room for new ones. Otherwise the new ones go to a backlog.
constexpr size_t fewSegments = 256;

bool overlap(std::span<const Segment> many, std::span<const Segment> few) {
  auto next = many.begin();
  for (const Segment &segment : few) {
    next = std::upper_bound(next, many.end(), segment.start,
                            [](Point start, const Segment &other) { return start < other.end; });
    if (next != many.end() && next->start < segment.end)
      return true;
  }
  return false;
}

/// Merges `added` into the `count` sorted segments at `first`, which have room for them at their end. Returns
/// how many of the old segments had to be shifted.
size_t mergeInto(Segment *first, size_t count, std::span<const Segment> added) {
  Segment *unmoved = first + count, *free = unmoved + added.size();
  for (const Segment &segment : std::views::reverse(added)) {
    if (unmoved != first && unmoved[-1].start > segment.start) {
      Segment *later = std::ranges::upper_bound(first, unmoved, segment.start, {}, &Segment::start);
      free = std::copy_backward(later, std::exchange(unmoved, later), free);
    }
    *--free = segment;
  }
  return first + count - unmoved;
}

} // namespace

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
  if (values_[small].segments.count > fewSegments)
    addBacklog(small);
  const Range from = values_[small].segments;
  const std::span<const Segment> kept = values_[large].segments.of(segments), added = from.of(segments);
  if (overlap(kept, added))
    return;
  if (kept.size() > fewSegments) {
    Backlog &backlog = backlogs_[large.index];
    if (overlap(backlog.segments, added))
      return;
    if (kept[kept.size() - fewSegments].start > added.front().start) {
      if (budget_.isSpent())
        return;
      const size_t waiting = backlog.segments.size();
      backlog.segments.resize(waiting + added.size());
      backlog.movedCount += mergeInto(backlog.segments.data(), waiting, added);
      values_[small].leader = large;
      // Keeping the backlog sorted has by now cost as much as merging it will.
      if (backlog.movedCount > kept.size())
        addBacklog(large);
      return;
    }
  }
  reserveSegments(large, from.count);
  Range &into = values_[large].segments;
  mergeInto(&segments[into.first], into.count, from.of(segments));
  into.count += from.count;
  values_[small].leader = large;
}

/// Makes room for `count` more segments after the leader's own.
void LiveRanges::reserveSegments(Value leader, uint32_t count) {
  Range &own = values_[leader].segments;
  if (own.count + count <= capacities_[leader])
    return;
  capacities_[leader] = 2 * (own.count + count);
  const auto first = static_cast<uint32_t>(segments.size());
  segments.resize(first + capacities_[leader]);
  std::ranges::copy(own.of(segments), segments.begin() + first);
  own.first = first;
}

void LiveRanges::addBacklog(Value leader) {
  const auto found = backlogs_.find(leader.index);
  if (found == backlogs_.end() || found->second.segments.empty())
    return;
  const Backlog backlog = std::exchange(found->second, {});
  reserveSegments(leader, backlog.segments.size());
  Range &own = values_[leader].segments;
  budget_.spend((backlog.movedCount + mergeInto(&segments[own.first], own.count, backlog.segments)) / 64);
  own.count += backlog.segments.size();
}

void LiveRanges::coalesce() {
  budget_.start(numberCount());
  capacities_.assign(values_.size(), 0);
  // The values of a bundle share a spill slot, and the second return of setjmp may need one that seems dead.
  if (function_.attributes.callsReturnsTwice)
    affinities_.clear();
  std::erase_if(affinities_, [&](const Affinity &each) { return isRematerializable(function_[each.right]); });
  std::ranges::sort(affinities_, {}, [](const Affinity &each) {
    return heaviestFirst(each.frequency, each.left.index, each.right.index);
  });
  for (const Affinity &affinity : affinities_)
    tryToJoin(affinity.left, affinity.right);
  for (const auto &[leader, backlog] : backlogs_)
    addBacklog(Value(leader));
  backlogs_.clear();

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
    // The bundle's segments are sorted, and so are each value's uses. So taking the uses segment by segment
    // gives a sorted list.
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
    for (Use &use : bundle.uses.of(uses))
      use.staysInBundle = use.partner.isNode() && bundleOf(use.partner) == facts.bundle;
  }
}

} // namespace pleat

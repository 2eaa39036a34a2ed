#include "allocate/region.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace pleat {
namespace {

constexpr float impossible = -1e30F;
constexpr unsigned maxUpdatesPerJunction = 8;

} // namespace

void RegionPlanner::findJunctions() {
  junctionSets_.resize(2 * function_.order.size());
  std::iota(junctionSets_.begin(), junctionSets_.end(), 0);
  auto find = [&](uint32_t set) {
    while (junctionSets_[set] != set)
      set = junctionSets_[set] = junctionSets_[junctionSets_[set]];
    return set;
  };
  for (uint32_t position = 0; position < function_.order.size(); ++position)
    for (const EdgeId edge : function_.successors(function_.order[position]))
      junctionSets_[find(2 * flow_.position(function_[edge].to))] = find(2 * position + 1);
  for (uint32_t set = 0; set < junctionSets_.size(); ++set)
    junctionSets_[set] = find(set);
  junctionOfSet_.assign(junctionSets_.size(), none);
}

void RegionPlanner::startPiece(std::span<const Segment> segments, Range uses) {
  if (junctionSets_.empty())
    findJunctions();
  parts_.clear();
  approaches_.clear();
  junctions_.clear();
  touchedSets_.clear();
  auto junctionAt = [&](uint32_t side) {
    const uint32_t set = junctionSets_[side];
    if (junctionOfSet_[set] == none) {
      junctionOfSet_[set] = junctions_.size();
      junctions_.push_back({});
      touchedSets_.push_back(set);
    }
    return junctionOfSet_[set];
  };
  uint32_t nextUse = uses.first;
  for (size_t index = 0; index < segments.size(); ++index) {
    Point start = segments[index].start, end = segments[index].end;
    while (index + 1 < segments.size() && segments[index + 1].start == end)
      end = segments[++index].end;
    for (uint32_t block = ranges_.blockAt(start); start < end; start = ranges_.blockEnd(block++)) {
      BlockPart part{
          block, start, std::min(end, ranges_.blockEnd(block)), {nextUse, 0}, ranges_.frequency(block),
          none,  none};
      while (nextUse < uses.end() && ranges_.uses[nextUse].point < part.end)
        ++nextUse;
      part.uses.count = nextUse - part.uses.first;
      // A move on an edge from the bundle to itself is no reason for a register: both ends follow the
      // junction.
      auto isOnOwnEdge = [&](const Use &use) {
        return use.isMove() && use.staysInBundle &&
               (use.point == ranges_.blockStart(block) || use.point + 1 == ranges_.blockEnd(block));
      };
      for (; !part.uses.empty() && isOnOwnEdge(ranges_.uses[part.uses.first]); --part.uses.count)
        ++part.uses.first;
      while (!part.uses.empty() && isOnOwnEdge(ranges_.uses[part.uses.end() - 1]))
        --part.uses.count;
      if (start == ranges_.blockStart(block))
        part.entry = junctionAt(2 * block);
      if (part.end == ranges_.blockEnd(block))
        part.exit = junctionAt(2 * block + 1);
      appendInPlace(parts_, part);
      if (!part.uses.empty() && part.entry != none)
        approaches_.push_back({{start, ranges_.uses[part.uses.first].end(), {}}, part.frequency});
      if (!part.uses.empty() && part.exit != none)
        approaches_.push_back({{ranges_.uses[part.uses.end() - 1].first(), part.end, {}}, part.frequency});
      if (part.uses.count > 1 && part.entry != none && part.exit != none)
        approaches_.push_back({{start, part.end, {}}, part.frequency});
    }
  }
  for (const uint32_t set : touchedSets_)
    junctionOfSet_[set] = none;

  auto isLink = [](const BlockPart &part) {
    return part.uses.empty() && part.entry != none && part.exit != none && part.entry != part.exit;
  };
  for (const BlockPart &part : parts_)
    if (isLink(part)) {
      ++junctions_[part.entry].links.count;
      ++junctions_[part.exit].links.count;
    }
  uint32_t linkCount = 0;
  for (Junction &junction : junctions_) {
    junction.links.first = linkCount;
    linkCount += std::exchange(junction.links.count, 0);
  }
  links_.resize(linkCount);
  for (uint32_t index = 0; index < parts_.size(); ++index)
    if (const BlockPart &part = parts_[index]; isLink(part)) {
      Range &fromEntry = junctions_[part.entry].links, &fromExit = junctions_[part.exit].links;
      links_[fromEntry.first + fromEntry.count++] = {part.exit, index};
      links_[fromExit.first + fromExit.count++] = {part.entry, index};
    }
  blocked_.resize(parts_.size());
}

float RegionPlanner::estimateGain(Register reg) const {
  float gain = 0;
  for (const Approach &approach : approaches_)
    gain += occupancy_.isFree(reg, {&approach.points, 1}) ? approach.frequency : 0;
  return gain;
}

/// Lets each junction follow its bias and its linked neighbours, until no answer changes.
void RegionPlanner::settleJunctions() {
  queue_.clear();
  for (uint32_t index = 0; index < junctions_.size(); ++index) {
    Junction &junction = junctions_[index];
    junction.answer = static_cast<int8_t>((junction.bias > 0) - (junction.bias < 0));
    junction.isQueued = !junction.links.empty();
    if (junction.isQueued)
      queue_.push_back(index);
  }
  const size_t limit = maxUpdatesPerJunction * junctions_.size();
  for (size_t next = 0; next < queue_.size() && next < limit; ++next) {
    Junction &junction = junctions_[queue_[next]];
    junction.isQueued = false;
    float force = junction.bias;
    for (const Link &link : junction.links.of(links_))
      if (blocked_[link.part].first == Occupancy::never)
        force += parts_[link.part].frequency * static_cast<float>(junctions_[link.junction].answer);
    const auto answer = static_cast<int8_t>((force > 0) - (force < 0));
    if (std::exchange(junction.answer, answer) == answer)
      continue;
    for (const Link &link : junction.links.of(links_))
      if (Junction &other = junctions_[link.junction];
          other.answer != answer && !std::exchange(other.isQueued, true))
        queue_.push_back(link.junction);
  }
}

inline RegionPlanner::Blocked RegionPlanner::blockedIn(const BlockPart &part, Register reg) const {
  const Point first = occupancy_.firstTaken(reg, part.start, part.end);
  return {first, first == Occupancy::never ? 0 : occupancy_.lastTaken(reg, first, part.end)};
}

float RegionPlanner::plan(Register reg, bool isRematerialized) {
  for (Junction &junction : junctions_)
    junction.bias = 0;
  // A rematerialized value leaves its register without a spill.
  const float storeCost = isRematerialized ? 0 : 1;
  // The pull on the entry's junction and on the exit's. A register that is taken at the very edge cannot be
  // had there.
  auto biasesOf = [&](const BlockPart &part, const Blocked &blocked) -> std::pair<float, float> {
    const float frequency = part.frequency;
    if (blocked.first == Occupancy::never)
      return part.uses.empty() ? std::pair(0.0F, 0.0F) : std::pair(frequency, frequency * storeCost);
    const bool servesFirst = !part.uses.empty() && ranges_.uses[part.uses.first].end() <= blocked.first;
    const bool servesLast = !part.uses.empty() && ranges_.uses[part.uses.end() - 1].first() > blocked.last;
    return {blocked.first < part.start + pointsPerInstruction ? impossible
            : servesFirst                                     ? frequency
                                                              : -frequency * storeCost,
            blocked.last >= part.end - pointsPerInstruction ? impossible
            : servesLast                                    ? frequency * storeCost
                                                            : -frequency};
  };
  for (size_t index = 0; index < parts_.size(); ++index) {
    const BlockPart &part = parts_[index];
    blocked_[index] = blockedIn(part, reg);
    const auto [onEntry, onExit] = biasesOf(part, blocked_[index]);
    if (part.entry != none)
      junctions_[part.entry].bias += onEntry;
    if (part.exit != none)
      junctions_[part.exit].bias += onExit;
  }
  settleJunctions();

  float gain = 0;
  for (const Junction &junction : junctions_)
    gain += junction.answer > 0 ? junction.bias : 0;
  for (size_t index = 0; index < parts_.size(); ++index) {
    BlockPart &part = parts_[index];
    part.enters = part.entry != none && junctions_[part.entry].answer > 0;
    part.leaves = part.exit != none && junctions_[part.exit].answer > 0;
    if (part.uses.empty() && blocked_[index].first == Occupancy::never && part.enters != part.leaves)
      gain -= part.frequency * (part.enters ? storeCost : 1);
    else if (part.uses.count > 1 && blocked_[index].first != Occupancy::never && part.enters && part.leaves)
      gain -= part.frequency; // It must give up the register between two of its uses.
  }
  return gain;
}

/// The segments of a block part that get the register: one from its start and one to its end. Either may be
/// empty.
std::array<Segment, 2> RegionPlanner::coveredSegments(const BlockPart &part, const Blocked &blocked) const {
  if (part.enters && part.leaves && blocked.first == Occupancy::never)
    return {{{part.start, part.end, {}}, {}}};
  const auto uses = part.uses.of(ranges_.uses);
  std::array<Segment, 2> covered = {};
  if (part.enters) {
    covered[0] = {part.start, part.start + pointsPerInstruction, {}};
    for (const Use &use : uses)
      if (use.end() <= blocked.first)
        covered[0].end = std::max(covered[0].end, use.end());
  }
  if (part.leaves) {
    covered[1] = {std::max(part.start, part.end - pointsPerInstruction), part.end, {}};
    const auto first = std::ranges::find_if(uses, [&](const Use &use) {
      return blocked.first == Occupancy::never || use.first() > blocked.last;
    });
    if (first != uses.end())
      covered[1].start = std::max(part.start, std::min(covered[1].start, first->first()));
  }
  return covered;
}

void RegionPlanner::keepPlan() {
  bestPlan_.clear();
  for (const BlockPart &part : parts_)
    bestPlan_.emplace_back(part.enters, part.leaves);
}

std::span<const Segment> RegionPlanner::keptRegion(Register reg) {
  region_.clear();
  for (size_t index = 0; index < parts_.size(); ++index) {
    BlockPart &part = parts_[index];
    std::tie(part.enters, part.leaves) = bestPlan_[index];
    if (!part.enters && !part.leaves)
      continue;
    for (const Segment &covered : coveredSegments(part, blockedIn(part, reg))) {
      if (covered.start == covered.end)
        continue;
      if (!region_.empty() && region_.back().end >= covered.start)
        region_.back().end = covered.end;
      else
        region_.push_back(covered);
    }
  }
  return region_;
}

} // namespace pleat

// Finds the region of the control flow graph in which a piece should have a register that is not free for
// all of it.
//
// The question is asked for each junction of edges: is the value in the register there? A block that uses
// the value pulls its junctions towards yes, and one in which the register is taken pushes them towards no,
// each by its frequency. A block that does neither links its two junctions, since a change of mind costs a
// move there. Each junction follows the sum of these forces until none changes. So loads and stores settle
// in the coldest blocks that lie between the uses and the obstacles.
#include "allocate/assign.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pleat {
namespace {

constexpr float impossible = -1e30F;
constexpr size_t maxPlans = 2;
constexpr unsigned maxUpdatesPerJunction = 8;
/// Saving and restoring a register that calls preserve, for each call of the function.
constexpr float firstUseCost = 1;

} // namespace

void Assigner::findJunctions() {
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

void Assigner::findStays(const Piece &piece) {
  if (junctionSets_.empty())
    findJunctions();
  stays_.clear();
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
  uint32_t nextUse = piece.uses.first;
  const auto segments = segmentsOf(piece);
  for (size_t index = 0; index < segments.size(); ++index) {
    Point start = segments[index].start, end = segments[index].end;
    while (index + 1 < segments.size() && segments[index + 1].start == end)
      end = segments[++index].end;
    for (uint32_t block = ranges_.blockAt(start); start < end; start = ranges_.blockEnd(block++)) {
      Stay stay{block, start, std::min(end, ranges_.blockEnd(block)), {nextUse, 0}, ranges_.frequency(block),
                none,  none};
      while (nextUse < piece.uses.end() && ranges_.uses[nextUse].point < stay.end)
        ++nextUse;
      stay.uses.count = nextUse - stay.uses.first;
      // Moves on edges within the bundle take care of themselves, if the junction agrees.
      auto isOnOwnEdge = [&](const Use &use) {
        return use.isMove() && use.staysInBundle &&
               (use.point == ranges_.blockStart(block) || use.point + 1 == ranges_.blockEnd(block));
      };
      for (; !stay.uses.empty() && isOnOwnEdge(ranges_.uses[stay.uses.first]); --stay.uses.count)
        ++stay.uses.first;
      while (!stay.uses.empty() && isOnOwnEdge(ranges_.uses[stay.uses.end() - 1]))
        --stay.uses.count;
      if (start == ranges_.blockStart(block))
        stay.entry = junctionAt(2 * block);
      if (stay.end == ranges_.blockEnd(block))
        stay.exit = junctionAt(2 * block + 1);
      stays_.push_back(stay);
      if (!stay.uses.empty() && stay.entry != none)
        approaches_.push_back({{start, ranges_.uses[stay.uses.first].end(), {}}, stay.frequency});
      if (!stay.uses.empty() && stay.exit != none)
        approaches_.push_back({{ranges_.uses[stay.uses.end() - 1].first(), stay.end, {}}, stay.frequency});
      if (stay.uses.count > 1 && stay.entry != none && stay.exit != none)
        approaches_.push_back({{start, stay.end, {}}, stay.frequency});
    }
  }
  for (const uint32_t set : touchedSets_)
    junctionOfSet_[set] = none;

  auto isLink = [](const Stay &stay) {
    return stay.uses.empty() && stay.entry != none && stay.exit != none && stay.entry != stay.exit;
  };
  for (const Stay &stay : stays_)
    if (isLink(stay)) {
      ++junctions_[stay.entry].links.count;
      ++junctions_[stay.exit].links.count;
    }
  uint32_t linkCount = 0;
  for (Junction &junction : junctions_) {
    junction.links.first = linkCount;
    linkCount += std::exchange(junction.links.count, 0);
  }
  links_.resize(linkCount);
  for (uint32_t index = 0; index < stays_.size(); ++index)
    if (const Stay &stay = stays_[index]; isLink(stay)) {
      Range &fromEntry = junctions_[stay.entry].links, &fromExit = junctions_[stay.exit].links;
      links_[fromEntry.first + fromEntry.count++] = {stay.exit, index};
      links_[fromExit.first + fromExit.count++] = {stay.entry, index};
    }
  blocked_.resize(stays_.size());
}

/// A quick guess, from the blocks with uses alone.
float Assigner::estimateGain(Register reg) {
  float gain = 0;
  for (const Approach &approach : approaches_)
    gain += occupancy_.isFree(reg, {&approach.points, 1}) ? approach.frequency : 0;
  return gain;
}

void Assigner::settleJunctions() {
  queue_.clear();
  for (uint32_t index = 0; index < junctions_.size(); ++index) {
    Junction &junction = junctions_[index];
    junction.state = static_cast<int8_t>((junction.bias > 0) - (junction.bias < 0));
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
      if (blocked_[link.stay].first == Occupancy::never)
        force += stays_[link.stay].frequency * static_cast<float>(junctions_[link.junction].state);
    const auto state = static_cast<int8_t>((force > 0) - (force < 0));
    if (std::exchange(junction.state, state) == state)
      continue;
    for (const Link &link : junction.links.of(links_))
      if (Junction &other = junctions_[link.junction];
          other.state != state && !std::exchange(other.isQueued, true))
        queue_.push_back(link.junction);
  }
}

/// Sets each stay's `enters` and `leaves`, and gives the frequency of the moves that this saves.
float Assigner::planRegion(Register reg, bool isRemade) {
  for (Junction &junction : junctions_)
    junction.bias = 0;
  // To leave the register costs a constant nothing.
  const float storeCost = isRemade ? 0 : 1;
  auto biasesOf = [&](const Stay &stay, const Blocked &blocked) -> std::pair<float, float> {
    const float frequency = stay.frequency;
    if (blocked.first == Occupancy::never)
      return stay.uses.empty() ? std::pair(0.0F, 0.0F) : std::pair(frequency, frequency * storeCost);
    const bool servesFirst = !stay.uses.empty() && ranges_.uses[stay.uses.first].end() <= blocked.first;
    const bool servesLast = !stay.uses.empty() && ranges_.uses[stay.uses.end() - 1].first() > blocked.last;
    return {blocked.first < stay.start + pointsPerInstruction ? impossible
            : servesFirst                                     ? frequency
                                                              : -frequency * storeCost,
            blocked.last >= stay.end - pointsPerInstruction ? impossible
            : servesLast                                    ? frequency * storeCost
                                                            : -frequency};
  };
  for (size_t index = 0; index < stays_.size(); ++index) {
    const Stay &stay = stays_[index];
    Blocked &blocked = blocked_[index];
    blocked.first = occupancy_.firstTaken(reg, stay.start, stay.end);
    if (blocked.first != Occupancy::never)
      blocked.last = occupancy_.lastTaken(reg, blocked.first, stay.end);
    const auto [onEntry, onExit] = biasesOf(stay, blocked);
    if (stay.entry != none)
      junctions_[stay.entry].bias += onEntry;
    if (stay.exit != none)
      junctions_[stay.exit].bias += onExit;
  }
  settleJunctions();

  float gain = 0;
  for (const Junction &junction : junctions_)
    gain += junction.state > 0 ? junction.bias : 0;
  for (size_t index = 0; index < stays_.size(); ++index) {
    Stay &stay = stays_[index];
    stay.enters = stay.entry != none && junctions_[stay.entry].state > 0;
    stay.leaves = stay.exit != none && junctions_[stay.exit].state > 0;
    if (stay.uses.empty() && blocked_[index].first == Occupancy::never && stay.enters != stay.leaves)
      gain -= stay.frequency * (stay.enters ? storeCost : 1);
    else if (stay.uses.count > 1 && blocked_[index].first != Occupancy::never && stay.enters && stay.leaves)
      gain -= stay.frequency; // It must make way between two of its uses.
  }
  return gain;
}

/// The parts of a stay that get the register: one from its start and one to its end. Either may be empty.
std::array<Segment, 2> Assigner::coveredParts(const Stay &stay, const Blocked &blocked) const {
  if (stay.enters && stay.leaves && blocked.first == Occupancy::never)
    return {{{stay.start, stay.end, {}}, {}}};
  const auto uses = stay.uses.of(ranges_.uses);
  std::array<Segment, 2> parts = {};
  if (stay.enters) {
    parts[0] = {stay.start, stay.start + pointsPerInstruction, {}};
    for (const Use &use : uses)
      if (use.end() <= blocked.first)
        parts[0].end = std::max(parts[0].end, use.end());
  }
  if (stay.leaves) {
    parts[1] = {std::max(stay.start, stay.end - pointsPerInstruction), stay.end, {}};
    const auto first = std::ranges::find_if(uses, [&](const Use &use) {
      return blocked.first == Occupancy::never || use.first() > blocked.last;
    });
    if (first != uses.end())
      parts[1].start = std::max(stay.start, std::min(parts[1].start, first->first()));
  }
  return parts;
}

/// Makes one piece of the planned region, with the register, and another of the rest.
void Assigner::carveRegion(PieceId id, Register reg) {
  const Piece piece = pieces[id];
  parts_.clear();
  for (const Stay &stay : stays_) {
    if (!stay.enters && !stay.leaves)
      continue;
    Blocked blocked{occupancy_.firstTaken(reg, stay.start, stay.end), 0};
    if (blocked.first != Occupancy::never)
      blocked.last = occupancy_.lastTaken(reg, blocked.first, stay.end);
    for (const Segment &part : coveredParts(stay, blocked)) {
      if (part.start == part.end)
        continue;
      if (!parts_.empty() && parts_.back().end >= part.start)
        parts_.back().end = part.end;
      else
        parts_.push_back(part);
    }
  }

  std::vector<Segment> &segments = ranges_.segments;
  Range inside{static_cast<uint32_t>(segments.size()), 0};
  outside_.clear();
  auto part = parts_.begin();
  for (uint32_t index = piece.segments.first; index < piece.segments.end(); ++index)
    for (Segment rest = segments[index]; rest.start < rest.end;) {
      while (part != parts_.end() && part->end <= rest.start)
        ++part;
      const bool isInside = part != parts_.end() && part->start <= rest.start;
      const Point end =
          part == parts_.end() ? rest.end : std::min(rest.end, isInside ? part->end : part->start);
      // A value can only enter a register between instructions, or where it is defined.
      const bool isDefinition = rest.start == ranges_.definitionOf(rest.value);
      const Point start = isDefinition ? rest.start : nextReadPoint(rest.start - 1);
      if (start < end)
        (isInside ? segments : outside_).push_back({start, end, rest.value});
      rest.start = end;
    }
  inside.count = segments.size() - inside.first;
  const Range outside{inside.end(), static_cast<uint32_t>(outside_.size())};
  segments.insert(segments.end(), outside_.begin(), outside_.end());

  std::vector<Use> &uses = ranges_.uses;
  Range usesInside{static_cast<uint32_t>(uses.size()), 0};
  usesOutside_.clear();
  auto left = outside_.begin();
  part = parts_.begin();
  for (uint32_t index = piece.uses.first; index < piece.uses.end(); ++index) {
    const Use use = uses[index];
    while (part != parts_.end() && part->end <= use.point)
      ++part;
    while (left != outside_.end() && left->end <= use.point)
      ++left;
    if (part != parts_.end() && part->start <= use.point)
      uses.push_back(use);
    else if (left != outside_.end() && left->start <= use.point)
      usesOutside_.push_back(use);
  }
  usesInside.count = uses.size() - usesInside.first;
  const Range usesOutside{usesInside.end(), static_cast<uint32_t>(usesOutside_.size())};
  uses.insert(uses.end(), usesOutside_.begin(), usesOutside_.end());

  assign(addPiece(piece.bundle, inside, usesInside, piece.splits + 1), reg);
  if (!usesOutside.empty())
    postpone(addPiece(piece.bundle, outside, usesOutside, piece.splits + 1));
}

bool Assigner::splitAroundRegion(PieceId id) {
  const Piece piece = pieces[id];
  findStays(piece);
  gatherHints(piece);
  std::array<Hint, maxPlans> candidates = {};
  auto extraFor = [&](Register reg) {
    const auto hint = std::ranges::find(hints_, reg, &Hint::reg);
    return (hint != hints_.end() ? hint->frequency * 0.01F : 0) - (paidFor.contains(reg) ? 0 : firstUseCost);
  };
  for (const Register reg : registersFor(piece)) {
    Hint candidate{reg, estimateGain(reg) + extraFor(reg)};
    for (Hint &kept : candidates)
      if (candidate.frequency > kept.frequency)
        std::swap(candidate, kept);
  }
  Register best = Register::None;
  float bestGain = 0;
  for (const Hint &candidate : candidates) {
    if (candidate.frequency <= bestGain)
      break;
    const float saved = planRegion(candidate.reg, ranges_.bundles[piece.bundle].isRemade);
    if (saved <= 0 || saved + extraFor(candidate.reg) <= bestGain)
      continue;
    best = candidate.reg;
    bestGain = saved + extraFor(best);
    bestPlan_.clear();
    for (const Stay &stay : stays_)
      bestPlan_.push_back(stay.enters | stay.leaves << 1);
  }
  if (best == Register::None)
    return false;
  for (size_t index = 0; index < stays_.size(); ++index) {
    stays_[index].enters = (bestPlan_[index] & 1) != 0;
    stays_[index].leaves = (bestPlan_[index] & 2) != 0;
  }
  carveRegion(id, best);
  return true;
}

} // namespace pleat

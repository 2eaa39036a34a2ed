// Splits a piece that gets no register as a whole: around a region, into blocks, into runs of uses, and at
// last into single uses. assign.h says how these steps follow each other.
#include "allocate/assign.h"
#include "allocate/folds.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr uint8_t maxRegionSplits = 4;
/// A region is planned in full for only this many registers, those with the best estimates.
constexpr size_t maxPlans = 2;
/// The frequency of saving and restoring a callee-saved register: once for each call of the function.
constexpr float firstUseCost = 1;
/// As Piece::splits, this marks a run of uses, which can only be split into single uses.
constexpr uint8_t splitIntoRunsAlready = 0xff;

} // namespace

void Assigner::split(PieceId id) {
  const Piece piece = pieces[id];
  if (registersFor(piece).empty() && !ranges_.areInexact() && splitWhereUsesDiffer(piece))
    return;
  if (piece.splits == splitIntoRunsAlready)
    spillUses(piece.bundle, piece.uses);
  else if (isLocal(piece))
    splitIntoRuns(piece);
  else if (piece.splits >= maxRegionSplits || !options_.optimizes() || ranges_.areInexact() ||
           budget_.isSpent() || !splitAroundRegion(id))
    splitIntoBlocks(piece);
}

/// Cuts a piece whose uses take no register in common into adjacent pieces whose uses do. Each cut goes next
/// to one of the two uses that it parts, in the colder block. False if there is no place for one.
bool Assigner::splitWhereUsesDiffer(const Piece &piece) {
  const RegisterSet usable = choices_[ranges_.bundles[piece.bundle].registerClass].registers;
  const auto frequencyAt = [&](Point point) { return ranges_.frequency(ranges_.blockAt(point)); };
  llvm::SmallVector<Point, 4> cuts;
  RegisterSet common = usable;
  uint32_t previous = 0;
  for (const Use &use : usesOf(piece)) {
    const RegisterSet taken = use.isMove() ? usable : registersTakenBy(use) & usable;
    if (taken == usable)
      continue;
    const uint32_t number = numberAt(use.point);
    if ((common & taken).empty() && previous != 0 && previous != number) {
      const Point early = readPoint(previous + 1), late = readPoint(number);
      cuts.push_back(frequencyAt(early) < frequencyAt(late) ? early : late);
      common = usable;
    }
    common = common & taken;
    previous = number;
  }
  if (cuts.empty())
    return false;
  cuts.push_back(Occupancy::never);
  Point start = 0;
  uint32_t nextSegment = piece.segments.first, nextUse = piece.uses.first;
  for (const Point end : cuts) {
    Range segments{static_cast<uint32_t>(ranges_.segments.size()), 0}, uses{nextUse, 0};
    for (; nextSegment < piece.segments.end() && ranges_.segments[nextSegment].start < end; ++nextSegment) {
      const Segment segment = ranges_.segments[nextSegment];
      ranges_.segments.push_back({std::max(segment.start, start), std::min(segment.end, end), segment.value});
      ++segments.count;
      if (segment.end > end)
        break;
    }
    for (; nextUse < piece.uses.end() && ranges_.uses[nextUse].point < end; ++nextUse)
      ++uses.count;
    postpone(addPiece(piece.bundle, segments, uses, piece.splits));
    start = end;
  }
  return true;
}

/// Makes one piece of the planned region, which gets the register, and another of the rest, which waits.
void Assigner::carveRegion(PieceId id, Register reg) {
  const Piece piece = pieces[id];
  const std::span<const Segment> region = planner_.keptRegion(reg);
  std::vector<Segment> &segments = ranges_.segments;
  Range inside{static_cast<uint32_t>(segments.size()), 0};
  outside_.clear();
  auto part = region.begin();
  for (uint32_t index = piece.segments.first; index < piece.segments.end(); ++index)
    for (Segment rest = segments[index]; rest.start < rest.end;) {
      while (part != region.end() && part->end <= rest.start)
        ++part;
      const bool isInside = part != region.end() && part->start <= rest.start;
      const Point end =
          part == region.end() ? rest.end : std::min(rest.end, isInside ? part->end : part->start);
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
  part = region.begin();
  for (uint32_t index = piece.uses.first; index < piece.uses.end(); ++index) {
    const Use use = uses[index];
    while (part != region.end() && part->end <= use.point)
      ++part;
    while (left != outside_.end() && left->end <= use.point)
      ++left;
    if (part != region.end() && part->start <= use.point)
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

/// False if no register has a region that would save anything.
bool Assigner::splitAroundRegion(PieceId id) {
  const Piece piece = pieces[id];
  planner_.startPiece(segmentsOf(piece), piece.uses);
  gatherHints(piece);
  std::array<Hint, maxPlans> candidates = {};
  auto extraFor = [&](Register reg) {
    const auto hint = std::ranges::find(hints_, reg, &Hint::reg);
    return (hint != hints_.end() ? hint->frequency * 0.01F : 0) - (paidFor.contains(reg) ? 0 : firstUseCost);
  };
  for (const Register reg : registersFor(piece)) {
    Hint candidate{reg, planner_.estimateGain(reg) + extraFor(reg)};
    for (Hint &kept : candidates)
      if (candidate.frequency > kept.frequency)
        std::swap(candidate, kept);
  }
  Register best = Register::None;
  float bestGain = 0;
  for (const Hint &candidate : candidates) {
    if (candidate.frequency <= bestGain)
      break;
    const float saved = planner_.plan(candidate.reg, ranges_.bundles[piece.bundle].isRematerialized);
    if (saved <= 0 || saved + extraFor(candidate.reg) <= bestGain)
      continue;
    best = candidate.reg;
    bestGain = saved + extraFor(best);
    planner_.keepPlan();
  }
  if (best == Register::None)
    return false;
  carveRegion(id, best);
  return true;
}

/// Adds the part of the piece that reaches from the first of these uses to the last, as a new piece.
PieceId Assigner::addSpan(const Piece &piece, Range uses, uint8_t splits) {
  const Point start = ranges_.uses[uses.first].first();
  Point end = 0;
  for (const Use &use : uses.of(ranges_.uses))
    end = std::max(end, use.end());
  Range segments{static_cast<uint32_t>(ranges_.segments.size()), 0};
  const auto all = segmentsOf(piece);
  auto index = static_cast<uint32_t>(std::ranges::upper_bound(all, start, {}, &Segment::end) - all.begin());
  for (; index < piece.segments.count; ++index, ++segments.count) {
    const Segment segment = ranges_.segments[piece.segments.first + index];
    if (segment.start >= end)
      break;
    ranges_.segments.push_back({std::max(segment.start, start), std::min(segment.end, end), segment.value});
  }
  return addPiece(piece.bundle, segments, uses, splits);
}

void Assigner::splitIntoBlocks(const Piece &piece) {
  for (uint32_t first = piece.uses.first, end = first; first < piece.uses.end(); first = end) {
    const Point blockEnd = ranges_.blockEnd(ranges_.blockAt(ranges_.uses[first].point));
    bool needsRegister = false;
    for (; end < piece.uses.end() && ranges_.uses[end].point < blockEnd; ++end)
      needsRegister |= !ranges_.uses[end].isMove();
    if (!needsRegister)
      continue;
    if (end - first == 1)
      spillUses(piece.bundle, {first, 1});
    else
      postpone(addSpan(piece, {first, end - first}, piece.splits));
  }
}

/// Splits a piece within one block. From each use on, it takes the longest run of uses for which some
/// register is free.
void Assigner::splitIntoRuns(const Piece &piece) {
  if (piece.uses.empty())
    return;
  const Point pieceEnd = segmentsOf(piece).back().end;
  constexpr Point horizon = 4096;
  for (uint32_t first = piece.uses.first, end = first; first < piece.uses.end(); first = end) {
    const Point start = ranges_.uses[first].first();
    const Point limit = std::min(pieceEnd, start + horizon);
    Point reach = start;
    for (const Register reg : registersFor(piece))
      if (paidFor.contains(reg))
        reach = std::max(reach, std::min(limit, occupancy_.firstTaken(reg, start, limit)));
    // The uses of one instruction stay together.
    const uint32_t number = numberAt(start);
    bool fits = true;
    for (; end < piece.uses.end() && numberAt(ranges_.uses[end].point) == number; ++end)
      fits &= ranges_.uses[end].end() <= reach;
    const uint32_t firstGroupEnd = end;
    while (fits && end < piece.uses.end() && ranges_.uses[end].end() <= reach)
      ++end;
    while (end > firstGroupEnd && end < piece.uses.end() &&
           numberAt(ranges_.uses[end].point) == numberAt(ranges_.uses[end - 1].point))
      --end;
    const Range run{first, end - first};
    const auto uses = run.of(ranges_.uses);
    if (!fits || run.count == 1 || std::ranges::all_of(uses, &Use::isMove)) {
      spillUses(piece.bundle, run);
    } else if (const PieceId id = addSpan(piece, run, splitIntoRunsAlready); !tryAssign(id)) {
      spillUses(piece.bundle, run);
    }
  }
}

/// Swaps the use with another input, if only that input's slot can be folded. Neither may be tied or fixed.
bool Assigner::commuteToFold(Value instruction, const Use &use, bool isRematerialized) {
  Node &node = function_[instruction];
  const Form &form = target_.form(node.op);
  const auto slots = form.slots.of(target_.slots);
  const auto exchange = [&](Op op, unsigned first, unsigned second) {
    const auto isFree = [&](unsigned slot) {
      return slots[slot].role == Slot::Role::Input && !slots[slot].isPinned();
    };
    if ((use.slot != first && use.slot != second) || !isFree(first) || !isFree(second) ||
        !findFold(target_, function_, op, first ^ second ^ use.slot, use.value, isRematerialized))
      return false;
    std::swap(function_.operands(instruction)[first], function_.operands(instruction)[second]);
    node.op = op;
    return true;
  };
  const auto operands = form.operands.of(target_.operands);
  return (form.commutes[0] != noIndex && exchange(node.op, form.commutes[0], form.commutes[1])) ||
         std::ranges::any_of(form.variants.of(target_.variants), [&](const Variant &variant) {
           return variant.sources[0] == 0 &&
                  exchange(variant.form, operands[1].inputSlot, operands[2].inputSlot);
         });
}

/// Whether the use can work on memory. An instruction has at most one folded operand.
bool Assigner::tryFold(const Use &use, BundleId bundle) {
  const uint32_t number = numberAt(use.point);
  const Value instruction = ranges_.instruction(number);
  const Op op = function_[instruction].op;
  // A tied output can be folded only together with its input, so the two must share a spill slot.
  if (isGeneric(op) || isFolded_[number] || (use.partner && ranges_.bundleOf(use.partner) != bundle))
    return false;
  const auto operands = function_.operands(instruction).first(target_.form(op).slots.count);
  if (std::ranges::count(operands, use.partner ? use.partner : use.value) != 1)
    return false;
  const bool isRematerialized = ranges_.bundles[bundle].isRematerialized;
  isFolded_[number] = findFold(target_, function_, op, use.slot, use.value, isRematerialized) ||
                      commuteToFold(instruction, use, isRematerialized);
  return isFolded_[number];
}

/// Leaves the value in memory. A use that cannot be folded gets a register for its own instruction alone.
void Assigner::spillUses(BundleId bundle, Range uses) {
  Point covered = 0;
  for (uint32_t index = uses.first; index < uses.end(); ++index) {
    const Use use = ranges_.uses[index];
    if (use.isMove() || use.point < covered || (use.defines() && ranges_.bundles[bundle].isRematerialized) ||
        tryFold(use, bundle))
      continue;
    covered = use.end();
    ranges_.segments.push_back({use.point, covered, use.value});
    const PieceId id =
        addPiece(bundle, {static_cast<uint32_t>(ranges_.segments.size() - 1), 1}, {index, 1}, 0);
    pieces[id].isMinimal = true;
    tryAssign(id);
  }
}

} // namespace pleat

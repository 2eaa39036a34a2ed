// Breaks up a piece that gets no register as a whole.
#include "allocate/assign.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr uint8_t maxRegionSplits = 4;
/// A piece with this count is a run of uses, and can only fall apart into single ones.
constexpr uint8_t splitIntoRunsAlready = 0xff;

} // namespace

void Assigner::split(PieceId id) {
  const Piece piece = pieces[id];
  if (piece.splits == splitIntoRunsAlready)
    spillUses(piece.bundle, piece.uses);
  else if (isLocal(piece))
    splitIntoRuns(piece);
  else if (piece.splits >= maxRegionSplits || !options_.optimizes() || ranges_.areInexact() ||
           budget_.isSpent() || !splitAroundRegion(id))
    splitIntoBlocks(piece);
}

/// The part of the piece from the first of these uses to the last.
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

/// From each use on, takes the register that stays free for the most uses.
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
    } else if (const PieceId id = addSpan(piece, run, splitIntoRunsAlready); !place(id)) {
      spillUses(piece.bundle, run);
    }
  }
}

/// Exchanges two inputs that are in no particular register, if the other's place has a fold.
bool Assigner::commuteToFold(Value instruction, const Use &use, bool isRemade) {
  Node &node = function_[instruction];
  const Form &form = target_.form(node.op);
  const auto slots = form.slots.of(target_.slots);
  const auto exchange = [&](Op op, unsigned first, unsigned second) {
    const auto isFree = [&](unsigned slot) {
      return slots[slot].role == Slot::Role::Input && slots[slot].fixed == Register::None;
    };
    if ((use.slot != first && use.slot != second) || !isFree(first) || !isFree(second) ||
        !findFold(target_, function_, op, first ^ second ^ use.slot, use.value, isRemade))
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

bool Assigner::tryFold(const Use &use, BundleId bundle) {
  const uint32_t number = numberAt(use.point);
  const Value instruction = ranges_.instruction(number);
  const Op op = function_[instruction].op;
  // A tied output works on its input's slot.
  if (isGeneric(op) || isFolded_[number] || (use.partner && ranges_.bundleOf(use.partner) != bundle))
    return false;
  const auto operands = function_.operands(instruction).first(target_.form(op).slots.count);
  if (std::ranges::count(operands, use.partner ? use.partner : use.value) != 1)
    return false;
  const bool isRemade = ranges_.bundles[bundle].isRemade;
  isFolded_[number] = findFold(target_, function_, op, use.slot, use.value, isRemade) ||
                      commuteToFold(instruction, use, isRemade);
  return isFolded_[number];
}

void Assigner::spillUses(BundleId bundle, Range uses) {
  Point covered = 0;
  for (uint32_t index = uses.first; index < uses.end(); ++index) {
    const Use use = ranges_.uses[index];
    if (use.isMove() || use.point < covered || (use.defines() && ranges_.bundles[bundle].isRemade) ||
        tryFold(use, bundle))
      continue;
    covered = use.end();
    ranges_.segments.push_back({use.point, covered, use.value});
    const PieceId id =
        addPiece(bundle, {static_cast<uint32_t>(ranges_.segments.size() - 1), 1}, {index, 1}, 0);
    pieces[id].isMinimal = true;
    place(id);
  }
}

} // namespace pleat

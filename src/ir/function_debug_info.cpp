#include "ir/function_debug_info.h"

#include <algorithm>

namespace pleat {

DebugTermId FunctionDebugInfo::literal(std::span<const uint8_t> contents) {
  bytes.insert(bytes.end(), contents.begin(), contents.end());
  return terms.append({.kind = DebugTerm::Kind::Bytes,
                       .bits = static_cast<uint32_t>(8 * contents.size()),
                       .immediate = static_cast<int64_t>(bytes.size() - contents.size())});
}

bool FunctionDebugInfo::areAlike(DebugTermId one, DebugTermId other) const {
  if (one == other || !one || !other)
    return one == other;
  const DebugTerm &left = terms[one], &right = terms[other];
  // After selection, terms are too deep to be worth following.
  return left.kind == right.kind && left.kind != DebugTerm::Kind::Either && left.bits == right.bits &&
         left.op == right.op && left.immediate == right.immediate && areAlike(left.first, right.first) &&
         areAlike(left.second, right.second);
}

bool FunctionDebugInfo::areAlike(uint32_t meaning, uint32_t other) const {
  const Meaning &left = meanings[meaning], &right = meanings[other];
  return meaning == other || (left.isAddress == right.isAddress && left.offset == right.offset &&
                              areAlike(left.term, right.term));
}

/// Below the two points' common ancestor, it adds a point for each piece that either has changed.
uint32_t FunctionDebugInfo::commonPoint(uint32_t one, uint32_t other) {
  constexpr unsigned maxDistance = 48;
  struct Change {
    uint32_t piece;
    std::array<uint32_t, 2> latest; ///< On each side, or 0.
    uint32_t overridden;
  };
  llvm::SmallVector<Change, 8> changes;
  std::array sides{one, other};
  for (unsigned steps = 0; sides[0] != sides[1]; ++steps) {
    if (steps == maxDistance)
      return 0;
    const unsigned side = sides[0] > sides[1] ? 0 : 1;
    const Point &point = points[sides[side]];
    Change *change = std::ranges::find(changes, point.piece, &Change::piece);
    if (change == changes.end())
      change = &changes.emplace_back(Change{point.piece, {}, 0});
    if (change->latest[side] == 0)
      change->latest[side] = sides[side];
    change->overridden = point.overridden;
    sides[side] = point.parent;
  }
  uint32_t common = sides[0];
  for (const Change &change : changes) {
    const auto meaningOn = [&](unsigned side) {
      const uint32_t point = change.latest[side] != 0 ? change.latest[side] : change.overridden;
      return point != 0 ? points[point].meaning : pieces[change.piece].meaning;
    };
    points.push_back(
        {common, change.piece, areAlike(meaningOn(0), meaningOn(1)) ? meaningOn(0) : 0, change.overridden});
    common = points.size() - 1;
  }
  return common;
}

uint32_t FunctionDebugInfo::commonLocation(uint32_t one, uint32_t other) {
  if (one == other || one == 0 || other == 0)
    return one == other ? one : 0;
  Location common = locations[one], second = locations[other];
  if (common.scope != second.scope || common.file != second.file || common.line != second.line)
    common.line = 0;
  if (common.line == 0 || common.column != second.column)
    common.column = 0;
  while (common.scope != second.scope) {
    uint32_t &deeper = common.scope > second.scope ? common.scope : second.scope;
    deeper = scopes[deeper].parent;
  }
  // Neighbouring instructions mostly have the same point.
  if (const std::pair given{common.point, second.point}; std::exchange(lastGiven_, given) != given)
    lastCommon_ = commonPoint(common.point, second.point);
  common.point = lastCommon_;
  locations.push_back(common);
  return locations.size() - 1;
}

} // namespace pleat

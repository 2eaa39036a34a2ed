#include "allocate/resolve.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

constexpr size_t maxSharedSlots = 48;
/// Added to the frequency of each spill, to account for its code size.
constexpr float spillSizeCost = 0.03F;

} // namespace

Resolver::Resolver(PassContext &context, const LiveRanges &ranges, const Occupancy &occupancy,
                   const Assigner &assigner)
    : target_(context.target), function_(context.function), flow_(context.controlFlow), ranges_(ranges),
      occupancy_(occupancy), assigner_(assigner), sequencer_(target_, function_) {}

void Resolver::run(Allocation &allocation) {
  allocation.operands.resize(function_.values.size());
  allocation.moves.clear();
  allocation.aroundInstructions.clear();
  allocation.onEdges.assign(function_.edges.size(), {});
  sequencer_.start();
  sharedSlots_.clear();
  budget_.start(ranges_.numberCount());
  planned_.resize(1);
  firstPlanned_.assign(ranges_.numberCount() + function_.edges.size(), 0);
  gatherIntervals();
  if (!split_.empty()) {
    departureCosts_.assign(function_.nodes.size(), 0);
    isSpilledAtDefinition_.assign(function_.nodes.size(), false);
  }
  for (const BundleId bundle : split_) {
    connectIntervals(bundle);
    placeSpills(bundle);
  }
  for (uint32_t position = 0; position < function_.order.size(); ++position) {
    const uint32_t end = numberAt(ranges_.blockEnd(position));
    for (uint32_t number = numberAt(ranges_.blockStart(position)) + 1; number < end; ++number)
      resolveInstruction(number, allocation);
    for (const EdgeId edge : function_.successors(function_.order[position]))
      resolveEdge(position, edge, allocation);
  }
}

void Resolver::gatherIntervals() {
  locations_.assign(ranges_.bundles.size(), {});
  split_.clear();
  bool isAnySplit = false;
  for (const Piece &piece : assigner_.pieces) {
    if (piece.reg == Register::None)
      continue;
    BundleLocations &locations = locations_[piece.bundle];
    if (piece.segments.first == ranges_.bundles[piece.bundle].segments.first) {
      locations.whole = piece.reg;
      continue;
    }
    if (locations.intervals.empty())
      split_.push_back(piece.bundle);
    locations.intervals.count += piece.segments.count;
    isAnySplit = true;
  }
  if (!isAnySplit)
    return;
  uint32_t total = 0;
  for (const BundleId bundle : split_) {
    locations_[bundle].intervals.first = total;
    total += std::exchange(locations_[bundle].intervals.count, 0);
  }
  intervals_.resize(total);
  for (const Piece &piece : assigner_.pieces)
    if (BundleLocations &locations = locations_[piece.bundle];
        piece.reg != Register::None && locations.whole == Register::None)
      for (const Segment &segment : piece.segments.of(ranges_.segments))
        intervals_[locations.intervals.first + locations.intervals.count++] = {segment.start, segment.end,
                                                                               segment.value, piece.reg};
  for (const BundleId bundle : split_)
    std::ranges::sort(locations_[bundle].intervals.of(intervals_), {}, &Interval::start);
}

Register Resolver::registerAt(BundleId bundle, Point point) const {
  const BundleLocations &locations = locations_[bundle];
  if (locations.intervals.empty())
    return locations.whole;
  const auto intervals = locations.intervals.of(intervals_);
  const auto found = std::ranges::upper_bound(intervals, point, {}, &Interval::end);
  return found != intervals.end() && found->start <= point ? found->reg : Register::None;
}

Location Resolver::locationAt(Value value, Point point) {
  const BundleId bundle = ranges_.bundleOf(value);
  if (!bundle)
    return {};
  const Register reg = registerAt(bundle, point);
  return reg != Register::None ? Location::of(reg) : homeOf(bundle);
}

std::array<Location, 2> Resolver::locationsOfParameter(Value parameter) const {
  const BundleId bundle = ranges_.bundleOf(parameter);
  if (!bundle)
    return {};
  const Register reg = registerAt(bundle, ranges_.definitionOf(parameter));
  const BundleLocations &locations = locations_[bundle];
  return {reg != Register::None ? Location::of(reg) : Location(),
          locations.slot && (reg == Register::None || locations.spillsOnEdges) ? Location::of(locations.slot)
                                                                               : Location()};
}

/// The bundle's home. Bundles that are never live together share a spill slot, except in a function that
/// calls setjmp or its like, whose second return could find the slot overwritten.
Location Resolver::homeOf(BundleId id) {
  const Bundle &bundle = ranges_.bundles[id];
  StackObjectId &slot = locations_[id].slot;
  if (bundle.isRematerialized || slot)
    return slot ? Location::of(slot) : Location();
  const Transfer &transfer =
      transferFor(target_, bundle.registerClass, bundle.bytes, function_.attributes.features);
  const uint32_t size = std::bit_ceil(transfer.bytes);
  const auto segments = bundle.segments.of(ranges_.segments);
  if (sharedSlots_.empty())
    slotOccupancy_.reset(RegisterSet::first(maxSharedSlots), readPoint(ranges_.numberCount()));
  size_t shared =
      function_.attributes.callsReturnsTwice || !ranges_.affords(budget_, segments) ? maxSharedSlots : 0;
  while (shared < sharedSlots_.size() && (function_.stackObjects[sharedSlots_[shared]].size != size ||
                                          !slotOccupancy_.isFree(static_cast<Register>(shared), segments)))
    ++shared;
  slot = shared < sharedSlots_.size()
             ? sharedSlots_[shared]
             : function_.stackObjects.append(
                   {size, std::min(size, target_.machine().stackAlignment), StackObject::Kind::Spill});
  if (shared < maxSharedSlots) {
    if (shared == sharedSlots_.size())
      sharedSlots_.push_back(slot);
    slotOccupancy_.take(static_cast<Register>(shared), segments, PieceId(0));
  }
  return Location::of(slot);
}

bool Resolver::isLiveAt(const Bundle &bundle, Value value, Point point) const {
  const auto segments = bundle.segments.of(ranges_.segments);
  const auto found = std::ranges::upper_bound(segments, point, {}, &Segment::end);
  return found != segments.end() && found->start <= point && found->value == value &&
         ranges_.definitionOf(value) != point;
}

/// The last point before the edge. An exception leaves during the call that precedes the Try.
Point Resolver::exitPoint(uint32_t from, EdgeId edge) const {
  const Point end = ranges_.blockEnd(from);
  if (!function_.mayContain(Op::Try))
    return end - 1;
  const BlockId block = function_.order[from];
  const bool lands =
      function_[function_.terminator(block)].op == Op::Try && edge == function_.successors(block)[1];
  return lands ? writePoint(numberAt(end) - 2) : end - 1;
}

void Resolver::plan(Site site, Location from, Location to, Value value) {
  if (from == to)
    return;
  planned_.push_back({{from, to, value, bytesOf(value)}, firstPlanned_[site]});
  firstPlanned_[site] = planned_.size() - 1;
}

void Resolver::depart(Site site, Value value, Register reg, float frequency) {
  departures_.push_back({site, value, reg});
  departureCosts_[value] += frequency + spillSizeCost;
}

/// Plans the moves on the edges into the interval, and notes the departures on the edges out of it.
void Resolver::connectAcrossEdges(BundleId id, const Interval &interval) {
  auto isCovered = [&](Point point) { return point - interval.start < interval.end - interval.start; };
  const uint32_t last = ranges_.blockAt(interval.end - 1);
  for (uint32_t position = ranges_.blockAt(interval.start); position <= last; ++position) {
    const BlockId block = function_.order[position];
    const Point start = ranges_.blockStart(position);
    if (isCovered(start) && start != ranges_.definitionOf(interval.value))
      for (const ControlFlow::Predecessor &from : flow_.predecessors(block))
        if (const Point exit = exitPoint(flow_.position(from.block), from.edge); !isCovered(exit))
          plan(siteOf(from.edge), locationAt(interval.value, exit), Location::of(interval.reg),
               interval.value);
    if (interval.end + 2 * pointsPerInstruction < ranges_.blockEnd(position))
      continue;
    for (const EdgeId edge : function_.successors(block)) {
      if (!isCovered(exitPoint(position, edge)))
        continue;
      const Point entry = ranges_.blockStart(flow_.position(function_[edge].to));
      if (!isCovered(entry) && registerAt(id, entry) == Register::None &&
          isLiveAt(ranges_.bundles[id], interval.value, entry))
        depart(siteOf(edge), interval.value, interval.reg, edgeFrequency(position, edge));
    }
  }
}

/// Plans the moves into each interval, and notes where the value leaves one for memory. A value that was
/// reloaded in the same block is still in its spill slot.
void Resolver::connectIntervals(BundleId id) {
  departures_.clear();
  const auto intervals = locations_[id].intervals.of(intervals_);
  Value loaded;
  uint32_t loadedIn = 0;
  for (size_t index = 0; index < intervals.size(); ++index) {
    const Interval &interval = intervals[index];
    const Value value = interval.value;
    const uint32_t firstBlock = ranges_.blockAt(interval.start),
                   lastBlock = ranges_.blockAt(interval.end - 1);
    if (interval.start != ranges_.definitionOf(value) && interval.start != ranges_.blockStart(firstBlock)) {
      const Location from = locationAt(value, interval.start - 1);
      plan(numberAt(interval.start), from, Location::of(interval.reg), value);
      if (!from.isRegister()) {
        loaded = value;
        loadedIn = firstBlock;
      }
    }
    connectAcrossEdges(id, interval);
    const bool continues = index + 1 < intervals.size() && intervals[index + 1].start == interval.end;
    if (continues || interval.end == ranges_.blockEnd(lastBlock) ||
        (loaded == value && loadedIn == lastBlock) || !isLiveAt(ranges_.bundles[id], value, interval.end))
      continue;
    const uint32_t number = numberAt(interval.end);
    if (const Register reg = registerAt(id, readPoint(number) - 1); reg != Register::None)
      depart(number, value, reg, ranges_.frequency(lastBlock));
  }
}

/// Chooses where the bundle's values are spilled. Either each value is spilled at its definition or at its
/// departures, whichever is cheaper, or the spill slot is kept up to date throughout.
void Resolver::placeSpills(BundleId id) {
  const Bundle &bundle = ranges_.bundles[id];
  if (bundle.isRematerialized)
    return;
  // Each walk asks for points in order, so a bundle of many pieces needs no search.
  const auto registersInOrder = [&locations = locations_[id], this] {
    return [rest = locations.intervals.of(intervals_),
            whole = locations.intervals.empty() ? locations.whole : Register::None](Point point) mutable {
      while (!rest.empty() && rest.front().end <= point)
        rest = rest.subspan(1);
      return !rest.empty() && rest.front().start <= point ? rest.front().reg : whole;
    };
  };
  // To keep the slot up to date, each instruction that defines a value spills it, and so does each edge that
  // brings one in from outside the bundle.
  float upToDateCost = 0;
  for (auto registerOf = registersInOrder(); const Use &use : bundle.uses.of(ranges_.uses)) {
    if (!use.defines())
      continue;
    const bool isInRegister = registerOf(use.point) != Register::None;
    const bool isInternal = use.staysInBundle && !ranges_.instruction(numberAt(use.point));
    if (isInRegister && !isInternal)
      upToDateCost += use.frequency + spillSizeCost;
    else if (!isInRegister && isInternal)
      departureCosts_[use.partner] += use.frequency + spillSizeCost;
  }
  auto forEachDefinition = [&](auto visit) {
    for (auto registerOf = registersInOrder(); const Segment &segment : bundle.segments.of(ranges_.segments))
      if (segment.start == ranges_.definitionOf(segment.value)) {
        const Register reg = registerOf(segment.start);
        visit(segment.value, reg,
              reg == Register::None ? 0 : ranges_.frequency(ranges_.blockAt(segment.start)) + spillSizeCost);
      }
  };
  float separateCost = 0;
  forEachDefinition(
      [&](Value value, Register, float cost) { separateCost += std::min(cost, departureCosts_[value]); });
  const bool staysUpToDate = locations_[id].spillsOnEdges = upToDateCost < separateCost;
  forEachDefinition([&](Value value, Register reg, float cost) {
    isSpilledAtDefinition_[value] = staysUpToDate || cost <= departureCosts_[value];
    const uint32_t number = numberAt(ranges_.definitionOf(value));
    if (isSpilledAtDefinition_[value] && reg != Register::None &&
        (!staysUpToDate || ranges_.instruction(number)))
      plan(number + 1, Location::of(reg), homeOf(id), value);
  });
  for (const Departure &departure : departures_)
    if (!isSpilledAtDefinition_[departure.value])
      plan(departure.site, Location::of(departure.reg), homeOf(id), departure.value);
}

void Resolver::addPlanned(Site site) {
  for (uint32_t entry = firstPlanned_[site]; entry != 0; entry = planned_[entry].next)
    sequencer_.add(planned_[entry].move);
}

/// Orders the pending moves. Their sources are live at `before` and their destinations at `after`, so a
/// scratch register must be free at both.
Range Resolver::flush(Allocation &allocation, Point before, Point after) {
  if (sequencer_.empty())
    return {};
  return sequencer_.flush(allocation.moves, [&](unsigned registerClass, Register besides) {
    for (const Register reg : assigner_.registersOf(registerClass))
      if (reg != besides && assigner_.paidFor.contains(reg) && !occupancy_.isTaken(reg, before) &&
          !occupancy_.isTaken(reg, after))
        return reg;
    return Register::None;
  });
}

void Resolver::resolveInstruction(uint32_t number, Allocation &allocation) {
  const Value instruction = ranges_.instruction(number);
  const Point read = readPoint(number);
  addPlanned(number);
  llvm::SmallVector<Move, 4> afterwards;
  Value tiedInput;
  Location tiedLocation;
  forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
    Location &location = allocation.operands[operand.position];
    if (operand.isPinned()) {
      location = Location::of(operand.isInRun ? assigner_.runRegisters[operand.position] : operand.fixed);
      if (!operand.isOutput())
        sequencer_.add({locationAt(value, read - 1), location, value, bytesOf(value)});
      else if (const Location to = locationAt(value, afterPoint(number)); !to.isRematerialized())
        afterwards.push_back({location, to, value, bytesOf(value)});
      else if (ranges_.bundleOf(value))
        location = {};
    } else if (operand.isOutput()) {
      location = locationAt(value, writePoint(number));
      if (const Value input = tiedInputOf(target_, function_, instruction, operand.slot)) {
        if (!isReadTwiceApart(target_, function_, instruction, input))
          tiedInput = input;
        tiedLocation = location;
        sequencer_.add({locationAt(input, read - 1), location, input, bytesOf(input)});
        allocation.operands[operand.position - operand.slot +
                            slotsOf(target_, function_, function_[instruction])[operand.slot].tie] = location;
      }
    } else if (operand.role != Slot::Role::TiedInput) {
      location = value == tiedInput ? tiedLocation : locationAt(value, read);
    }
  });
  if (sequencer_.empty() && afterwards.empty())
    return;
  const Range before = flush(allocation, read - 1, read);
  for (const Move &move : afterwards)
    sequencer_.add(move);
  const Range after = flush(allocation, writePoint(number), afterPoint(number));
  if (!before.empty() || !after.empty())
    allocation.aroundInstructions.push_back({instruction, before, after});
}

void Resolver::resolveEdge(uint32_t from, EdgeId edge, Allocation &allocation) {
  const BlockId to = function_[edge].to;
  const Point exit = exitPoint(from, edge), entry = ranges_.blockStart(flow_.position(to));
  addPlanned(siteOf(edge));
  const auto arguments = function_.arguments(edge);
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Value argument = arguments[index], parameter = function_.parametersOf(to)[index];
    const BundleId bundle = ranges_.bundleOf(parameter);
    if (!argument || !bundle)
      continue;
    const Location source = locationAt(argument, exit), destination = locationAt(parameter, entry);
    const uint16_t bytes = std::min(bytesOf(argument), bytesOf(parameter));
    const bool isInSlot = ranges_.bundleOf(argument) == bundle && !locations_[bundle].intervals.empty() &&
                          isSpilledAtDefinition_[argument];
    if (destination.isRegister() || !isInSlot)
      sequencer_.add({source, destination, argument, bytes});
    if (destination.isRegister() && !isInSlot && locations_[bundle].spillsOnEdges)
      sequencer_.add({source, homeOf(bundle), argument, bytes});
  }
  allocation.onEdges[edge] = flush(allocation, exit, entry);
}

} // namespace pleat

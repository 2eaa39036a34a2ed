#include "allocate/resolve.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

constexpr size_t maxSharedSlots = 48;
/// What a store's bytes cost, as a frequency.
constexpr float storeSizeCost = 0.03F;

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
  gatherPlacements();
  if (!split_.empty()) {
    departureCosts_.assign(function_.nodes.size(), 0);
    isStored_.assign(function_.nodes.size(), false);
  }
  for (const BundleId bundle : split_) {
    connectPlacements(bundle);
    placeStores(bundle);
  }
  for (uint32_t position = 0; position < function_.order.size(); ++position) {
    const uint32_t end = numberAt(ranges_.blockEnd(position));
    for (uint32_t number = numberAt(ranges_.blockStart(position)) + 1; number < end; ++number)
      resolveInstruction(number, allocation);
    for (const EdgeId edge : function_.successors(function_.order[position]))
      resolveEdge(position, edge, allocation);
  }
}

void Resolver::gatherPlacements() {
  homes_.assign(ranges_.bundles.size(), {});
  split_.clear();
  bool isAnySplit = false;
  for (const Piece &piece : assigner_.pieces) {
    if (piece.reg == Register::None)
      continue;
    Home &home = homes_[piece.bundle];
    if (piece.segments.first == ranges_.bundles[piece.bundle].segments.first) {
      home.whole = piece.reg;
      continue;
    }
    if (home.placements.empty())
      split_.push_back(piece.bundle);
    home.placements.count += piece.segments.count;
    isAnySplit = true;
  }
  if (!isAnySplit)
    return;
  uint32_t total = 0;
  for (const BundleId bundle : split_) {
    homes_[bundle].placements.first = total;
    total += std::exchange(homes_[bundle].placements.count, 0);
  }
  placements_.resize(total);
  for (const Piece &piece : assigner_.pieces)
    if (Home &home = homes_[piece.bundle]; piece.reg != Register::None && home.whole == Register::None)
      for (const Segment &segment : piece.segments.of(ranges_.segments))
        placements_[home.placements.first + home.placements.count++] = {segment.start, segment.end,
                                                                        segment.value, piece.reg};
  for (const BundleId bundle : split_)
    std::ranges::sort(homes_[bundle].placements.of(placements_), {}, &Placement::start);
}

Register Resolver::registerAt(BundleId bundle, Point point) const {
  const Home &home = homes_[bundle];
  if (home.placements.empty())
    return home.whole;
  const auto placements = home.placements.of(placements_);
  const auto found = std::ranges::upper_bound(placements, point, {}, &Placement::end);
  return found != placements.end() && found->start <= point ? found->reg : Register::None;
}

Location Resolver::locationAt(Value value, Point point) {
  const BundleId bundle = ranges_.bundleOf(value);
  if (!bundle)
    return {};
  const Register reg = registerAt(bundle, point);
  return reg != Register::None ? Location::of(reg) : memoryOf(bundle);
}

/// Bundles that are never live together share slots, unless a second return could find one overwritten.
Location Resolver::memoryOf(BundleId id) {
  const Bundle &bundle = ranges_.bundles[id];
  StackObjectId &slot = homes_[id].slot;
  if (bundle.isRemade || slot)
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

/// The last point before the edge. An exception leaves in the middle of the call before the Try.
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
  departureCosts_[value] += frequency + storeSizeCost;
}

void Resolver::connectAcrossEdges(BundleId id, const Placement &placement) {
  auto isCovered = [&](Point point) { return point - placement.start < placement.end - placement.start; };
  const uint32_t last = ranges_.blockAt(placement.end - 1);
  for (uint32_t position = ranges_.blockAt(placement.start); position <= last; ++position) {
    const BlockId block = function_.order[position];
    const Point start = ranges_.blockStart(position);
    if (isCovered(start) && start != ranges_.definitionOf(placement.value))
      for (const ControlFlow::Predecessor &from : flow_.predecessors(block))
        if (const Point exit = exitPoint(flow_.position(from.block), from.edge); !isCovered(exit))
          plan(siteOf(from.edge), locationAt(placement.value, exit), Location::of(placement.reg),
               placement.value);
    if (placement.end + 2 * pointsPerInstruction < ranges_.blockEnd(position))
      continue;
    for (const EdgeId edge : function_.successors(block)) {
      if (!isCovered(exitPoint(position, edge)))
        continue;
      const Point entry = ranges_.blockStart(flow_.position(function_[edge].to));
      if (!isCovered(entry) && registerAt(id, entry) == Register::None &&
          isLiveAt(ranges_.bundles[id], placement.value, entry))
        depart(siteOf(edge), placement.value, placement.reg, edgeFrequency(position, edge));
    }
  }
}

/// Plans the moves into each placement, and notes where the value leaves one for memory.
void Resolver::connectPlacements(BundleId id) {
  departures_.clear();
  const auto placements = homes_[id].placements.of(placements_);
  Value loaded;
  uint32_t loadedIn = 0;
  for (size_t index = 0; index < placements.size(); ++index) {
    const Placement &placement = placements[index];
    const Value value = placement.value;
    const uint32_t firstBlock = ranges_.blockAt(placement.start),
                   lastBlock = ranges_.blockAt(placement.end - 1);
    if (placement.start != ranges_.definitionOf(value) && placement.start != ranges_.blockStart(firstBlock)) {
      const Location from = locationAt(value, placement.start - 1);
      plan(numberAt(placement.start), from, Location::of(placement.reg), value);
      if (!from.isRegister()) {
        loaded = value;
        loadedIn = firstBlock;
      }
    }
    connectAcrossEdges(id, placement);
    const bool continues = index + 1 < placements.size() && placements[index + 1].start == placement.end;
    if (continues || placement.end == ranges_.blockEnd(lastBlock) ||
        (loaded == value && loadedIn == lastBlock) || !isLiveAt(ranges_.bundles[id], value, placement.end))
      continue;
    const uint32_t number = numberAt(placement.end);
    if (const Register reg = registerAt(id, readPoint(number) - 1); reg != Register::None)
      depart(number, value, reg, ranges_.frequency(lastBlock));
  }
}

void Resolver::placeStores(BundleId id) {
  const Bundle &bundle = ranges_.bundles[id];
  if (bundle.isRemade)
    return;
  // Each walk asks for points in order, so a bundle of many pieces needs no search.
  const auto registersInOrder = [&home = homes_[id], this] {
    return [rest = home.placements.of(placements_),
            whole = home.placements.empty() ? home.whole : Register::None](Point point) mutable {
      while (!rest.empty() && rest.front().end <= point)
        rest = rest.subspan(1);
      return !rest.empty() && rest.front().start <= point ? rest.front().reg : whole;
    };
  };
  // The cost if every definition but the parameters stores, and the edges from outside the bundle do too.
  float upToDateCost = 0;
  for (auto registerOf = registersInOrder(); const Use &use : bundle.uses.of(ranges_.uses)) {
    if (!use.defines())
      continue;
    const bool isInRegister = registerOf(use.point) != Register::None;
    const bool isInternal = use.staysInBundle && !ranges_.instruction(numberAt(use.point));
    if (isInRegister && !isInternal)
      upToDateCost += use.frequency + storeSizeCost;
    else if (!isInRegister && isInternal)
      departureCosts_[use.partner] += use.frequency + storeSizeCost;
  }
  auto forEachDefinition = [&](auto visit) {
    for (auto registerOf = registersInOrder(); const Segment &segment : bundle.segments.of(ranges_.segments))
      if (segment.start == ranges_.definitionOf(segment.value)) {
        const Register reg = registerOf(segment.start);
        visit(segment.value, reg,
              reg == Register::None ? 0 : ranges_.frequency(ranges_.blockAt(segment.start)) + storeSizeCost);
      }
  };
  float separateCost = 0;
  forEachDefinition(
      [&](Value value, Register, float cost) { separateCost += std::min(cost, departureCosts_[value]); });
  const bool staysUpToDate = homes_[id].storesOnEdges = upToDateCost < separateCost;
  forEachDefinition([&](Value value, Register reg, float cost) {
    isStored_[value] = staysUpToDate || cost <= departureCosts_[value];
    const uint32_t number = numberAt(ranges_.definitionOf(value));
    if (isStored_[value] && reg != Register::None && (!staysUpToDate || ranges_.instruction(number)))
      plan(number + 1, Location::of(reg), memoryOf(id), value);
  });
  for (const Departure &departure : departures_)
    if (!isStored_[departure.value])
      plan(departure.site, Location::of(departure.reg), memoryOf(id), departure.value);
}

void Resolver::addPlanned(Site site) {
  for (uint32_t entry = firstPlanned_[site]; entry != 0; entry = planned_[entry].next)
    sequencer_.add(planned_[entry].move);
}

/// The sources of the moves are live at the one point, and their destinations at the other.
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
    if (operand.fixed != Register::None) {
      location = Location::of(operand.fixed);
      if (!operand.isOutput())
        sequencer_.add({locationAt(value, read - 1), location, value, bytesOf(value)});
      else if (const Location to = locationAt(value, afterPoint(number)); !to.isRemade())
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
    const bool isInSlot =
        ranges_.bundleOf(argument) == bundle && !homes_[bundle].placements.empty() && isStored_[argument];
    if (destination.isRegister() || !isInSlot)
      sequencer_.add({source, destination, argument, bytes});
    if (destination.isRegister() && !isInSlot && homes_[bundle].storesOnEdges)
      sequencer_.add({source, memoryOf(bundle), argument, bytes});
  }
  allocation.onEdges[edge] = flush(allocation, exit, entry);
}

} // namespace pleat

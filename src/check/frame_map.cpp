#include "check/frame_map.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace pleat::check {

FrameMap::FrameMap(const Versions &versions, const Pairing &pairing, const FrameTrace &trace)
    : Versions(versions), trace_(trace), incomingStart_(-entryBytes()) {
  bottom_ = trace.alignment() != 0 ? FrameAddress{FrameAddress::Base::Aligned}
                                   : FrameAddress{FrameAddress::Base::Entry,
                                                  -entryBytes() - static_cast<int64_t>(laidOut.frameBytes)};
  for (const StackObject &object : selected.stackObjects) {
    if (object.kind == StackObject::Kind::Incoming)
      incomingStart_ = std::min(incomingStart_, object.offset);
    if (object.kind == StackObject::Kind::Outgoing)
      outgoingBytes_ = std::max(outgoingBytes_, object.offset + static_cast<int64_t>(object.size));
  }
  for (ActionId action(0); action.index < pairing.actions.size(); ++action.index)
    if (trace[action].address.base == FrameAddress::Base::Aligned)
      alignedEnd_ = std::max(alignedEnd_, trace[action].address.offset + trace[action].bytes);
  findUsedObjects(pairing);
  checkObjects();
}

/// An object is used if its address reaches a paired instruction. The others need have no place.
void FrameMap::findUsedObjects(const Pairing &pairing) {
  IdVector<Value, llvm::SmallVector<Value, 2>> sources(selected.nodes.size());
  std::vector<Value> pending;
  for (const Action &action : pairing.actions) {
    if (action.isPaired()) {
      llvm::append_range(pending, selected.operands(action.selected));
      selectedMovesStack_ |= selected[action.selected].op == Op::Move &&
                             selected.operand(action.selected, 0) == Value::of(machine.stackPointer);
    } else if (action.kind == Action::Kind::Edge) {
      for (const auto [parameter, argument] :
           llvm::zip(selected.parametersOf(selected[action.edge].to), selected.arguments(action.edge)))
        sources[parameter].push_back(argument);
    }
  }
  IdVector<Value, uint8_t> isSeen(selected.nodes.size());
  IdVector<StackObjectId, uint8_t> isUsed(selected.stackObjects.size());
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (!value.isNode() || std::exchange(isSeen[value], true))
      continue;
    const Node &node = selected[value];
    llvm::append_range(pending, sources[value]);
    if (isConstant(node) || node.op == Op::MoveStackAddress)
      llvm::append_range(pending, selected.operands(value));
    if (node.op != Op::StackAddress)
      continue;
    const StackObjectId id(node.index());
    const StackObject &object = selected.stackObjects[id];
    if (object.kind == StackObject::Kind::Incoming || std::exchange(isUsed[id], true))
      continue;
    if (!isAligned(addressOf(id), object.alignment))
      fail({}, "stack object $" + llvm::Twine(id.index) + " is not aligned");
    if (const int64_t start = laidOut.stackObjects[id].offset;
        object.kind != StackObject::Kind::Outgoing && object.size != 0)
      objects_.push_back({start, start + static_cast<int64_t>(object.size), id});
  }
}

void FrameMap::checkObjects() {
  std::ranges::sort(objects_, {},
                    [](const Extent &extent) { return std::pair(extent.start, extent.object); });
  int64_t end = outgoingBytes_;
  std::string below = "the bottom of the frame, where calls take their arguments";
  for (const Extent &extent : objects_) {
    const std::string name = "stack object $" + std::to_string(extent.object.index);
    if (extent.start < end)
      fail({}, name + " overlaps " + below);
    end = extent.end;
    below = name;
  }
  if (trace_.alignment() != 0)
    end = alignedEnd_ = std::max(alignedEnd_, end);
  if (end != 0 &&
      end + (trace_.alignment() != 0 ? trace_.unalignedOffset() : bottom_.offset) > incomingStart_)
    fail({}, "its frame is too small for its stack objects");
}

FrameAddress FrameMap::lowestObject() const {
  return objects_.empty() ? FrameAddress() : bottom_ + objects_.front().start;
}

FrameAddress FrameMap::addressOf(StackObjectId object) const {
  const StackObject &original = selected.stackObjects[object];
  if (original.kind == StackObject::Kind::Incoming)
    return {FrameAddress::Base::Entry, original.offset};
  return bottom_ +
         (original.kind == StackObject::Kind::Outgoing ? original : laidOut.stackObjects[object]).offset;
}

FrameMap::Area FrameMap::areaOf(FrameAddress address, uint32_t bytes) const {
  if (address.base == FrameAddress::Base::Bank)
    return address.offset >= -int64_t{laidOut.bankFrameBytes} && address.offset + bytes <= 0 ? Area::Free
                                                                                             : Area::Objects;
  if (address.base == FrameAddress::Base::Entry && address.offset + bytes > incomingStart_)
    return Area::Incoming;
  // Aligning may lower the stack pointer by nothing at all.
  if (address.base != bottom_.base)
    return address.offset < trace_.unalignedOffset() + alignedEnd_ ? Area::Objects : Area::Free;
  const int64_t start = address.offset - bottom_.offset;
  const auto next = std::ranges::upper_bound(objects_, start, {}, &Extent::end);
  return start < outgoingBytes_ || (next != objects_.end() && next->start < start + bytes) ? Area::Objects
                                                                                           : Area::Free;
}

bool FrameMap::isAligned(FrameAddress address, uint64_t alignment) const {
  const uint64_t ofBase = address.base == FrameAddress::Base::Aligned ? trace_.alignment()
                          : address.base == FrameAddress::Base::Bank  ? machine.bank.row.bytes()
                          : selected.attributes.realignsStack && machine.windowBytes == 0
                              ? machine.pointer.bytes()
                              : machine.stackAlignment;
  return alignment <= 1 || (alignment <= ofBase && address.offset % static_cast<int64_t>(alignment) == 0);
}

bool FrameMap::isAllocated(FrameAddress address, const FrameTrace::Facts &facts) const {
  if (address.base == FrameAddress::Base::Bank)
    return facts.bankPointer.base == address.base && facts.bankPointer <= address;
  // The selected code may only lower the stack pointer, from the bottom of the frame.
  const FrameAddress pointer =
      !facts.stackPointer.isKnown() && selectedMovesStack_ ? bottom_ : facts.stackPointer;
  int64_t limit = pointer.offset - (machine.windowBytes != 0            ? machine.windowBytes
                                    : selected.attributes.avoidsRedZone ? 0
                                                                        : machine.redZoneBytes);
  if (pointer.base == FrameAddress::Base::Aligned && address.base == FrameAddress::Base::Entry)
    limit += trace_.unalignedOffset();
  else if (pointer.base == FrameAddress::Base::Entry && address.base == FrameAddress::Base::Aligned)
    limit -= trace_.unalignedOffset() - static_cast<int64_t>(trace_.alignment());
  else if (pointer.base != address.base)
    return false;
  return address.offset >= limit;
}

std::string FrameMap::describe(FrameAddress address) const {
  const char *base = address.base == FrameAddress::Base::Entry     ? "the frame address"
                     : address.base == FrameAddress::Base::Aligned ? "the aligned stack pointer"
                                                                   : "the bank's frame address";
  return base + describeOffset(address.offset);
}

} // namespace pleat::check

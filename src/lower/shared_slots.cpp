#include "lower/shared_slots.h"

#include "ir/function_debug_info.h"

#include <algorithm>

namespace pleat {
namespace {

/// A frame that could shrink by less is not worth the time.
constexpr uint64_t minSharedBytes = 128;
/// These two keep the time linear. Objects past them get memory of their own.
constexpr size_t maxSharedSlots = 64, visitsPerPoint = 64;

bool returnsTwice(const SourceCall &call) {
  return call.has(SourceAttributes::ReturnsTwice) || call.family == "llvm.eh.sjlj.setjmp";
}

StackObjectId objectOfMarker(const Function &function, Value marker) {
  return StackObjectId(function[function.operand(marker, 0)].index());
}

} // namespace

bool SharedSlots::isWorthwhile() const {
  uint64_t total = 0, largest = 0;
  for (const Object &object : objects_) {
    total += object.size;
    largest = std::max(largest, object.size);
  }
  return total - largest >= minSharedBytes;
}

/// Lists the objects that have a lifetime, the largest first.
bool SharedSlots::findObjects(const Function &function) {
  objects_.clear();
  for (size_t index = 0; index < function.source->objects.size(); ++index)
    objects_.push_back({StackObjectId(index), function.stackObjects[StackObjectId(index)].size});
  // After a longjmp, objects are alive that seem dead.
  if (!isWorthwhile() || std::ranges::any_of(function.source->calls, returnsTwice))
    return false;
  indices_.assign(function.stackObjects.size(), none);
  for (const BlockId block : function.order)
    for (const Value node : function.code(block))
      if (function[node].op == Op::LifetimeStart)
        indices_[objectOfMarker(function, node)] = 0;
  std::erase_if(objects_, [&](const Object &object) { return indices_[object.id] == none; });
  if (!isWorthwhile())
    return false;
  std::ranges::sort(objects_, {}, [](const Object &object) { return std::pair(~object.size, object.id); });
  for (uint32_t index = 0; index < objects_.size(); ++index)
    indices_[objects_[index].id] = index;
  return true;
}

void SharedSlots::findPoints(const Function &function) {
  points_.clear();
  heads_.assign(function.blocks.size(), 0);
  for (const BlockId block : function.order) {
    heads_[block] = points_.size();
    points_.push_back({block});
    for (const Value node : function.code(block)) {
      const Op op = function[node].op;
      const uint32_t object =
          op == Op::LifetimeStart || op == Op::LifetimeEnd ? indices_[objectOfMarker(function, node)] : none;
      if (object == none)
        continue;
      Point &point = points_.emplace_back(Point{block, object, none, op == Op::LifetimeEnd});
      if (!point.isEnd)
        point.previousStart = std::exchange(objects_[object].lastStart, points_.size() - 1);
    }
  }
}

/// Walks on from each of the object's starts to its ends. False if the budget runs out.
bool SharedSlots::findLifetime(const Function &function, uint32_t object) {
  living_.clear();
  auto reach = [&](uint32_t position) {
    Point &point = points_[position];
    if (std::exchange(point.lastVisitor, object) != object && !(point.object == object && point.isEnd))
      living_.push_back(position);
  };
  for (uint32_t start = objects_[object].lastStart; start != none; start = points_[start].previousStart)
    reach(start);
  for (size_t index = 0; index < living_.size(); ++index) {
    if (budget_-- == 0)
      return false;
    const uint32_t position = living_[index];
    if (position + 1 < points_.size() && points_[position + 1].block == points_[position].block)
      reach(position + 1);
    else
      for (const EdgeId edge : function.successors(points_[position].block))
        reach(heads_[function[edge].to]);
  }
  return true;
}

void SharedSlots::merge(Function &function) {
  if (!function.mayContain(Op::LifetimeStart) || !findObjects(function))
    return;
  findPoints(function);
  budget_ = visitsPerPoint * points_.size();
  occupied_.clear();
  slots_.assign(function.stackObjects.size(), none);
  for (uint32_t index = 0; index < objects_.size() && findLifetime(function, index); ++index) {
    const auto free = std::ranges::find_if(occupied_, [&](const llvm::BitVector &occupied) {
      return std::ranges::none_of(living_, [&](uint32_t point) { return occupied[point]; });
    });
    const size_t slot = free - occupied_.begin();
    if (slot == maxSharedSlots)
      continue;
    if (slot == occupied_.size())
      occupied_.emplace_back(points_.size());
    for (const uint32_t point : living_)
      occupied_[slot].set(point);
    slots_[objects_[index].id] = slot;
  }
  renumber(function);
}

/// A slot takes the place of the first object in it.
void SharedSlots::renumber(Function &function) {
  IdVector<StackObjectId, StackObject> merged;
  IdVector<StackObjectId, StackObjectId> newIds;
  std::vector<StackObjectId> slotIds(occupied_.size());
  for (const StackObject &object : function.stackObjects) {
    const uint32_t slot = slots_[StackObjectId(newIds.size())];
    StackObjectId own, &id = slot == none ? own : slotIds[slot];
    if (!id)
      id = merged.append(object);
    merged[id].size = std::max(merged[id].size, object.size);
    merged[id].alignment = std::max(merged[id].alignment, object.alignment);
    merged[id].kind = std::max(merged[id].kind, object.kind);
    newIds.push_back(id);
  }
  if (merged.size() == function.stackObjects.size())
    return;
  function.stackObjects = std::move(merged);
  for (Node &node : function.nodes) {
    if (node.op == Op::StackAddress) {
      node.immediate = Node::pack(newIds[StackObjectId(node.index())].index, node.offset());
    } else if (has(node.op, OpInfo::Masked | OpInfo::Atomic) ||
               isOneOf(node.op, {Op::Load, Op::Store, Op::MemCopy, Op::MemMove, Op::MemSet})) {
      // Objects of different types now lie at one address.
      Access access = node.access();
      access.aliasClass = 0;
      node.setAccess(access);
    }
  }
  if (function.debugInfo)
    for (DebugTerm &term : function.debugInfo->terms)
      if (const Node old{.immediate = term.immediate}; term.kind == DebugTerm::Kind::StackAddress)
        term.immediate = Node::pack(newIds[StackObjectId(old.index())].index, old.offset());
}

} // namespace pleat

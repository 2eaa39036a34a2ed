#include "import/shared_slots.h"

#include <algorithm>

namespace pleat {
namespace {

/// A frame that could shrink by less is not worth the time.
constexpr uint64_t minSharedBytes = 128;
/// These two keep the time linear. Objects past them get memory of their own.
constexpr size_t maxSharedSlots = 64, visitsPerPoint = 64;

bool isLifetimeStart(const Item &term) { return term.intrinsic() == llvm::Intrinsic::lifetime_start; }

bool returnsTwice(const Item &term) {
  return term.isCall() && (term.hasAttribute(llvm::Attribute::ReturnsTwice) ||
                           term.intrinsic() == llvm::Intrinsic::eh_sjlj_setjmp);
}

} // namespace

void SharedSlots::clear() {
  objects_.clear();
  indices_.clear();
  slots_.clear();
  occupied_.clear();
}

/// The largest come first.
bool SharedSlots::findObjects(const Body &body, TypeImporter &types) {
  for (const Item *term : body.codeOf(body.entry))
    if (term->isStaticAlloca(body.entry))
      objects_.push_back(
          {term, llvm::SaturatingMultiply(types.strideOf(term->subject), term->operand(0).unsignedNumber())});
  const auto isWorthwhile = [&] {
    uint64_t total = 0, largest = 0;
    for (const Object &object : objects_) {
      total += object.size;
      largest = std::max(largest, object.size);
    }
    return total - largest >= minSharedBytes;
  };
  if (!isWorthwhile())
    return false;
  llvm::SmallPtrSet<const Item *, 16> started;
  for (const Item *term : body.code) {
    // After a longjmp, objects are alive that seem dead.
    if (returnsTwice(*term))
      return false;
    if (isLifetimeStart(*term))
      started.insert(&term->operand(0));
  }
  std::erase_if(objects_, [&](const Object &object) { return !started.contains(object.source); });
  if (!isWorthwhile())
    return false;
  std::ranges::sort(objects_, {},
                    [](const Object &object) { return std::pair(~object.size, object.source->position); });
  for (uint32_t index = 0; index < objects_.size(); ++index)
    indices_[objects_[index].source] = index;
  return true;
}

void SharedSlots::findPoints(const Body &body) {
  points_.clear();
  heads_.assign(body.blocks.size(), 0);
  for (const Item *term : body.code) {
    if (points_.empty() || points_.back().block != term->block) {
      heads_[term->block] = points_.size();
      points_.push_back({term->block});
    }
    const auto found = isLifetimeMarker(*term) ? indices_.find(&term->operand(0)) : indices_.end();
    if (found == indices_.end())
      continue;
    Point &point = points_.emplace_back(Point{term->block, found->second, none, !isLifetimeStart(*term)});
    if (!point.isEnd)
      point.previousStart = std::exchange(objects_[point.object].lastStart, points_.size() - 1);
  }
}

/// Walks on from each of the object's starts to its ends. False if the budget runs out.
bool SharedSlots::findLifetime(const Body &body, uint32_t object) {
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
      for (const uint32_t next : body.terminatorOf(points_[position].block).numbers)
        reach(heads_[next]);
  }
  return true;
}

void SharedSlots::plan(const Body &body, TypeImporter &types) {
  if (!findObjects(body, types))
    return;
  findPoints(body);
  budget_ = visitsPerPoint * points_.size();
  for (uint32_t index = 0; index < objects_.size() && findLifetime(body, index); ++index) {
    const auto free = std::ranges::find_if(occupied_, [&](const llvm::BitVector &occupied) {
      return std::ranges::none_of(living_, [&](uint32_t point) { return occupied[point]; });
    });
    const size_t number = free - occupied_.begin();
    if (number == maxSharedSlots)
      continue;
    Object &object = objects_[index];
    if (number == slots_.size()) {
      slots_.push_back({object.size});
      occupied_.emplace_back(points_.size());
    }
    for (const uint32_t point : living_)
      occupied_[number].set(point);
    object.slot = number;
    Slot &slot = slots_[number];
    slot.alignment = std::max(slot.alignment, object.source->alignment());
  }
}

} // namespace pleat

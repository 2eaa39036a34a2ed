#include "import/shared_slots.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

namespace pleat {
namespace {

/// A frame that could shrink by less is not worth the time.
constexpr uint64_t minSharedBytes = 128;
/// These two keep the time linear. Objects past them get memory of their own.
constexpr size_t maxSharedSlots = 64, visitsPerPoint = 64;

bool isLifetimeStart(const llvm::User *user) {
  const auto *marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
  return marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
}

} // namespace

void SharedSlots::clear() {
  objects_.clear();
  indices_.clear();
  slots_.clear();
  occupied_.clear();
}

/// The largest come first.
bool SharedSlots::findObjects(const llvm::Function &function) {
  uint64_t total = 0;
  for (const llvm::Instruction &instruction : function.getEntryBlock()) {
    const auto *object = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (!object || !object->isStaticAlloca() || llvm::none_of(object->users(), isLifetimeStart))
      continue;
    if (const auto size = object->getAllocationSize(function.getDataLayout()); size && size->isFixed()) {
      objects_.push_back({object, size->getFixedValue(), static_cast<uint32_t>(objects_.size())});
      total += size->getFixedValue();
    }
  }
  std::ranges::sort(objects_, {},
                    [](const Object &object) { return std::pair(~object.size, object.lastStart); });
  if (objects_.size() < 2 || total - objects_.front().size < minSharedBytes)
    return false;
  for (uint32_t index = 0; index < objects_.size(); ++index) {
    indices_[objects_[index].source] = index;
    objects_[index].lastStart = none;
  }
  return true;
}

void SharedSlots::findPoints(const llvm::Function &function) {
  points_.clear();
  heads_.assign(function.getMaxBlockNumber(), 0);
  for (const Object &object : objects_)
    for (const llvm::User *user : object.source->users())
      if (const auto *marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user))
        heads_[marker->getParent()->getNumber()] = none;
  for (const llvm::BasicBlock &block : function) {
    const bool hasMarkers = std::exchange(heads_[block.getNumber()], points_.size()) == none;
    points_.push_back({&block});
    if (!hasMarkers)
      continue;
    for (const llvm::Instruction &instruction : block) {
      const auto *marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(&instruction);
      const auto found =
          marker ? indices_.find(llvm::dyn_cast<llvm::AllocaInst>(marker->getArgOperand(0))) : indices_.end();
      if (found == indices_.end())
        continue;
      Point &point = points_.emplace_back(Point{&block, found->second, none, !isLifetimeStart(marker)});
      if (!point.isEnd)
        point.previousStart = std::exchange(objects_[point.object].lastStart, points_.size() - 1);
    }
  }
}

/// Walks on from each of the object's starts to its ends. False if the budget runs out.
bool SharedSlots::findLifetime(uint32_t object) {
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
      for (const llvm::BasicBlock *next : llvm::successors(points_[position].block))
        reach(heads_[next->getNumber()]);
  }
  return true;
}

void SharedSlots::plan(const llvm::Function &function) {
  // After a longjmp, objects are alive that seem dead.
  if (!findObjects(function) || function.callsFunctionThatReturnsTwice())
    return;
  findPoints(function);
  budget_ = visitsPerPoint * points_.size();
  for (uint32_t index = 0; index < objects_.size() && findLifetime(index); ++index) {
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
    slot.alignment = std::max(slot.alignment, object.source->getAlign());
    slot.isBuffer |=
        object.source->isArrayAllocation() || object.source->getAllocatedType()->isAggregateType();
  }
}

} // namespace pleat

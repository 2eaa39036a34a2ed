// Lets stack objects whose lifetimes never overlap share their memory.
#pragma once

#include "import/types.h"
#include "read/body.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Alignment.h>

namespace pleat {

class SharedSlots {
public:
  struct Slot {
    uint64_t size = 0;
    llvm::Align alignment;
    Value address = {}; ///< For the importer to fill in.
  };

  void clear();
  /// Before the function's instructions are imported.
  void plan(const Body &body, TypeImporter &types);
  /// Null if the object has memory of its own.
  Slot *find(const Item &object) {
    const auto found = indices_.find(&object);
    return found == indices_.end() || objects_[found->second].slot == none
               ? nullptr
               : &slots_[objects_[found->second].slot];
  }

private:
  static constexpr uint32_t none = ~0U;
  struct Object {
    const Item *source;
    uint64_t size;
    uint32_t lastStart = none; ///< Heads a list in points_.
    uint32_t slot = none;
  };
  /// A block's head, or a lifetime marker; it stands for the code from there to the next point.
  struct Point {
    uint32_t block;
    uint32_t object = none;
    uint32_t previousStart = none;
    bool isEnd = false;
    uint32_t lastVisitor = none;
  };

  bool findObjects(const Body &body, TypeImporter &types);
  void findPoints(const Body &body);
  bool findLifetime(const Body &body, uint32_t object);

  std::vector<Object> objects_;
  llvm::SmallDenseMap<const Item *, uint32_t, 16> indices_;
  std::vector<Point> points_;
  std::vector<uint32_t> heads_;  ///< By block number.
  std::vector<uint32_t> living_; ///< The points at which the object at hand may be alive.
  size_t budget_ = 0;
  std::vector<Slot> slots_;
  std::vector<llvm::BitVector> occupied_; ///< By slot, a bit for each point.
};

} // namespace pleat

// Lets stack objects whose lifetimes never overlap share their memory.
#pragma once

#include "ir/source_facts.h"

#include <llvm/ADT/BitVector.h>

namespace pleat {

class SharedSlots {
public:
  /// Merges the objects that can share, and changes every address to suit. The lifetime markers stay, and
  /// mean nothing afterwards.
  void merge(Function &function);

private:
  static constexpr uint32_t none = ~0U;
  struct Object {
    StackObjectId id;
    uint64_t size;
    uint32_t lastStart = none; ///< Heads a list in points_.
  };
  /// A block's head, or a lifetime marker. It stands for the code from there to the next point.
  struct Point {
    BlockId block;
    uint32_t object = none;
    uint32_t previousStart = none;
    bool isEnd = false;
    uint32_t lastVisitor = none;
  };

  bool isWorthwhile() const;
  bool findObjects(const Function &function);
  void findPoints(const Function &function);
  bool findLifetime(const Function &function, uint32_t object);
  void renumber(Function &function);

  std::vector<Object> objects_;
  IdVector<StackObjectId, uint32_t> indices_; ///< In objects_.
  IdVector<StackObjectId, uint32_t> slots_;   ///< None for an object that keeps memory of its own.
  std::vector<Point> points_;
  IdVector<BlockId, uint32_t> heads_;
  std::vector<uint32_t> living_; ///< The points at which the object at hand may be alive.
  size_t budget_ = 0;
  std::vector<llvm::BitVector> occupied_; ///< By slot, a bit for each point.
};

} // namespace pleat

// Merges adjacent stores into wider ones. It holds back the stores to one base until something else touches
// memory. It can merge constants, the pieces of one value in either byte order, and copies of adjacent loads:
//
//   store (trunc %x to i8), %p
//   store (trunc (lshr %x, 8) to i8), (add %p, 1)     ->     store (trunc %x to i16), %p
#pragma once

#include "prepare/rewriter.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

class StoreMerger {
public:
  explicit StoreMerger(LocalRewriter &rewriter) : rewriter_(rewriter) {}

  bool isEmpty() const { return held_.empty(); }
  /// Takes over a store that is not volatile.
  void add(Value store);
  /// Places what is held back. Needed before anything else that touches memory or has effects.
  void flush() {
    if (!held_.empty())
      placeHeld();
  }

private:
  static constexpr size_t maxHeld = 16;

  struct Held {
    enum class Kind : uint8_t { Other, Constant, Piece, Copy };
    Value store;
    Kind kind = Kind::Other;
    int64_t offset = 0;
    unsigned bytes = 0;
    /// For a Piece, the whole value and the byte at which the piece starts; for a Copy, what was loaded.
    BaseAndOffset source = {};
    Value merged = {};  ///< If a merged group starts with this store: the value of the whole group.
    Access access = {}; ///< Of the store or, if `merged` is set, of the whole group.
    bool isMerged = false;
  };

  Held classify(Value store);
  void placeHeld();
  Value merge(std::span<Held *const> group, unsigned bytes);
  Value mergeConstants(std::span<Held *const> group, Type type);
  Value mergePieces(std::span<Held *const> group, Type type);

  LocalRewriter &rewriter_;
  uint64_t base_ = 0;
  llvm::SmallVector<Held, maxHeld> held_; ///< None overlaps another.
};

} // namespace pleat

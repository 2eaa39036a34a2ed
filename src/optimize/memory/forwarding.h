// The part of `combine` that follows memory. A load takes the value that an earlier access has seen, and a
// store goes if nothing can read it.
//
//   b0: %a = load %p                     b0: %a = load %p
//       branch %c, b1, b2                    branch %c, b1, b2(%a)
//   b1: call @f                  ->      b1: call @f
//       jump b2                              jump b2(load %p)
//   b2: %b = load %p                     b2(%b):
//
// Each block that has been passed keeps a list of its accesses. A search goes back through those, and through
// the blocks' predecessors, for a bounded number of steps.
#pragma once

#include "optimize/memory/bytes.h"
#include "optimize/values/simplifier.h"

namespace pleat::optimize {

class Forwarding {
public:
  Forwarding(Workbench &bench, Simplifier &code)
      : bench_(bench), function_(bench.function), flow_(bench.flow), pointers_(bench.pointers), code_(code) {}

  void start();
  /// Around each block that is still reachable. Its terminator has been placed when it is closed.
  void open(BlockId block);
  void close() { blocks_[block_].events.count = events_.size() - blocks_[block_].events.first; }
  /// Places the node, or replaces it or drops it. It takes any that is not pure.
  void visit(Value node);
  void finish() { insertions_.commit(function_); }
  /// Whether control may still take the edge, which leaves a block that comes earlier.
  bool isTaken(const ControlFlow::Predecessor &from) const {
    const Range edges = function_[from.block].successors;
    return blocks_[from.block].isPassed && from.edge.index - edges.first < edges.count;
  }

private:
  static constexpr uint32_t none = ~0U;
  struct Event {
    enum class Kind : uint8_t { Load, Store, Fill, Copy, Birth, Other, Removed };
    Kind kind;
    Value node;
    Location place = {};
  };
  /// An event that gives all the wanted bytes, or a value for them, or neither.
  struct Found {
    uint32_t event = none;
    Value value = {};

    explicit operator bool() const { return event != none || value; }
  };
  struct BlockFacts {
    Range events;
    uint32_t writersBefore = 0; ///< How many of loopWriters_ lie in earlier blocks.
    bool isPassed = false;
    uint32_t search = 0; ///< `found` is what this search found at the block's end.
    Found found = {};
  };
  struct Query {
    Location place;
    Type type;             ///< Void if only an event will do.
    uint32_t until = none; ///< If set, the search only asks whether the bytes have changed since this event.
  };

  // history.cpp
  void record(Event::Kind kind, Value node, const Location &place);
  bool mayBeKnown(const Location &place);
  void startSearch(const Query &query);
  Found search(const Query &query);
  std::optional<Found> searchEvents(uint32_t first, uint32_t end);
  Found searchFromEnd(BlockId block);
  Found searchPredecessors(BlockId block);
  bool mayLoopWrite(LoopId loop);
  Value plainValueOf(Found found, const Query &query);
  Value addParameter(BlockId block, Type type, std::span<const Value> arguments);

  // forwarding.cpp
  void visitLoad(Value load);
  Value valueOf(Found found, const Query &query, Value load);
  Value loadFromChoice(Value load, const Location &place);
  Value loadInPredecessors(Value load, const Location &place);
  bool isReachedWhenever(BlockId block) const;
  void visitStore(Value store);
  void visitTransfer(Value transfer);
  bool forwardSource(Value transfer);
  void removeUnreadWrites(const Location &place, bool isWhole, Value cause);
  void noteStaleMemory(const Event &removed, Value cause);

  Workbench &bench_;
  Function &function_;
  const ControlFlow &flow_;
  Pointers &pointers_;
  Simplifier &code_;
  BlockId block_;
  std::vector<Event> events_;
  IdVector<BlockId, BlockFacts> blocks_;
  std::vector<Value> loopWriters_;
  std::vector<uint32_t> loopEnds_; ///< By loop, in loopWriters_.
  HashTable<bool> seen_;           ///< The places of the events, by which most searches are spared.
  Query query_;
  uint32_t search_ = 0;
  int budget_ = 0;
  unsigned depth_ = 0;
  Insertions insertions_;
};

} // namespace pleat::optimize

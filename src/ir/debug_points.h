// Builds the tree of points (function_debug_info.h), by a walk over the dominator tree.
//
// A block starts at the point where its dominator ends. Where the paths to it may have changed a piece, it
// gets a point that merges their meanings: the piece keeps one on which they all agree, or becomes a phi that
// takes just those values, and is otherwise unknown. Those merges are placed as phis are, on the iterated
// dominance frontier of the changes.
#pragma once

#include "ir/dominators.h"
#include "ir/function_debug_info.h"

#include <optional>

namespace pleat {

/// A piece gets a meaning, just before the instruction at `position`.
struct DebugChange {
  uint32_t position, piece, meaning;
};

/// The code whose points are built. The instruction at a position has the location firstLocation + position.
class DebugFlow {
public:
  /// What a phi takes on one edge: a node, a number, or neither.
  struct Incoming {
    Value node;
    std::optional<int64_t> number;
    uint32_t searched; ///< How many other edges were looked at.
  };

  virtual ~DebugFlow() = default;
  virtual uint32_t blockCount() const = 0;
  virtual uint32_t positionCount() const = 0;
  virtual uint32_t entry() const = 0;
  virtual llvm::ArrayRef<uint32_t> successorsOf(uint32_t block) const = 0;
  virtual Range positionsOf(uint32_t block) const = 0;
  virtual uint32_t blockAt(uint32_t position) const = 0;
  virtual bool hasPhi(uint32_t block, uint32_t phi) const = 0;
  /// None unless the phi is one value of so many bits.
  virtual Value phiOf(uint32_t block, uint32_t phi, uint32_t bits) const = 0;
  virtual Incoming incomingOf(uint32_t block, uint32_t phi, uint32_t from) const = 0;
};

class DebugPoints {
public:
  /// Fills `info.points`, and the points of its locations. `changes` are sorted by position, and lie in
  /// reachable blocks.
  void build(const DebugFlow &flow, std::span<const DebugChange> changes, FunctionDebugInfo &info);

private:
  using Vertex = DominatorTree::Vertex;
  static constexpr uint32_t none = ~0U;
  /// An element of a list in links_.
  struct Link {
    uint32_t item, next;
  };
  struct BlockFacts {
    uint32_t block;
    uint32_t predecessors = none, frontier = none, children = none, merges = none; ///< Lists.
    uint32_t lastMerged = none, lastQueued = none;                                 ///< Pieces.
    Vertex lastPredecessor = none;
    uint32_t end = 0; ///< Its last point.
  };
  struct Merge {
    uint32_t piece, block, point = 0;
    uint32_t inputs = none; ///< A list of indices into inputs_.
    uint32_t phi = none;    ///< The last that has served, with its meaning.
    uint32_t phiMeaning = 0;
  };
  struct PieceFacts {
    uint32_t blocks = none; ///< A list of the vertices that change it.
    uint32_t current = 0;   ///< The point that has last changed it.
    bool staysInBlock = false;
  };

  void push(uint32_t &list, uint32_t item) {
    links_.push_back({item, list});
    list = links_.size() - 1;
  }
  void forEach(uint32_t list, auto visit) const {
    for (; list != none; list = links_[list].next)
      visit(links_[list].item);
  }
  void findDominators();
  void findFrontiers();
  bool placeMerges(uint32_t piece);
  void addPoint(uint32_t piece, uint32_t meaning);
  void visit(Vertex vertex);
  bool passes(uint32_t phi, const Merge &merge);
  uint32_t meaningOf(Merge &merge);
  void resolveMerges();

  const DebugFlow *flow_ = nullptr;
  FunctionDebugInfo *info_ = nullptr;
  std::span<const DebugChange> changes_;
  DominatorTree tree_;
  std::vector<Vertex> vertices_;   ///< By block.
  std::vector<BlockFacts> blocks_; ///< By vertex.
  std::vector<PieceFacts> pieces_;
  std::vector<Link> links_;
  std::vector<Merge> merges_;
  std::vector<std::pair<uint32_t, uint32_t>>
      inputs_;                    ///< A predecessor's block, and the point that holds there.
  std::vector<uint32_t> visited_; ///< The merges, in the order of the walk.
  std::vector<Vertex> pending_, placed_;
  uint32_t point_ = 0;
  /// Keeps the time linear. Once it is spent, a piece that several blocks change is known only within each.
  int64_t budget_ = 0;
};

} // namespace pleat

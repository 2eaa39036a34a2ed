// Predecessors, dominators, loops and estimated block frequencies, computed together.
#pragma once

#include "ir/dominators.h"
#include "ir/function.h"

namespace pleat {

using LoopId = Id<struct LoopTag>;

/// A natural loop. An irreducible cycle, with several entries, does not count.
struct Loop {
  BlockId header;
  LoopId parent;
  uint32_t depth = 1;
  /// The loop's blocks, those of inner loops included, are this run of Function::order.
  Range blocks;
  bool isInnermost = true;
  float iterations = 1; ///< The estimated trip count.
};

class ControlFlow {
public:
  struct Predecessor {
    BlockId block;
    EdgeId edge;
  };

  /// Brings the analysis up to date, if blocks or edges have changed. It then drops unreachable blocks from
  /// the function's order and sorts the rest: each loop is contiguous, and only edges that close a cycle
  /// lead backwards. It also refines the probabilities that are not measured.
  void update(Function &function);
  /// The same without probabilities and frequencies, for an analysis that is never asked for those.
  void updateShape(Function &function);
  /// Less again: only predecessors and positions may be asked for, and a loop need not be contiguous.
  void updateOrder(Function &function);

  std::span<const Predecessor> predecessors(BlockId block) const {
    return facts_[block].predecessors.of(predecessors_);
  }
  /// The block's position in Function::order.
  uint32_t position(BlockId block) const { return facts_[block].position; }
  /// Whether an edge that closes a cycle leads to the block.
  bool startsCycle(BlockId block) const { return facts_[block].startsCycle; }
  /// False too for a block that is newer than the analysis.
  bool isReachable(BlockId block) const { return block.index < facts_.size() && position(block) != ~0U; }
  /// The block's position in a preorder walk of the dominator tree.
  uint32_t treeNumber(BlockId block) const { return tree_.treeNumber(facts_[block].vertex); }
  /// None for the entry.
  BlockId dominator(BlockId block) const {
    const DominatorTree::Vertex vertex = facts_[block].vertex;
    return vertex == 0 ? BlockId() : visits_[tree_.dominator(vertex)].block;
  }
  bool dominates(BlockId above, BlockId below) const {
    return tree_.dominates(facts_[above].vertex, facts_[below].vertex);
  }
  BlockId commonDominator(BlockId left, BlockId right) const {
    return visits_[tree_.commonDominator(facts_[left].vertex, facts_[right].vertex)].block;
  }
  /// How often the block runs for each call of the function.
  float frequency(BlockId block) const { return facts_[block].frequency; }
  /// The innermost loop that holds the block, if any.
  LoopId loopOf(BlockId block) const { return facts_[block].loop; }
  bool contains(LoopId loop, BlockId block) const {
    return position(block) - loops_[loop].blocks.first < loops_[loop].blocks.count;
  }
  /// Inner loops come before the loops that contain them.
  const IdVector<LoopId, Loop> &loops() const { return loops_; }

private:
  struct BlockFacts {
    Range predecessors;
    uint32_t position = ~0U;
    DominatorTree::Vertex vertex = 0;
    LoopId loop;
    float frequency = 0;
    bool startsCycle = false;
  };
  /// A block as the depth-first search met it.
  struct Visit {
    BlockId block;
    DominatorTree::Vertex parent;
    uint32_t nextEdge, firstEdge;
  };

  void sortBlocks(Function &function);
  void findPredecessors(const Function &function);
  void findDominators();
  void findLoops(const Function &function);
  void gatherLoops(Function &function);
  void guessProbabilities(Function &function);
  void estimateFrequencies(const Function &function);

  uint64_t orderVersion_ = 0, shapeVersion_ = 0;
  bool hasCycle_ = false;
  IdVector<BlockId, BlockFacts> facts_;
  std::vector<Predecessor> predecessors_;
  DominatorTree tree_;
  std::vector<Visit> visits_; ///< By vertex.
  IdVector<LoopId, Loop> loops_;
  std::vector<BlockId> blockList_;
  std::vector<uint32_t> numbers_;
};

} // namespace pleat

// Blocks, edges and their probabilities. A phi becomes a parameter of its block, and its operands become
// arguments of the edges that lead there.
#pragma once

#include "import/object_sizes.h"
#include "import/translation.h"

namespace pleat {

class BlockImporter {
public:
  explicit BlockImporter(Translation &in) : in_(in) {}

  /// Gives the reachable blocks their ids and parameters, and lists them in reverse postorder. `objectSizes`
  /// may be null.
  llvm::ArrayRef<uint32_t> findBlocks(ObjectSizes *objectSizes);
  /// None if the block is unreachable.
  BlockId idOf(uint32_t block) const { return blocks_[block].id; }
  void open(uint32_t block);
  /// Any code that the arguments need goes into the open block.
  Edge edgeTo(uint32_t destination, uint32_t origin);

  // Each of these ends the open block.
  void jumpAlong(const Edge &edge);
  void importBranch(const Item &branch);
  void importSwitch(const Item &source);
  void importIndirectBranch(const Item &branch);
  /// After the statement of an asm goto, whose result `exit` is the position of a successor.
  void importAssemblyExits(const Item &call, Value exit);

private:
  static constexpr uint32_t none = ~0U;
  struct BlockFacts {
    BlockId id;                    ///< None if the block is unreachable.
    uint32_t firstIncoming = none; ///< Heads the list, in incomings_, of the blocks whose phis it feeds.
    uint32_t phiOperand = 0;       ///< Where the first phi has its value from the block being imported.
    uint32_t successor = none;     ///< Its position among the successors of the switch being imported.
  };
  struct Incoming {
    uint32_t block, phiOperand, next;
  };

  void createParameters(uint32_t block);
  const Item &incomingValue(const Item &phi, uint32_t origin) const;
  void importWideSwitch(const Item &source);
  uint32_t successorFor(uint32_t destination, uint32_t origin, float weight);
  void finishEdges(const Item &terminator, bool isMeasured);
  void addSwitch(Value selector, size_t firstCase);

  Translation &in_;
  ObjectSizes *objectSizes_ = nullptr;
  std::vector<BlockFacts> blocks_;
  std::vector<Incoming> incomings_;
  std::vector<uint32_t> order_;
  std::vector<std::pair<uint32_t, llvm::ArrayRef<uint32_t>>> searchStack_;
  std::vector<Edge> edges_; ///< Of the terminator being imported.
};

} // namespace pleat

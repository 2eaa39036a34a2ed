// Rejects a function body that breaks the rules of LLVM's IR, as llc's verifier would, in a small part of its
// time.
//
// Both readers of bitcode have already matched the types of operands. What is left is what they cannot see in
// one record: the shape of the control flow, dominance, and the rules for calls and atomics.
#pragma once

#include "ir/dominators.h"
#include "read/body.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat {

[[noreturn]] void rejectInvalid(const llvm::Twine &fault);

class BodyChecker {
public:
  explicit BodyChecker(ContextLock &lock) : lock_(lock) {}

  /// Throws CompileError.
  void check(const Body &body);

private:
  static constexpr uint32_t unreached = ~0U;
  struct BlockFacts {
    Range predecessors; ///< In predecessors_, one for each edge.
    DominatorTree::Vertex vertex = unreached;
    uint32_t edgesIn = 0; ///< While a phi is checked: those from this block that it has not yet listed.
  };

  void findPredecessors();
  void findDominators();
  llvm::ArrayRef<uint32_t> predecessorsOf(uint32_t block) const {
    return {predecessors_.data() + blocks_[block].predecessors.first, blocks_[block].predecessors.count};
  }
  bool dominates(uint32_t above, uint32_t below) const {
    return blocks_[above].vertex != unreached &&
           tree_.dominates(blocks_[above].vertex, blocks_[below].vertex);
  }
  bool reaches(const Item &definition, uint32_t block);
  void checkBlock(uint32_t block);
  void checkIncomingBlocks(const Item &phi);
  void checkLandings(const Item &first);
  void checkInstruction(const Item &instruction);
  void checkSwitch(const Item &choice);
  void checkIntrinsic(const Item &call, const llvm::Function &callee);

  ContextLock &lock_;
  const Body *body_ = nullptr;
  bool hasLandings_ = false;
  std::vector<BlockFacts> blocks_;
  std::vector<uint32_t> predecessors_;
  std::vector<uint32_t> blockOfVertex_;
  std::vector<std::pair<uint32_t, llvm::ArrayRef<uint32_t>>> searchStack_;
  DominatorTree tree_;
  /// By block: whether one edge is the only way into it from outside what it dominates.
  llvm::DenseMap<uint32_t, bool> hasOneEntry_;
  std::vector<int64_t> cases_;
  /// For each intrinsic that has been checked: a bit for each argument that must be a constant.
  llvm::DenseMap<const llvm::Function *, uint64_t> immediates_;
};

} // namespace pleat

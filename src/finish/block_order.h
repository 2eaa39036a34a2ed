// Orders blocks so that the most frequent edges fall through, by the method of Pettis and Hansen. Each block
// starts as a chain of its own. Then each edge, the most frequent first, joins two chains if it leads from
// the tail of one to the head of the other.
#pragma once

#include "ir/control_flow.h"

namespace pleat {

class BlockOrdering {
public:
  BlockOrdering(const Function &function, const ControlFlow &flow, Op indirectJump)
      : function_(function), flow_(flow), indirectJump_(indirectJump) {}
  void run(std::vector<BlockId> &order);

private:
  /// An edge that might fall through.
  struct Candidate {
    float weight;
    uint32_t from, to;
  };
  /// A block's links in its chain. Blocks are named by their positions in the function's order.
  struct Member {
    uint32_t next, previous;
    uint32_t otherEnd; ///< If the block is at one end of its chain: the block at the other.
    bool isPlaced;
  };
  static constexpr uint32_t none = ~0U;

  void formChains();

  const Function &function_;
  const ControlFlow &flow_;
  const Op indirectJump_;
  std::vector<Candidate> candidates_;
  std::vector<Member> members_;
  std::vector<uint32_t> coldHeads_;
};

} // namespace pleat

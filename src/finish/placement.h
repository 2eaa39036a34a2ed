// Orders blocks so that the most frequent edges fall through, by the method of Pettis and Hansen: edges, the
// heaviest first, join the tail of one chain of blocks to the head of another.
#pragma once

#include "ir/control_flow.h"

namespace pleat {

class Placement {
public:
  Placement(const Function &function, const ControlFlow &flow, Op indirectJump)
      : function_(function), flow_(flow), indirectJump_(indirectJump) {}
  void run(std::vector<BlockId> &order);

private:
  struct Candidate {
    float weight;
    uint32_t from, to;
  };
  /// By position in the function's order.
  struct Member {
    uint32_t next, previous;
    uint32_t otherEnd; ///< Of its chain, if it is at one end.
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

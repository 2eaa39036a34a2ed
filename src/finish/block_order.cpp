#include "finish/block_order.h"

#include "ir/weight_order.h"

#include <algorithm>
#include <tuple>

namespace pleat {
namespace {

/// Favours jumps: one that falls through needs no instruction, while a branch still does.
constexpr float jumpBonus = 1.25F;
/// A chain this much rarer than the block that leads to it goes to the end of the function.
constexpr float coldRatio = 0.05F;

} // namespace

void BlockOrdering::formChains() {
  const auto count = static_cast<uint32_t>(function_.order.size());
  members_.resize(count);
  candidates_.clear();
  for (uint32_t from = 0; from < count; ++from) {
    members_[from] = {none, none, from, false};
    const BlockId block = function_.order[from];
    const Node &terminator = function_[function_.terminator(block)];
    const bool isJump = terminator.op == Op::Jump;
    if (!isJump && (function_[block].successors.count != 2 || terminator.op == indirectJump_))
      continue;
    for (const EdgeId edge : function_.successors(block)) {
      const uint32_t to = flow_.position(function_[edge].to);
      // A backward branch ends a loop with its test, which is best as it is. A backward jump may fall
      // through, which rotates the loop.
      if (to > from || isJump)
        candidates_.push_back(
            {flow_.frequency(block) * function_[edge].probability * (isJump ? jumpBonus : 1), from, to});
    }
  }
  std::ranges::sort(candidates_, {},
                    [](const Candidate &edge) { return heaviestFirst(edge.weight, ~edge.from, edge.to); });
  for (const Candidate &edge : candidates_) {
    Member &tail = members_[edge.from], &head = members_[edge.to];
    if (tail.next != none || head.previous != none || tail.otherEnd == edge.to)
      continue;
    tail.next = edge.to;
    head.previous = edge.from;
    const uint32_t first = tail.otherEnd, last = head.otherEnd;
    members_[first].otherEnd = last;
    members_[last].otherEnd = first;
  }
}

/// Chains keep the order of their earliest blocks, so that most branches stay short.
void BlockOrdering::run(std::vector<BlockId> &order) {
  formChains();
  order.clear();
  coldHeads_.clear();
  auto append = [&](uint32_t head) {
    for (uint32_t member = head; member != none; member = members_[member].next)
      order.push_back(function_.order[member]);
  };
  for (uint32_t position = 0; position < members_.size(); ++position) {
    if (members_[position].isPlaced)
      continue;
    uint32_t head = position;
    while (members_[head].previous != none)
      head = members_[head].previous;
    float hottest = 0;
    for (uint32_t member = head; member != none; member = members_[member].next) {
      members_[member].isPlaced = true;
      hottest = std::max(hottest, flow_.frequency(function_.order[member]));
    }
    const BlockId dominator = flow_.dominator(function_.order[position]);
    if (dominator && function_[dominator].successors.count == 2 &&
        hottest < flow_.frequency(dominator) * coldRatio)
      coldHeads_.push_back(head);
    else
      append(head);
  }
  for (const uint32_t head : coldHeads_)
    append(head);
}

} // namespace pleat

#include "ir/control_flow.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace pleat {

void ControlFlow::update(Function &function) {
  if (version_ == function.controlFlowVersion)
    return;
  version_ = function.controlFlowVersion;
  facts_.assign(function.blocks.size(), {});
  sortBlocks(function);
  findPredecessors(function);
  findDominators(function);
  findLoops(function);
  gatherLoops(function);
  guessProbabilities(function);
  estimateFrequencies(function);
}

/// Reverse postorder, with a block's first successor early.
void ControlFlow::sortBlocks(Function &function) {
  std::vector<BlockId> &stack = blockList_;
  std::vector<uint32_t> &edgesLeft = numbers_;
  auto enter = [&](BlockId block) {
    facts_[block].position = 0;
    stack.push_back(block);
    edgesLeft.push_back(function[block].successors.count);
  };
  stack.clear();
  edgesLeft.clear();
  enter(function.order.front());
  function.order.clear();
  while (!stack.empty()) {
    if (edgesLeft.back() == 0) {
      function.order.push_back(stack.back());
      stack.pop_back();
      edgesLeft.pop_back();
      continue;
    }
    const BlockId next = function[function.successors(stack.back())[--edgesLeft.back()]].to;
    if (facts_[next].position != 0)
      enter(next);
  }
  std::ranges::reverse(function.order);
  for (uint32_t position = 0; position < function.order.size(); ++position)
    facts_[function.order[position]].position = position;
}

void ControlFlow::findPredecessors(const Function &function) {
  for (const BlockId block : function.order)
    for (const EdgeId edge : function.successors(block))
      ++facts_[function[edge].to].predecessors.count;
  uint32_t total = 0;
  for (const BlockId block : function.order) {
    Range &range = facts_[block].predecessors;
    range.first = total;
    total += std::exchange(range.count, 0);
  }
  predecessors_.resize(total);
  for (const BlockId block : function.order)
    for (const EdgeId edge : function.successors(block)) {
      Range &range = facts_[function[edge].to].predecessors;
      predecessors_[range.first + range.count++] = {block, edge};
    }
}

BlockId ControlFlow::commonDominator(BlockId left, BlockId right) const {
  while (left != right) {
    if (position(left) > position(right))
      left = dominator(left);
    else
      right = dominator(right);
  }
  return left;
}

/// The method of Cooper, Harvey and Kennedy. One round settles it unless a cycle has several entries.
void ControlFlow::findDominators(const Function &function) {
  const BlockId entry = function.order.front();
  const auto others = function.order | std::views::drop(1);
  for (bool isSettled = false; !isSettled;) {
    for (const BlockId block : others) {
      BlockId common;
      // The latest first, so that a long chain of predecessors is climbed once.
      for (const Predecessor &from : predecessors(block) | std::views::reverse)
        if (from.block == entry || dominator(from.block))
          common = common ? commonDominator(common, from.block) : from.block;
      facts_[block].dominator = common;
      facts_[block].treeSize = 1;
    }
    facts_[entry].treeSize = 1;
    for (const BlockId block : others | std::views::reverse)
      facts_[dominator(block)].treeSize += facts_[block].treeSize;
    std::vector<uint32_t> &nextNumber = numbers_;
    nextNumber.assign(function.order.size(), 1);
    for (const BlockId block : others) {
      uint32_t &next = nextNumber[position(dominator(block))];
      facts_[block].treeNumber = next;
      nextNumber[position(block)] = next + 1;
      next += facts_[block].treeSize;
    }
    isSettled = std::ranges::all_of(others, [&](BlockId block) {
      return std::ranges::all_of(predecessors(block), [&](const Predecessor &from) {
        return dominates(dominator(block), from.block);
      });
    });
  }
}

void ControlFlow::findLoops(const Function &function) {
  loops_.clear();
  std::vector<BlockId> &pending = blockList_;
  std::vector<uint32_t> &outermost = numbers_;
  outermost.clear();
  for (const BlockId header : function.order | std::views::reverse) {
    for (const Predecessor &from : predecessors(header))
      if (dominates(header, from.block))
        pending.push_back(from.block);
    if (pending.empty())
      continue;
    const LoopId loop = loops_.append({.header = header, .blocks = {0, 1}});
    outermost.push_back(loop.index);
    facts_[header].loop = loop;
    while (!pending.empty()) {
      BlockId block = pending.back();
      pending.pop_back();
      if (LoopId inner = loopOf(block)) {
        while (outermost[inner.index] != inner.index)
          inner = LoopId(outermost[inner.index] = outermost[outermost[inner.index]]);
        if (inner == loop)
          continue;
        outermost[inner.index] = loop.index;
        loops_[inner].parent = loop;
        loops_[loop].isInnermost = false;
        loops_[loop].blocks.count += loops_[inner].blocks.count;
        block = loops_[inner].header;
      } else {
        facts_[block].loop = loop;
        ++loops_[loop].blocks.count;
      }
      for (const Predecessor &from : predecessors(block))
        pending.push_back(from.block);
    }
  }
  for (Loop &loop : loops_ | std::views::reverse)
    loop.depth = loop.parent ? loops_[loop.parent].depth + 1 : 1;
}

/// Each header reserves room for its whole loop.
void ControlFlow::gatherLoops(Function &function) {
  if (loops_.empty())
    return;
  blockList_ = function.order;
  std::vector<uint32_t> &nextInLoop = numbers_;
  uint32_t nextOutside = 0;
  auto nextIn = [&](LoopId loop) -> uint32_t & { return loop ? nextInLoop[loop.index] : nextOutside; };
  for (const BlockId block : blockList_) {
    const LoopId loop = loopOf(block);
    if (loop && loops_[loop].header == block) {
      nextIn(loop) = loops_[loop].blocks.first = nextIn(loops_[loop].parent);
      nextIn(loops_[loop].parent) += loops_[loop].blocks.count;
    }
    facts_[block].position = nextIn(loop)++;
    function.order[position(block)] = block;
  }
  blockList_.clear();
}

} // namespace pleat

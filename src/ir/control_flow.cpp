#include "ir/control_flow.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace pleat {

void ControlFlow::update(Function &function) {
  if (version_ == function.controlFlowVersion)
    return;
  updateShape(function);
  if (std::exchange(function.refinedVersion, version_) != version_)
    guessProbabilities(function);
  estimateFrequencies(function);
}

void ControlFlow::updateShape(Function &function) {
  if (std::exchange(version_, function.controlFlowVersion) == function.controlFlowVersion)
    return;
  facts_.assign(function.blocks.size(), {});
  sortBlocks(function);
  findPredecessors(function);
  findDominators();
  findLoops(function);
  gatherLoops(function);
}

/// Sorts the reachable blocks into reverse postorder, in which a block's first successor comes before its
/// others.
void ControlFlow::sortBlocks(Function &function) {
  std::vector<BlockId> &stack = blockList_;
  std::vector<uint32_t> &edgesLeft = numbers_;
  auto enter = [&](BlockId block) {
    facts_[block].position = 0;
    facts_[block].vertex = tree_.add(stack.empty() ? 0 : facts_[stack.back()].vertex);
    blockOfVertex_.push_back(block);
    stack.push_back(block);
    edgesLeft.push_back(function[block].successors.count);
  };
  tree_.clear();
  blockOfVertex_.clear();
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

void ControlFlow::findDominators() {
  tree_.build([&](DominatorTree::Vertex vertex, auto visit) {
    for (const Predecessor &from : predecessors(blockOfVertex_[vertex]))
      visit(facts_[from.block].vertex);
  });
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

/// Makes each loop contiguous in the order: its header reserves a run of positions for all the loop's blocks.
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

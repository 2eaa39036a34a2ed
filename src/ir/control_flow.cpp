#include "ir/control_flow.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace pleat {

void ControlFlow::update(Function &function) {
  if (shapeVersion_ == function.controlFlowVersion)
    return;
  updateShape(function);
  if (std::exchange(function.refinedVersion, shapeVersion_) != shapeVersion_)
    guessProbabilities(function);
  estimateFrequencies(function);
}

void ControlFlow::updateShape(Function &function) {
  if (std::exchange(shapeVersion_, function.controlFlowVersion) == function.controlFlowVersion)
    return;
  updateOrder(function);
  findDominators();
  loops_.clear();
  if (hasCycle_) {
    findLoops(function);
    gatherLoops(function);
  }
}

void ControlFlow::updateOrder(Function &function) {
  if (std::exchange(orderVersion_, function.controlFlowVersion) == function.controlFlowVersion)
    return;
  facts_.assign(function.blocks.size(), {});
  sortBlocks(function);
  findPredecessors(function);
}

/// Sorts the reachable blocks into reverse postorder, in which a block's first successor comes before its
/// others. It counts their predecessors on the way.
void ControlFlow::sortBlocks(Function &function) {
  constexpr uint32_t onPath = 0, left = 1;
  DominatorTree::Vertex current = 0;
  const auto enter = [&](BlockId block) {
    const Range edges = function[block].successors;
    appendInPlace(visits_, {block, current, edges.end(), edges.first});
    facts_[block].position = onPath;
    facts_[block].vertex = current = visits_.size() - 1;
  };
  hasCycle_ = false;
  visits_.clear();
  enter(function.order.front());
  function.order.clear();
  while (true) {
    if (Visit &visit = visits_[current]; visit.nextEdge != visit.firstEdge) {
      const BlockId next = function[EdgeId(--visit.nextEdge)].to;
      BlockFacts &facts = facts_[next];
      ++facts.predecessors.count;
      hasCycle_ |= facts.startsCycle |= facts.position == onPath;
      if (facts.position > left)
        enter(next);
    } else {
      function.order.push_back(visit.block);
      facts_[visit.block].position = left;
      if (std::exchange(current, visit.parent) == 0)
        break;
    }
  }
  std::ranges::reverse(function.order);
}

void ControlFlow::findPredecessors(const Function &function) {
  uint32_t total = 0;
  for (uint32_t position = 0; const BlockId block : function.order) {
    facts_[block].position = position++;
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
  tree_.clear();
  for (const Visit &visit : visits_)
    tree_.add(visit.parent);
  tree_.build([&](DominatorTree::Vertex vertex, auto visit) {
    for (const Predecessor &from : predecessors(visits_[vertex].block))
      visit(facts_[from.block].vertex);
  });
}

void ControlFlow::findLoops(const Function &function) {
  std::vector<BlockId> &pending = blockList_;
  std::vector<uint32_t> &outermost = numbers_;
  outermost.clear();
  for (const BlockId header : function.order | std::views::reverse) {
    if (!startsCycle(header))
      continue;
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

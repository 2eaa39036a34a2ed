// The part of ControlFlow that guesses how often edges and blocks run.
#include "ir/control_flow.h"

#include <algorithm>
#include <ranges>

namespace pleat {
namespace {

/// What every path from a block runs into. A higher value means that the block runs more rarely.
enum Fate : uint32_t { Ordinary, Cold, Unreachable };

constexpr float unreachableProbability = 1.0F / 4096;
constexpr float coldProbability = 1.0F / 32;
constexpr float loopExitProbability = 1.0F / 32;
constexpr float maxIterations = 512;
constexpr float minFrequency = 1e-9F, maxFrequency = 1e18F;
/// Solving a loop walks all the loops within it, so deeper ones get a fixed count to keep the time linear.
constexpr uint32_t maxSolvedDepth = 12;
constexpr float unsolvedIterations = 2;

/// Scales the block's edges so that the rare ones have no more than `limit` between them.
template <class Predicate>
void limitProbability(std::span<Edge> edges, float limit, Predicate isRare) {
  float rare = 0, usual = 0;
  for (const Edge &edge : edges)
    (isRare(edge) ? rare : usual) += edge.probability;
  if (rare <= limit || usual <= 0)
    return;
  for (Edge &edge : edges)
    edge.probability *= isRare(edge) ? limit / rare : (1 - limit) / usual;
}

} // namespace

void ControlFlow::guessProbabilities(Function &function) {
  std::vector<uint32_t> &fates = numbers_;
  fates.assign(function.blocks.size(), Ordinary);
  for (const BlockId block : function.order | std::views::reverse) {
    const std::span<Edge> edges = function[block].successors.of(function.edges);
    const bool returns = edges.empty() && function[function.terminator(block)].op != Op::Unreachable;
    uint32_t best = returns ? Ordinary : Unreachable, worst = Ordinary;
    for (const Edge &edge : edges) {
      best = std::min(best, fates[edge.to.index]);
      worst = std::max(worst, fates[edge.to.index]);
    }
    fates[block.index] = function[block].isCold ? std::max<uint32_t>(best, Cold) : best;
    if (edges.size() < 2 || edges.front().isMeasured)
      continue;
    if (const LoopId loop = loopOf(block))
      limitProbability(edges, loopExitProbability,
                       [&](const Edge &edge) { return !contains(loop, edge.to); });
    if (worst > best)
      limitProbability(edges, worst == Cold ? coldProbability : unreachableProbability,
                       [&](const Edge &edge) { return fates[edge.to.index] == worst; });
  }
}

/// Solves loops from the innermost out: if the back edges are taken with probability p, the trip count is
/// 1 / (1 - p).
void ControlFlow::estimateFrequencies(const Function &function) {
  auto flowInto = [&](BlockId block, bool fromBehind) {
    float sum = 0;
    for (const Predecessor &from : predecessors(block))
      if ((position(from.block) >= position(block)) == fromBehind)
        sum += frequency(from.block) * function[from.edge].probability;
    return sum;
  };
  auto propagate = [&](Range blocks) {
    facts_[function.order[blocks.first]].frequency = 1;
    for (const BlockId block : blocks.of(function.order).subspan(1)) {
      float sum = flowInto(block, false);
      if (const LoopId loop = loopOf(block); loop && loops_[loop].header == block)
        sum *= loops_[loop].iterations;
      facts_[block].frequency = std::clamp(sum, minFrequency, maxFrequency);
    }
  };
  for (Loop &loop : loops_) {
    loop.iterations = unsolvedIterations;
    if (loop.depth > maxSolvedDepth)
      continue;
    propagate(loop.blocks);
    loop.iterations = 1 / std::max(1 - flowInto(loop.header, true), 1 / maxIterations);
  }
  propagate({0, static_cast<uint32_t>(function.order.size())});
}

} // namespace pleat

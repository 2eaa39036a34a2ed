#include "prepare/loop_exits.h"

#include <algorithm>

namespace pleat {
namespace {

/// These keep the time linear.
constexpr size_t maxLoadDistance = 16, maxBlocksSearched = 6, maxNodesSearched = 48;

} // namespace

/// Leads the edge through a new block, into which `fill` may build.
void LoopExits::splitEdge(BlockId from, EdgeId id, auto fill) {
  const Edge edge = function_[id];
  builder_.open(function_.addBlock());
  builder_.setLocation(function_[function_.terminator(from)].location);
  fill(edge.arguments);
  function_.setSuccessors(builder_.block(), {{{edge.to, edge.arguments}}});
  builder_.add(Op::Jump, Type(), {});
  function_[id].to = builder_.block();
  function_[id].arguments = {};
}

/// Whether the value is a sum that one of the block's own loads absorbs.
bool LoopExits::isAbsorbedIn(BlockId block, Value value) const {
  const Node &node = function_[value];
  if (node.op != Op::Add || node.block != block || node.type != pointer_ ||
      !function_.isConstant(function_.operand(value, 1)) ||
      function_[function_.operand(value, 0)].op == Op::Parameter)
    return false;
  const std::span<const Value> code = function_.code(block);
  return std::ranges::any_of(code.last(std::min(code.size(), maxLoadDistance)), [&](Value user) {
    return function_[user].op == Op::Load && function_.operand(user, 0) == value;
  });
}

void LoopExits::repeatAddresses() {
  builder_.attach(function_);
  for (size_t position = 0, count = function_.order.size(); position < count; ++position) {
    const BlockId block = function_.order[position];
    const LoopId loop = flow_.loopOf(block);
    if (!loop || function_[function_.terminator(block)].op != Op::Branch)
      continue;
    const auto isAbsorbed = [&](Value argument) { return isAbsorbedIn(block, argument); };
    for (const EdgeId id : function_.successors(block))
      if (!flow_.contains(loop, function_[id].to) && std::ranges::any_of(function_.arguments(id), isAbsorbed))
        splitEdge(block, id, [&](Range arguments) {
          for (uint32_t slot = arguments.first; slot < arguments.end(); ++slot)
            if (const Value sum = function_.values[slot]; isAbsorbed(sum))
              function_.values[slot] =
                  builder_.binary(Op::Add, function_.operand(sum, 0), function_.operand(sum, 1));
        });
  }
  flow_.update(function_);
}

void LoopExits::findExitsAfter(Value increment) {
  const BlockId home = function_[increment].block;
  const Value old = function_.operand(increment, 0);
  const LoopId loop = flow_.loopOf(function_[old].block);
  const size_t first = flow_.position(home),
               end = std::min<size_t>(flow_.loops()[loop].blocks.end(), first + maxBlocksSearched);
  for (size_t position = first; position < end; ++position) {
    const BlockId block = function_.order[position];
    if (function_[function_.terminator(block)].op != Op::Branch || !flow_.dominates(home, block))
      continue;
    for (const EdgeId edge : function_.successors(block)) {
      if (flow_.contains(loop, function_[edge].to))
        continue;
      const auto arguments = function_.arguments(edge);
      const bool isPassed = std::ranges::count(arguments.first(std::min(arguments.size(), maxNodesSearched)), old) != 0;
      if (isPassed)
        crowded_.emplace_back(block, edge);
      if (isPassed || flow_.predecessors(function_[edge].to).size() == 1)
        recoveries_.push_back({increment, edge});
    }
  }
}

/// Redirects the first uses of the old value that the exit dominates. Returns the node that they use now,
/// which is in no block yet, or none.
Value LoopExits::replaceOldValue(Value increment, BlockId exit) {
  const Value old = function_.operand(increment, 0), step = function_.operand(increment, 1);
  Value recovered;
  size_t budget = maxNodesSearched;
  const auto replaceIn = [&](Range list) {
    for (uint32_t slot = list.first; slot < std::min<size_t>(list.end(), list.first + maxNodesSearched); ++slot) {
      if (function_.values[slot] != old)
        continue;
      if (const Type type = function_.typeOf(old); !recovered) {
        const uint64_t amount = function_[step].immediate;
        const Value back =
            function_.constant(type, static_cast<int64_t>(function_[increment].op == Op::Add ? -amount : amount));
        recovered = function_.create(Op::Add, type, {increment, back});
        function_[recovered].location = function_[increment].location;
      }
      function_.values[slot] = recovered;
    }
  };
  const size_t first = flow_.position(exit), end = std::min(function_.order.size(), first + maxBlocksSearched);
  for (size_t position = first; position < end; ++position) {
    const BlockId block = function_.order[position];
    if (!flow_.dominates(exit, block))
      continue;
    for (const Value node : function_.code(block)) {
      if (budget-- == 0)
        return recovered;
      replaceIn(function_[node].operands);
    }
    if (function_[block].successors.count <= 2)
      for (const EdgeId edge : function_.successors(block))
        replaceIn(function_[edge].arguments);
  }
  return recovered;
}

void LoopExits::recoverCounters(std::span<const Value> increments) {
  recoveries_.clear();
  crowded_.clear();
  for (const Value increment : increments)
    if (const Type type = function_.typeOf(increment); type.isScalarInteger() && type.bits() <= pointer_.bits())
      findExitsAfter(increment);
  builder_.attach(function_);
  for (const auto &[block, edge] : crowded_)
    if (!function_[edge].arguments.empty()) // Another counter may have split it.
      splitEdge(block, edge, [](Range) {});
  flow_.update(function_);
  std::ranges::sort(recoveries_, {}, [](const Recovery &each) { return std::pair(each.exit, each.increment); });
  for (const auto &[increment, exit] : recoveries_)
    if (const Value recovered = replaceOldValue(increment, function_[exit].to)) {
      editor_.open(function_[exit].to);
      editor_.insert(0, recovered);
    }
  editor_.commit();
}

} // namespace pleat

#include "prepare/loop_exits.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <tuple>

namespace pleat {
namespace {

/// These keep the time linear.
constexpr size_t maxLoadDistance = 16, maxBlocksSearched = 6, maxArgumentsSearched = 48;

} // namespace

/// Opens a new block, for an edge out of this one.
void LoopExits::openBlockAfter(BlockId block) {
  builder_.open(function_.addBlock());
  builder_.setLocation(function_[function_.terminator(block)].location);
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
    for (const EdgeId edge : function_.successors(block)) {
      if (flow_.contains(loop, function_[edge].to) ||
          std::ranges::none_of(function_.arguments(edge), isAbsorbed))
        continue;
      openBlockAfter(block);
      const Range arguments = function_[edge].arguments;
      for (uint32_t slot = arguments.first; slot < arguments.end(); ++slot)
        if (const Value sum = function_.values[slot]; isAbsorbed(sum))
          function_.values[slot] =
              builder_.binary(Op::Add, function_.operand(sum, 0), function_.operand(sum, 1));
      builder_.splitEdge(edge);
    }
  }
  flow_.update(function_);
}

void LoopExits::findExitsAfter(const Counter &counter) {
  const BlockId home = function_[counter.increment].block;
  const Value old = function_.operand(counter.increment, 0);
  const LoopId loop = flow_.loopOf(function_[old].block);
  const size_t first = flow_.position(home),
               end = std::min<size_t>(flow_.loops()[loop].blocks.end(), first + maxBlocksSearched);
  for (size_t position = first; position < end; ++position) {
    const BlockId block = function_.order[position];
    if (function_[function_.terminator(block)].op != Op::Branch || !flow_.dominates(home, block))
      continue;
    for (const EdgeId edge : function_.successors(block)) {
      const BlockId to = function_[edge].to;
      const std::span<const Value> arguments = function_.arguments(edge);
      if (!flow_.contains(loop, to) &&
          (llvm::is_contained(arguments.first(std::min(arguments.size(), maxArgumentsSearched)), old) ||
           (counter.outlivesLoop && flow_.predecessors(to).size() == 1)))
        recoveries_.push_back({old, counter.increment, block, edge});
    }
  }
}

/// Makes a use in this block take the recovered value, if it is of an old one and lies behind such an exit.
void LoopExits::redirect(uint32_t use, BlockId block) {
  const Value old = function_.values[use];
  if (function_[old].op != Op::Parameter)
    return;
  for (Recovery &each : std::ranges::equal_range(recoveries_, old, {}, &Recovery::old)) {
    if (!flow_.dominates(function_[each.exit].to, block))
      continue;
    if (!each.recovered) {
      function_[each.increment].flags = 0; // The last increment may have wrapped, since nothing used it.
      const Node increment = function_[each.increment];
      const uint64_t step = function_[function_.operand(each.increment, 1)].immediate;
      const Value back =
          function_.constant(increment.type, static_cast<int64_t>(increment.op == Op::Add ? -step : step));
      each.recovered = function_.create(Op::Add, increment.type, {each.increment, back});
    }
    function_.values[use] = each.recovered;
    return;
  }
}

void LoopExits::recoverCounters(std::span<const Counter> counters) {
  recoveries_.clear();
  for (const Counter &counter : counters)
    if (const Type type = function_.typeOf(counter.increment);
        type.isScalarInteger() && type.bits() <= pointer_.bits())
      findExitsAfter(counter);
  if (recoveries_.empty())
    return;
  builder_.attach(function_);
  for (const Recovery &each : recoveries_)
    if (!function_[each.exit].arguments.empty()) {
      openBlockAfter(each.from);
      builder_.splitEdge(each.exit);
    }
  flow_.update(function_);

  std::ranges::sort(recoveries_, {},
                    [](const Recovery &each) { return std::tuple(each.old, each.increment, each.exit); });
  const auto redirectAll = [&](Range uses, BlockId block) {
    for (uint32_t use = uses.first; use < uses.end(); ++use)
      redirect(use, block);
  };
  for (const BlockId block : function_.order) {
    for (const Value node : function_.code(block))
      redirectAll(function_[node].operands, block);
    for (const EdgeId edge : function_.successors(block))
      redirectAll(function_[edge].arguments, block);
  }
  std::ranges::sort(recoveries_, {},
                    [](const Recovery &each) { return std::pair(each.exit, each.recovered); });
  for (const Recovery &each : recoveries_)
    if (each.recovered) {
      editor_.open(function_[each.exit].to);
      editor_.insert(0, each.recovered);
    }
  editor_.commit();
}

} // namespace pleat

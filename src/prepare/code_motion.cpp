// Moves computations to where they run less often, and deletes those that nothing uses.
//
//   loop: %k = mul %a, %b            before: %k = mul %a, %b
//         %e = add %i, %k            loop:   branch %c, loop, rare
//         branch %c, loop, rare  ->  rare:   %e = add %i, %k
//   rare: return %e                          return %e
//
// - What does not change in a loop is hoisted out of it.
// - A node sinks to a colder block that dominates all its uses.
// - The increment of a loop's counter goes as late as it can, so that the old value and the new can share a
//   register.
// - Any other sum of a parameter and a constant that is passed on goes below the uses of the old value.
// - Some values that are needed after a loop are computed again on its exits; see loop_exits.h.
#include "ir/block_editor.h"
#include "ir/effects.h"
#include "prepare/abilities.h"
#include "prepare/loop_exits.h"
#include "prepare/passes.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace pleat {
namespace {

/// A move must bring the frequency below this share of what it was.
constexpr float worthwhileShare = 0.9F;
/// These keep the time linear.
constexpr unsigned maxDominatorSteps = 12;
constexpr unsigned maxIncrementDistance = 128;

class CodeMotion final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    flow_.update(function_);
    if (!flow_.loops().empty())
      exits_.repeatAddresses();
    homes_.assign(function_.nodes.size(), BlockId());
    counters_.clear();
    steps_.clear();
    arrivals_.clear();
    if (!flow_.loops().empty())
      for (const BlockId block : function_.order)
        if (flow_.loopOf(block))
          for (const Value node : function_.code(block))
            hoist(node);
    for (const BlockId block : function_.order | std::views::reverse)
      sinkFrom(block);
    editor_.commit();
    placeArrivals();
    exits_.recoverCounters(counters_);
    for (const auto &[increment, outlivesLoop] : counters_)
      if (const Value last = function_.terminator(function_[increment].block);
          function_[last].op == Op::Branch)
        delayTest(function_.operand(last, 0), function_[increment].block);
    for (const Value step : steps_)
      delayPastOldValue(step);
    for (const LoopExits::Counter &counter : counters_)
      delay(counter.increment);
  }

private:
  /// A node that has left its block for another.
  struct Arrival {
    Value node;
    BlockId to;
    uint32_t found; ///< Counts up as the backward walk finds them.
    bool isSunk;
  };

  /// Whether the selector is likely to fold the node into its users, wherever it is.
  bool isFree(Value value) const {
    const Node &node = function_[value];
    if (node.op == Op::Truncate || has(node.op, OpInfo::Compares))
      return !node.type.isVector();
    if (node.type != abilities_.pointer() || (node.op != Op::Add && node.op != Op::Shl))
      return false;
    const Node &right = function_[function_.operand(value, 1)];
    // A scale that even a byte's load has is one that any access has.
    return right.op == Op::Constant &&
           (node.op == Op::Add || abilities_.isScaleOf(i8, int64_t{1} << (right.immediate & 31)));
  }

  /// Only changes the node's `block`. sinkFrom, which may yet choose another, moves it.
  void hoist(Value value) {
    Node &node = function_[value];
    // Even an invariant load may rely on a test in the loop for its address to be valid.
    if (!isSpeculatable(node) || node.op == Op::Load)
      return;
    LoopId loop = flow_.loopOf(node.block);
    for (unsigned steps = 0; loop && steps < maxDominatorSteps; loop = flow_.loops()[loop].parent, ++steps) {
      for (const Value operand : function_.operands(value))
        if (const BlockId home = function_[operand].block; home && flow_.contains(loop, home))
          return;
      if (isFree(value))
        return;
      const BlockId above = flow_.dominator(flow_.loops()[loop].header);
      if (flow_.frequency(above) < worthwhileShare * flow_.frequency(node.block))
        node.block = above;
    }
  }

  void noteUse(Value value, BlockId user) {
    BlockId &home = homes_[value];
    if (!home || home == user) {
      home = user;
      return;
    }
    const BlockId definition = function_[value].block;
    if (!definition || home == definition)
      return;
    for (unsigned steps = 0; !flow_.dominates(home, user); ++steps) {
      if (steps == maxDominatorSteps || user == definition) {
        home = definition;
        return;
      }
      home = flow_.dominator(home);
    }
  }

  bool isIncrement(Value value) const {
    const Node &node = function_[value];
    if (node.op != Op::Add && node.op != Op::Sub)
      return false;
    const Node &left = function_[function_.operand(value, 0)];
    const LoopId loop = flow_.loopOf(node.block);
    return loop && left.op == Op::Parameter && left.block == flow_.loops()[loop].header &&
           function_.isConstant(function_.operand(value, 1));
  }

  /// A constant is added to a block parameter, which may share a bundle with the sum.
  bool isStep(Value value) const {
    const Node &node = function_[value];
    return node.op == Op::Add && node.block && function_.isConstant(function_.operand(value, 1)) &&
           function_[function_.operand(value, 0)].op == Op::Parameter;
  }

  /// The block that the node should go to. `home` dominates all its uses. `isMemoryFinal` says that nothing
  /// later in the node's block orders memory, so that a load may sink into a direct successor.
  BlockId destination(Value value, BlockId home, bool isMemoryFinal) const {
    const Node &node = function_[value];
    if (dependsOnMemory(node)) {
      const auto predecessors = flow_.predecessors(home);
      if (!isMemoryFinal || predecessors.size() != 1 || predecessors.front().block != node.block)
        return node.block;
    }
    for (LoopId loop; (loop = flow_.loopOf(home)) && !flow_.contains(loop, node.block);)
      home = flow_.dominator(flow_.loops()[loop].header);
    if (flow_.frequency(home) < worthwhileShare * flow_.frequency(node.block))
      return home;
    return isIncrement(value) && flow_.loopOf(home) == flow_.loopOf(node.block) ? home : node.block;
  }

  /// Decides where each of the block's nodes goes. All their uses in later blocks must have been noted.
  void sinkFrom(BlockId block) {
    for (const EdgeId edge : function_.successors(block)) {
      const bool leadsBack = flow_.position(function_[edge].to) <= flow_.position(block);
      for (const Value argument : function_.arguments(edge)) {
        noteUse(argument, block);
        if (leadsBack && isIncrement(argument))
          counters_.push_back({argument, static_cast<bool>(homes_[function_.operand(argument, 0)])});
        else if (isStep(argument))
          steps_.push_back(argument);
      }
    }
    bool isMemoryFinal = true;
    const std::span<const Value> code = editor_.open(block);
    for (const Value &value : code | std::views::reverse) {
      Node &node = function_[value];
      if (hasSideEffects(node)) {
        isMemoryFinal &= &value == &code.back() || !ordersMemory(node);
      } else if (const BlockId home = homes_[value]; home != node.block) {
        node.block = home ? destination(value, home, isMemoryFinal) : home;
      }
      if (node.block != block) {
        editor_.remove(&value - code.data());
        if (!node.block)
          continue;
        // Its line would show the variables as they were there. But a trap should name its own line.
        if (!has(node.op, OpInfo::MayTrap))
          node.location = 0;
        arrivals_.push_back({value, node.block, static_cast<uint32_t>(arrivals_.size()),
                             flow_.position(block) < flow_.position(node.block)});
      }
      for (const Value operand : function_.operands(value))
        noteUse(operand, node.block);
    }
  }

  /// Puts what was sunk at the head of its new block, and what was hoisted just before the terminator. Either
  /// way the nodes keep their old order.
  void placeArrivals() {
    std::ranges::sort(arrivals_, {},
                      [](const Arrival &arrival) { return std::pair(arrival.to, ~arrival.found); });
    for (const Arrival &arrival : arrivals_) {
      const size_t size = editor_.open(arrival.to).size();
      editor_.insert(arrival.isSunk ? 0 : size - 1, arrival.node);
    }
    editor_.commit();
  }

  /// The comparison goes last, so that the increment which it tests can follow all other work.
  void delayTest(Value test, BlockId block) {
    if (function_[test].block == block && isIntegerComparison(function_[test].op))
      delay(test);
  }

  /// Moves the node down to just before its first user in the block.
  void delay(Value increment) {
    std::span<Value> code = reorderableCode(function_, function_[increment].block);
    code = code.last(std::min<size_t>(code.size(), maxIncrementDistance));
    const auto from = std::ranges::find(code, increment);
    if (from == code.end())
      return;
    const auto uses = [&](Value node, Value used) {
      return std::ranges::count(function_.operands(node), used) != 0;
    };
    auto user = std::find_if(from + 1, code.end() - 1, [&](Value node) { return uses(node, increment); });
    // Stop short of the comparison that the branch tests, and of the increment that it compares. That
    // increment may then set the flags for the branch.
    if (user == code.end() - 1 && user - from > 2 && isIncrement(increment) && uses(*user, user[-1]) &&
        uses(user[-1], user[-2]) && isIncrement(user[-2]))
      user -= 2;
    else if (user == code.end() - 1 && user - from > 1 && isIncrement(increment) && uses(*user, user[-1]))
      --user;
    moveDown(from, user);
  }

  /// Moves the sum below the instructions that still use the old value, as far as its own users allow. Those
  /// that add another constant to it will be addresses, and use it where they are absorbed.
  void delayPastOldValue(Value step) {
    if (!function_[step].block)
      return;
    std::span<Value> code = reorderableCode(function_, function_[step].block);
    code = code.last(std::min<size_t>(code.size(), maxIncrementDistance));
    const auto from = std::ranges::find(code, step);
    if (from == code.end())
      return;
    const Value old = function_.operand(step, 0);
    const auto isOld = [&](Value value) {
      return value == old || (isStep(value) && function_.operand(value, 0) == old);
    };
    auto last = from;
    for (auto next = from + 1;
         next < code.end() - 1 && std::ranges::count(function_.operands(*next), step) == 0; ++next)
      if (!has(function_[*next].op, OpInfo::Compares) &&
          std::ranges::any_of(function_.operands(*next), isOld))
        last = next;
    moveDown(from, last + 1);
  }

  void moveDown(std::span<Value>::iterator node, std::span<Value>::iterator before) {
    if (node + 1 != before)
      function_[*node].location = 0;
    std::rotate(node, node + 1, before);
  }

  Abilities abilities_{target_, function_};
  LoopExits exits_{function_, flow_, target_.machine().pointer};
  BlockEditor editor_{function_};
  IdVector<Value, BlockId> homes_; ///< For each value, a block that dominates the uses seen so far.
  std::vector<Arrival> arrivals_;
  std::vector<LoopExits::Counter> counters_;
  std::vector<Value> steps_;
};

} // namespace

std::unique_ptr<Pass> createCodeMotion(PassContext &context) { return std::make_unique<CodeMotion>(context); }

} // namespace pleat

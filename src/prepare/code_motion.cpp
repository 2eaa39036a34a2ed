// Moves computations to where they run less often: out of loops in which they do not change, and down to the
// colder block that has all their uses. Deletes those that have none. A loop's increments go as late as they
// can, so that the old and the new value can share a register. An address that only an exit from a loop needs
// in a register is computed on that exit.
#include "ir/builder.h"
#include "ir/effects.h"
#include "prepare/abilities.h"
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
constexpr unsigned maxIncrementDistance = 128, maxLoadDistance = 16;

class CodeMotion final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    flow_.update(function_);
    if (!flow_.loops().empty())
      moveAddressesToExits();
    homes_.assign(function_.nodes.size(), BlockId());
    sizes_.assign(function_.blocks.size(), 0);
    increments_.clear();
    hasMoved_ = false;
    if (!flow_.loops().empty())
      for (const BlockId block : function_.order)
        if (flow_.loopOf(block))
          for (const Value node : function_.code(block))
            hoist(node);
    for (const BlockId block : function_.order | std::views::reverse)
      sinkFrom(block);
    if (hasMoved_)
      reschedule();
    for (const Value increment : increments_)
      if (const Value last = function_.terminator(function_[increment].block);
          function_[last].op == Op::Branch)
        delayTest(function_.operand(last, 0), function_[increment].block);
    for (const Value increment : increments_)
      delay(increment);
  }

private:
  /// Whether the selector is likely to fold the node into its users, wherever it is.
  bool isFree(Value value) const {
    const Node &node = function_[value];
    if (node.op == Op::Truncate || has(node.op, OpInfo::Compares))
      return !node.type.isVector();
    if (node.type != abilities_.pointer() || (node.op != Op::Add && node.op != Op::Shl))
      return false;
    const Node &right = function_[function_.operand(value, 1)];
    return right.op == Op::Constant &&
           (node.op == Op::Add || abilities_.isScale(int64_t{1} << (right.immediate & 31)));
  }

  /// Whether the value is a sum that one of the block's own loads absorbs.
  bool isAbsorbedIn(BlockId block, Value value) const {
    const Node &node = function_[value];
    if (node.op != Op::Add || node.block != block || !isFree(value) ||
        function_[function_.operand(value, 0)].op == Op::Parameter)
      return false;
    const std::span<const Value> code = function_.code(block);
    return std::ranges::any_of(code.last(std::min<size_t>(code.size(), maxLoadDistance)), [&](Value user) {
      return function_[user].op == Op::Load && function_.operand(user, 0) == value;
    });
  }

  void moveAddressesToExits() {
    builder_.attach(function_);
    for (size_t position = 0, count = function_.order.size(); position < count; ++position) {
      const BlockId block = function_.order[position];
      const LoopId loop = flow_.loopOf(block);
      if (!loop || function_[function_.terminator(block)].op != Op::Branch)
        continue;
      auto isAbsorbed = [&](Value argument) { return isAbsorbedIn(block, argument); };
      for (const EdgeId id : function_.successors(block)) {
        const Edge edge = function_[id];
        if (flow_.contains(loop, edge.to) || std::ranges::none_of(function_.arguments(id), isAbsorbed))
          continue;
        builder_.open(function_.addBlock());
        builder_.setLocation(function_[function_.terminator(block)].location);
        for (uint32_t slot = edge.arguments.first; slot < edge.arguments.end(); ++slot)
          if (const Value sum = function_.values[slot]; isAbsorbed(sum))
            function_.values[slot] =
                builder_.binary(Op::Add, function_.operand(sum, 0), function_.operand(sum, 1));
        function_.setSuccessors(builder_.block(), {{{edge.to, edge.arguments}}});
        builder_.add(Op::Jump, Type(), {});
        function_[id].to = builder_.block();
        function_[id].arguments = {};
      }
    }
    flow_.update(function_);
  }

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
      if (flow_.frequency(above) < worthwhileShare * flow_.frequency(node.block)) {
        node.block = above;
        hasMoved_ = true;
      }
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

  /// `home` dominates all the uses.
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

  /// Every use of the block's nodes in later blocks has been noted.
  void sinkFrom(BlockId block) {
    for (const EdgeId edge : function_.successors(block)) {
      const bool leadsBack = flow_.position(function_[edge].to) <= flow_.position(block);
      for (const Value argument : function_.arguments(edge)) {
        noteUse(argument, block);
        if (leadsBack && isIncrement(argument))
          increments_.push_back(argument);
      }
    }
    bool isMemoryFinal = true;
    const std::span<const Value> code = function_.code(block);
    for (const Value &value : code | std::views::reverse) {
      Node &node = function_[value];
      if (hasSideEffects(node)) {
        isMemoryFinal &= &value == &code.back() || !ordersMemory(node);
      } else if (const BlockId home = homes_[value]; home != node.block) {
        const BlockId best = home ? destination(value, home, isMemoryFinal) : home;
        hasMoved_ |= best != node.block;
        node.block = best;
        if (!best)
          continue;
      }
      ++sizes_[node.block];
      for (const Value operand : function_.operands(value))
        noteUse(operand, node.block);
    }
  }

  /// A stable sort by block, which puts what was sunk first and what was hoisted just before the terminator.
  void reschedule() {
    uint32_t total = 0;
    for (const BlockId block : function_.order)
      total += std::exchange(sizes_[block], total);
    schedule_.resize(total);
    for (const BlockId block : function_.order)
      for (const Value node : function_.code(block).first(function_[block].code.count - 1))
        if (const BlockId home = function_[node].block)
          schedule_[sizes_[home]++] = node;
    uint32_t first = 0;
    for (const BlockId block : function_.order) {
      schedule_[sizes_[block]] = function_.terminator(block);
      function_[block].code = {first, sizes_[block] + 1 - first};
      first = sizes_[block] + 1;
    }
    function_.schedule.swap(schedule_);
  }

  /// The comparison goes last, so that the increment which it tests can follow all other work.
  void delayTest(Value test, BlockId block) {
    if (function_[test].block == block && isIntegerComparison(function_[test].op))
      delay(test);
  }

  void delay(Value increment) {
    std::span<Value> code = function_[function_[increment].block].code.of(function_.schedule);
    code = code.last(std::min<size_t>(code.size(), maxIncrementDistance));
    const auto from = std::ranges::find(code, increment);
    if (from == code.end())
      return;
    const auto uses = [&](Value node, Value used) {
      return std::ranges::count(function_.operands(node), used) != 0;
    };
    auto user = std::find_if(from + 1, code.end() - 1, [&](Value node) { return uses(node, increment); });
    // The increment that the branch tests stays the last to change the state.
    if (user == code.end() - 1 && user - from > 2 && isIncrement(increment) && uses(*user, user[-1]) &&
        uses(user[-1], user[-2]) && isIncrement(user[-2]))
      user -= 2;
    else if (user == code.end() - 1 && user - from > 1 && isIncrement(increment) && uses(*user, user[-1]))
      --user;
    std::rotate(from, from + 1, user);
  }

  Abilities abilities_{target_, function_};
  Builder builder_;
  IdVector<Value, BlockId> homes_; ///< A block that dominates the uses seen so far.
  IdVector<BlockId, uint32_t> sizes_;
  std::vector<Value> increments_;
  std::vector<Value> schedule_;
  bool hasMoved_ = false;
};

} // namespace

std::unique_ptr<Pass> createCodeMotion(PassContext &context) { return std::make_unique<CodeMotion>(context); }

} // namespace pleat

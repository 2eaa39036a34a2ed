// Deletes the instructions and the block parameters that nothing needs, resolves all aliases, and counts
// uses.
//
//   loop(%i, %unused):                   loop(%i):
//     %next = add %unused, 1      ->       ...
//     jump loop(%j, %next)                 jump loop(%j)
//
// It marks from the instructions with effects, so a cycle of values that only feed each other goes too. A
// block with one way in needs no parameters.
#include "ir/effects.h"
#include "optimize/editing.h"
#include "optimize/workbench.h"

namespace pleat::optimize {
namespace {

class Sweep final : public Step {
public:
  using Step::Step;

  bool run() override {
    flow_.updateOrder(function_);
    uses_.clear(function_);
    counts_ = &uses_[Value()];
    hasBinds_ = false;
    withDead_.clear();
    for (const BlockId block : function_.order)
      if (!function_[block].parameters.empty())
        prepareParameters(block);
    for (const BlockId block : llvm::reverse(function_.order))
      markBlock(block);
    while (!pending_.empty()) {
      const Value value = pending_.back();
      pending_.pop_back();
      follow(value);
    }
    if (hasBinds_)
      bench_.notes.salvage([&](Value value) { return counts_[value.index] != 0; });
    removeDead();
    return false;
  }

private:
  /// Each gets its position as its immediate.
  void prepareParameters(BlockId block) {
    Range &parameters = function_[block].parameters;
    if (flow_.predecessors(block).size() != 1) {
      for (int64_t position = 0; const Value parameter : parameters.of(function_.values))
        function_[parameter].immediate = position++;
      return;
    }
    const Range arguments = std::exchange(function_[flow_.predecessors(block)[0].edge].arguments, {});
    for (uint32_t position = 0; position < arguments.count; ++position)
      function_.replace(function_.values[parameters.first + position],
                        function_.values[arguments.first + position]);
    parameters = {};
  }

  bool isCallNeeded(Value call) const {
    const CallSite &site = siteOf(function_, call);
    return llvm::any_of(site.results.of(function_.values),
                        [&](Value result) { return counts_[result.index] != 0; }) ||
           site.landing || site.tail == CallSite::Tail::Required ||
           !program_.effectsOf(function_, call).isRemovable();
  }

  /// Most values are used only after their definitions, so one walk backwards finds them. That leaves the
  /// values that go round a loop, which wait in pending_.
  void markBlock(BlockId block) {
    reached_ = flow_.position(block);
    bool hasDead = false;
    for (const Value value : llvm::reverse(function_.code(block))) {
      const Node &node = function_[value];
      if ((counts_[value.index] += node.op == Op::Call ? isCallNeeded(value) : hasSideEffects(node)) != 0)
        for (Value &use : node.operands.of(function_.values))
          ++counts_[(use = function_.resolve(use)).index];
      else
        hasDead = true, hasBinds_ |= node.op == Op::Bind;
    }
    for (const Value parameter : function_.parametersOf(block))
      if (counts_[parameter.index] != 0)
        markArguments(parameter);
      else
        hasDead = true;
    if (hasDead)
      withDead_.push_back(block);
  }

  void markArguments(Value parameter) {
    const Node &node = function_[parameter];
    for (const ControlFlow::Predecessor &from : flow_.predecessors(node.block))
      markAnywhere(function_.arguments(from.edge)[node.immediate]);
  }

  void follow(Value value) {
    if (function_[value].op == Op::Parameter)
      return markArguments(value);
    for (Value &use : function_.operands(value))
      markAnywhere(use);
  }

  /// For a value whose definition the walk may have passed.
  [[gnu::always_inline]] void markAnywhere(Value &use) {
    Value value = use = function_.resolve(use);
    const Node &node = function_[value];
    if (counts_[value.index]++ != 0 || !node.block || flow_.position(node.block) < reached_ ||
        (node.op == Op::Parameter && node.block == function_.order.front()))
      return;
    if (node.op != Op::Result || counts_[(value = callOf(node)).index]++ == 0)
      pending_.push_back(value);
  }

  void removeDead() {
    const auto keepIf = [&](Range &list, std::vector<Value> &pool, auto isKept) {
      uint32_t kept = 0;
      for (uint32_t position = 0; position < list.count; ++position)
        if (const Value value = pool[list.first + position]; isKept(value, position))
          pool[list.first + kept++] = value;
      list.count = kept;
    };
    const auto isLive = [&](Value value, uint32_t = 0) { return counts_[value.index] != 0; };
    for (const BlockId block : withDead_) {
      keepIf(function_[block].code, function_.schedule,
             [&](Value value, uint32_t) { return isLive(value) || function_[value].op == Op::Bind; });
      const std::span<const Value> parameters = function_.parametersOf(block);
      if (llvm::all_of(parameters, isLive))
        continue;
      for (const ControlFlow::Predecessor &from : flow_.predecessors(block))
        keepIf(function_[from.edge].arguments, function_.values,
               [&](Value, uint32_t position) { return isLive(parameters[position]); });
      keepIf(function_[block].parameters, function_.values, isLive);
    }
  }

  int32_t *counts_ = nullptr;
  uint32_t reached_ = 0; ///< The position of the earliest block that the walk has come to.
  bool hasBinds_ = false;
  std::vector<Value> pending_;
  std::vector<BlockId> withDead_;
};

} // namespace

StepPointer createSweep(Workbench &bench) { return std::make_unique<Sweep>(bench); }

} // namespace pleat::optimize

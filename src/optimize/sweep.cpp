// Deletes the instructions and the block parameters that nothing needs, resolves all aliases, and counts
// uses.
//
//   loop(%i, %unused):                   loop(%i):
//     %next = add %unused, 1      ->       ...
//     jump loop(%j, %next)                 jump loop(%j)
//
// It marks from the instructions with effects, so a cycle of values that only feed each other goes too.
#include "ir/effects.h"
#include "optimize/editing.h"
#include "optimize/workbench.h"

namespace pleat::optimize {
namespace {

class Sweep final : public Step {
public:
  using Step::Step;

  bool run() override {
    flow_.updateShape(function_);
    uses_.clear(function_);
    counts_ = &uses_[Value()];
    hasBinds_ = false;
    for (const BlockId block : function_.order)
      for (int64_t position = 0; const Value parameter : function_.parametersOf(block))
        function_[parameter].immediate = position++;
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
  bool isNeeded(Value value) const {
    const Node &node = function_[value];
    if (node.op != Op::Call)
      return hasSideEffects(node);
    const CallSite &site = function_.calls[node.index()];
    return site.landing || site.tail == CallSite::Tail::Required ||
           !program_.effectsOf(function_, value).isRemovable();
  }

  /// Most values are used only after their definitions, so one walk backwards finds them. That leaves the
  /// values that go round a loop, which wait in pending_.
  void markBlock(BlockId block) {
    reached_ = flow_.position(block);
    for (const Value value : llvm::reverse(function_.code(block))) {
      const Node &node = function_[value];
      hasBinds_ |= node.op == Op::Bind;
      if (isNeeded(value))
        ++counts_[value.index];
      if (counts_[value.index] != 0)
        markAll(node.operands, false);
    }
    for (const Value parameter : function_.parametersOf(block))
      if (counts_[parameter.index] != 0)
        markArguments(parameter);
  }

  void markArguments(Value parameter) {
    const Node &node = function_[parameter];
    for (const ControlFlow::Predecessor &from : flow_.predecessors(node.block))
      markAll({function_[from.edge].arguments.first + static_cast<uint32_t>(node.immediate), 1}, true);
  }

  void follow(Value value) {
    if (function_[value].op == Op::Parameter)
      markArguments(value);
    else
      markAll(function_[value].operands, true);
  }

  /// `mayBeBehind` says that the walk may have passed the values' definitions.
  [[gnu::always_inline]] void markAll(Range list, bool mayBeBehind) {
    for (Value &use : list.of(function_.values)) {
      Value value = use = function_.resolve(use);
      if (counts_[value.index]++ != 0)
        continue;
      if (function_[value].op == Op::Result && counts_[(value = callOf(function_[value])).index]++ != 0)
        continue;
      if (const Node &node = function_[value];
          mayBeBehind && node.block && flow_.position(node.block) >= reached_ &&
          (node.op != Op::Parameter || node.block != function_.order.front()))
        pending_.push_back(value);
    }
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
    for (const BlockId block : function_.order) {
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
};

} // namespace

StepPointer createSweep(Workbench &bench) { return std::make_unique<Sweep>(bench); }

} // namespace pleat::optimize

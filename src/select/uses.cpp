#include "select/uses.h"

#include "ir/effects.h"
#include "select/selector.h"

#include <ranges>

namespace pleat {

/// `position` is where Function::values has the operand.
void UseAnalysis::noteUse(uint32_t position, BlockId user, bool asValue) {
  const Value value = function_.values[position];
  const Node &node = function_[value];
  if (node.op == Op::Symbol) {
    const Value access = selector_.symbols.addressOf(value);
    function_.values[position] = access;
    if (isSplitReference(target_, function_[access]))
      splitUses_.push_back({position, stretch_, user, asValue});
    return;
  }
  Usage &usage = usage_[value];
  ++usage.count;
  usage.asValue |= asValue;
  usage.elsewhere |= node.block != user;
}

void UseAnalysis::analyze() {
  usage_.assign(function_.nodes.size(), {});
  loopHasCall_.assign(flow_.loops().size(), false);
  uint32_t epoch = 0;
  splitUses_.clear();
  for (const BlockId block : function_.order | std::views::reverse) {
    ++epoch;
    ++stretch_;
    for (const EdgeId edge : function_.successors(block)) {
      const Range arguments = function_[edge].arguments;
      for (uint32_t position = arguments.first; position < arguments.end(); ++position) {
        usage_[function_.values[position]].onEdge = true;
        noteUse(position, block, true);
      }
    }
    for (const Value value : function_.code(block) | std::views::reverse) {
      const Node node = function_[value];
      Usage &usage = usage_[value];
      if (hasSideEffects(node))
        epoch += ordersMemory(node) ? 1 : 0;
      else if (usage.count == 0)
        continue;
      usage.epoch = epoch;
      uint32_t position = node.operands.first;
      if (node.op == Op::Call && !function_.calls[node.index()].assembly) {
        ++stretch_;
        if (const LoopId loop = flow_.loopOf(block))
          loopHasCall_[loop] = true;
        if (const std::optional<unsigned> kind = selector_.symbols.directReferenceOf(value)) {
          const Node callee = function_[function_.values[position]];
          const Value reference = function_.create(Op::Reference, pointer_, {}, callee.immediate, *kind);
          function_.values[position++] = reference;
        }
      } else if (node.op == Op::Add && !usage.asValue && function_.isConstant(function_.operand(value, 1))) {
        // The users will absorb this sum into their addresses, and so will use its operand themselves.
        usage_[function_.values[position]].elsewhere |= usage.elsewhere;
        usage_[function_.values[position]].takesOffsets = true;
        noteUse(position, block, false);
        continue;
      }
      const bool endsWithAddress =
          node.op == Op::Load || node.op == Op::BankLoad || has(node.op, OpInfo::Stores);
      for (; position < node.operands.end(); ++position)
        noteUse(position, block, !endsWithAddress || position + 1 != node.operands.end());
    }
  }
  for (uint32_t index = 0; index < flow_.loops().size(); ++index)
    if (const LoopId parent = flow_.loops()[LoopId(index)].parent)
      loopHasCall_[parent] |= loopHasCall_[LoopId(index)];
  if (!splitUses_.empty())
    selector_.symbols.shareBases(splitUses_);
}

} // namespace pleat

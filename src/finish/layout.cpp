// Puts the blocks in their final order, and turns their edges into instructions. An edge that does not fall
// through becomes a branch or a jump. In place of a jump to a short block, that block's code is repeated.
// Above all, this gives each handler of an interpreter its own indirect jump, which the processor predicts
// far better.
//
//   b0: branch eq, b1, b2              b0: branch ne, b2          ; inverted, so that b1 falls through
//   b1: r0 = 1;  jump b3      ==>      b1: r0 = 1;  ret           ; b3 is repeated
//   b2: r0 = 2;  jump b3               b2: r0 = 2
//   b3: ret                            b3: ret
#include "finish/block_order.h"
#include "finish/passes.h"
#include "finish/unwind_states.h"
#include "ir/block_editor.h"
#include "ir/function_debug_info.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

/// The size of the largest block that is repeated, if it ends with an indirect jump, a return or a branch.
constexpr unsigned maxRepeatedDispatch = 20, maxRepeatedReturn = 2, maxRepeatedTest = 3;
/// A block is aligned if backward edges reach it this many times as often as it is fallen into, and at least
/// this often for each call of the function.
constexpr float minAlignmentRatio = 4, minAlignedFrequency = 2;
constexpr unsigned maxForwardedJumps = 8;

class BlockLayout final : public Pass {
public:
  explicit BlockLayout(PassContext &context)
      : Pass(context), ordering_(function_, flow_, target_.machine().indirectJump),
        unwind_(target_, function_, editor_) {}

  void run() override {
    skipEmptyBlocks();
    flow_.update(function_);
    unwind_.compute();
    if (options_.optimizes())
      ordering_.run(order_);
    else
      order_ = function_.order;
    // One batch for all blocks, since a block that is repeated must still have its original code.
    for (size_t position = 0; position < order_.size(); ++position)
      finishBlock(order_[position], position + 1 < order_.size() ? order_[position + 1] : BlockId());
    editor_.commit();
    if (options_.optimizes() && !function_.attributes.optimizesForSize)
      alignLoops();
    function_.order.swap(order_);
    function_.phase = Phase::LaidOut;
  }

private:
  BlockId successor(BlockId block, unsigned index) const {
    return function_[function_.successors(block)[index]].to;
  }

  /// Leads each edge past the blocks that only jump. A label moves along with it.
  void skipEmptyBlocks() {
    for (const BlockId block : function_.order)
      for (const EdgeId edge : function_.successors(block))
        for (unsigned count = 0; count < maxForwardedJumps; ++count) {
          const BlockId to = function_[edge].to;
          if (function_[to].code.count != 1 || function_[function_.terminator(to)].op != Op::Jump)
            break;
          const BlockId onward = successor(to, 0);
          if (function_[to].label) {
            if (function_[onward].label)
              break;
            std::swap(function_[to].label, function_[onward].label);
          }
          if (function_.debugInfo)
            noteBypass(edge, to);
          function_[edge].to = onward;
          ++function_.controlFlowVersion;
        }
  }

  /// The parameters that arrived at the empty block now arrive along the edge.
  void noteBypass(EdgeId edge, BlockId empty) {
    auto &bypassed = function_.debugInfo->bypassed;
    const auto further = bypassed.lookup(function_.successors(empty)[0].index);
    auto &list = bypassed[edge.index];
    list.push_back(empty);
    if (further.size() <= maxForwardedJumps)
      list.append(further);
  }

  bool isWorthRepeating(BlockId block, BlockId into) const {
    const Node &terminator = function_[function_.terminator(block)];
    const unsigned size = function_[block].code.count;
    if (!options_.optimizes() || block == into || terminator.op == Op::Jump || terminator.op == Op::Try)
      return false;
    // Inline assembly may define labels, and so cannot be repeated.
    if (!function_.assemblies.empty() && std::ranges::any_of(function_.code(block), [&](Value node) {
          return function_[node].op == Op::Assembly;
        }))
      return false;
    if (function_[block].successors.empty())
      return size <= maxRepeatedReturn;
    if (function_.attributes.optimizesForSize)
      return false;
    if (terminator.op == target_.machine().indirectJump)
      return size <= maxRepeatedDispatch && function_[successor(block, 0)].label;
    return size <= maxRepeatedTest && flow_.loopOf(into) && flow_.frequency(into) > 1;
  }

  /// Replaces the block's terminator by what its edges need, given that `next` follows it in memory.
  void finishBlock(BlockId block, BlockId next) {
    const size_t size = editor_.open(block).size();
    unwind_.enter(block);
    editor_.remove(size - 1);
    editor_.seek(size);
    for (BlockId part = block;;) {
      unwind_.leave(part);
      const Value terminator = function_.terminator(part);
      const Op op = function_[terminator].op;
      if (op == Op::Try) {
        function_.landings.resize(function_.blocks.size());
        function_.landings[part] = {successor(part, 1),
                                    static_cast<uint32_t>(function_[terminator].immediate)};
      } else if (op != Op::Jump) {
        if (!isGeneric(op) && target_.form(op).is(Form::Branches))
          addBranch(part, next);
        else if (op != Op::Unreachable)
          editor_.add(terminator);
        return;
      }
      const BlockId to = successor(part, 0);
      if (to == next || !isWorthRepeating(to, block)) {
        addJump(to, next, function_[terminator].location);
        return;
      }
      if (function_.debugInfo)
        function_.debugInfo->repetitions.push_back(
            {block, to, size > 1 ? function_.code(block)[size - 2] : Value()});
      part = to;
      for (const Value instruction : function_.code(part).first(function_[part].code.count - 1))
        editor_.add(instruction);
    }
  }

  void addJump(BlockId to, BlockId next, uint32_t location = 0) {
    if (to == next)
      return;
    const Value jump = createInstruction(target_, function_, target_.machine().jump, Register::None,
                                         {Value::literal(to.index)});
    function_[jump].location = location;
    editor_.add(jump);
  }

  /// Adds the block's branch, inverted if that is better, and a jump unless the other edge falls through.
  void addBranch(BlockId block, BlockId next) {
    BlockId taken = successor(block, 0), other = successor(block, 1);
    const Value original = function_.terminator(block);
    const Form &form = target_.form(function_[original].op);
    if (form.registers >= Form::Registers::Distinct &&
        function_.operand(original, 0) == function_.operand(original, 1))
      taken = other = form.branchesIfSame ? taken : other;
    if (taken != other) {
      const Value branch = function_.nodes.append(function_[original]);
      function_[branch].operands = function_.copyValues(function_[original].operands);
      if (const auto slots = function_.operands(branch);
          form.registers == Form::Registers::Ascending &&
          target_.info(slots[0].asRegister()).encoding > target_.info(slots[1].asRegister()).encoding)
        std::swap(slots[0], slots[1]);
      const bool isTakenRarer = function_[function_.successors(block)[0]].probability < 0.5F;
      if ((taken == next || (other != next && isTakenRarer)) && invert(branch, form))
        std::swap(taken, other);
      function_.operands(branch)[form.labelSlot] = Value::literal(taken.index);
      editor_.add(branch);
    }
    addJump(other, next);
  }

  /// False if the target has no branch with the opposite test.
  bool invert(Value branch, const Form &form) {
    if (form.conditionSlot == noIndex) {
      if (form.inverse != noForm)
        function_[branch].op = form.inverse;
      return form.inverse != noForm;
    }
    Value &condition = function_.operands(branch)[form.conditionSlot];
    const uint8_t inverse = target_.conditions[condition.asLiteral()].inverse;
    if (inverse != noIndex)
      condition = Value::literal(inverse);
    return inverse != noIndex;
  }

  void alignLoops() {
    if (flow_.loops().empty())
      return;
    isPlaced_.assign(function_.blocks.size(), false);
    BlockId previous;
    for (const BlockId block : order_) {
      float fromBehind = 0, fallingIn = 0;
      for (const ControlFlow::Predecessor &from : flow_.predecessors(block)) {
        const float frequency = flow_.frequency(from.block) * function_[from.edge].probability;
        if (!isPlaced_[from.block])
          fromBehind += frequency;
        else if (from.block == previous)
          fallingIn += frequency;
      }
      const LoopId loop = flow_.loopOf(block);
      if (loop && fromBehind >= std::max(minAlignedFrequency, minAlignmentRatio * fallingIn) &&
          fromBehind * 2 >= flow_.frequency(flow_.loops()[loop].header))
        function_[block].alignmentLog2 = target_.machine().loopAlignmentLog2;
      isPlaced_[block] = true;
      previous = block;
    }
  }

  BlockEditor editor_{function_};
  BlockOrdering ordering_;
  UnwindStates unwind_;
  std::vector<BlockId> order_;
  IdVector<BlockId, uint8_t> isPlaced_;
};

} // namespace

std::unique_ptr<Pass> createBlockLayout(PassContext &context) {
  return std::make_unique<BlockLayout>(context);
}

} // namespace pleat

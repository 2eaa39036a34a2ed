// Local rewrites and value numbering, in one walk.
//
//   %a = udiv %x, 8                  %a = lshr %x, 3
//   %b = lshr %x, 3           ->     store i16 0x0201, %p
//   store i8 1, %p                   return %a, %a
//   store i8 2, (add %p, 1)
//   return %a, %b
//
// Each node is offered to the constant folder, and then to the rewrites for its operation (rewrites.h). If
// none applies, it is replaced by an equal node that dominates it, if there is one. Nodes that lose their
// users stay behind, for move-code to delete.
#include "ir/effects.h"
#include "ir/fold.h"
#include "prepare/memory_inliner.h"
#include "prepare/narrow_lanes.h"
#include "prepare/passes.h"
#include "prepare/rewrites.h"
#include "prepare/store_merger.h"

namespace pleat {
namespace {

class Simplification final : public Pass {
public:
  explicit Simplification(PassContext &context) : Pass(context), rewriter_(context) {}

  void run() override {
    flow_.update(function_);
    rewriter_.start();
    rewriter_.builder.rewrite(function_, [&](Value node) { visit(node); });
    flow_.update(function_);
    if (std::exchange(sumsLanes_, false))
      regroupSums(function_, target_);
  }

private:
  void visit(Value value) {
    const Node &node = function_[value];
    if (node.is(Node::StrictFloat)) {
      rewriter_.builder.place(value);
      return;
    }
    if (hasSideEffects(node))
      return visitEffect(value);
    if (node.op == Op::Load) {
      stores_.flush();
      return rewriter_.keep(value);
    }
    if (has(node.op, OpInfo::ReadsMemory)) {
      stores_.flush();
      rewriter_.builder.place(value);
      return;
    }
    putConstantSecond(value);
    if (hasLaneRange(function_.typeOf(value))) [[unlikely]] {
      const LaneRange range = laneRangeOf(rewriter_, value);
      rewriteOrKeep(value);
      rewriter_.laneRanges.try_emplace(function_.resolve(value).index, range);
    } else {
      rewriteOrKeep(value);
    }
  }

  void rewriteOrKeep(Value node) {
    if (const Value better = rewrite(node))
      rewriter_.replace(node, better);
    else
      rewriter_.keep(node);
  }

  void visitEffect(Value node) {
    const Op op = function_[node].op;
    if (op == Op::Store && !function_[node].is(Node::Volatile)) {
      // If stores are held back, one of them may have overwritten what the update loaded.
      if (stores_.isEmpty() && narrowUpdate(rewriter_, node))
        rewriter_.drop(node);
      else
        stores_.add(node);
      return;
    }
    stores_.flush();
    const bool isTransfer = op == Op::MemCopy || op == Op::MemMove || op == Op::MemSet;
    if (isTransfer ? inliner_.inlineTransfer(node) : op == Op::Call && inliner_.inlineComparison(node))
      return rewriter_.drop(node);
    if (op == Op::Branch && function_.isConstant(function_.operand(node, 0)))
      takeConstantBranch(node);
    else
      rewriter_.builder.place(node);
    rewriter_.advanceEpoch();
    if (isTransfer || op == Op::Call)
      rewriter_.noteCall();
  }

  /// Removing an edge keeps all dominance that held before, so the rest of the walk can use the old analysis.
  void takeConstantBranch(Value branch) {
    const BlockId block = rewriter_.builder.block();
    const Edge taken =
        function_[function_.successors(block)[function_.isConstant(function_.operand(branch, 0), 0)]];
    function_.setSuccessors(block, {{{taken.to, taken.arguments}}});
    rewriter_.builder.add(Op::Jump, Type(), {});
  }

  void putConstantSecond(Value node) {
    const std::span<Value> operands = function_.operands(node);
    if (operands.size() != 2 || !function_.isConstant(operands[0]) || function_.isConstant(operands[1]))
      return;
    if (const std::optional<Op> swapped = withSwappedOperands(function_[node].op)) {
      function_[node].op = *swapped;
      std::swap(operands[0], operands[1]);
    }
  }

  Value rewrite(Value node) {
    const Op op = function_[node].op;
    const Type type = function_.typeOf(node);
    // Constants have been put last, so this test spares most nodes the call.
    if (const auto operands = function_.operands(node);
        op == Op::Select || (!operands.empty() && function_.isConstant(operands.back())))
      if (const Value folded = fold(function_, op, type, operands))
        return folded;
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::Truncate:
    case Op::ZeroExtend:
    case Op::SignExtend:
      if (type.elementBits() > 64 || type.elementBits() == 1)
        return {};
      return type.isVector() ? rewriteVector(rewriter_, target_, node) : rewriteArithmetic(rewriter_, node);
    case Op::Abs:
    case Op::Shuffle:
    case Op::ExtractLane:
      return type.elementBits() <= 64 && function_.typeOf(function_.operand(node, 0)).isVector()
                 ? rewriteVector(rewriter_, target_, node)
                 : Value();
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return rewriteDivision(rewriter_, node);
    case Op::FMul:
    case Op::FMulAdd: return rewriteFloat(rewriter_, node);
    case Op::FunnelLeft:
    case Op::FunnelRight: return rewriteFunnelShift(rewriter_, node);
    case Op::Select: return rewriteSelect(rewriter_, node);
    case Op::Reduce: sumsLanes_ |= isSumOfLanes(function_[node]); return {};
    case Op::Freeze: return rewriteFreeze(rewriter_, node);
    default: return isIntegerComparison(op) ? rewriteComparison(rewriter_, node) : Value();
    }
  }

  LocalRewriter rewriter_;
  StoreMerger stores_{rewriter_};
  MemoryInliner inliner_{rewriter_, module_};
  bool sumsLanes_ = false;
};

} // namespace

std::unique_ptr<Pass> createSimplification(PassContext &context) {
  return std::make_unique<Simplification>(context);
}

} // namespace pleat

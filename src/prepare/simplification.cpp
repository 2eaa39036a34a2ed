// Local rewrites and value numbering, in one walk.
//
//   %a = udiv %x, 8                  %a = lshr %x, 3
//   %b = lshr %x, 3           ->     store i16 0x0201, %p
//   store i8 1, %p                   return %a, %a
//   store i8 2, (add %p, 1)
//   return %a, %b
//
// Each node is offered to the constant folder, then to the description's rewrites (rule_matcher.h), and then
// to those in C++ (rewrites.h). If none applies, it is replaced by an equal node that dominates it, if there
// is one. Nodes that lose their users stay behind, for move-code to delete.
#include "ir/effects.h"
#include "ir/fold.h"
#include "prepare/memory_inliner.h"
#include "prepare/narrow_lanes.h"
#include "prepare/passes.h"
#include "prepare/rewrites.h"
#include "prepare/rule_matcher.h"
#include "prepare/store_merger.h"

namespace pleat {
namespace {

/// False for most of the nodes that `fold` would leave alone, which spares them the call. Constants have been
/// put last, and the only ones that make an operation on a variable trivial are -1, 0 and 1.
bool mayFold(const Function &function, Op op, std::span<const Value> operands) {
  if (operands.empty() || !function.isConstant(operands.back()))
    return op == Op::Select;
  const int64_t last = function[operands.back()].immediate;
  return (last >= -1 && last <= 1) || function.isConstant(operands.front()) || op == Op::Select;
}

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
    if (effectsOf(node).any(~(Effects::MayTrap | Effects::Invariant)))
      return visitImpure(value);
    putConstantSecond(value);
    if (hasLaneRange(function_.typeOf(value))) [[unlikely]] {
      const LaneRange range = laneRangeOf(rewriter_, value);
      rewriteOrKeep(value);
      rewriter_.laneRanges.try_emplace(function_.resolve(value).index, range);
    } else {
      rewriteOrKeep(value);
    }
  }

  void visitImpure(Value value) {
    const Node &node = function_[value];
    if (node.is(Node::StrictFloat)) {
      rewriter_.builder.place(value);
    } else if (hasSideEffects(node)) {
      visitEffect(value);
    } else {
      stores_.flush();
      rewriter_.placeRead(value);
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
    if (isMemoryTransfer(op) ? inliner_.inlineTransfer(node)
                             : op == Op::Call && inliner_.inlineComparison(node))
      return rewriter_.drop(node);
    if (op == Op::Branch && function_.isConstant(function_.operand(node, 0)))
      takeConstantBranch(node);
    else
      rewriter_.builder.place(node);
    rewriter_.advanceEpoch();
    if (isMemoryTransfer(op) || op == Op::Call)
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
    if (const auto operands = function_.operands(node); mayFold(function_, op, operands))
      if (const Value folded = fold(function_, op, type, operands))
        return folded;
    if (const Value better = applyRewrites(rewriter_, node))
      return better;
    switch (op) {
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return rewriteDivision(rewriter_, node);
    case Op::Or:
      return !type.isVector() && hasWordLanes(type) && !function_.isConstant(rewriter_.right(node))
                 ? mergeLoads(rewriter_, node)
                 : Value();
    case Op::Truncate:
      if (type.isVector() && rewriter_.op(rewriter_.left(node)) == Op::Splat && hasWordLanes(type))
        return rewriter_.make(Op::Splat, type,
                              {rewriter_.make(op, type.element(), {rewriter_.left(rewriter_.left(node))})});
      if (type.isVector() && hasWordLanes(type))
        noteLosslessTruncation(rewriter_, node);
      return {};
    case Op::ZeroExtend:
    case Op::SignExtend:
      return type.isVector() && hasWordLanes(type) ? extendField(rewriter_, node) : Value();
    case Op::Shuffle: return takesVector(node) ? rewriteShuffle(node) : Value();
    case Op::ExtractLane: return takesVector(node) ? loadExtractedLane(rewriter_, node) : Value();
    case Op::Eq:
    case Op::Ne: return rewriter_.op(rewriter_.left(node)) == Op::Bitcast ? testLanes(node) : Value();
    case Op::Reduce: sumsLanes_ |= isSumOfLanes(function_[node]); return {};
    default: return {};
    }
  }

  static bool hasWordLanes(Type type) { return type.elementBits() > 1 && type.elementBits() <= 64; }
  bool takesVector(Value node) const {
    const Type source = function_.typeOf(function_.operand(node, 0));
    return source.isVector() && source.elementBits() <= 64;
  }

  /// Whether a mask's bits are all clear or all set is a reduction, which is the shorter way where a rule
  /// reduces lanes and none collects their signs.
  Value testLanes(Value comparison) {
    const Value mask = rewriter_.left(rewriter_.left(comparison)), bits = rewriter_.right(comparison);
    const bool isAny = function_.isConstant(bits, 0);
    if (!isMask(function_.typeOf(mask)) || function_.typeOf(comparison) != i1 ||
        (!isAny && !function_.isConstant(bits, -1)) || !rewriter_.abilities.cost(Op::Reduce, i8) ||
        rewriter_.abilities.cost(Op::LaneSigns, i32))
      return {};
    const Value holds =
        rewriter_.builder.add(Op::Reduce, i1, {mask}, static_cast<int64_t>(isAny ? Op::Or : Op::And));
    return isAny == (rewriter_.op(comparison) == Op::Ne) ? holds : rewriter_.invert(holds);
  }

  Value rewriteShuffle(Value node) {
    const Value splat = splatFromMemory(rewriter_, node);
    return splat ? splat : joinFields(rewriter_, node);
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

// Runs the steps of a rewrite, which target/rewrite_records.h describes. Most rewrites are passed over before
// their first step, by the operations of the node's operands. The Rewriter answers the steps' questions and
// makes their nodes: `simplify` has one, and the optimizer another.
#pragma once

#include "ir/builder.h"
#include "prepare/abilities.h"

#include <llvm/Support/ErrorHandling.h>

namespace pleat {

inline bool interleaves(const Function &function, Value shuffle) {
  const std::span<const int32_t> mask = function.shuffleMask(shuffle);
  const size_t lanes = function.typeOf(function.operand(shuffle, 0)).lanes();
  for (size_t lane = 0; lane < mask.size(); ++lane)
    if (mask[lane] != static_cast<int32_t>(lane / 2 + lane % 2 * lanes))
      return false;
  return mask.size() == 2 * lanes;
}

inline Value interleave(Builder &builder, Type type, Value first, Value second) {
  std::vector<int32_t> &masks = builder.function().masks;
  const size_t mask = masks.size();
  const auto lanes = static_cast<int32_t>(type.lanes() / 2);
  for (int32_t lane = 0; lane < lanes; ++lane)
    masks.insert(masks.end(), {lane, lane + lanes});
  return builder.add(Op::Shuffle, type, {first, second}, Node::pack(mask));
}

inline bool numberFits(int64_t number, bool isSigned, int64_t bits) {
  const auto compute = [](Op op, int64_t left, int64_t right) { return computeNumber(op, left, right, 0); };
  return fitsBits<int64_t>(isSigned, number, bits, 0, 1, compute) != 0;
}

/// One attempt to apply a rewrite.
template <class Rewriter>
class RewriteRun {
public:
  explicit RewriteRun(Rewriter &rewriter) : rewriter_(rewriter), function_(rewriter.function) {}

  /// The operands have the operations that the rewrite asks for, so the steps that fetch them are not run.
  Value run(const Rewrite &rewrite, Value root, const std::array<Value, 3> &operands, unsigned count) {
    results_[0] = root.index;
    for (unsigned position = 0; position < operands.size(); ++position)
      results_[position + 1] = operands[position].index;
    int64_t *result = results_ + count;
    for (const RewriteStep &step : rewrite.steps.of(rewriter_.target.rewriteSteps).subspan(count + 1)) {
      results_[RewriteStep::ownNumber] = step.number;
      const int64_t answer = perform(step);
      if (answer == 0 && step.isRequired)
        return {};
      *++result = answer;
    }
    return Value(results_[rewrite.result]);
  }

private:
  using Kind = RewriteStep::Kind;

  int64_t number(const RewriteStep &step, unsigned position) const { return results_[step.inputs[position]]; }
  Value value(const RewriteStep &step, unsigned position) const { return Value(number(step, position)); }
  Type type(const RewriteStep &step, unsigned position) const { return typeOfNumber(number(step, position)); }

  [[gnu::always_inline]] int64_t perform(const RewriteStep &step) {
    const Function &function = function_;
    const Abilities &abilities = rewriter_.abilities;
    const Value first = value(step, 0);
    switch (step.kind) {
    case Kind::Root: llvm_unreachable("the root is the first step, and is not run");
    case Kind::Operand: {
      const Value operand = function.operand(first, step.number);
      return step.op == Op::Alias || function[operand].op == step.op ? operand.index : 0;
    }
    case Kind::ConstantOf: return function[first].immediate;
    case Kind::Compute: return computeNumber(step.op, number(step, 0), number(step, 1), number(step, 2));
    case Kind::TypeOf: return numberOfType(function.typeOf(first));
    case Kind::WidthOf: return type(step, 0).elementBits();
    case Kind::HasOneUse: return rewriter_.isOnlyUse(first);
    case Kind::HasFlags: return (function[first].flags & (step.number | Node::StrictFloat)) == step.number;
    case Kind::IsSame: return areAlike(function, first, value(step, 1));
    case Kind::Interleaves: return interleaves(function, first);
    case Kind::Literal: return step.number;
    case Kind::FitsSigned:
    case Kind::FitsUnsigned: {
      const bool isSigned = step.kind == Kind::FitsSigned;
      return function.isConstant(first) ? numberFits(function[first].immediate, isSigned, number(step, 1))
                                        : rewriter_.fits(first, isSigned, number(step, 1));
    }
    case Kind::IsIncrement: return function[first].op == Op::Add && rewriter_.isIncrement(first);
    case Kind::IsInBlock: return function[first].block == rewriter_.builder.block();
    case Kind::IsMadeBy: return function[first].op == step.op;
    case Kind::SourceWidth:
      return has(function[first].op, OpInfo::Converts)
                 ? function.typeOf(function.operand(first, 0)).elementBits()
                 : 0;
    case Kind::IsLoadable: return rewriter_.canReload(first, type(step, 1), number(step, 2));
    case Kind::IsLegal: return abilities.isLegal(type(step, 0));
    case Kind::IsPointer: return type(step, 0) == abilities.pointer();
    case Kind::IsScale: return abilities.isScale(number(step, 0));
    case Kind::HasRule: return abilities.supportsLanes(step.op, type(step, 0));
    case Kind::CostOf: return abilities.costOfLanes(step.op, type(step, 0)).value_or(noRuleCost);
    case Kind::Covers:
      return abilities.covers(step.op, type(step, 0), static_cast<Op>(step.number & 0xffff),
                              static_cast<Op>(step.number >> 16));
    case Kind::ForSize: return function.attributes.optimizesForSize;
    case Kind::LanesOf:
    case Kind::WithWidth:
    case Kind::WithLanes:
    case Kind::IsInteger:
    case Kind::IsFloat:
    case Kind::FloatBits: return computeOnType(step.kind, type(step, 0), number(step, 1));
    case Kind::MakeConstant: return function_.constant(type(step, 0), number(step, 1)).index;
    case Kind::Make:
    case Kind::MakeAgain: return make(step).index;
    case Kind::Reload: return rewriter_.reload(first, type(step, 1), number(step, 2)).index;
    case Kind::Interleave:
      return interleave(rewriter_.builder, type(step, 0), value(step, 1), value(step, 2)).index;
    case Kind::Settle: return rewriter_.settle(first).index;
    }
    llvm_unreachable("every kind of step has a case");
  }

  Value make(const RewriteStep &step) {
    const Value all[] = {value(step, 1), value(step, 2), value(step, 3)};
    const std::span operands(all, infoOf(step.op).operandCount);
    return rewriter_.make(step.op, type(step, 0), operands, step.number, step.kind == Kind::MakeAgain);
  }

  Rewriter &rewriter_;
  Function &function_;
  int64_t results_[maxRewriteSteps + 1];
};

/// The result of the first of these rewrites that applies to the node, or none.
template <class Rewriter>
Value runRewrites(Rewriter &rewriter, std::span<const Rewrite> rewrites, Value node) {
  const Function &function = rewriter.function;
  // The last operand stands in for any that the node lacks, about which no rewrite asks.
  const std::span<const Value> given = function.operands(node);
  const unsigned count = given.size();
  const std::array operands{given.front(), given[count / 2], given.back()};
  const uint64_t operandOps = Rewrite::packed(function[operands[0]].op, 0) |
                              Rewrite::packed(function[operands[1]].op, 1) |
                              Rewrite::packed(function[operands[2]].op, 2);
  for (const Rewrite &rewrite : rewrites) {
    if ((operandOps & rewrite.operandMask) != rewrite.operandOps)
      continue;
    const Value key = has(function[node].op, OpInfo::Compares) ? operands[0] : node;
    const unsigned width = function.typeOf(key).elementBits();
    if (width >= rewrite.minWidth && width <= rewrite.maxWidth &&
        (rewrite.features & ~function.attributes.features) == 0)
      if (const Value better = RewriteRun(rewriter).run(rewrite, node, operands, count))
        return better;
  }
  return {};
}

} // namespace pleat

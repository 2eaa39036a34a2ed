#include "prepare/rule_matcher.h"

#include "ir/fold.h"
#include "prepare/narrow_lanes.h"
#include "prepare/rewrite_run.h"
#include "prepare/rewrites.h"

namespace pleat {
namespace {

/// A rewrite may offer what it makes to the rewrites again. This ends any loop among them.
constexpr unsigned maxRewriteDepth = 8;

bool lanesFit(const LocalRewriter &rewriter, Value value, bool isSigned, int64_t bits) {
  const Type type = rewriter.type(value);
  if (!type.isInteger() || type.elementBits() > 64)
    return false;
  const LaneRange range = laneRangeOf(rewriter, value);
  return numberFits(range.least, isSigned, bits) && numberFits(range.most, isSigned, bits);
}

/// Makes a node, in the simplest form that the rewriter's own helpers give it.
Value makeNode(LocalRewriter &rewriter, Op op, Type type, std::span<const Value> operands, uint16_t flags) {
  Function &function = rewriter.function;
  if (flags == 0 && resizesInteger(op))
    return rewriter.resize(op, operands[0], type);
  if (flags == 0 && op == Op::Add && function.isConstant(operands[1]))
    return rewriter.binary(op, operands[0], function[operands[1]].immediate);
  if (op == Op::Xor && type == i1 && function.isConstant(operands[1], -1))
    return rewriter.invert(operands[0]);
  if (has(op, OpInfo::Converts) && type == rewriter.type(operands[0]))
    return operands[0];
  const size_t older = function.nodes.size();
  const Value made = rewriter.make(op, type, operands);
  if (made.index >= older && rewriter.op(made) == op)
    function[made].flags = flags;
  return made;
}

Value makeRewritten(LocalRewriter &rewriter, Op op, Type type, std::span<const Value> operands,
                    uint16_t flags, unsigned depth) {
  if (const Value folded = fold(rewriter.function, op, type, operands))
    return folded;
  // The rewrites take only well-typed nodes, and a conversion in a replacement may have nothing to do.
  const unsigned from = rewriter.type(operands[0]).elementBits();
  const bool isAsWritten =
      !resizesInteger(op) || (op == Op::Truncate ? from > type.elementBits() : from < type.elementBits());
  if (depth < maxRewriteDepth && isAsWritten)
    if (const Value better =
            applyRewrites(rewriter, rewriter.function.create(op, type, operands, 0, flags), depth))
      return better;
  return makeNode(rewriter, op, type, operands, flags);
}

/// What RewriteRun asks of `simplify`.
struct SimplifyingRewriter {
  LocalRewriter &local;
  const unsigned depth;
  Function &function = local.function;
  const Target &target = local.target;
  const Abilities &abilities = local.abilities;
  Builder &builder = local.builder;

  bool isOnlyUse(Value value) { return local.isOnlyUse(value); }
  bool isIncrement(Value sum) const { return local.isIncrement(sum); }
  bool fits(Value value, bool isSigned, int64_t bits) const { return lanesFit(local, value, isSigned, bits); }
  bool canReload(Value load, Type part, uint64_t firstBit) {
    return canLoadPart(local, load, part, firstBit);
  }
  Value reload(Value load, Type part, int64_t firstBit) { return local.reload(load, part, firstBit / 8); }
  /// To the passes that follow, poison is no more than some bits in a register.
  static Value settle(Value value) { return value; }
  Value make(Op op, Type type, std::span<const Value> operands, uint16_t flags, bool again) {
    return again ? makeRewritten(local, op, type, operands, flags, depth + 1)
                 : makeNode(local, op, type, operands, flags);
  }
};

} // namespace

Value applyFirstRewrite(LocalRewriter &rewriter, std::span<const Rewrite> rewrites, Value node,
                        unsigned depth) {
  SimplifyingRewriter simplifying{rewriter, depth};
  return runRewrites(simplifying, rewrites, node);
}

Value multiplyByConstant(LocalRewriter &rewriter, Value value, int64_t factor) {
  const Type type = rewriter.type(value);
  return makeRewritten(rewriter, Op::Mul, type, {{value, rewriter.function.constant(type, factor)}}, 0, 0);
}

} // namespace pleat

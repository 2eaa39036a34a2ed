// Rewrites of vector code. C computes in int, so the middle end's lanes are often wider than they need be:
//
//   abs (sub (zext %a), (zext %b))     ->     zext (sub (umax %a, %b), (umin %a, %b))
#include "prepare/narrow_lanes.h"
#include "prepare/rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

/// (a + b + 1) / 2 of unsigned numbers, in a way that cannot overflow.
Value roundedMean(LocalRewriter &rewriter, Value sum, Type narrow) {
  if (rewriter.op(sum) != Op::Add)
    return {};
  const bool isLeftInner = rewriter.op(rewriter.left(sum)) == Op::Add;
  const Value inner = isLeftInner ? rewriter.left(sum) : rewriter.right(sum);
  if (rewriter.op(inner) != Op::Add)
    return {};
  std::array terms{rewriter.left(inner), rewriter.right(inner),
                   isLeftInner ? rewriter.right(sum) : rewriter.left(sum)};
  const auto one =
      std::ranges::find_if(terms, [&](Value term) { return rewriter.function.isConstant(term, 1); });
  if (one == terms.end())
    return {};
  *one = terms.back();
  const Value a = unextended(rewriter, terms[0], Op::ZeroExtend, narrow),
              b = unextended(rewriter, terms[1], Op::ZeroExtend, narrow);
  if (!a || !b)
    return {};
  const Value either = rewriter.binary(Op::Or, a, b);
  return rewriter.binary(Op::Sub, either, rewriter.binary(Op::LShr, rewriter.binary(Op::Xor, a, b), 1));
}

Value narrowShiftedResult(LocalRewriter &rewriter, Value node) {
  const Value shifted = rewriter.left(node);
  const Type narrow = rewriter.type(node);
  const Op op = rewriter.op(shifted);
  const auto count = op == Op::LShr || op == Op::AShr ? rewriter.constantOperand(shifted, op) : std::nullopt;
  if (count == narrow.elementBits() && rewriter.type(shifted).elementBits() == 2 * narrow.elementBits())
    return upperHalves(rewriter, rewriter.left(shifted), narrow);
  return count == 1 && narrow.elementBits() >= 8 ? roundedMean(rewriter, rewriter.left(shifted), narrow)
                                                 : Value();
}

/// A saturating subtraction can be done in the narrow lanes, once the subtrahend is clamped to their maximum:
/// subtracting that already leaves zero.
Value narrowSaturatedDifference(LocalRewriter &rewriter, Value node) {
  const Value difference = rewriter.left(node);
  const Type narrow = rewriter.type(node);
  const Value left = unextended(rewriter, rewriter.left(difference), Op::ZeroExtend, narrow);
  if (!left || narrow.elementBits() > 32 || !costOfLanes(rewriter, Op::USubSaturate, narrow))
    return {};
  const Value right =
      rewriter.binary(Op::UMin, rewriter.right(difference), llvm::maxIntN(narrow.elementBits() + 1));
  return rewriter.binary(Op::USubSaturate, left, rewriter.make(Op::Truncate, narrow, {right}));
}

/// Marks a truncation whose lanes already fit, so that the legalizer can pack them without masking them
/// first.
void noteLosslessTruncation(LocalRewriter &rewriter, Value node) {
  if (!hasLaneRange(rewriter.type(rewriter.left(node))))
    return;
  const LaneRange range = laneRangeOf(rewriter, rewriter.left(node));
  const unsigned bits = rewriter.type(node).elementBits();
  rewriter.function[node].flags |= (range.fitsUnsigned(bits) ? Node::NoUnsignedWrap : 0) |
                                   (range.fitsSigned(bits) ? Node::NoSignedWrap : 0);
}

Value absoluteDifference(LocalRewriter &rewriter, Value node) {
  const Value difference = rewriter.left(node);
  const auto pair = rewriter.op(difference) == Op::Sub ? narrowOperands(rewriter, difference) : std::nullopt;
  if (!pair)
    return {};
  const Op max = pair->isSigned ? Op::SMax : Op::UMax, min = pair->isSigned ? Op::SMin : Op::UMin;
  if (!costOfLanes(rewriter, max, rewriter.type(pair->left)))
    return {};
  const Value greater = rewriter.binary(max, pair->left, pair->right);
  return rewriter.make(Op::ZeroExtend, rewriter.type(node),
                       {rewriter.binary(Op::Sub, greater, rewriter.binary(min, pair->left, pair->right))});
}

/// If 64-bit lanes hold sign-extended 32-bit numbers, an arithmetic shift of each half gives the same result.
Value shiftHalves(LocalRewriter &rewriter, Value node) {
  const Type type = rewriter.type(node);
  const int64_t count = rewriter.constantOperand(node, Op::AShr).value_or(0);
  if (type.elementBits() != 64 || count <= 0 || 2 * type.lanes() > Type::maxLanes)
    return {};
  const Type halves = i32.withLanes(2 * type.lanes());
  if (!laneRangeOf(rewriter, rewriter.left(node)).fitsSigned(32) || !costOfLanes(rewriter, Op::AShr, halves))
    return {};
  const Value source = rewriter.make(Op::Bitcast, halves, {rewriter.left(node)});
  return rewriter.make(Op::Bitcast, type, {rewriter.binary(Op::AShr, source, std::min<int64_t>(count, 31))});
}

/// Loads only the lane that is wanted. That also avoids a wide load of what narrow stores have just written,
/// which would stall.
Value loadLane(LocalRewriter &rewriter, Value vector, int64_t lane) {
  const Type type = rewriter.type(vector);
  if (!rewriter.isReloadable(vector) || type.elementBits() < 32 || !std::has_single_bit(type.elementBits()) ||
      lane < 0 || lane >= type.lanes() || !rewriter.abilities.isLegal(type.element()))
    return {};
  return rewriter.reload(vector, type.element(), lane * type.element().bytes());
}

Value splatFromMemory(LocalRewriter &rewriter, Value node) {
  const std::span<const int32_t> mask = rewriter.function.shuffleMask(node);
  const Value element =
      llvm::all_equal(mask) ? loadLane(rewriter, rewriter.left(node), mask.front()) : Value();
  return element ? rewriter.make(Op::Splat, rewriter.type(node), {element}) : Value();
}

} // namespace

Value rewriteVector(LocalRewriter &rewriter, const Target &target, Value node) {
  switch (rewriter.op(node)) {
  case Op::Mul: return rewriteVectorProduct(rewriter, target, node);
  case Op::AShr: return shiftHalves(rewriter, node);
  case Op::Truncate:
    noteLosslessTruncation(rewriter, node);
    return rewriter.op(rewriter.left(node)) == Op::USubSaturate ? narrowSaturatedDifference(rewriter, node)
                                                                : narrowShiftedResult(rewriter, node);
  case Op::Abs: return absoluteDifference(rewriter, node);
  case Op::ZeroExtend:
  case Op::SignExtend: return extendField(rewriter, node);
  case Op::Shuffle: {
    const Value splat = splatFromMemory(rewriter, node);
    return splat ? splat : joinFields(rewriter, node);
  }
  case Op::ExtractLane:
    if (const std::optional<int64_t> lane = rewriter.constantOperand(node, Op::ExtractLane))
      return loadLane(rewriter, rewriter.left(node), *lane);
    return {};
  default: return {};
  }
}

} // namespace pleat

// Rewrites of vector code. C computes in int, so the middle end's vectors are often wider than they need be.
#include "optimize/rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

bool isExtension(Op op) { return op == Op::ZeroExtend || op == Op::SignExtend; }

/// The value before its extension from `narrow`, or a constant that fits; or none.
Value unextended(LocalRewriter &rewriter, Value value, Op extension, Type narrow) {
  if (rewriter.op(value) == extension && rewriter.type(rewriter.left(value)) == narrow)
    return rewriter.left(value);
  if (rewriter.op(value) != Op::Constant)
    return {};
  const int64_t number = rewriter.function[value].immediate;
  const bool fits = extension == Op::SignExtend ? llvm::isIntN(narrow.elementBits(), number)
                                                : llvm::isUIntN(narrow.elementBits(), number);
  return fits ? rewriter.function.constant(narrow, number) : Value();
}

struct NarrowPair {
  Value left, right;
  bool isSigned;
};

/// The operands of a node, if both are extended alike from one type.
std::optional<NarrowPair> narrowOperands(LocalRewriter &rewriter, Value node) {
  const Op extension = rewriter.op(rewriter.left(node));
  if (!isExtension(extension))
    return std::nullopt;
  const Value left = rewriter.left(rewriter.left(node));
  if (rewriter.type(left).elementBits() < 8)
    return std::nullopt;
  const Value right = unextended(rewriter, rewriter.right(node), extension, rewriter.type(left));
  return right ? std::optional(NarrowPair{left, right, extension == Op::SignExtend}) : std::nullopt;
}

/// The cost for a register full of such lanes, if the target has the operation.
std::optional<unsigned> costOfLanes(const LocalRewriter &rewriter, Op op, Type vector) {
  constexpr unsigned mostLanes = 128;
  for (unsigned lanes = 2; lanes <= mostLanes; lanes *= 2)
    if (const Type type = vector.withLanes(lanes); rewriter.abilities.isLegal(type))
      return rewriter.abilities.cost(op, type);
  return std::nullopt;
}

/// The product as its two halves, where that is much cheaper than a wide multiplication.
Value multiplyInHalves(LocalRewriter &rewriter, Value node) {
  const std::optional<NarrowPair> pair = narrowOperands(rewriter, node);
  const Type type = rewriter.type(node);
  if (!pair || rewriter.type(pair->left).elementBits() * 2 != type.elementBits() ||
      2 * type.lanes() > Type::maxLanes)
    return {};
  const Type narrow = rewriter.type(pair->left);
  const Op highOp = pair->isSigned ? Op::SMulHigh : Op::UMulHigh;
  const std::optional<unsigned> high = costOfLanes(rewriter, highOp, narrow),
                                low = costOfLanes(rewriter, Op::Mul, narrow),
                                wide = costOfLanes(rewriter, Op::Mul, type);
  if (!high || !low || *high > *low || (wide && *wide <= *high + *low))
    return {};
  Function &function = rewriter.function;
  const Value lows = rewriter.binary(Op::Mul, pair->left, pair->right);
  const Value highs = rewriter.binary(highOp, pair->left, pair->right);
  const size_t mask = function.masks.size();
  for (int32_t lane = 0; lane < static_cast<int32_t>(type.lanes()); ++lane)
    function.masks.insert(function.masks.end(), {lane, lane + static_cast<int32_t>(type.lanes())});
  return rewriter.make(Op::Bitcast, type,
                       {rewriter.builder.add(Op::Shuffle, narrow.withLanes(2 * type.lanes()), {lows, highs},
                                             Node::pack(mask))});
}

/// The upper halves of products that multiplyInHalves has made, or that it has left alone.
Value upperHalves(LocalRewriter &rewriter, Value product, Type narrow) {
  if (rewriter.op(product) == Op::Bitcast && rewriter.op(rewriter.left(product)) == Op::Shuffle) {
    const Value woven = rewriter.left(product);
    const std::span<const int32_t> mask = rewriter.function.shuffleMask(woven);
    if (rewriter.type(rewriter.right(woven)) != narrow || mask.size() != 2 * size_t{narrow.lanes()})
      return {};
    for (unsigned lane = 0; lane < narrow.lanes(); ++lane)
      if (mask[2 * lane + 1] != static_cast<int32_t>(narrow.lanes() + lane))
        return {};
    return rewriter.right(woven);
  }
  const auto pair = rewriter.op(product) == Op::Mul ? narrowOperands(rewriter, product) : std::nullopt;
  if (!pair || rewriter.type(pair->left) != narrow)
    return {};
  const Op op = pair->isSigned ? Op::SMulHigh : Op::UMulHigh;
  return costOfLanes(rewriter, op, narrow) ? rewriter.binary(op, pair->left, pair->right) : Value();
}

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

/// To take away more than the narrow lanes can hold leaves zero, as does to take away their maximum.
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

/// Besides saving work, this avoids a wide load of what narrow stores have just written, which stalls.
Value loadLane(LocalRewriter &rewriter, Value vector, int64_t lane) {
  const Type type = rewriter.type(vector);
  if (!rewriter.isReloadable(vector) || type.elementBits() < 32 || !std::has_single_bit(type.elementBits()) ||
      lane < 0 || lane >= type.lanes() || !rewriter.abilities.isLegal(type.element()))
    return {};
  return rewriter.load(type.element(), rewriter.left(vector), lane * type.element().bytes(),
                       rewriter.function[vector].alignment());
}

Value splatFromMemory(LocalRewriter &rewriter, Value node) {
  const std::span<const int32_t> mask = rewriter.function.shuffleMask(node);
  const Value element =
      llvm::all_equal(mask) ? loadLane(rewriter, rewriter.left(node), mask.front()) : Value();
  return element ? rewriter.make(Op::Splat, rewriter.type(node), {element}) : Value();
}

} // namespace

Value rewriteVector(LocalRewriter &rewriter, Value node) {
  switch (rewriter.op(node)) {
  case Op::Mul:
    if (const std::optional<int64_t> factor = rewriter.constantOperand(node, Op::Mul))
      return multiplyByConstant(rewriter, rewriter.left(node), *factor);
    return multiplyInHalves(rewriter, node);
  case Op::Truncate:
    return rewriter.op(rewriter.left(node)) == Op::USubSaturate ? narrowSaturatedDifference(rewriter, node)
                                                                : narrowShiftedResult(rewriter, node);
  case Op::Abs: return absoluteDifference(rewriter, node);
  case Op::Shuffle: return splatFromMemory(rewriter, node);
  case Op::ExtractLane:
    if (const std::optional<int64_t> lane = rewriter.constantOperand(node, Op::ExtractLane))
      return loadLane(rewriter, rewriter.left(node), *lane);
    return {};
  default: return {};
  }
}

} // namespace pleat

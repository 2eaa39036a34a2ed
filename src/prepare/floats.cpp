// Rewrites of floating-point arithmetic that change no result, apart from the sign of a NaN:
//
//   fmul %x, 2.0                    ->     fadd %x, %x
//   fmuladd (fneg %a), %b, %c       ->     fsub %c, (fmul %a, %b)       on a target that cannot fuse them
#include "ir/evaluate.h"
#include "prepare/rewrites.h"

namespace pleat {
namespace {

/// Takes away a negation, and notes that it has.
Value withoutNegation(const LocalRewriter &rewriter, Value value, bool &isNegated) {
  if (rewriter.op(value) != Op::FNeg)
    return value;
  isNegated = !isNegated;
  return rewriter.left(value);
}

bool isTwo(const LocalRewriter &rewriter, Value value) {
  const Node &node = rewriter.function[value];
  return node.op == Op::Constant && node.type.elementBits() <= 64 &&
         llvm::APFloat(floatSemanticsOf(node.type), 2).bitcastToAPInt() == node.unsignedImmediate();
}

/// Splits an FMulAdd. The product can then be shared or hoisted, and a negation becomes a subtraction.
Value multiplyThenAdd(LocalRewriter &rewriter, Value node) {
  bool negatesProduct = false, negatesAddend = false;
  const Value left = withoutNegation(rewriter, rewriter.left(node), negatesProduct);
  const Value right = withoutNegation(rewriter, rewriter.right(node), negatesProduct);
  const Value addend = rewriter.function.operand(node, 2);
  const Value product =
      isTwo(rewriter, right) ? rewriter.binary(Op::FAdd, left, left) : rewriter.binary(Op::FMul, left, right);
  if (negatesProduct)
    return rewriter.binary(Op::FSub, addend, product);
  const Value magnitude = withoutNegation(rewriter, addend, negatesAddend);
  return rewriter.binary(negatesAddend ? Op::FSub : Op::FAdd, product, magnitude);
}

} // namespace

Value rewriteFloat(LocalRewriter &rewriter, Value node) {
  if (rewriter.op(node) == Op::FMul)
    return isTwo(rewriter, rewriter.right(node))
               ? rewriter.binary(Op::FAdd, rewriter.left(node), rewriter.left(node))
               : Value();
  return rewriter.abilities.supportsLanes(Op::FusedMulAdd, rewriter.type(node))
             ? Value()
             : multiplyThenAdd(rewriter, node);
}

} // namespace pleat

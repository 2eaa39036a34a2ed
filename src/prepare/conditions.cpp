// Rewrites of comparisons, towards narrow operands and towards zero, and of selects, towards arithmetic:
//
//   eq (zext %b), 10        ->     eq %b, 10
//   sgt %x, -1              ->     sge %x, 0
//   select %c, 5, 4         ->     add (zext %c), 4
#include "prepare/narrow_lanes.h"
#include "prepare/rewrites.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

bool isEquality(Op op) { return op == Op::Eq || op == Op::Ne; }

Value negateCondition(LocalRewriter &rewriter, Value condition) {
  const std::optional<Op> inverse = invertedComparison(rewriter.op(condition));
  if (inverse && !rewriter.function[condition].is(Node::StrictFloat))
    return rewriter.make(*inverse, i1, {rewriter.left(condition), rewriter.right(condition)});
  return rewriter.binary(Op::Xor, condition, -1);
}

/// Whether `value & mask` is zero, from the one byte that the mask touches.
Value testByte(LocalRewriter &rewriter, Op op, Value value, uint64_t mask) {
  const unsigned shift = std::countr_zero(mask) & ~7U;
  if (mask == 0 || mask >> shift > 0xff || rewriter.type(value).bits() <= 8 ||
      !rewriter.abilities.isLegal(i8))
    return {};
  Value byte = loadPart(rewriter, value, shift, i8);
  // A single bit at a variable position has instructions of its own.
  const bool isBitTest = rewriter.op(value) == Op::LShr && mask == 1;
  if (!byte && shift == 0 && !isBitTest)
    byte = rewriter.resize(Op::ZeroExtend, value, i8);
  if (!byte)
    return {};
  if (mask >> shift != 0xff)
    byte = rewriter.binary(Op::And, byte, static_cast<int64_t>(mask >> shift));
  return rewriter.compare(op, byte, 0);
}

Value compareUnextended(LocalRewriter &rewriter, Op op, Value extended, int64_t constant) {
  const Value narrow = rewriter.left(extended);
  const unsigned bits = rewriter.type(narrow).bits();
  if (bits == 1 && isEquality(op) && constant == 0)
    return op == Op::Ne ? narrow : negateCondition(rewriter, narrow);
  if (!rewriter.isOnlyUse(extended) || !rewriter.abilities.isLegal(rewriter.type(narrow)))
    return {};
  if (rewriter.op(extended) == Op::SignExtend)
    return llvm::isIntN(bits, constant) ? rewriter.compare(op, narrow, constant) : Value();
  const bool isSigned = isSignedComparison(op);
  return !isSigned && llvm::isUIntN(bits, constant) ? rewriter.compare(op, narrow, constant) : Value();
}

/// Vector units often compare only signed lanes.
Value compareAsSigned(LocalRewriter &rewriter, Value node) {
  const Op op = rewriter.op(node);
  const Value left = rewriter.left(node), right = rewriter.right(node);
  for (const auto &[from, to] :
       {std::pair(Op::ULt, Op::SLt), {Op::ULe, Op::SLe}, {Op::UGt, Op::SGt}, {Op::UGe, Op::SGe}})
    if (op == from && laneRangeOf(rewriter, left).least >= 0 && laneRangeOf(rewriter, right).least >= 0)
      return rewriter.make(to, rewriter.type(node), {left, right});
  return {};
}

} // namespace

Value rewriteComparison(LocalRewriter &rewriter, Value node) {
  const Op op = rewriter.op(node);
  const Value value = rewriter.left(node);
  const Type type = rewriter.type(value);
  if (type.isVector())
    return hasLaneRange(type) ? compareAsSigned(rewriter, node) : Value();
  const std::optional<int64_t> constant = rewriter.constantOperand(node, op);
  if (!constant || !type.isScalarInteger() || type.bits() > 64 || type.bits() < 8)
    return {};
  if (rewriter.op(value) == Op::ZeroExtend || rewriter.op(value) == Op::SignExtend)
    if (const Value narrow = compareUnextended(rewriter, op, value, *constant))
      return narrow;
  if (isEquality(op) && *constant == 0 && rewriter.constantOperand(value, Op::And) &&
      rewriter.isOnlyUse(value))
    return testByte(rewriter, op, rewriter.left(value),
                    rewriter.function[rewriter.right(value)].unsignedImmediate());
  if (op == Op::SGt && *constant == -1)
    return rewriter.compare(Op::SGe, value, 0);
  if (op == Op::SLt && *constant == 1)
    return rewriter.compare(Op::SLe, value, 0);
  // A shift is shorter than a constant of more than 32 bits.
  const uint64_t bound = static_cast<uint64_t>(*constant) + (op == Op::UGt);
  if ((op == Op::ULt || op == Op::UGt) && type == i64 && bound >> 32 != 0 && std::has_single_bit(bound))
    return rewriter.compare(op == Op::ULt ? Op::Eq : Op::Ne,
                            rewriter.binary(Op::LShr, value, std::countr_zero(bound)), 0);
  return {};
}

Value rewriteSelect(LocalRewriter &rewriter, Value node) {
  const Function &function = rewriter.function;
  const Value condition = function.operand(node, 0), ifTrue = function.operand(node, 1),
              ifFalse = function.operand(node, 2);
  const Type type = rewriter.type(node);
  if (rewriter.type(condition) == i1 && rewriter.constantOperand(condition, Op::Xor) == -1)
    return rewriter.make(Op::Select, type, {rewriter.left(condition), ifFalse, ifTrue});
  if (type == rewriter.type(condition)) {
    if (function.isConstant(ifFalse, 0))
      return rewriter.binary(Op::And, condition, ifTrue);
    return function.isConstant(ifTrue, -1) ? rewriter.binary(Op::Or, condition, ifFalse) : Value();
  }
  if (!type.isScalarInteger() || type.bits() > 64 || !function.isConstant(ifTrue) ||
      !function.isConstant(ifFalse))
    return {};
  const int64_t high = std::max(function[ifTrue].immediate, function[ifFalse].immediate);
  const int64_t low = std::min(function[ifTrue].immediate, function[ifFalse].immediate);
  const uint64_t difference = static_cast<uint64_t>(high) - low;
  const bool isOneStep =
      difference == 1 || low == 0 || rewriter.abilities.isScale(static_cast<int64_t>(difference));
  if (!std::has_single_bit(difference) || !isOneStep || !llvm::isInt<32>(low))
    return {};
  const Value isHigh = function[ifTrue].immediate == high ? condition : negateCondition(rewriter, condition);
  const Value bit = rewriter.resize(Op::ZeroExtend, isHigh, type);
  return rewriter.binary(Op::Add, rewriter.binary(Op::Shl, bit, std::countr_zero(difference)), low);
}

/// Freezes the operands in place of the comparison, which its users could not otherwise fuse with.
Value rewriteFreeze(LocalRewriter &rewriter, Value node) {
  const Value value = rewriter.left(node);
  if (!isIntegerComparison(rewriter.op(value)) || !rewriter.isOnlyUse(value))
    return {};
  auto frozen = [&](Value operand) { return rewriter.make(Op::Freeze, rewriter.type(operand), {operand}); };
  return rewriter.make(rewriter.op(value), rewriter.type(value),
                       {frozen(rewriter.left(value)), frozen(rewriter.right(value))});
}

} // namespace pleat

// Rewrites of scalar integer arithmetic:
//
//   add (add %i, 4), %p         ->     add (add %i, %p), 4        an address can absorb the outer constant
//   ashr (shl %x, 24), 24       ->     sext (trunc %x to i8)
//   mul %x, 9                   ->     add %x, (shl %x, 3)
#include "prepare/rewrites.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

int64_t wrap(uint64_t bits) { return static_cast<int64_t>(bits); }

bool isNegation(const LocalRewriter &rewriter, Value value) {
  return rewriter.op(value) == Op::Sub && rewriter.function.isConstant(rewriter.left(value), 0);
}

/// The constant, if the value is a sum with a small one and has no other use. A loop's increment qualifies
/// even with other uses: the fewer it has, the later it can come, and so the likelier it is to share its
/// counter's register.
std::optional<int64_t> constantAddend(LocalRewriter &rewriter, Value value) {
  const std::optional<int64_t> addend = rewriter.constantOperand(value, Op::Add);
  return addend && llvm::isInt<16>(*addend) && (rewriter.isOnlyUse(value) || rewriter.isIncrement(value))
             ? addend
             : std::nullopt;
}

Value rewriteAdd(LocalRewriter &rewriter, Value node) {
  const Value left = rewriter.left(node), right = rewriter.right(node);
  if (const std::optional<int64_t> addend = rewriter.constantOperand(node, Op::Add)) {
    if (const std::optional<int64_t> inner = constantAddend(rewriter, left))
      return rewriter.binary(Op::Add, rewriter.left(left), wrap(static_cast<uint64_t>(*addend) + *inner));
    return {};
  }
  if (isNegation(rewriter, right) && rewriter.isOnlyUse(right))
    return rewriter.binary(Op::Sub, left, rewriter.right(right));
  if (rewriter.type(node) != rewriter.abilities.pointer())
    return {};
  for (const auto &[inner, other] : {std::pair(right, left), std::pair(left, right)}) {
    // A sum from another block may be outside a loop that this one is in.
    const std::optional<int64_t> addend = constantAddend(rewriter, inner);
    if (!addend || rewriter.function[inner].block != rewriter.builder.block())
      continue;
    const Value rest = rewriter.left(inner);
    const Value sum =
        inner == right ? rewriter.binary(Op::Add, other, rest) : rewriter.binary(Op::Add, rest, other);
    return rewriter.binary(Op::Add, sum, *addend);
  }
  return {};
}

/// An Or of disjoint bits is a sum. As that, an address can absorb it, and it need not overwrite its operand.
Value rewriteDisjointOr(LocalRewriter &rewriter, Value node, int64_t bits) {
  const bool isOffset = rewriter.function[node].is(Node::Exact) && llvm::isUInt<7>(bits) &&
                        rewriter.type(node) == rewriter.abilities.pointer();
  return isOffset ? rewriter.binary(Op::Add, rewriter.left(node), bits) : Value();
}

/// The middle end knows rotations, but loses one whose left shift it has merged into a product.
Value findRotation(LocalRewriter &rewriter, Value node) {
  Value high = rewriter.left(node), low = rewriter.right(node);
  if (rewriter.op(high) == Op::LShr)
    std::swap(high, low);
  const std::optional<int64_t> down = rewriter.constantOperand(low, Op::LShr),
                               up = down ? rewriter.constantOperand(high, Op::Shl) : down;
  const Type type = rewriter.type(node);
  if (!up || *up <= 0 || *down <= 0 || *down != int64_t{type.bits()} - *up ||
      rewriter.left(high) != rewriter.left(low) || !rewriter.abilities.supports(Op::RotateRight, type))
    return {};
  return rewriter.binary(Op::RotateRight, rewriter.left(low), *down);
}

/// A field that is shifted down, masked and shifted up again takes one shift and one mask.
Value moveField(LocalRewriter &rewriter, Value node, unsigned up) {
  Value field = rewriter.left(node);
  uint64_t mask = ~uint64_t{0};
  bool isMasked = false;
  for (; rewriter.isOnlyUse(field); field = rewriter.left(field)) {
    if (const std::optional<int64_t> bits = rewriter.constantOperand(field, Op::And)) {
      mask &= *bits;
      isMasked = true;
    } else if (rewriter.op(field) == Op::Truncate) {
      isMasked = true;
    } else if (rewriter.op(field) != Op::ZeroExtend) {
      break;
    }
    if (rewriter.type(rewriter.left(field)).bits() > 64)
      return {};
    mask &= llvm::maskTrailingOnes<uint64_t>(
        std::min(rewriter.type(field).bits(), rewriter.type(rewriter.left(field)).bits()));
  }
  const std::optional<int64_t> down = rewriter.constantOperand(field, Op::LShr);
  if (!down || !isMasked || !rewriter.isOnlyUse(field) || *down < up ||
      *down >= rewriter.type(field).bits() || std::bit_width(mask) + up > 31 ||
      rewriter.type(field).bits() < 32)
    return {};
  const Value lowered = rewriter.binary(Op::LShr, rewriter.left(field), *down - up);
  return rewriter.resize(Op::ZeroExtend, rewriter.binary(Op::And, lowered, wrap(mask << up)),
                         rewriter.type(node));
}

/// `value * factor`, for a Mul or a Shl.
Value rewriteProduct(LocalRewriter &rewriter, Value node, int64_t factor) {
  const Value value = rewriter.left(node);
  if (rewriter.type(node) == rewriter.abilities.pointer() && llvm::isInt<16>(factor)) {
    if (const std::optional<int64_t> addend = constantAddend(rewriter, value))
      return rewriter.binary(Op::Add, multiplyByConstant(rewriter, rewriter.left(value), factor),
                             *addend * factor);
    if (isNegation(rewriter, value) && rewriter.isOnlyUse(value) && !rewriter.abilities.isScale(factor))
      return rewriter.negate(multiplyByConstant(rewriter, rewriter.right(value), factor));
  }
  if (rewriter.op(node) == Op::Mul)
    return multiplyByConstant(rewriter, value, factor);
  return rewriter.abilities.isScale(factor) ? Value()
                                            : moveField(rewriter, node, std::countr_zero<uint64_t>(factor));
}

/// The low bits of `value`, extended to its own width.
Value extendInPlace(LocalRewriter &rewriter, Op extension, Value value, unsigned bits) {
  const Type part = Type::integer(bits);
  if (bits < 8 || !std::has_single_bit(bits) || bits >= rewriter.type(value).bits())
    return {};
  if (const Value loaded = loadPart(rewriter, value, 0, part))
    return rewriter.resize(extension, loaded, rewriter.type(value));
  if (!rewriter.abilities.isLegal(part))
    return {};
  return rewriter.resize(extension, rewriter.resize(extension, value, part), rewriter.type(value));
}

Value rewriteMask(LocalRewriter &rewriter, Value node) {
  const Value value = rewriter.left(node);
  const uint64_t mask = rewriter.function[rewriter.right(node)].unsignedImmediate();
  if (llvm::isMask_64(mask))
    if (const Value extended = extendInPlace(rewriter, Op::ZeroExtend, value, std::countr_one(mask)))
      return extended;
  // A mask whose top bit is bit 31 does not fit a sign-extended 32-bit immediate, so it is applied at 32
  // bits.
  if (rewriter.type(node) != i64 || mask >> 31 != 1 || !rewriter.abilities.isLegal(i32))
    return {};
  const Value low = rewriter.resize(Op::ZeroExtend, value, i32);
  return rewriter.resize(Op::ZeroExtend, rewriter.binary(Op::And, low, wrap(mask)), i64);
}

Value rewriteRightShift(LocalRewriter &rewriter, Value node, unsigned count) {
  const Value value = rewriter.left(node);
  const Type type = rewriter.type(node);
  const Op extension = rewriter.op(node) == Op::AShr ? Op::SignExtend : Op::ZeroExtend;
  if (const Value loaded = loadPart(rewriter, value, count, Type::integer(type.bits() - count)))
    return rewriter.resize(extension, loaded, type);
  // (x << n) + (c << n) is how the middle end spells a narrow sum that is about to be extended.
  const std::optional<int64_t> addend = rewriter.constantOperand(value, Op::Add);
  const Value raised = addend ? rewriter.left(value) : value;
  const std::optional<int64_t> up = rewriter.constantOperand(raised, Op::Shl);
  if (!up || *up <= 0 || *up >= type.bits() || !rewriter.isOnlyUse(value))
    return {};
  if (addend && (std::countr_zero<uint64_t>(*addend) < *up ||
                 !rewriter.abilities.isLegal(Type::integer(type.bits() - *up))))
    return {};
  const Value low = rewriter.binary(Op::Add, rewriter.left(raised), addend.value_or(0) >> *up);
  const Value extended = extendInPlace(rewriter, extension, low, type.bits() - *up);
  if (!extended)
    return {};
  return *up >= count ? rewriter.binary(Op::Shl, extended, *up - count)
                      : rewriter.binary(rewriter.op(node), extended, count - *up);
}

/// Puts the mask of a count next to its shift, where the target's rules can see it.
Value rewriteVariableShift(LocalRewriter &rewriter, Value node) {
  const Value count = rewriter.right(node);
  const Type type = rewriter.type(node);
  if (rewriter.op(count) != Op::ZeroExtend ||
      rewriter.constantOperand(rewriter.left(count), Op::And) != type.bits() - 1)
    return {};
  const Value unmasked = rewriter.resize(Op::AnyExtend, rewriter.left(rewriter.left(count)), type);
  return rewriter.binary(rewriter.op(node), rewriter.left(node),
                         rewriter.binary(Op::And, unmasked, type.bits() - 1));
}

Value rewriteConversion(LocalRewriter &rewriter, Value node) {
  const Value value = rewriter.left(node);
  const Op op = rewriter.op(node), inner = rewriter.op(value);
  const Type type = rewriter.type(node);
  if (op == Op::Truncate)
    if (const Value loaded = loadPart(rewriter, value, 0, type))
      return loaded;
  if (inner == op || inner == Op::ZeroExtend || (op == Op::Truncate && inner == Op::SignExtend))
    return rewriter.resize(op, value, type);
  if (op == Op::SignExtend && type == rewriter.abilities.pointer() &&
      rewriter.function[value].is(Node::NoSignedWrap))
    if (const std::optional<int64_t> addend = constantAddend(rewriter, value))
      return rewriter.binary(Op::Add, rewriter.resize(op, rewriter.left(value), type), *addend);
  // Masking at the full width makes the extension free, or part of a load.
  const std::optional<int64_t> mask = rewriter.constantOperand(value, Op::And);
  if (op == Op::ZeroExtend && mask && *mask >= 0 && rewriter.type(value).bits() < 32 && type.bits() >= 32 &&
      rewriter.isOnlyUse(value) && rewriter.abilities.isLegal(i32)) {
    const Value source = rewriter.left(value);
    const Value wide = rewriter.resize(
        rewriter.op(source) == Op::Load && rewriter.isOnlyUse(source) ? op : Op::AnyExtend, source, i32);
    return rewriter.resize(op, rewriter.binary(Op::And, wide, *mask), type);
  }
  return {};
}

} // namespace

Value multiplyByConstant(LocalRewriter &rewriter, Value value, int64_t factor) {
  const Type type = rewriter.type(value);
  // A positive factor must leave the top bit clear, or a shift below could be by the whole width.
  factor = llvm::SignExtend64(factor, type.elementBits());
  const uint64_t bits = factor & llvm::maskTrailingOnes<uint64_t>(type.elementBits());
  if (bits == 0 || rewriter.op(value) == Op::Constant)
    return rewriter.binary(Op::Mul, value, factor);
  auto shifted = [&](Value operand, uint64_t power) {
    return rewriter.binary(Op::Shl, operand, std::countr_zero(power));
  };
  auto timesOneMore = [&](Value operand, uint64_t power) {
    return rewriter.binary(Op::Add, operand, shifted(operand, power));
  };
  if (std::has_single_bit(bits))
    return shifted(value, bits);
  if (const uint64_t magnitude = -static_cast<uint64_t>(factor); std::has_single_bit(magnitude))
    return rewriter.negate(shifted(value, magnitude));

  // Use at most two instructions, counting `x + x * scale` as one.
  if (!type.isVector() && !rewriter.function.attributes.optimizesForSize && factor > 0) {
    auto isScaledSum = [&](uint64_t number) {
      return number > 2 && rewriter.abilities.isScale(wrap(number - 1));
    };
    if (const uint64_t odd = bits >> std::countr_zero(bits); isScaledSum(odd))
      return shifted(timesOneMore(value, odd - 1), bits);
    if (std::has_single_bit(bits - 1))
      return timesOneMore(value, bits - 1);
    if (std::has_single_bit(bits + 1))
      return rewriter.binary(Op::Sub, shifted(value, bits + 1), value);
    for (const uint64_t first : {3, 5, 9})
      if (bits % first == 0 && isScaledSum(first) && isScaledSum(bits / first))
        return timesOneMore(timesOneMore(value, first - 1), bits / first - 1);
  }
  return rewriter.binary(Op::Mul, value, factor);
}

Value rewriteFunnelShift(LocalRewriter &rewriter, Value node) {
  if (rewriter.left(node) != rewriter.right(node))
    return {};
  return rewriter.binary(rewriter.op(node) == Op::FunnelLeft ? Op::RotateLeft : Op::RotateRight,
                         rewriter.left(node), rewriter.function.operand(node, 2));
}

Value rewriteArithmetic(LocalRewriter &rewriter, Value node) {
  const Op op = rewriter.op(node);
  if (op == Op::Add)
    return rewriteAdd(rewriter, node);
  if (has(op, OpInfo::Converts))
    return rewriteConversion(rewriter, node);
  const std::optional<int64_t> constant = rewriter.constantOperand(node, op);
  switch (op) {
  case Op::Sub:
    return constant ? rewriter.binary(Op::Add, rewriter.left(node), wrap(-static_cast<uint64_t>(*constant)))
                    : Value();
  case Op::Mul: return constant ? rewriteProduct(rewriter, node, *constant) : Value();
  case Op::And: return constant ? rewriteMask(rewriter, node) : Value();
  case Op::Or:
    if (constant)
      return rewriteDisjointOr(rewriter, node, *constant);
    if (const Value rotation = findRotation(rewriter, node))
      return rotation;
    return mergeLoads(rewriter, node);
  default: break;
  }
  if (!constant)
    return rewriteVariableShift(rewriter, node);
  if (*constant <= 0 || *constant >= rewriter.type(node).bits())
    return {};
  return op == Op::Shl ? rewriteProduct(rewriter, node, int64_t{1} << *constant)
                       : rewriteRightShift(rewriter, node, *constant);
}

} // namespace pleat

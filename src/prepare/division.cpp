// Division by a constant becomes multiplication by its rounded-up reciprocal (Granlund and Montgomery). A
// remainder is computed from the quotient when that is cheap, or is needed anyway:
//
//   udiv i64 %x, 10     ->     lshr (umulhigh %x, 0xcccccccccccccccd), 3
//   srem %x, %y         ->     sub %x, (mul %q, %y)          where %q = sdiv %x, %y
#include "prepare/rewrites.h"
#include "prepare/rule_matcher.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

__extension__ using Wide = unsigned __int128;

/// How far past a remainder to look for its quotient or its test.
constexpr uint32_t lookAhead = 8;

/// `multiplier` is just above 2^(bits + shift) / divisor.
struct Reciprocal {
  uint64_t multiplier;
  unsigned shift;
};

/// The reciprocal with the least shift that gives exact quotients for all magnitudes up to 2^significantBits,
/// if one fits in `bits` bits.
std::optional<Reciprocal> findReciprocal(uint64_t divisor, unsigned bits, unsigned significantBits) {
  for (unsigned shift = 0; shift < llvm::Log2_64_Ceil(divisor); ++shift) {
    const Wide power = Wide{1} << (bits + shift);
    const Wide multiplier = power / divisor + 1;
    if (multiplier * divisor - power <= power >> significantBits)
      return Reciprocal{static_cast<uint64_t>(multiplier), shift};
  }
  return std::nullopt;
}

/// The multiplicative inverse modulo 2^64, by Newton's method. Each round doubles the number of correct bits.
uint64_t inverseOf(uint64_t odd) {
  uint64_t inverse = odd;
  for (unsigned correctBits = 3; correctBits < 64; correctBits *= 2)
    inverse *= 2 - odd * inverse;
  return inverse;
}

class Divider {
public:
  Divider(LocalRewriter &rewriter, Type type, bool isSigned)
      : rewriter_(rewriter), type_(type), bits_(type.elementBits()), isSigned_(isSigned),
        shiftRight_(isSigned ? Op::AShr : Op::LShr), multiplyHigh_(isSigned ? Op::SMulHigh : Op::UMulHigh),
        widens_(!type.isVector() && rewriter.abilities.isLegal(Type::integer(2 * bits_))) {}

  /// None if the target cannot multiply as needed.
  Value divide(Value dividend, uint64_t divisor, unsigned significantBits, bool isExact) {
    const unsigned zeros = std::countr_zero(divisor);
    if (isExact)
      return multiplyByConstant(rewriter_, rewriter_.binary(shiftRight_, dividend, zeros),
                                llvm::SignExtend64(inverseOf(divisor >> zeros), bits_));
    if (std::has_single_bit(divisor))
      return rewriter_.binary(shiftRight_, isSigned_ ? roundTowardsZero(dividend, zeros) : dividend, zeros);
    if (!isSigned_ && divisor >> (bits_ - 1) != 0)
      return rewriter_.resize(Op::ZeroExtend,
                              rewriter_.compare(Op::UGe, dividend, static_cast<int64_t>(divisor)), type_);
    if (!widens_ && !rewriter_.abilities.supportsLanes(multiplyHigh_, type_))
      return {};
    if (isSigned_) {
      const std::optional<Reciprocal> reciprocal = findReciprocal(divisor, bits_, significantBits - 1);
      assert(reciprocal);
      const Value floor = multiply(dividend, *reciprocal);
      return rewriter_.binary(Op::Add, floor, rewriter_.binary(Op::LShr, floor, bits_ - 1));
    }
    if (const std::optional<Reciprocal> reciprocal = findReciprocal(divisor, bits_, significantBits))
      return multiply(dividend, *reciprocal);
    if (zeros != 0)
      return divide(rewriter_.binary(Op::LShr, dividend, zeros), divisor >> zeros,
                    significantBits - std::min(zeros, significantBits), false);
    // The multiplier needs one bit more than the type has. That bit's share of the product is the dividend
    // itself, which is added in a way that cannot overflow.
    const unsigned shift = llvm::Log2_64_Ceil(divisor);
    const Value high =
        multiply(dividend, {static_cast<uint64_t>((Wide{1} << (bits_ + shift)) / divisor + 1), 0});
    const Value half = rewriter_.binary(Op::LShr, rewriter_.binary(Op::Sub, dividend, high), 1);
    return rewriter_.binary(Op::LShr, rewriter_.binary(Op::Add, half, high), shift - 1);
  }

  /// Adds 2^zeros - 1 to a negative value.
  Value roundTowardsZero(Value value, unsigned zeros) {
    if (zeros == 0)
      return value;
    const Value sign = zeros == 1 ? value : rewriter_.binary(Op::AShr, value, bits_ - 1);
    return rewriter_.binary(Op::Add, value, rewriter_.binary(Op::LShr, sign, bits_ - zeros));
  }

private:
  /// `value * multiplier >> (bits + shift)`, for the multiplier's low `bits` bits, which are unsigned.
  Value multiply(Value value, Reciprocal reciprocal) {
    const auto multiplier =
        static_cast<int64_t>(reciprocal.multiplier & llvm::maskTrailingOnes<uint64_t>(bits_));
    if (widens_) {
      const Value wide =
          rewriter_.resize(isSigned_ ? Op::SignExtend : Op::ZeroExtend, value, Type::integer(2 * bits_));
      const Value product = rewriter_.binary(Op::Mul, wide, multiplier);
      return rewriter_.resize(Op::Truncate, rewriter_.binary(shiftRight_, product, bits_ + reciprocal.shift),
                              type_);
    }
    Value high = rewriter_.binary(multiplyHigh_, value, multiplier);
    if (isSigned_ && reciprocal.multiplier >> (bits_ - 1) != 0)
      high = rewriter_.binary(Op::Add, high, value);
    return rewriter_.binary(shiftRight_, high, reciprocal.shift);
  }

  LocalRewriter &rewriter_;
  Type type_;
  unsigned bits_;
  bool isSigned_;
  Op shiftRight_, multiplyHigh_;
  bool widens_;
};

Value divideByConstant(LocalRewriter &rewriter, Value node, bool isSigned, bool isRemainder) {
  const Node divisor = rewriter.function[rewriter.right(node)];
  const bool isNegative = isSigned && divisor.immediate < 0;
  const uint64_t magnitude =
      isNegative ? -static_cast<uint64_t>(divisor.immediate) : divisor.unsignedImmediate();
  const unsigned bits = divisor.type.elementBits();
  if (magnitude == 0 || bits < 2 || bits > 64)
    return {};
  const bool isPower = std::has_single_bit(magnitude);
  if (isRemainder && isPower && !isSigned)
    return rewriter.binary(Op::And, rewriter.left(node), static_cast<int64_t>(magnitude - 1));

  const Type type = divisor.type.isVector() ? divisor.type : bits <= 32 ? i32 : i64;
  const Value dividend =
      rewriter.resize(isSigned ? Op::SignExtend : Op::ZeroExtend, rewriter.left(node), type);
  Divider divider(rewriter, type, isSigned);
  Value result;
  if (isRemainder && isPower) {
    const Value rounded = divider.roundTowardsZero(dividend, std::countr_zero(magnitude));
    result = rewriter.binary(Op::Sub, dividend,
                             rewriter.binary(Op::And, rounded, static_cast<int64_t>(-magnitude)));
  } else {
    const int64_t shift = rewriter.constantOperand(rewriter.left(node), Op::LShr).value_or(0);
    const unsigned significantBits = !isSigned && shift > 0 && shift < bits ? bits - shift : bits;
    result = divider.divide(dividend, magnitude, significantBits,
                            !isRemainder && rewriter.function[node].is(Node::Exact));
    if (!result)
      return {};
    if (isRemainder)
      result = rewriter.binary(Op::Sub, dividend,
                               multiplyByConstant(rewriter, result, static_cast<int64_t>(magnitude)));
    else if (isNegative)
      result = rewriter.negate(result);
  }
  return rewriter.resize(Op::Truncate, result, divisor.type);
}

/// The first of the next few nodes that has `first` as its first operand and that `accepts`, if any. Nodes
/// are numbered much as they are ordered.
Value findFollowing(const Function &function, Value node, Value first, auto accepts) {
  const size_t end = std::min<size_t>(node.index + lookAhead, function.nodes.size());
  for (Value next(node.index + 1); next.index < end; ++next.index)
    if (function[next].operands.count == 2 && function[next].block == function[node].block &&
        function.resolve(function.operand(next, 0)) == first &&
        accepts(function[next].op, function.resolve(function.operand(next, 1))))
      return next;
  return {};
}

/// A test of whether a remainder is zero needs no quotient. Multiplying by the inverse of the divisor's odd
/// part maps exactly the multiples of that part to small numbers. Rotating right then makes a number large if
/// it lacks the divisor's factors of two. One unsigned comparison remains.
void rewriteDivisibility(LocalRewriter &rewriter, Value remainder, bool isSigned) {
  Function &function = rewriter.function;
  const Node divisor = function[rewriter.right(remainder)];
  const Type type = divisor.type;
  const uint64_t magnitude = isSigned && divisor.immediate < 0 ? -static_cast<uint64_t>(divisor.immediate)
                                                               : divisor.unsignedImmediate();
  if ((type != i32 && type != i64) || !rewriter.abilities.isLegal(type) || std::popcount(magnitude) < 2 ||
      !rewriter.isOnlyUse(remainder))
    return;
  const Value test = findFollowing(function, remainder, remainder, [&](Op op, Value right) {
    return (op == Op::Eq || op == Op::Ne) && function.isConstant(right, 0);
  });
  if (!test)
    return;
  const unsigned zeros = std::countr_zero(magnitude);
  const uint64_t odd = magnitude >> zeros, largest = llvm::maxUIntN(type.bits());
  // This moves the negative multiples up to zero.
  const uint64_t bias = isSigned ? largest / 2 / odd >> zeros << zeros : 0;
  const uint64_t limit = isSigned ? 2 * bias >> zeros : largest / magnitude;
  Value scaled = rewriter.binary(Op::Mul, rewriter.left(remainder), static_cast<int64_t>(inverseOf(odd)));
  scaled = rewriter.binary(Op::Add, scaled, static_cast<int64_t>(bias));
  if (zeros != 0)
    scaled = rewriter.binary(Op::RotateRight, scaled, zeros);
  const Value operands[] = {scaled, function.constant(type, static_cast<int64_t>(limit + 1))};
  function[test].op = function[test].op == Op::Eq ? Op::ULt : Op::UGe;
  function[test].operands = function.addValues(operands);
}

} // namespace

Value rewriteDivision(LocalRewriter &rewriter, Value node) {
  const Op op = rewriter.op(node);
  const bool isSigned = op == Op::SDiv || op == Op::SRem, isRemainder = op == Op::SRem || op == Op::URem;
  const Value dividend = rewriter.left(node), divisor = rewriter.right(node);
  if (rewriter.op(divisor) == Op::Constant) {
    if (isRemainder)
      rewriteDivisibility(rewriter, node, isSigned);
    return divideByConstant(rewriter, node, isSigned, isRemainder);
  }
  const Op division = isSigned ? Op::SDiv : Op::UDiv;
  const auto isQuotient = [&](Op other, Value right) { return other == division && right == divisor; };
  if (!isRemainder || (!rewriter.find(division, rewriter.type(node), {{dividend, divisor}}) &&
                       !findFollowing(rewriter.function, node, dividend, isQuotient)))
    return {};
  const Value quotient = rewriter.binary(division, dividend, divisor);
  return rewriter.binary(Op::Sub, dividend, rewriter.binary(Op::Mul, quotient, divisor));
}

} // namespace pleat

// Operations in terms of simpler ones, for scalars and vectors alike. They end on addition, subtraction,
// multiplication, division, logic, shifts, comparison and Select, and none leads back to itself.
#include "legalize/legalizer.h"

#include "ir/evaluate.h"

#include <llvm/ADT/APFloat.h>

namespace pleat::legalize {

using llvm::APInt;

Value Legalizer::expand(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  if (type.isFloat())
    return expandFloat(node);
  const Term a = operand(node, 0), b = operand(node, function_[node].operands.count > 1 ? 1 : 0);
  switch (op) {
  case Op::SRem:
  case Op::URem: {
    const Op division = op == Op::SRem ? Op::SDiv : Op::UDiv;
    return can_->supports(division, type) ? a - a.apply(division, b) * b : Value();
  }
  case Op::SMulHigh:
  case Op::UMulHigh: return expandMulHigh(node);
  case Op::RotateLeft:
  case Op::RotateRight:
  case Op::FunnelLeft:
  case Op::FunnelRight: return expandFunnel(node);
  case Op::SMin: return a.is(Op::SLt, b).select(a, b);
  case Op::SMax: return a.is(Op::SGt, b).select(a, b);
  case Op::UMin:
    return can_->supports(Op::USubSaturate, type) ? a - a.apply(Op::USubSaturate, b)
                                                  : a.is(Op::ULt, b).select(a, b);
  case Op::UMax:
    return can_->supports(Op::USubSaturate, type) ? a.apply(Op::USubSaturate, b) + b
                                                  : a.is(Op::UGt, b).select(a, b);
  case Op::SAddSaturate:
  case Op::UAddSaturate:
  case Op::SSubSaturate:
  case Op::USubSaturate: return expandSaturation(node);
  case Op::Abs: {
    if (can_->supports(Op::SMax, type) || can_->supports(Op::UMin, type))
      return a.apply(can_->supports(Op::SMax, type) ? Op::SMax : Op::UMin, -a);
    const Term sign = a.sign();
    return (a ^ sign) - sign;
  }
  case Op::PopCount:
  case Op::LeadingZeros:
  case Op::TrailingZeros:
  case Op::LeadingZerosNonzero:
  case Op::TrailingZerosNonzero: return expandBitCount(node);
  case Op::ByteSwap:
  case Op::BitReverse: return expandReversal(node);
  default: return {};
  }
}

Value Legalizer::expandMulHigh(Value node) {
  const Term a = operand(node, 0), b = operand(node, 1);
  const Type type = a.type();
  const unsigned bits = a.width();
  const bool isSigned = opOf(node) == Op::SMulHigh;
  if (bits <= 32) {
    const Type wide = type.withElement(Type::integer(2 * bits));
    if (type.isVector() ? can_->hasVectorsOf(wide.element()) : can_->hasRules(Op::Mul, wide))
      return promote(node, wide);
  }
  if (isSigned || can_->supports(Op::SMulHigh, type)) {
    // Reading a negative factor as unsigned adds the other factor to the high half.
    const Term forA = a.sign() & b;
    const Term excess = forA + (b.sign() & a);
    return isSigned ? a.apply(Op::UMulHigh, b) - excess : a.apply(Op::SMulHigh, b) + excess;
  }
  const unsigned half = bits / 2;
  const Term mask = lowBits(type, half);
  const Term aLow = a & mask, aHigh = a >> half, bLow = b & mask, bHigh = b >> half;
  const Term lowest = (aLow * bLow) >> half;
  const Term first = aHigh * bLow + lowest;
  const Term firstLow = first & mask;
  const Term second = (aLow * bHigh + firstLow) >> half;
  const Term highest = aHigh * bHigh + second;
  return highest + (first >> half);
}

Value Legalizer::expandFunnel(Value node) {
  const Op op = opOf(node);
  const bool rotates = op == Op::RotateLeft || op == Op::RotateRight;
  const bool isLeft = op == Op::RotateLeft || op == Op::FunnelLeft;
  const Term high = operand(node, 0), low = operand(node, rotates ? 0 : 1),
             amount = operand(node, rotates ? 1 : 2);
  const Type type = high.type();
  const unsigned bits = high.width();
  if (bits == 1)
    return isLeft ? high : low;
  if (high == low) {
    const Op same = isLeft ? Op::RotateLeft : Op::RotateRight,
             opposite = isLeft ? Op::RotateRight : Op::RotateLeft;
    if (can_->supports(same, type))
      return high.apply(same, amount);
    if (can_->supports(opposite, type))
      return high.apply(opposite, -amount & (bits - 1));
  }
  const Term count = std::has_single_bit(bits) ? amount & (bits - 1) : amount.apply(Op::URem, bits);
  if (function_.isConstant(count)) {
    const auto number = static_cast<unsigned>(function_[count].unsignedImmediate());
    if (number == 0)
      return isLeft ? high : low;
    const unsigned up = isLeft ? number : bits - number;
    const Term upper = high << up;
    return upper | (low >> (bits - up));
  }
  // Two shifts, as one by the whole width would be poison.
  const Term rest = std::has_single_bit(bits) ? count ^ (bits - 1) : constant(type, bits - 1) - count;
  const Term upper = isLeft ? high << count : (high << 1) << rest;
  return upper | (isLeft ? (low >> 1) >> rest : low >> count);
}

Value Legalizer::expandSaturation(Value node) {
  const Op op = opOf(node);
  const Term a = operand(node, 0), b = operand(node, 1);
  const Type type = a.type();
  const Term result = op == Op::UAddSaturate || op == Op::SAddSaturate ? a + b : a - b;
  if (op == Op::UAddSaturate)
    return result.is(Op::ULt, a).select(constant(type, -1), result);
  if (op == Op::USubSaturate)
    return a.is(Op::UGt, b).select(result, constant(type, 0));
  const Term limit = result.sign() ^ signBit(type);
  return a.is(op == Op::SAddSaturate ? Op::SAddOverflow : Op::SSubOverflow, b).select(limit, result);
}

/// The width is a power of two, and at least 8.
Value Legalizer::expandBitCount(Value node) {
  const Op op = opOf(node);
  Term x = operand(node, 0);
  const Type type = x.type();
  const unsigned bits = x.width();
  if (op == Op::PopCount) {
    const auto bytes = [&](uint8_t byte) { return uniform(type, APInt::getSplat(bits, APInt(8, byte))); };
    x = x - ((x >> 1) & bytes(0x55));
    const Term evenPairs = x & bytes(0x33);
    x = evenPairs + ((x >> 2) & bytes(0x33));
    x = (x + (x >> 4)) & bytes(0x0f);
    if (bits > 16 && !type.isVector() && can_->supports(Op::Mul, type))
      return (x * bytes(1)) >> (bits - 8);
    for (unsigned shift = 8; shift < bits; shift *= 2)
      x = x + (x << shift);
    return x >> (bits - 8);
  }
  const bool isLeading = op == Op::LeadingZeros || op == Op::LeadingZerosNonzero;
  const Op total = isLeading ? Op::LeadingZeros : Op::TrailingZeros;
  const Op partial = isLeading ? Op::LeadingZerosNonzero : Op::TrailingZerosNonzero;
  if (op == partial && can_->supports(total, type))
    return x.apply(total);
  if (op == total && !type.isVector() &&
      (can_->hasRules(partial, type) || !widerWithRules(partial, type).isNone())) {
    const Term count = x.apply(partial);
    return x.is(Op::Eq, 0).select(constant(type, bits), count);
  }
  if (!isLeading) {
    const Term inverse = ~x;
    const Term below = inverse & (x - 1);
    if (!can_->supports(Op::PopCount, type) && can_->supports(Op::LeadingZeros, type))
      return constant(type, bits) - below.apply(Op::LeadingZeros);
    return below.apply(Op::PopCount);
  }
  for (unsigned shift = 1; shift < bits; shift *= 2)
    x = x | (x >> shift);
  return (~x).apply(Op::PopCount);
}

/// Exchanges ever smaller groups of bits. The width is a power of two.
Value Legalizer::expandReversal(Value node) {
  Term x = operand(node, 0);
  const unsigned bits = x.width();
  const bool reversesBits = opOf(node) == Op::BitReverse;
  if (reversesBits && bits > 8)
    x = x.apply(Op::ByteSwap);
  for (unsigned group = reversesBits ? 4 : bits / 2; group >= (reversesBits ? 1 : 8); group /= 2) {
    if (2 * group == bits) {
      x = x.apply(Op::RotateLeft, group);
      continue;
    }
    const Term mask = uniform(x.type(), APInt::getSplat(bits, APInt::getLowBitsSet(2 * group, group)));
    const Term raised = (x & mask) << group;
    x = raised | ((x >> group) & mask);
  }
  return x;
}

/// Gives i1 lanes.
Value Legalizer::expandOverflow(Value node) {
  const Term a = operand(node, 0), b = operand(node, 1);
  switch (opOf(node)) {
  case Op::UAddOverflow: return (a + b).is(Op::ULt, a);
  case Op::SAddOverflow: {
    const Term sum = a + b;
    const Term againstA = sum ^ a;
    return (againstA & (sum ^ b)).is(Op::SLt, 0);
  }
  case Op::SSubOverflow: {
    const Term againstA = (a - b) ^ a;
    return (againstA & (a ^ b)).is(Op::SLt, 0);
  }
  case Op::UMulOverflow: return a.apply(Op::UMulHigh, b).is(Op::Ne, 0);
  case Op::SMulOverflow: {
    const Term sign = (a * b).sign();
    return a.apply(Op::SMulHigh, b).is(Op::Ne, sign);
  }
  default: unsupported(node);
  }
}

bool Legalizer::isLiteralWithoutNaN(Value value) {
  if (!isLiteral(value))
    return false;
  const Type element = typeOf(value).element();
  const APInt bits = bitsOf(value);
  for (unsigned first = 0; first < bits.getBitWidth(); first += element.bits())
    if (llvm::APFloat(floatSemanticsOf(element), bits.extractBits(element.bits(), first)).isNaN())
      return false;
  return true;
}

Value Legalizer::expandFloat(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node), integer = type.asInteger();
  const Term a = operand(node, 0), b = operand(node, function_[node].operands.count > 1 ? 1 : 0);
  switch (op) {
  case Op::FNeg: return (a.as(integer) ^ signBit(integer)).as(type);
  case Op::FAbs: return (a.as(integer) & lowBits(integer, a.width() - 1)).as(type);
  case Op::CopySign: {
    const Term magnitude = a.as(integer) & lowBits(integer, a.width() - 1);
    return (magnitude | (b.as(integer) & signBit(integer))).as(type);
  }
  case Op::FMulAdd: {
    const Value addend = operand(node, 2);
    const uint16_t flags = function_[node].flags;
    if (can_->supports(Op::FusedMulAdd, type))
      return emit(Op::FusedMulAdd, type, {a, b, addend}, 0, flags);
    return emit(Op::FAdd, type, {emit(Op::FMul, type, {a, b}, 0, flags), addend}, 0, flags);
  }
  case Op::FMinNum:
  case Op::FMaxNum: {
    const Term picked = a.is(op == Op::FMinNum ? Op::FOLt : Op::FOGt, b).select(a, b);
    return function_[node].is(Node::NoNaNs) || isLiteralWithoutNaN(b)
               ? picked
               : b.is(Op::FUnordered, b).select(a, picked);
  }
  case Op::FMinimum:
  case Op::FMaximum: {
    const bool isLeast = op == Op::FMinimum;
    const Term picked = a.is(isLeast ? Op::FOLt : Op::FOGt, b).select(a, b);
    // Equal numbers differ at most in the sign of zero.
    const Term bits = a.as(integer);
    const Term merged = bits.apply(isLeast ? Op::Or : Op::And, b.as(integer)).as(type);
    const Term ordered = a.is(Op::FOEq, b).select(merged, picked);
    if (isStrict()) // A sum could overflow.
      return a.is(Op::FUnordered, b).select(quietNaN(type), ordered);
    const Term sum = a.apply(Op::FAdd, b);
    return a.is(Op::FUnordered, b).select(sum, ordered);
  }
  case Op::NearbyInt:
  case Op::Rint:
    return can_->supports(Op::RoundEven, type) && !function_[node].is(Node::StrictFloat)
               ? a.apply(Op::RoundEven)
               : Value();
  default: return {};
  }
}

} // namespace pleat::legalize

#include "legalize/arithmetic/expansions.h"

#include "ir/evaluate.h"
#include "legalize/arithmetic/promotion.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"

#include <llvm/ADT/APFloat.h>

namespace pleat::legalize {

using llvm::APInt;

namespace {

Value expandMulHigh(Legalizer &core, Value node) {
  const BoundValue a = core.operand(node, 0), b = core.operand(node, 1);
  const Type type = a.type();
  const unsigned bits = a.width();
  const bool isSigned = core.opOf(node) == Op::SMulHigh;
  if (bits <= 32) {
    const Type wide = type.withElement(Type::integer(2 * bits));
    if (type.isVector() ? core.can().hasVectorsOf(wide.element()) : core.can().hasRules(Op::Mul, wide))
      return promote(core, node, wide);
  }
  if (isSigned || core.can().supports(Op::SMulHigh, type)) {
    // Reading a negative factor as unsigned adds the other factor to the high half.
    const BoundValue forA = a.sign() & b;
    const BoundValue excess = forA + (b.sign() & a);
    return isSigned ? a.apply(Op::UMulHigh, b) - excess : a.apply(Op::SMulHigh, b) + excess;
  }
  const unsigned half = bits / 2;
  const BoundValue mask = lowBits(core, type, half);
  const BoundValue aLow = a & mask, aHigh = a >> half, bLow = b & mask, bHigh = b >> half;
  const BoundValue lowest = (aLow * bLow) >> half;
  const BoundValue first = aHigh * bLow + lowest;
  const BoundValue firstLow = first & mask;
  const BoundValue second = (aLow * bHigh + firstLow) >> half;
  const BoundValue highest = aHigh * bHigh + second;
  return highest + (first >> half);
}

Value expandFunnel(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const bool rotates = op == Op::RotateLeft || op == Op::RotateRight;
  const bool isLeft = op == Op::RotateLeft || op == Op::FunnelLeft;
  const BoundValue high = core.operand(node, 0), low = core.operand(node, rotates ? 0 : 1),
                   amount = core.operand(node, rotates ? 1 : 2);
  const Type type = high.type();
  const unsigned bits = high.width();
  if (bits == 1)
    return isLeft ? high : low;
  if (high == low) {
    const Op same = isLeft ? Op::RotateLeft : Op::RotateRight,
             opposite = isLeft ? Op::RotateRight : Op::RotateLeft;
    if (core.can().supports(same, type))
      return high.apply(same, amount);
    if (core.can().supports(opposite, type))
      return high.apply(opposite, -amount & (bits - 1));
  }
  const BoundValue count = std::has_single_bit(bits) ? amount & (bits - 1) : amount.apply(Op::URem, bits);
  if (core.isConstant(count)) {
    const auto number = static_cast<unsigned>(core.function[count].unsignedImmediate());
    if (number == 0)
      return isLeft ? high : low;
    const unsigned up = isLeft ? number : bits - number;
    const BoundValue upper = high << up;
    return upper | (low >> (bits - up));
  }
  // One half is shifted in two steps, because a single shift by the whole width would be poison.
  const BoundValue rest =
      std::has_single_bit(bits) ? count ^ (bits - 1) : core.constant(type, bits - 1) - count;
  const BoundValue upper = isLeft ? high << count : (high << 1) << rest;
  return upper | (isLeft ? (low >> 1) >> rest : low >> count);
}

Value expandSaturation(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const BoundValue a = core.operand(node, 0), b = core.operand(node, 1);
  const Type type = a.type();
  const BoundValue result = op == Op::UAddSaturate || op == Op::SAddSaturate ? a + b : a - b;
  if (op == Op::UAddSaturate)
    return result.is(Op::ULt, a).select(core.constant(type, -1), result);
  if (op == Op::USubSaturate)
    return a.is(Op::UGt, b).select(result, core.constant(type, 0));
  const BoundValue limit = result.sign() ^ signBit(core, type);
  return a.is(op == Op::SAddSaturate ? Op::SAddOverflow : Op::SSubOverflow, b).select(limit, result);
}

/// The lowest set bit shifts a de Bruijn sequence, whose top bits then differ for each count. A table undoes
/// that.
Value countTrailingZerosByTable(Legalizer &core, BoundValue x) {
  const unsigned bits = x.width(), shift = bits - std::countr_zero(bits);
  const uint64_t sequence = bits == 64 ? 0x0218a392cd3d5dbf : 0x04653adf;
  llvm::SmallVector<uint8_t, 64> counts(bits);
  for (unsigned count = 0; count < bits; ++count)
    counts[(sequence << count >> shift) % bits] = count;
  const BoundValue index = (x & -x) * core.constant(x.type(), static_cast<int64_t>(sequence)) >> shift;
  const Value table = core.function.addressOf(core.function.addPooledConstant(counts, 1), core.pointer());
  const AccessFacts facts{{.isInvariant = true}};
  return extended(core, load(core, i8, resized(core, index, ZeroBits, core.pointer()) + table, 0, facts),
                  ZeroBits, x.type());
}

/// The width must be a power of two, and at least 8.
Value expandBitCount(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  BoundValue x = core.operand(node, 0);
  const Type type = x.type();
  const unsigned bits = x.width();
  if (op == Op::PopCount) {
    const auto bytes = [&](uint8_t byte) {
      return uniform(core, type, APInt::getSplat(bits, APInt(8, byte)));
    };
    x = x - ((x >> 1) & bytes(0x55));
    const BoundValue evenPairs = x & bytes(0x33);
    x = evenPairs + ((x >> 2) & bytes(0x33));
    x = (x + (x >> 4)) & bytes(0x0f);
    if (bits > 16 && !type.isVector() && core.can().supports(Op::Mul, type))
      return (x * bytes(1)) >> (bits - 8);
    for (unsigned shift = 8; shift < bits; shift *= 2)
      x = x + (x << shift);
    return x >> (bits - 8);
  }
  const bool isLeading = op == Op::LeadingZeros || op == Op::LeadingZerosNonzero;
  const Op total = isLeading ? Op::LeadingZeros : Op::TrailingZeros;
  const Op partial = isLeading ? Op::LeadingZerosNonzero : Op::TrailingZerosNonzero;
  if (op == partial && core.can().supports(total, type))
    return x.apply(total);
  if (op == total && !type.isVector() &&
      (core.can().hasRules(partial, type) || !widerWithRules(core, partial, type).isNone())) {
    const BoundValue count = x.apply(partial);
    return x.is(Op::Eq, 0).select(core.constant(type, bits), count);
  }
  if (!isLeading && (type == i32 || type == i64) && core.hasLibrary() && core.can().supports(Op::Mul, type) &&
      !core.can().supports(Op::PopCount, type) && !core.can().supports(Op::LeadingZeros, type)) {
    const Value count = countTrailingZerosByTable(core, x);
    return op == partial ? count : x.is(Op::Eq, 0).select(core.constant(type, bits), count);
  }
  if (!isLeading) {
    const BoundValue inverse = ~x;
    const BoundValue below = inverse & (x - 1);
    if (!core.can().supports(Op::PopCount, type) && core.can().supports(Op::LeadingZeros, type))
      return core.constant(type, bits) - below.apply(Op::LeadingZeros);
    return below.apply(Op::PopCount);
  }
  for (unsigned shift = 1; shift < bits; shift *= 2)
    x = x | (x >> shift);
  return (~x).apply(Op::PopCount);
}

/// Reverses bytes or bits by exchanging ever smaller groups. The width must be a power of two.
Value expandReversal(Legalizer &core, Value node) {
  BoundValue x = core.operand(node, 0);
  const unsigned bits = x.width();
  const bool reversesBits = core.opOf(node) == Op::BitReverse;
  if (reversesBits && bits > 8)
    x = x.apply(Op::ByteSwap);
  for (unsigned group = reversesBits ? 4 : bits / 2; group >= (reversesBits ? 1 : 8); group /= 2) {
    if (2 * group == bits) {
      x = x.apply(Op::RotateLeft, group);
      continue;
    }
    const BoundValue mask =
        uniform(core, x.type(), APInt::getSplat(bits, APInt::getLowBitsSet(2 * group, group)));
    const BoundValue raised = (x & mask) << group;
    x = raised | ((x >> group) & mask);
  }
  return x;
}

bool isLiteralWithoutNaN(Legalizer &core, Value value) {
  if (!core.isLiteral(value))
    return false;
  const Type element = core.typeOf(value).element();
  const APInt bits = bitsOf(core, value);
  for (unsigned first = 0; first < bits.getBitWidth(); first += element.bits())
    if (llvm::APFloat(floatSemanticsOf(element), bits.extractBits(element.bits(), first)).isNaN())
      return false;
  return true;
}

} // namespace

Value expand(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  if (type.isFloat())
    return expandFloat(core, node);
  const BoundValue a = core.operand(node, 0),
                   b = core.operand(node, core.function[node].operands.count > 1 ? 1 : 0);
  switch (op) {
  case Op::SRem:
  case Op::URem: {
    const Op division = op == Op::SRem ? Op::SDiv : Op::UDiv;
    return core.can().supports(division, type) ? a - a.apply(division, b) * b : Value();
  }
  case Op::SMulHigh:
  case Op::UMulHigh: return expandMulHigh(core, node);
  case Op::RotateLeft:
  case Op::RotateRight:
  case Op::FunnelLeft:
  case Op::FunnelRight: return expandFunnel(core, node);
  case Op::SMin: return a.is(Op::SLt, b).select(a, b);
  case Op::SMax: return a.is(Op::SGt, b).select(a, b);
  case Op::UMin:
    return core.can().supports(Op::USubSaturate, type) ? a - a.apply(Op::USubSaturate, b)
                                                       : a.is(Op::ULt, b).select(a, b);
  case Op::UMax:
    return core.can().supports(Op::USubSaturate, type) ? a.apply(Op::USubSaturate, b) + b
                                                       : a.is(Op::UGt, b).select(a, b);
  case Op::SAddSaturate:
  case Op::UAddSaturate:
  case Op::SSubSaturate:
  case Op::USubSaturate: return expandSaturation(core, node);
  case Op::Abs: {
    if (core.can().supports(Op::SMax, type) || core.can().supports(Op::UMin, type))
      return a.apply(core.can().supports(Op::SMax, type) ? Op::SMax : Op::UMin, -a);
    const BoundValue sign = a.sign();
    return (a ^ sign) - sign;
  }
  case Op::PopCount:
  case Op::LeadingZeros:
  case Op::TrailingZeros:
  case Op::LeadingZerosNonzero:
  case Op::TrailingZerosNonzero: return expandBitCount(core, node);
  case Op::ByteSwap:
  case Op::BitReverse: return expandReversal(core, node);
  default: return {};
  }
}

Value expandOverflow(Legalizer &core, Value node) {
  const BoundValue a = core.operand(node, 0), b = core.operand(node, 1);
  switch (core.opOf(node)) {
  case Op::UAddOverflow: return (a + b).is(Op::ULt, a);
  case Op::SAddOverflow: {
    const BoundValue sum = a + b;
    const BoundValue againstA = sum ^ a;
    return (againstA & (sum ^ b)).is(Op::SLt, 0);
  }
  case Op::SSubOverflow: {
    const BoundValue againstA = (a - b) ^ a;
    return (againstA & (a ^ b)).is(Op::SLt, 0);
  }
  case Op::UMulOverflow: return a.apply(Op::UMulHigh, b).is(Op::Ne, 0);
  case Op::SMulOverflow: {
    const BoundValue sign = (a * b).sign();
    return a.apply(Op::SMulHigh, b).is(Op::Ne, sign);
  }
  default: core.unsupported(node);
  }
}

Value expandFloat(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node), integer = type.asInteger();
  const BoundValue a = core.operand(node, 0),
                   b = core.operand(node, core.function[node].operands.count > 1 ? 1 : 0);
  switch (op) {
  case Op::FNeg: return (a.as(integer) ^ signBit(core, integer)).as(type);
  case Op::FAbs: return (a.as(integer) & lowBits(core, integer, a.width() - 1)).as(type);
  case Op::CopySign: {
    const BoundValue magnitude = a.as(integer) & lowBits(core, integer, a.width() - 1);
    return (magnitude | (b.as(integer) & signBit(core, integer))).as(type);
  }
  case Op::FMulAdd: {
    const Value addend = core.operand(node, 2);
    const uint16_t flags = core.function[node].flags;
    if (core.can().supports(Op::FusedMulAdd, type))
      return core.emit(Op::FusedMulAdd, type, {a, b, addend}, 0, flags);
    return core.emit(Op::FAdd, type, {core.emit(Op::FMul, type, {a, b}, 0, flags), addend}, 0, flags);
  }
  case Op::FMinNum:
  case Op::FMaxNum: {
    const BoundValue picked = a.is(op == Op::FMinNum ? Op::FOLt : Op::FOGt, b).select(a, b);
    if (core.function[node].is(Node::NoNaNs) || isLiteralWithoutNaN(core, b))
      return picked;
    // Strict code must not hand on a signalling NaN.
    const BoundValue first = core.isStrict() ? a.is(Op::FUnordered, a).select(quietNaN(core, type), a) : a;
    return b.is(Op::FUnordered, b).select(first, picked);
  }
  case Op::FMinimum:
  case Op::FMaximum: {
    const bool isLeast = op == Op::FMinimum;
    const BoundValue picked = a.is(isLeast ? Op::FOLt : Op::FOGt, b).select(a, b);
    // Operands that compare equal can differ only as +0 and -0 do, so Or gives the lesser and And the
    // greater.
    const BoundValue bits = a.as(integer);
    const BoundValue merged = bits.apply(isLeast ? Op::Or : Op::And, b.as(integer)).as(type);
    const BoundValue ordered = a.is(Op::FOEq, b).select(merged, picked);
    // Adding the operands gives a quiet NaN if either is a NaN, but for others it may raise an overflow.
    if (core.isStrict())
      return a.is(Op::FUnordered, b).select(quietNaN(core, type), ordered);
    const BoundValue sum = a.apply(Op::FAdd, b);
    return a.is(Op::FUnordered, b).select(sum, ordered);
  }
  case Op::NearbyInt:
  case Op::Rint:
    return core.can().supports(Op::RoundEven, type) && !core.function[node].is(Node::StrictFloat)
               ? a.apply(Op::RoundEven)
               : Value();
  default: return {};
  }
}

} // namespace pleat::legalize

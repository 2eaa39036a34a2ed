#include "legalize/arithmetic/wide_integers.h"

#include "legalize/arithmetic/carry_chains.h"
#include "legalize/arithmetic/conditions.h"
#include "legalize/arithmetic/expansions.h"
#include "legalize/calls/library_calls.h"
#include "legalize/extensions.h"

namespace pleat::legalize {
namespace {

Value splitMultiply(Legalizer &core, Value node) {
  const Pieces left = core.piecesOf(core.operand(node, 0)), right = core.piecesOf(core.operand(node, 1));
  const BoundValue a = core.bind(left.first), b = core.bind(right.first);
  const auto isSignExtended = [&](const Pieces &pieces) {
    if (core.isConstant(pieces.first))
      return core.isConstant(pieces.second, core.function[pieces.first].immediate >> 63);
    return core.opOf(pieces.second) == Op::AShr && core.function.operand(pieces.second, 0) == pieces.first &&
           core.isConstant(core.operand(pieces.second, 1), a.width() - 1);
  };
  const BoundValue low = a * b;
  if (isSignExtended(left) && isSignExtended(right))
    return core.fromPieces(core.typeOf(node), {low, a.apply(Op::SMulHigh, b)});
  BoundValue high = a.apply(Op::UMulHigh, b);
  high = high + a * right.second;
  return core.fromPieces(core.typeOf(node), {low, high + b * left.second});
}

Value splitShift(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const bool isLeft = op == Op::Shl;
  const BoundValue low = core.firstPiece(core.operand(node, 0)),
                   high = core.secondPiece(core.operand(node, 0));
  const BoundValue amount = core.firstPiece(core.operand(node, 1));
  const Type half = low.type();
  const unsigned bits = half.elementBits();

  // Bits move from the source half into the other half, and zeros or sign bits fill in behind them. An amount
  // of at least the width of a half moves the whole source half across.
  const BoundValue within = amount & (bits - 1);
  BoundValue source = (isLeft ? low : high).apply(op, within), other = source;
  const auto filling = [&] { return op == Op::AShr ? high.sign() : core.constant(half, 0); };
  const auto funnel = [&] {
    if (core.isConstant(within, 0))
      return isLeft ? high : low;
    return core.emit(isLeft ? Op::FunnelLeft : Op::FunnelRight, half, {high, low, amount});
  };
  const BoundValue crosses = (amount & bits).is(Op::Ne, 0);
  if (core.isConstant(crosses, 0)) {
    other = funnel();
  } else if (core.isConstant(crosses)) {
    source = filling();
  } else {
    other = crosses.select(source, funnel());
    source = crosses.select(filling(), source);
  }
  return core.fromPieces(core.typeOf(node), isLeft ? Pieces{source, other} : Pieces{other, source});
}

} // namespace

Value splitInteger(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const BoundValue low = core.firstPiece(core.operand(node, 0)),
                   high = core.secondPiece(core.operand(node, 0));
  const Type half = low.type();
  const auto count = [&](Value number) { return core.fromPieces(type, {number, core.constant(half, 0)}); };
  switch (op) {
  case Op::Freeze: return core.fromPieces(type, {low.apply(op), high.apply(op)});
  case Op::ByteSwap:
  case Op::BitReverse: return core.fromPieces(type, {high.apply(op), low.apply(op)});
  case Op::And:
  case Op::Or:
  case Op::Xor: {
    const Pieces right = core.piecesOf(core.operand(node, 1));
    return core.fromPieces(type, {low.apply(op, right.first), high.apply(op, right.second)});
  }
  case Op::Add:
  case Op::Sub: {
    if (hasCarryChain(core, type))
      return sumByChain(core, node);
    const Pieces right = core.piecesOf(core.operand(node, 1));
    const BoundValue result = low.apply(op, right.first);
    const bool hasCarry = op == Op::Add && !core.isConstant(low) && !core.isConstant(right.first) &&
                          core.can().canTest(Op::UAddOverflow, half);
    const BoundValue carry = hasCarry ? low.is(Op::UAddOverflow, right.first)
                                      : (op == Op::Add ? result : low).is(Op::ULt, right.first);
    const BoundValue upper = high.apply(op, right.second);
    return core.fromPieces(type, {result, upper.apply(op, extended(core, carry, ZeroBits, half))});
  }
  case Op::Mul: return splitMultiply(core, node);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr: return splitShift(core, node);
  case Op::SDiv:
  case Op::UDiv:
  case Op::SRem:
  case Op::URem:
    return type.bits() <= 2 * core.can().widestInteger().bits() ? integerByLibrary(core, node)
                                                                : divideByLoop(core, node);
  case Op::PopCount: {
    const BoundValue lowCount = low.apply(op);
    return count(lowCount + high.apply(op));
  }
  case Op::LeadingZeros:
  case Op::LeadingZerosNonzero:
  case Op::TrailingZeros:
  case Op::TrailingZerosNonzero: {
    const bool isLeading = op == Op::LeadingZeros || op == Op::LeadingZerosNonzero;
    const BoundValue near = isLeading ? high : low, far = isLeading ? low : high;
    const BoundValue inNear = near.apply(isLeading ? Op::LeadingZerosNonzero : Op::TrailingZerosNonzero);
    const BoundValue inFar = far.apply(op) + half.elementBits();
    return count(near.is(Op::Ne, 0).select(inNear, inFar));
  }
  default:
    if (const Value expansion = expand(core, node))
      return expansion;
    core.unsupported(node);
  }
}

Value splitComparison(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  if (!isIntegerComparison(op))
    return expandOverflow(core, node);
  const BoundValue low = core.firstPiece(core.operand(node, 0)),
                   high = core.secondPiece(core.operand(node, 0));
  const Pieces right = core.piecesOf(core.operand(node, 1));
  if (op == Op::Eq || op == Op::Ne) {
    const BoundValue difference = low ^ right.first;
    return (difference | (high ^ right.second)).is(op, 0);
  }
  const Op lowOp = isSignedComparison(op) ? withOtherSignedness(op) : op;
  // Against 0 or all ones, the low halves cannot change the outcome.
  if (core.isConstant(right.first, lowOp == Op::ULt || lowOp == Op::UGe ? 0 : -1))
    return high.is(op, right.second);
  if (hasCarryChain(core, core.operand(node, 0).type()))
    return compareByChain(core, node);
  const BoundValue byLow = low.is(lowOp, right.first), byHigh = high.is(op, right.second);
  return high.is(Op::Eq, right.second).select(byLow, byHigh);
}

Value divideByLoop(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node), word = core.can().widestInteger();
  const BoundValue dividend = core.operand(node, 0), divisor = core.operand(node, 1);
  if (op == Op::SDiv || op == Op::SRem) {
    const BoundValue sign = (op == Op::SDiv ? dividend ^ divisor : dividend).sign();
    const BoundValue magnitude = dividend.apply(Op::Abs);
    return (magnitude.apply(op == Op::SDiv ? Op::UDiv : Op::URem, divisor.apply(Op::Abs)) ^ sign) - sign;
  }
  const BlockId loop = core.function.addBlock(), done = core.function.addBlock();
  const Values state = core.addParameters(loop, {type, type, word});
  Values initial;
  for (const Value value : {dividend, core.constant(type, 0), core.constant(word, type.elementBits())})
    core.flatten(value, initial);
  core.builder.jump(loop, initial);

  // Each iteration shifts one bit of the dividend out at the top, and one bit of the quotient in at the
  // bottom.
  core.builder.open(loop);
  const BoundValue bits = core.bind(state[0]), partial = core.bind(state[1]) << 1;
  const BoundValue shifted = partial | (bits >> (type.elementBits() - 1));
  const BoundValue fits = shifted.is(Op::UGe, divisor);
  const BoundValue remainder = fits.select(shifted - divisor, shifted);
  const BoundValue room = bits << 1;
  const BoundValue quotient = room | extended(core, fits, ZeroBits, type);
  const BoundValue left = core.bind(state[2]) - 1;
  const Edge again = core.edgeTo(loop, {quotient, remainder, left}, 0.99F);
  branch(core, left.is(Op::Ne, 0), again, core.edgeTo(done, {}, 0.01F));
  core.builder.open(done);
  return op == Op::UDiv ? quotient : remainder;
}

} // namespace pleat::legalize

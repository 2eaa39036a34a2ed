#include "legalize/vectors/lanewise.h"

#include "legalize/arithmetic/conditions.h"
#include "legalize/arithmetic/expansions.h"
#include "legalize/arithmetic/promotion.h"
#include "legalize/arithmetic/wide_integers.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/floats/half_floats.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/lookups.h"
#include "legalize/vectors/array_arithmetic.h"
#include "legalize/vectors/construction.h"
#include "legalize/vectors/lanes.h"

namespace pleat::legalize {
namespace {

/// A ByteSwap, or a rotation by whole bytes, as a permutation. Returns no value for other nodes, or if there
/// is no short permutation.
Value moveBytesInLanes(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const bool rotates = (op == Op::RotateLeft || op == Op::RotateRight) &&
                       core.isConstant(core.operand(node, 1)) &&
                       core.function[core.operand(node, 1)].immediate % 8 == 0;
  if ((op != Op::ByteSwap && !rotates) || core.can().isInArray(type))
    return {};
  const uint64_t size = type.element().bytes(),
                 count = rotates ? core.function[core.operand(node, 1)].unsignedImmediate() / 8 : 0;
  ByteMask mask;
  for (uint64_t byte = 0; byte < type.bytes(); ++byte) {
    const uint64_t source = !rotates ? ~byte : op == Op::RotateRight ? byte + count : byte - count;
    mask.push_back(static_cast<int32_t>(byte / size * size + source % size));
  }
  return permuteOrLookUp(core, core.operand(node, 0), mask);
}

Value shiftVector(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const BoundValue value = core.operand(node, 0), amount = core.operand(node, 1);
  if (const Value splat = originOf(core, amount);
      splat && core.opOf(splat) == Op::Splat && core.can().isLegal(type.element()))
    // A Splat that only this shift uses needs no rule of its own. If no rule covers it, it is dead.
    if (const Value selected = core.trySelect(
            op, type, {value, core.place(core.create(Op::Splat, type, core.operandsOf(splat)))}))
      return selected;
  if (op == Op::Shl && core.opOf(amount) == Op::Data &&
      core.can().supports(Op::Mul, core.can().shapeOf(type).first)) {
    const unsigned width = type.elementBits();
    const llvm::APInt counts = bitsOf(core, amount);
    llvm::APInt factors(type.bits(), 0);
    for (unsigned bit = 0; bit < type.bits(); bit += width)
      factors.setBit(bit + counts.extractBits(width, bit).urem(width));
    return value * literal(core, type, factors);
  }
  // Multiply by a power of two, which is made by adding the amount to the exponent of -1.0. The negative
  // number is used because -2^31 converts to i32 and 2^31 does not.
  if (const Type floats = type.withElement(f32);
      op == Op::Shl && type.element() == i32 && !core.isLiteral(amount) && !core.isStrict() &&
      core.can().supports(Op::Mul, type) && core.can().supports(Op::FloatToSigned, type, floats)) {
    constexpr int64_t fractionBits = 23, minusOne = 0xbf800000;
    return -(value * ((amount << fractionBits) + minusOne).as(floats).convert(Op::FloatToSigned, type));
  }
  // Shift by each power of two in turn, and keep the lanes whose amount has that bit. For many lanes this is
  // shorter than shifting each.
  if (type.lanes() > 4 && !core.isLiteral(amount) && core.can().hasRules(op, type)) {
    BoundValue result = value;
    for (unsigned step = 1; step < type.elementBits(); step *= 2) {
      const BoundValue shifted = result.apply(op, step);
      result = (amount & step).is(Op::Eq, 0).select(result, shifted);
    }
    return result;
  }
  return scalarize(core, node);
}

/// For a legal type that has no rule for the operation.
Value expandVector(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  if (worksInHalves(core, op, type))
    return splitVector(core, node, type.lanes() / 2);
  if (op == Op::Shl || op == Op::LShr || op == Op::AShr)
    return shiftVector(core, node);
  if (op == Op::And || op == Op::Or || op == Op::Xor)
    for (const Type element : core.can().integers())
      if (const Type other = element.withLanes(type.bits() / element.bits());
          core.can().supports(op, other)) {
        const BoundValue left = core.operand(node, 0).as(other);
        return left.apply(op, core.operand(node, 1).as(other)).as(type);
      }
  if (const Value computed = computeInSingles(core, node))
    return computed;
  if (const Value moved = moveBytesInLanes(core, node))
    return moved;
  const bool isWideProduct = (op == Op::SMulHigh || op == Op::UMulHigh) && type.elementBits() >= 64;
  const Value expansion = isWideProduct ? Value() : expand(core, node);
  return expansion ? expansion : scalarize(core, node);
}

/// Chooses between splitting, widening, expanding and scalarizing.
Value reshapeVector(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const Shape shape = core.can().shapeOf(type);
  if (core.can().isInArray(type) && isDivision(op))
    return divideByLoop(core, node);
  if (shape.kind == Kind::Halved)
    return op == Op::Add || op == Op::Sub ? addHalvedLanes(core, node) : splitInteger(core, node);
  if (shape.kind == Kind::Split)
    return splitVector(core, node, shape.first.lanes());
  if (shape.kind == Kind::Legal)
    return expandVector(core, node);
  // Widening adds lanes, which cost nothing only if the operation will not be done lane by lane.
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift && core.opOf(core.operand(node, 1)) == Op::Data && !core.can().isInArray(type))
    return shiftVector(core, node);
  const bool isExpensive =
      has(op, OpInfo::MayTrap) || op == Op::FRem || op == Op::FusedMulAdd ||
      isOneOf(op, {Op::Floor, Op::Ceil, Op::RoundToZero, Op::Round, Op::RoundEven, Op::Rint, Op::NearbyInt});
  if ((isExpensive && !core.can().hasRules(op, shape.first)) || core.function[node].is(Node::StrictFloat))
    return scalarize(core, node);
  return widenVector(core, node, shape.first.lanes());
}

Value compareLegalVectors(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const BoundValue left = core.operand(node, 0), right = core.operand(node, 1);
  const Type type = core.typeOf(node), compared = left.type();
  if (!isIntegerComparison(op) && !isFloatComparison(op))
    return extended(core, expandOverflow(core, node), SignBits, type);
  if (const Value computed = computeInSingles(core, node))
    return computed;
  const auto has = [&](Op test) { return core.can().supports(test, type, compared); };
  const auto hasEitherWay = [&](Op test) { return has(test) || has(*withSwappedOperands(test)); };
  const auto isAvailable = [&](Op test) {
    return hasEitherWay(test) || hasEitherWay(*invertedComparison(test));
  };
  const auto compare = [&](Op test, Value first, Value second) {
    return core.emit(test, type, {first, second});
  };
  if (const Op swapped = *withSwappedOperands(op); has(swapped))
    return core.place(
        core.create(swapped, type, std::array<Value, 2>{right, left}, 0, core.function[node].flags));
  if (isAvailable(op))
    return ~compare(*invertedComparison(op), left, right);
  if (isFloatComparison(op)) {
    const auto tests = twoTestsFor(op, isAvailable);
    if (!tests)
      return scalarize(core, node);
    const BoundValue first = compare(tests->first, left, right);
    return first.apply(tests->combination, compare(tests->second, left, right));
  }
  if (!isUnsignedComparison(op))
    return scalarize(core, node);
  if ((op == Op::ULe || op == Op::UGe) && has(Op::Eq) && has(Op::USubSaturate))
    return compare(Op::Eq,
                   op == Op::ULe ? left.apply(Op::USubSaturate, right) : right.apply(Op::USubSaturate, left),
                   core.constant(type, 0));
  const Op signedOp = withOtherSignedness(op);
  if (!isAvailable(signedOp))
    return scalarize(core, node);
  // Flipping the top bits turns an unsigned comparison into a signed one. A flip is also an addition, so it
  // merges with the constant offset of a range check.
  const bool hasOffset = core.opOf(left) == Op::Add && core.isConstant(core.operand(left, 1));
  const BoundValue flipped = hasOffset ? core.operand(left, 0) + (core.operand(left, 1) ^ signBit(core, type))
                                       : left ^ signBit(core, type);
  return compare(signedOp, flipped, right ^ signBit(core, type));
}

} // namespace

Value legalizeLanewise(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Value result = reshapeVector(core, node);
  // Remember a minimum or maximum with a constant, because a truncation of it may become a saturating pack.
  const bool isBound = isOneOf(op, {Op::SMin, Op::SMax, Op::UMin}) && core.isConstant(core.operand(node, 1));
  return isBound ? rememberOrigin(core, result, node) : result;
}

Value splitVector(Legalizer &core, Value node, unsigned lowLanes) {
  const Type type = core.typeOf(node);
  const auto part = [&](unsigned first, unsigned count) {
    Values operands = core.operandsOf(node);
    for (Value &value : operands)
      value = slice(core, value, first, count);
    return core.emitLike(node, type.withLanes(count), operands);
  };
  const BoundValue low = part(0, lowLanes);
  return concatenate(core, low, part(lowLanes, type.lanes() - lowLanes));
}

Value widenVector(Legalizer &core, Value node, unsigned lanes) {
  const Type type = core.typeOf(node);
  Values operands = core.operandsOf(node);
  if (has(core.opOf(node), OpInfo::MayTrap))
    operands[1] = concatenate(core, operands[1], core.constant(type.withLanes(lanes - type.lanes()), 1));
  for (Value &value : operands)
    value = slice(core, value, 0, lanes);
  return slice(core, core.emitLike(node, type.withLanes(lanes), operands), 0, type.lanes());
}

Value scalarize(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  Values elements;
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    Values operands = core.operandsOf(node);
    for (Value &value : operands)
      value = extract(core, value, lane);
    elements.push_back(core.emitLike(node, type.element(), operands));
    // Put a strict comparison in a register now. Its user may run in another floating-point environment, and
    // so must not repeat it.
    if (core.isStrict() && core.isComparison(elements.back()))
      elements.back() = narrowed(core, i1, core.firstPiece(elements.back()), ZeroBits);
  }
  return buildVector(core, type, elements);
}

Value compareVectors(Legalizer &core, Value node) {
  const Type type = core.typeOf(node), compared = core.operand(node, 0).type();
  if (const Value selected = core.tryRules(node))
    return selected;
  const Shape shape = core.can().shapeOf(compared);
  if (shape.kind == Kind::Promoted)
    return promoteComparison(core, node, shape.first);
  if (shape.kind == Kind::Halved)
    return extended(core, splitComparison(core, node), SignBits, type);
  if (!core.can().hasVectorsOf(compared.element()))
    return scalarize(core, node);
  if (const Type bits = type.withElement(i1); core.can().supports(core.opOf(node), bits, compared))
    return core.emitLike(node, bits, core.operandsOf(node)).convert(Op::SignExtend, type);
  if (isMask(type))
    return narrowed(core, type, core.emitLike(node, compared.asInteger(), core.operandsOf(node)), SignBits);
  if (shape.kind == Kind::Split)
    return splitVector(core, node, shape.first.lanes());
  if (shape.kind == Kind::Legal)
    return worksInHalves(core, Op::Add, compared) ? splitVector(core, node, type.lanes() / 2)
                                                  : compareLegalVectors(core, node);
  return core.function[node].is(Node::StrictFloat) ? scalarize(core, node)
                                                   : widenVector(core, node, shape.first.lanes());
}

Value selectLanes(Legalizer &core, Value node) {
  const Type type = core.typeOf(node), integers = type.asInteger();
  const BoundValue condition = core.operand(node, 0), ifTrue = core.operand(node, 1),
                   ifFalse = core.operand(node, 2);
  if (condition.type() == integers && !isMask(integers) && core.can().isLegal(type) &&
      core.can().isLegal(integers)) {
    if (core.isConstant(ifFalse, 0))
      return (condition & ifTrue.as(integers)).as(type);
    if (core.isConstant(ifTrue, 0))
      return (~condition & ifFalse.as(integers)).as(type);
  }
  if (core.opOf(condition) == Op::Xor && core.isConstant(core.operand(condition, 1), -1))
    return core.operand(condition, 0).select(ifFalse, ifTrue);
  if (const Value selected = core.tryRules(node))
    return selected;
  if (core.kindOf(type) == Kind::Halved)
    return moveHalvedLanes(core, node);
  if (!core.can().hasVectorsOf(type.element()) || !core.can().hasVectorsOf(integers.element()))
    return scalarize(core, node);
  if (isMask(condition.type()))
    return extended(core, condition, SignBits, integers).select(ifTrue, ifFalse);
  if (!core.can().isLegal(type))
    return legalizeLanewise(core, node);
  // select(c, x op y, x) is x op (c & y), because zero is the identity of these operations.
  if (const Op op = core.opOf(ifTrue); op == Op::Add || op == Op::Sub || op == Op::Or || op == Op::Xor)
    for (const unsigned kept : {0, 1})
      if (core.operand(ifTrue, kept) == ifFalse && (kept == 0 || op != Op::Sub))
        return ifFalse.apply(op, condition & core.operand(ifTrue, 1 - kept));
  const BoundValue taken = condition & ifTrue.as(integers), other = ifFalse.as(integers);
  return (taken | (~condition & other)).as(type);
}

} // namespace pleat::legalize

#include "legalize/floats/strict_floats.h"

#include "ir/effects.h"
#include "ir/evaluate.h"
#include "legalize/calls/library_calls.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/floats/scalar_floats.h"

namespace pleat::legalize {

using llvm::APFloat;
using llvm::APInt;

namespace {

/// The source if its integral part fits the type, and otherwise a NaN, whose conversion raises invalid and
/// nothing else.
BoundValue invalidUnlessFits(Legalizer &core, BoundValue source, Type type, bool isSigned) {
  // Signalling comparisons are often cheaper, and they do no harm: for a NaN the conversion raises invalid
  // anyway.
  core.setFloatEffects(core.floatEffects() | Node::Signals);
  const Type from = source.type();
  const unsigned valueBits = type.bits() - (isSigned ? 1 : 0);
  const APInt least = isSigned ? -APInt::getOneBitSet(valueBits + 3, valueBits) : APInt(2, 0);
  APFloat below(floatSemanticsOf(from));
  below.convertFromAPInt(least - 1, true, APFloat::rmTowardNegative);
  const BoundValue invalid = quietNaN(core, from);
  const BoundValue unlessLarge =
      source.is(Op::FOLt, powerOfTwo(core, from, static_cast<int>(valueBits))).select(source, invalid);
  return source.is(Op::FOGt, uniform(core, from, below.bitcastToAPInt())).select(unlessLarge, invalid);
}

} // namespace

Value compareStrictlyByLibrary(Legalizer &core, Value node, std::string_view signalling) {
  const Op op = core.opOf(node);
  const BoundValue left = core.operand(node, 0), right = core.operand(node, 1);
  const bool testsOrder =
      isOneOf(op, {Op::FOLt, Op::FUGe, Op::FOGt, Op::FULe, Op::FOLe, Op::FUGt, Op::FOGe, Op::FULt});
  if (testsOrder == core.function[node].is(Node::Signals))
    return {};
  if (!testsOrder) {
    callLibrary(core, signalling, i32, {left, right});
    return {};
  }
  const BoundValue isUnordered = left.is(Op::FUnordered, right), zero = core.constant(left.type(), 0);
  const Value numbers[] = {isUnordered.select(zero, left), isUnordered.select(zero, right)};
  const BoundValue holds = core.emit(op, i1, numbers, 0, Node::StrictFloat | Node::Signals);
  const bool isOrdered = op == Op::FOLt || op == Op::FOGt || op == Op::FOLe || op == Op::FOGe;
  return isOrdered ? holds & ~isUnordered : holds | isUnordered;
}

Value floatToIntegerStrictly(Legalizer &core, Value node) {
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node), from = source.type(), word = core.can().widestInteger();
  const bool isSigned = core.opOf(node) == Op::FloatToSigned;
  // If the processor has the format, the library converts with floating-point arithmetic, which raises extra
  // exceptions. So the library is used only for software formats.
  const bool isSoft = !core.can().supports(Op::FloatToSigned, word, from);
  const Type carrier =
      isSoft ? Type::integer(std::clamp(std::bit_ceil(type.bits()), 32U, std::max(32U, 2 * word.bits())))
             : word;
  if (isSoft && carrier == type)
    return {};
  const BoundValue number = invalidUnlessFits(core, source, type, isSigned), zero = core.constant(from, 0);
  if (type.bits() < carrier.bits())
    return number.convert(Op::FloatToSigned, carrier).convert(Op::Truncate, type);
  const BoundValue limit = powerOfTwo(core, from, static_cast<int>(carrier.bits()) - 1);
  if (type == carrier) {
    const BoundValue isLarge = number.is(Op::FOGe, limit);
    const BoundValue reduced = number.apply(Op::FSub, isLarge.select(limit, zero));
    const BoundValue small = reduced.convert(Op::FloatToSigned, type);
    return small ^ (extended(core, isLarge, ZeroBits, type) << (type.bits() - 1));
  }
  // The result is computed from the bits, which raises nothing. A narrower conversion raises inexact for it;
  // a number too large for that conversion has no fraction.
  number.apply(Op::FAbs).is(Op::FOGe, limit).select(zero, number).convert(Op::FloatToSigned, carrier);
  return floatToWideInteger(core, node);
}

} // namespace pleat::legalize

// The rewrites that strict code needs in place of the usual ones, which raise too much or too little.
#include "ir/effects.h"
#include "ir/evaluate.h"
#include "legalize/legalizer.h"

namespace pleat::legalize {

using llvm::APFloat;
using llvm::APInt;

void Legalizer::setFloatEffects(uint16_t effects) {
  floatEffects_ = effects;
  chooseCapabilities((effects & Node::Signals) != 0 ? Capabilities::Floats::Signalling
                                                    : Capabilities::Floats::Quiet);
}

/// A user of a comparison may restate it, but the exceptions remain the original's duty.
void Legalizer::takeFloatEffectsOf(Value node) {
  const auto operands = function_.operands(node);
  const bool tests = !operands.empty() && isStrictScalarComparison(function_[operands[0]]);
  setFloatEffects(tests ? function_[operands[0]].flags & (Node::StrictFloat | Node::Signals)
                        : function_[node].flags & Node::FloatEffects);
}

/// The library's tests of order signal, and its others are quiet. Gives no value if its test will now do.
Value Legalizer::compareStrictlyByLibrary(Value node, std::string_view signalling) {
  const Op op = opOf(node);
  const Term left = operand(node, 0), right = operand(node, 1);
  const bool testsOrder =
      isOneOf(op, {Op::FOLt, Op::FUGe, Op::FOGt, Op::FULe, Op::FOLe, Op::FUGt, Op::FOGe, Op::FULt});
  if (testsOrder == function_[node].is(Node::Signals))
    return {};
  if (!testsOrder) {
    callLibrary(signalling, i32, {left, right});
    return {};
  }
  const Term isUnordered = left.is(Op::FUnordered, right), zero = constant(left.type(), 0);
  const Value numbers[] = {isUnordered.select(zero, left), isUnordered.select(zero, right)};
  const Term holds = emit(op, i1, numbers, 0, Node::StrictFloat | Node::Signals);
  const bool isOrdered = op == Op::FOLt || op == Op::FOGt || op == Op::FOLe || op == Op::FOGe;
  return isOrdered ? holds & ~isUnordered : holds | isUnordered;
}

/// The source if its integral part fits the type, and otherwise a NaN, whose conversion is invalid and no
/// more.
Term Legalizer::invalidUnlessFits(Term source, Type type, bool isSigned) {
  // For a NaN the conversion raises what a signalling comparison does, and those are often cheaper.
  setFloatEffects(floatEffects_ | Node::Signals);
  const Type from = source.type();
  const unsigned valueBits = type.bits() - (isSigned ? 1 : 0);
  const APInt least = isSigned ? -APInt::getOneBitSet(valueBits + 3, valueBits) : APInt(2, 0);
  APFloat below(floatSemanticsOf(from));
  below.convertFromAPInt(least - 1, true, APFloat::rmTowardNegative);
  const Term invalid = quietNaN(from);
  const Term unlessLarge =
      source.is(Op::FOLt, powerOfTwo(from, static_cast<int>(valueBits))).select(source, invalid);
  return source.is(Op::FOGt, uniform(from, below.bitcastToAPInt())).select(unlessLarge, invalid);
}

/// Gives no value if the library has this very conversion.
Value Legalizer::floatToIntegerStrictly(Value node) {
  const Term source = operand(node, 0);
  const Type type = typeOf(node), from = source.type(), word = can_->widestInteger();
  const bool isSigned = opOf(node) == Op::FloatToSigned;
  // For a format that the processor has, the library converts with arithmetic, and so raises too much.
  const bool isSoft = !can_->supports(Op::FloatToSigned, word, from);
  const Type carrier =
      isSoft ? Type::integer(std::clamp(std::bit_ceil(type.bits()), 32U, std::max(32U, 2 * word.bits())))
             : word;
  if (isSoft && carrier == type)
    return {};
  const Term number = invalidUnlessFits(source, type, isSigned), zero = constant(from, 0);
  if (type.bits() < carrier.bits())
    return number.convert(Op::FloatToSigned, carrier).convert(Op::Truncate, type);
  const Term limit = powerOfTwo(from, static_cast<int>(carrier.bits()) - 1);
  if (type == carrier) {
    const Term isLarge = number.is(Op::FOGe, limit);
    const Term reduced = number.apply(Op::FSub, isLarge.select(limit, zero));
    const Term small = reduced.convert(Op::FloatToSigned, type);
    return small ^ (extended(isLarge, ZeroBits, type) << (type.bits() - 1));
  }
  // The bits give the result, and a narrower conversion the exceptions: a large number has no fraction.
  number.apply(Op::FAbs).is(Op::FOGe, limit).select(zero, number).convert(Op::FloatToSigned, carrier);
  return floatToWideInteger(node);
}

} // namespace pleat::legalize

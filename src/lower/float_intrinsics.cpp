#include "lower/float_intrinsics.h"

#include "ir/evaluate.h"
#include "lower/described_intrinsics.h"

namespace pleat {
namespace {

using llvm::APFloat;
using llvm::APInt;

/// Each class is a range of the bits without their sign, so no exception is raised.
Value testFloatClass(Lowering &code, const IntrinsicCall &call) {
  const Value value = call.arguments[0];
  const auto classes = static_cast<unsigned>(code.function()[call.arguments[1]].immediate);
  const llvm::fltSemantics &format = floatSemanticsOf(code.typeOf(value));
  const Type type = code.typeOf(value).asInteger();
  const unsigned width = type.elementBits();
  const Value bits = code.add(Op::Bitcast, type, {value});
  const Value magnitude = code.binary(Op::And, bits, code.integer(type, APInt::getSignedMaxValue(width)));
  const APInt infinity = APFloat::getInf(format).bitcastToAPInt(), sign = APInt::getSignMask(width);
  const struct {
    unsigned positive, negative;
    APInt first;
  } ranges[] = {
      {llvm::fcPosZero, llvm::fcNegZero, APInt(width, 0)},
      {llvm::fcPosSubnormal, llvm::fcNegSubnormal, APInt(width, 1)},
      {llvm::fcPosNormal, llvm::fcNegNormal, APFloat::getSmallestNormalized(format).bitcastToAPInt()},
      {llvm::fcPosInf, llvm::fcNegInf, infinity},
      {llvm::fcSNan, llvm::fcSNan, infinity + 1},
      {llvm::fcQNan, llvm::fcQNan, APFloat::getQNaN(format).bitcastToAPInt()},
      {0, 0, sign}};
  auto signsOf = [&](size_t index) {
    return std::pair((classes & ranges[index].positive) != 0, (classes & ranges[index].negative) != 0);
  };

  Value result;
  for (size_t first = 0, end = 1; end < std::size(ranges); first = end++) {
    const auto [positive, negative] = signsOf(first);
    if (!positive && !negative)
      continue;
    while (signsOf(end) == signsOf(first))
      ++end;
    const APInt start = positive ? ranges[first].first : ranges[first].first | sign;
    Value distance = positive && negative ? magnitude : bits;
    if (!start.isZero())
      distance = code.binary(Op::Add, distance, code.integer(type, -start));
    const Value isInside =
        code.compare(Op::ULt, distance, code.integer(type, ranges[end].first - ranges[first].first));
    result = result ? code.binary(Op::Or, result, isInside) : isInside;
  }
  return result ? result : code.function().constant(type.withElement(i1), 0);
}

Value convertSaturating(Lowering &code, const IntrinsicCall &call) {
  const bool isSigned = call.source.family == "llvm.fptosi.sat";
  const Value value = call.arguments[0];
  const Type type = call.resultTypes[0];
  const unsigned bits = type.elementBits();
  Value result = code.add(isSigned ? Op::FloatToSigned : Op::FloatToUnsigned, type, {value});
  auto clamp = [&](Op isBeyond, const APInt &limit) {
    APFloat bound(floatSemanticsOf(code.typeOf(value)));
    bound.convertFromAPInt(limit, isSigned, APFloat::rmTowardZero);
    const Value condition = code.compare(isBeyond, value, code.floatConstant(code.typeOf(value), bound));
    result = code.select(condition, code.integer(type, limit), result);
  };
  clamp(Op::FULt, isSigned ? APInt::getSignedMinValue(bits) : APInt::getMinValue(bits));
  clamp(Op::FOGt, isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  if (!isSigned)
    return result;
  const Value isNaN = code.compare(Op::FUnordered, value, value);
  return code.select(isNaN, code.function().constant(type, 0), result);
}

/// A number wins over a NaN of either kind.
Value pickNumber(Lowering &code, const IntrinsicCall &call) {
  auto unlessNaN = [&](Value value, Value other) {
    return code.select(code.compare(Op::FUnordered, value, value), other, value);
  };
  const Value second = call.arguments[1], first = unlessNaN(call.arguments[0], second);
  return code.binary(call.source.family == "llvm.minimumnum" ? Op::FMinimum : Op::FMaximum, first,
                     unlessNaN(second, first));
}

Value canonicalize(Lowering &code, const IntrinsicCall &call) {
  const Type type = call.resultTypes[0];
  return code.binary(Op::FMul, call.arguments[0],
                     code.floatConstant(type, APFloat::getOne(floatSemanticsOf(type))));
}

template <auto Expand>
IntrinsicResults unlessDescribed(Lowering &code, const IntrinsicCall &call) {
  if (!code.typeOf(call.arguments[0]).isFloat())
    return std::nullopt;
  return isDescribed(code, call) ? applyDescribedIntrinsic(code, call) : Values{Expand(code, call)};
}

constexpr IntrinsicFamily floatFamilies[] = {
    {"llvm.minimumnum", 2, 1, unlessDescribed<pickNumber>},
    {"llvm.maximumnum", 2, 1, unlessDescribed<pickNumber>},
    {"llvm.canonicalize", 1, 1, unlessDescribed<canonicalize>},
    {"llvm.is.fpclass", 2, 1, unlessDescribed<testFloatClass>},
    {"llvm.fptosi.sat", 1, 1, unlessDescribed<convertSaturating>},
    {"llvm.fptoui.sat", 1, 1, unlessDescribed<convertSaturating>},
};

} // namespace

std::span<const IntrinsicFamily> floatIntrinsics() { return floatFamilies; }

} // namespace pleat

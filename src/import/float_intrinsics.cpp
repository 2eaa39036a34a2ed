// Floating-point intrinsics that a few operations can do.
#include "import/intrinsics.h"

namespace pleat {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using llvm::APFloat;
using llvm::APInt;

/// Each class is a range of the bits without their sign, so no exception is raised.
Value testFloatClass(Translation &in, Value value, unsigned classes, const llvm::fltSemantics &format) {
  const Type type = in.typeOf(value).asInteger();
  const unsigned width = type.elementBits();
  const Value bits = in.add(Op::Bitcast, type, {value});
  const Value magnitude = in.binary(Op::And, bits, in.integer(type, APInt::getSignedMaxValue(width)));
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
      distance = in.binary(Op::Add, distance, in.integer(type, -start));
    const Value isInside =
        in.compare(Op::ULt, distance, in.integer(type, ranges[end].first - ranges[first].first));
    result = result ? in.binary(Op::Or, result, isInside) : isInside;
  }
  return result ? result : in.function().constant(type.withElement(i1), 0);
}

Value convertSaturating(Translation &in, Value value, Type type, bool isSigned,
                        const llvm::fltSemantics &format) {
  const unsigned bits = type.elementBits();
  Value result = in.add(isSigned ? Op::FloatToSigned : Op::FloatToUnsigned, type, {value});
  auto clamp = [&](Op isBeyond, const APInt &limit) {
    APFloat bound(format);
    bound.convertFromAPInt(limit, isSigned, APFloat::rmTowardZero);
    const Value condition = in.compare(isBeyond, value, in.floatConstant(in.typeOf(value), bound));
    result = in.select(condition, in.integer(type, limit), result);
  };
  clamp(Op::FULt, isSigned ? APInt::getSignedMinValue(bits) : APInt::getMinValue(bits));
  clamp(Op::FOGt, isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  if (!isSigned)
    return result;
  const Value isNaN = in.compare(Op::FUnordered, value, value);
  return in.select(isNaN, in.function().constant(type, 0), result);
}

Value expandFloatIntrinsic(Translation &in, const Item &call, Intrinsic::ID id) {
  auto argument = [&](unsigned index) { return in.valueOf(call.operand(index)); };
  auto type = [&] { return in.types.convert(call.type); };
  auto format = [&]() -> auto & { return call.operand(0).type->getScalarType()->getFltSemantics(); };
  switch (id) {
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum: {
    auto unlessNaN = [&](Value value, Value other) {
      return in.select(in.compare(Op::FUnordered, value, value), other, value);
    };
    const Value second = argument(1), first = unlessNaN(argument(0), second);
    return in.binary(id == Intrinsic::minimumnum ? Op::FMinimum : Op::FMaximum, first,
                     unlessNaN(second, first));
  }
  case Intrinsic::canonicalize: {
    const Value value = argument(0);
    return in.binary(Op::FMul, value, in.floatConstant(type(), llvm::APFloat::getOne(format())));
  }
  case Intrinsic::is_fpclass:
    return testFloatClass(in, argument(0), call.operand(1).unsignedNumber(), format());
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return convertSaturating(in, argument(0), type(), id == Intrinsic::fptosi_sat, format());
  default: return {};
  }
}

} // namespace

bool importFloatIntrinsic(Translation &in, const Item &call, Intrinsic::ID id) {
  const Value result = expandFloatIntrinsic(in, call, id);
  call.word = result.index;
  return static_cast<bool>(result);
}

} // namespace pleat

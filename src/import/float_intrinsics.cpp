// The part of FunctionImporter that expands floating-point intrinsics, or calls the library for them.
#include "import/function_importer.h"

#include <llvm/IR/Intrinsics.h>

namespace pleat {

struct MathFunction {
  llvm::Intrinsic::ID id;
  std::string_view names[4]; ///< For 32, 64, 80 and 128 bits.
};

namespace {

namespace Intrinsic = llvm::Intrinsic;
using llvm::APFloat;
using llvm::APInt;

#define LIBM(name) {Intrinsic::name, {#name "f", #name, #name "l", #name "f128"}}
constexpr MathFunction mathFunctions[] = {
    LIBM(sin),
    LIBM(cos),
    LIBM(tan),
    LIBM(asin),
    LIBM(acos),
    LIBM(atan),
    LIBM(atan2),
    LIBM(sinh),
    LIBM(cosh),
    LIBM(tanh),
    LIBM(exp),
    LIBM(exp2),
    LIBM(exp10),
    LIBM(log),
    LIBM(log2),
    LIBM(log10),
    LIBM(pow),
    LIBM(ldexp),
    LIBM(frexp),
    LIBM(modf),
    LIBM(lrint),
    LIBM(llrint),
    LIBM(lround),
    LIBM(llround),
    {Intrinsic::powi, {"__powisf2", "__powidf2", "__powixf2", "__powitf2"}}};
#undef LIBM

const MathFunction *findMathFunction(Intrinsic::ID id) {
  const auto *found = std::ranges::find(mathFunctions, id, &MathFunction::id);
  return found == std::end(mathFunctions) ? nullptr : found;
}

} // namespace

bool FunctionImporter::importMathCall(const Item &call, Intrinsic::ID id) {
  const MathFunction *math = findMathFunction(id == Intrinsic::sincos ? Intrinsic::sin : id);
  if (!math)
    return false;
  if (isDescribed(call))
    return importTargetIntrinsic(call);
  Values arguments, results;
  for (const Item *argument : call.arguments())
    if (!argument->type->isMetadataTy())
      arguments.push_back(valueOf(*argument));
  const std::span<const TypeImporter::Part> parts = types_.partsOf(call.type);
  const Type type = parts.front().type;
  const bool takesInteger = id == Intrinsic::powi || id == Intrinsic::ldexp;
  const bool givesTwo = id == Intrinsic::frexp || id == Intrinsic::modf;
  if ((takesInteger && typeOf(arguments[1]).element() != i32) ||
      (id == Intrinsic::frexp && parts[1].type.element() != i32) ||
      (id == Intrinsic::modf && type.elementBits() < 32))
    refuse("intrinsic " + call.calleeName());

  if (id == Intrinsic::powi && function().isConstant(arguments[1])) {
    results = {integerPower(arguments[0], function()[arguments[1]].immediate,
                            call.type->getScalarType()->getFltSemantics())};
  } else if (givesTwo) {
    // The library stores the second result, a lane at a time.
    const Type second = parts[1].type;
    const uint64_t stride = std::bit_ceil(second.element().bytes());
    const Value space = stackObject(stride, llvm::Align(stride));
    Values firsts, seconds;
    for (unsigned lane = 0; lane < type.lanes(); ++lane) {
      firsts.push_back(callMath(*math, type.element(), Values{laneOf(arguments[0], lane), space}));
      seconds.push_back(builder_.load(second.element(), space, stride));
    }
    results = {joinLanes(firsts), joinLanes(seconds)};
  } else {
    results = {callMath(*math, type, arguments)};
    if (id == Intrinsic::sincos)
      results.push_back(callMath(*findMathFunction(Intrinsic::cos), type, arguments));
  }
  define(call, results);
  return true;
}

/// Calls the function once for each lane. Floats of 16 bits go through 32.
Value FunctionImporter::callMath(const MathFunction &math, Type result, std::span<const Value> arguments) {
  const unsigned bits = typeOf(arguments.front()).elementBits();
  const std::string_view name = math.names[bits <= 32 ? 0 : bits == 64 ? 1 : bits == 80 ? 2 : 3];
  const Type element = result.element();
  const bool givesLong = math.id == Intrinsic::lrint || math.id == Intrinsic::lround;
  const Type returned = element.isInteger() ? (givesLong ? pointer_ : i64) : bits < 32 ? f32 : element;
  Values lanes;
  for (unsigned lane = 0; lane < result.lanes(); ++lane) {
    Values scalars;
    for (const Value argument : arguments) {
      const Value scalar = laneOf(argument, lane);
      scalars.push_back(bits < 32 && typeOf(scalar).isFloat() ? builder_.add(Op::FExtend, f32, {scalar})
                                                              : scalar);
    }
    const Value value = callLibrary(name, returned, scalars);
    lanes.push_back(element.isInteger() ? resize(value, element, Op::SignExtend)
                    : bits < 32         ? builder_.add(Op::FTruncate, element, {value})
                                        : value);
  }
  return joinLanes(lanes);
}

/// By repeated squaring, in the order that the library uses.
Value FunctionImporter::integerPower(Value base, int64_t exponent, const llvm::fltSemantics &format) {
  const Value one = floating(typeOf(base), APFloat::getOne(format));
  Value result = one;
  for (uint64_t rest = std::abs(exponent); rest != 0; rest /= 2) {
    if (rest % 2 != 0)
      result = result == one ? base : builder_.binary(Op::FMul, result, base);
    if (rest > 1)
      base = builder_.binary(Op::FMul, base, base);
  }
  return exponent < 0 ? builder_.binary(Op::FDiv, one, result) : result;
}

/// Each class is a range of the bits without their sign, so no exception is raised.
Value FunctionImporter::testFloatClass(Value value, unsigned classes, const llvm::fltSemantics &format) {
  const Type type = typeOf(value).asInteger();
  const unsigned width = type.elementBits();
  const Value bits = builder_.add(Op::Bitcast, type, {value});
  const Value magnitude = builder_.binary(Op::And, bits, integer(type, APInt::getSignedMaxValue(width)));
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
      distance = builder_.binary(Op::Add, distance, integer(type, -start));
    const Value isInside =
        builder_.compare(Op::ULt, distance, integer(type, ranges[end].first - ranges[first].first));
    result = result ? builder_.binary(Op::Or, result, isInside) : isInside;
  }
  return result ? result : function().constant(type.withElement(i1), 0);
}

Value FunctionImporter::convertSaturating(Value value, Type type, bool isSigned,
                                          const llvm::fltSemantics &format) {
  const unsigned bits = type.elementBits();
  Value result = builder_.add(isSigned ? Op::FloatToSigned : Op::FloatToUnsigned, type, {value});
  auto clamp = [&](Op isBeyond, const APInt &limit) {
    APFloat bound(format);
    bound.convertFromAPInt(limit, isSigned, APFloat::rmTowardZero);
    const Value condition = builder_.compare(isBeyond, value, floating(typeOf(value), bound));
    result = select(condition, integer(type, limit), result);
  };
  clamp(Op::FULt, isSigned ? APInt::getSignedMinValue(bits) : APInt::getMinValue(bits));
  clamp(Op::FOGt, isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  if (!isSigned)
    return result;
  const Value isNaN = builder_.compare(Op::FUnordered, value, value);
  return select(isNaN, function().constant(type, 0), result);
}

} // namespace pleat

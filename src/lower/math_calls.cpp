#include "lower/math_calls.h"

#include "ir/evaluate.h"
#include "lower/described_intrinsics.h"

namespace pleat {
namespace {

/// `base` is the name of the function for doubles.
std::string_view libraryNameOf(const Lowering &code, std::string_view base, unsigned bits) {
  const unsigned format = bits <= 32 ? 0 : bits == 64 ? 1 : bits == 80 ? 2 : 3;
  if (base == "powi")
    return std::array{"__powisf2", "__powidf2", "__powixf2", "__powitf2"}[format];
  const char *quad = code.target.machine().longDoubleIsQuad ? "l" : "f128";
  return code.module.sourcePool->intern(std::string(base) + std::array{"f", "", "l", quad}[format]);
}

/// Calls the function once for each lane. Floats of 16 bits go through 32.
Value callMath(Lowering &code, std::string_view base, Type result, std::span<const Value> arguments) {
  const unsigned bits = code.typeOf(arguments.front()).elementBits();
  const std::string_view name = libraryNameOf(code, base, bits);
  const Type element = result.element();
  const bool givesLong = base == "lrint" || base == "lround";
  const Type returned = element.isInteger() ? (givesLong ? code.pointer : i64) : bits < 32 ? f32 : element;
  Values lanes;
  for (unsigned lane = 0; lane < result.lanes(); ++lane) {
    Values scalars;
    for (const Value argument : arguments) {
      const Value scalar = code.laneOf(argument, lane);
      scalars.push_back(bits < 32 && code.typeOf(scalar).isFloat() ? code.add(Op::FExtend, f32, {scalar})
                                                                   : scalar);
    }
    const Value value = code.callLibrary(name, returned, scalars);
    lanes.push_back(element.isInteger() ? code.resize(value, element, Op::SignExtend)
                    : bits < 32         ? code.add(Op::FTruncate, element, {value})
                                        : value);
  }
  return code.joinLanes(lanes);
}

/// By repeated squaring, in the order that the library uses.
Value integerPower(Lowering &code, Value base, int64_t exponent) {
  const Value one =
      code.floatConstant(code.typeOf(base), llvm::APFloat::getOne(floatSemanticsOf(code.typeOf(base))));
  Value result = one;
  for (uint64_t rest = std::abs(exponent); rest != 0; rest /= 2) {
    if (rest % 2 != 0)
      result = result == one ? base : code.binary(Op::FMul, result, base);
    if (rest > 1)
      base = code.binary(Op::FMul, base, base);
  }
  return exponent < 0 ? code.binary(Op::FDiv, one, result) : result;
}

/// For frexp and modf. The library stores the second result, a lane at a time.
Values callWithTwoResults(Lowering &code, std::string_view base, const IntrinsicCall &call) {
  const Type first = call.resultTypes[0], second = call.resultTypes[1];
  const uint64_t stride = std::bit_ceil(second.element().bytes());
  const Value space = code.stackObject(stride, stride);
  Values firsts, seconds;
  for (unsigned lane = 0; lane < first.lanes(); ++lane) {
    firsts.push_back(
        callMath(code, base, first.element(), Values{code.laneOf(call.arguments[0], lane), space}));
    seconds.push_back(code.load(second.element(), space, stride));
  }
  return {code.joinLanes(firsts), code.joinLanes(seconds)};
}

IntrinsicResults lowerMath(Lowering &code, const IntrinsicCall &call) {
  if (isDescribed(code, call))
    return applyDescribedIntrinsic(code, call);
  const std::string_view base = call.source.family.substr(std::size("llvm"));
  const Values &arguments = call.arguments;
  const Type type = call.resultTypes[0];
  if (!code.typeOf(arguments[0]).isFloat() ||
      ((base == "powi" || base == "ldexp") && code.typeOf(arguments[1]).element() != i32) ||
      (base == "frexp" && call.resultTypes[1].element() != i32) ||
      (base == "modf" && type.elementBits() < 32))
    return std::nullopt;
  if (base == "powi" && code.function().isConstant(arguments[1]))
    return Values{integerPower(code, arguments[0], code.function()[arguments[1]].immediate)};
  if (base == "frexp" || base == "modf")
    return callWithTwoResults(code, base, call);
  if (base == "sincos")
    return Values{callMath(code, "sin", type, arguments), callMath(code, "cos", type, arguments)};
  return Values{callMath(code, base, type, arguments)};
}

constexpr IntrinsicFamily mathFamilies[] = {
    {"llvm.sin", 1, 1, lowerMath},    {"llvm.cos", 1, 1, lowerMath},     {"llvm.sincos", 1, 2, lowerMath},
    {"llvm.tan", 1, 1, lowerMath},    {"llvm.asin", 1, 1, lowerMath},    {"llvm.acos", 1, 1, lowerMath},
    {"llvm.atan", 1, 1, lowerMath},   {"llvm.atan2", 2, 1, lowerMath},   {"llvm.sinh", 1, 1, lowerMath},
    {"llvm.cosh", 1, 1, lowerMath},   {"llvm.tanh", 1, 1, lowerMath},    {"llvm.exp", 1, 1, lowerMath},
    {"llvm.exp2", 1, 1, lowerMath},   {"llvm.exp10", 1, 1, lowerMath},   {"llvm.log", 1, 1, lowerMath},
    {"llvm.log2", 1, 1, lowerMath},   {"llvm.log10", 1, 1, lowerMath},   {"llvm.pow", 2, 1, lowerMath},
    {"llvm.powi", 2, 1, lowerMath},   {"llvm.ldexp", 2, 1, lowerMath},   {"llvm.frexp", 1, 2, lowerMath},
    {"llvm.modf", 1, 2, lowerMath},   {"llvm.lrint", 1, 1, lowerMath},   {"llvm.llrint", 1, 1, lowerMath},
    {"llvm.lround", 1, 1, lowerMath}, {"llvm.llround", 1, 1, lowerMath},
};

} // namespace

std::span<const IntrinsicFamily> mathIntrinsics() { return mathFamilies; }

bool takeRootInline(Lowering &code, Value call) {
  constexpr float almostNever = 1.0F / 2048;
  Function &function = code.function();
  const Value number = function.operand(call, 1);
  const Type type = code.typeOf(number);
  const auto isAvailable = [&](const Rule &rule) { return code.hasFeatures(rule.features); };
  if (!code.options.optimizes() || function.attributes.optimizesForSize ||
      function.attributes.hasStrictFloats || code.target.typeIndex(type) == noIndex ||
      std::ranges::none_of(code.target.rulesFor(RuleKind::Selection, Op::FSqrt, type), isAvailable))
    return false;
  const BlockId calling = function.addBlock(), done = function.addBlock();
  const Value root = code.add(Op::FSqrt, type, {number}), result = function.create(Op::Parameter, type);
  function[result].block = done;
  function[done].parameters = function.addValues({&result, 1});
  code.branch(code.compare(Op::FOrdered, root, root),
              {done, function.addValues({&root, 1}), 1 - almostNever, true},
              {calling, {}, almostNever, true});
  code.open(calling);
  const Value called = code.callLibrary(type == f64 ? "sqrt" : "sqrtf", type, {&number, 1});
  code.jump(done, {&called, 1});
  code.open(done);
  code.replaceResults(call, {&result, 1});
  return true;
}

} // namespace pleat

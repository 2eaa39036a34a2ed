// Scalar floating point that the target lacks, and everything else that ends in a call to libgcc or libm.
#include "legalize/legalizer.h"

#include "ir/evaluate.h"

#include <llvm/ADT/APFloat.h>

namespace pleat::legalize {
namespace {

/// In the order of libgcc's modes below.
enum Format : uint8_t { Half, Brain, Single, Double, Extended, Quad };
using Names = std::array<std::string_view, 6>;

#define BY_FORMAT(before, after)                                                                             \
  Names {                                                                                                    \
    before "hf" after, before "bf" after, before "sf" after, before "df" after, before "xf" after,           \
        before "tf" after                                                                                    \
  }
#define LIBM(name) Names{"", "", name "f", name, name "l", name "f128"}
#define BY_INTEGER(before, after)                                                                            \
  std::array<std::string_view, 3> { before "si" after, before "di" after, before "ti" after }

Format formatOf(Type type) {
  switch (type.elementBits()) {
  case 16: return type.kind() == Type::Kind::BrainFloat ? Brain : Half;
  case 32: return Single;
  case 64: return Double;
  case 80: return Extended;
  default: return Quad;
  }
}

unsigned precisionOf(Type type) { return llvm::APFloat::semanticsPrecision(floatSemanticsOf(type)); }

/// The narrowest integer that the library's conversions take, and its place in BY_INTEGER.
Type libraryInteger(unsigned bits) { return Type::integer(std::max(32U, std::bit_ceil(bits))); }
unsigned integerMode(Type type) { return std::countr_zero(type.bits() / 32); }

std::optional<Names> arithmeticNames(Op op) {
  switch (op) {
  case Op::FAdd: return BY_FORMAT("__add", "3");
  case Op::FSub: return BY_FORMAT("__sub", "3");
  case Op::FMul: return BY_FORMAT("__mul", "3");
  case Op::FDiv: return BY_FORMAT("__div", "3");
  case Op::FRem: return LIBM("fmod");
  case Op::FSqrt: return LIBM("sqrt");
  case Op::FusedMulAdd: return LIBM("fma");
  case Op::Floor: return LIBM("floor");
  case Op::Ceil: return LIBM("ceil");
  case Op::RoundToZero: return LIBM("trunc");
  case Op::Round: return LIBM("round");
  case Op::RoundEven: return LIBM("roundeven");
  case Op::Rint: return LIBM("rint");
  case Op::NearbyInt: return LIBM("nearbyint");
  default: return std::nullopt;
  }
}

} // namespace

Value Legalizer::lowerFloat(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  if (op == Op::Freeze)
    return fromPieces(type, {firstPiece(operand(node, 0)).apply(op)});
  if (const Value expansion = expandFloat(node))
    return expansion;
  Values operands = operandsOf(node);
  if (op == Op::FusedMulAdd && formatOf(type) == Brain)
    return fuseBrainFloats(node);
  // With more than twice the precision, rounding twice does no harm.
  Type wide = type.bits() != 16 ? workingFloatFor(type) : op == Op::FusedMulAdd ? f64 : f32;
  if (type.bits() != 16 && !wide.isNone() && !can_->supports(op, wide, wide))
    wide = {};
  if (!wide.isNone()) {
    for (Value &value : operands)
      value = term(value).convert(Op::FExtend, wide);
    return emitLike(node, wide, operands).convert(Op::FTruncate, type);
  }
  const auto names = arithmeticNames(op);
  if (!names)
    unsupported(node);
  return callLibrary((*names)[formatOf(type)], type, operands);
}

Value Legalizer::compareByLibrary(Value node) {
  const Op op = opOf(node);
  const Term left = operand(node, 0), right = operand(node, 1);
  if (const Type wide = left.width() == 16 ? f32 : workingFloatFor(left.type()); !wide.isNone()) {
    const Term wideLeft = left.convert(Op::FExtend, wide);
    return emitLike(node, i1, {wideLeft, right.convert(Op::FExtend, wide)});
  }
  if (isStrict()) {
    static constexpr Names signalling = BY_FORMAT("__le", "2");
    if (const Value result = compareStrictlyByLibrary(node, signalling[formatOf(left.type())]))
      return result;
  }
  // Each function's result compares with 0 as the operands do, and fails its own test for a NaN.
  static constexpr struct {
    Op comparison, test;
    Names names;
  } functions[] = {
      {Op::FOEq, Op::Eq, BY_FORMAT("__eq", "2")},  {Op::FOLt, Op::SLt, BY_FORMAT("__lt", "2")},
      {Op::FOLe, Op::SLe, BY_FORMAT("__le", "2")}, {Op::FOGt, Op::SGt, BY_FORMAT("__gt", "2")},
      {Op::FOGe, Op::SGe, BY_FORMAT("__ge", "2")}, {Op::FUnordered, Op::Ne, BY_FORMAT("__unord", "2")},
  };
  for (const auto &[comparison, test, names] : functions)
    if (op == comparison || op == invertedComparison(comparison))
      return callLibrary(names[formatOf(left.type())], i32, {left, right})
          .is(op == comparison ? test : *invertedComparison(test), 0);
  const Term unordered = left.is(Op::FUnordered, right);
  const Term equal = unordered | left.is(Op::FOEq, right);
  return op == Op::FUEq ? equal : ~equal;
}

Value Legalizer::changePrecision(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  static constexpr Names extensions[] = {BY_FORMAT("__extendhf", "2"), BY_FORMAT("__extendbf", "2"),
                                         BY_FORMAT("__extendsf", "2"), BY_FORMAT("__extenddf", "2"),
                                         BY_FORMAT("__extendxf", "2")};
  static constexpr Names truncations[] = {BY_FORMAT("__truncsf", "2"), BY_FORMAT("__truncdf", "2"),
                                          BY_FORMAT("__truncxf", "2"), BY_FORMAT("__trunctf", "2")};
  const Term source = operand(node, 0);
  const Type type = typeOf(node);
  const Format from = formatOf(source.type()), to = formatOf(type);
  if (!target_.machine().libraryConvertsHalves && (from == Half || to == Half))
    return from == Half ? extendHalf(source).convert(Op::FExtend, type) : truncateToHalf(source);
  if (to == Brain && !function_[node].is(Node::StrictFloat))
    return truncateToBrainFloat(source);
  if (const Value converted = convertByWorkingFloat(source, type))
    return converted;
  if (opOf(node) == Op::FTruncate)
    return callLibrary(truncations[from - Single][to], type, {source});
  if (from < Single && to > Single)
    return source.convert(Op::FExtend, f32).convert(Op::FExtend, type);
  if (from == Brain)
    return (extended(source.as(i16), AnyBits, i32) << 16).as(f32);
  return callLibrary(extensions[from][to], type, {source});
}

Term Legalizer::quietNaN(Type type) {
  return uniform(type, llvm::APFloat::getQNaN(floatSemanticsOf(type)).bitcastToAPInt());
}

Term Legalizer::powerOfTwo(Type type, int exponent) {
  const llvm::APFloat one(floatSemanticsOf(type), 1);
  return uniform(type, scalbn(one, exponent, llvm::RoundingMode::NearestTiesToEven).bitcastToAPInt());
}

Value Legalizer::floatToUnsignedBySigned(Term source, Type type) {
  const Term limit = powerOfTwo(source.type(), static_cast<int>(type.elementBits()) - 1);
  const Term small = source.convert(Op::FloatToSigned, type);
  const Term large = source.apply(Op::FSub, limit).convert(Op::FloatToSigned, type) ^ signBit(type);
  return source.is(Op::FOGe, limit).select(large, small);
}

Value Legalizer::floatToInteger(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  const Term source = operand(node, 0);
  const Type type = typeOf(node), from = source.type();
  const bool isSigned = opOf(node) == Op::FloatToSigned;
  if (const Type wide = from.bits() == 16 ? f32 : workingFloatFor(from); !wide.isNone())
    return emitLike(node, type, {source.convert(Op::FExtend, wide)});
  if (isStrict())
    if (const Value result = floatToIntegerStrictly(node))
      return result;
  for (const Type wider : can_->integers())
    for (const Op op : {Op::FloatToSigned, opOf(node)})
      if (wider.bits() > type.bits() && can_->supports(op, wider, from))
        return source.convert(op, wider).convert(Op::Truncate, type);
  if (!isSigned && can_->supports(Op::FloatToSigned, type, from))
    return floatToUnsignedBySigned(source, type);
  if (type.bits() > 2 * can_->widestInteger().bits())
    return floatToWideInteger(node);
  static constexpr Names names[2][3] = {
      {BY_FORMAT("__fixuns", "si"), BY_FORMAT("__fixuns", "di"), BY_FORMAT("__fixuns", "ti")},
      {BY_FORMAT("__fix", "si"), BY_FORMAT("__fix", "di"), BY_FORMAT("__fix", "ti")}};
  const Type passed = libraryInteger(type.bits());
  return callLibrary(names[isSigned][integerMode(passed)][formatOf(from)], passed, {source})
      .convert(Op::Truncate, type);
}

/// Shifts the significand to where the exponent says.
Value Legalizer::floatToWideInteger(Value node) {
  const Term source = operand(node, 0);
  const Type from = source.type(), wide = Type::integer(std::max(typeOf(node).bits(), from.bits()));
  const unsigned fraction = precisionOf(from) - 1,
                 stored = formatOf(from) == Extended ? fraction + 1 : fraction;
  const int bias = llvm::APFloat::semanticsMaxExponent(floatSemanticsOf(from));
  const Term bits = source.as(from.asInteger());
  const Term exponent = (resized(bits >> stored, AnyBits, i32) & (2 * bias + 1)) - bias;
  const Term significand = (resized(bits, AnyBits, wide) & lowBits(wide, fraction)) |
                           uniform(wide, llvm::APInt::getOneBitSet(wide.bits(), fraction));
  const Term up = exponent - fraction;
  const Term raised = significand << resized(up, ZeroBits, wide),
             lowered = significand >> resized(-up, ZeroBits, wide);
  const Term shifted = up.is(Op::SLt, 0).select(lowered, raised);
  const Term magnitude = exponent.is(Op::SLt, 0).select(constant(wide, 0), shifted);
  const Term sign = resized(bits.sign(), SignBits, wide);
  return ((magnitude ^ sign) - sign).convert(Op::Truncate, typeOf(node));
}

Value Legalizer::integerToFloat(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  const Term source = operand(node, 0);
  const Type type = typeOf(node), from = source.type();
  const bool isSigned = opOf(node) == Op::SignedToFloat;
  const Extension extension = isSigned ? SignBits : ZeroBits;
  if (formatOf(type) == Brain && from.bits() > precisionOf(f32)) {
    // What a float might round is folded into the last bit that is kept, so that only the second rounding
    // counts.
    const Term zeros = (isSigned ? source.apply(Op::Abs) : source).apply(Op::LeadingZeros);
    const Term spare =
        (constant(from, 1) << constant(from, from.bits() - 16).apply(Op::USubSaturate, zeros)) - 1;
    return emitLike(node, f32, {(source | ((source & spare) + spare)) & ~spare}).convert(Op::FTruncate, type);
  }
  if (type.bits() == 16)
    return emitLike(node, f32, {source}).convert(Op::FTruncate, type);
  if (const Type wide = workingFloatFor(type); !wide.isNone())
    return emitLike(node, wide, {source}).convert(Op::FTruncate, type);
  for (const Type wider : can_->integers())
    for (const Op op : {Op::SignedToFloat, opOf(node)})
      if (wider.bits() > from.bits() && can_->supports(op, type, wider))
        return extended(source, extension, wider).convert(op, type);
  if (!isSigned && can_->supports(Op::SignedToFloat, type, from)) {
    if (precisionOf(type) >= from.bits()) {
      const Term isLarge = source.is(Op::SLt, 0);
      const Term wrapped = source.convert(Op::SignedToFloat, type);
      const Term range = powerOfTwo(type, static_cast<int>(from.bits()));
      return isStrict() ? wrapped.apply(Op::FAdd, isLarge.select(range, constant(type, 0)))
                        : isLarge.select(wrapped.apply(Op::FAdd, range), wrapped);
    }
    // Both halves convert exactly, so only their sum rounds.
    if (const unsigned half = from.bits() / 2; precisionOf(type) >= half) {
      const Term high = (source >> half).convert(Op::SignedToFloat, type);
      const Term low = (source & lowBits(from, half)).convert(Op::SignedToFloat, type);
      return high.apply(Op::FMul, powerOfTwo(type, static_cast<int>(half))).apply(Op::FAdd, low);
    }
    // Halving keeps the lost bit, so that the one rounding goes the same way.
    const Term isLarge = source.is(Op::SLt, 0), lost = source & 1;
    const Term converted = isLarge.select((source >> 1) | lost, source).convert(Op::SignedToFloat, type);
    return isLarge.select(converted.apply(Op::FAdd, converted), converted);
  }
  if (from.bits() > 2 * can_->widestInteger().bits())
    return wideIntegerToFloat(node);
  static constexpr Names names[2][3] = {
      {BY_FORMAT("__floatunsi", ""), BY_FORMAT("__floatundi", ""), BY_FORMAT("__floatunti", "")},
      {BY_FORMAT("__floatsi", ""), BY_FORMAT("__floatdi", ""), BY_FORMAT("__floatti", "")}};
  const Type passed = libraryInteger(from.bits());
  return callLibrary(names[isSigned][integerMode(passed)][formatOf(type)], type,
                     {extended(source, extension, passed)});
}

/// Converts the leading bits, with the others folded into the last of them, and scales the result.
Value Legalizer::wideIntegerToFloat(Value node) {
  const Term source = operand(node, 0);
  const Type type = typeOf(node), from = source.type(),
             head = Type::integer(2 * can_->widestInteger().bits());
  if (precisionOf(type) + 3 > head.bits())
    unsupported(node);
  const bool isSigned = opOf(node) == Op::SignedToFloat;
  const Term magnitude = isSigned ? source.apply(Op::Abs) : source;
  const Term zeros = resized(magnitude.apply(Op::LeadingZeros), ZeroBits, i32);
  const Term dropped = constant(i32, from.bits() - head.bits() + 1).apply(Op::USubSaturate, zeros);
  const Term shift = resized(dropped, ZeroBits, from);
  const Term kept = magnitude >> shift;
  const Term sticky = extended((kept << shift).is(Op::Ne, magnitude), ZeroBits, head);
  // The sign comes before the rounding, whose direction may depend on it.
  const Term sign = isSigned ? resized(source.sign(), AnyBits, head) : constant(head, 0);
  const Term converted =
      (((resized(kept, AnyBits, head) | sticky) ^ sign) - sign).convert(Op::SignedToFloat, type);

  const bool hasIntegerBit = formatOf(type) == Extended;
  const int bias = llvm::APFloat::semanticsMaxExponent(floatSemanticsOf(type));
  const Term exponent = resized(dropped.apply(Op::UMin, bias), ZeroBits, type.asInteger());
  const Term scale =
      (exponent << (precisionOf(type) - !hasIntegerBit)) + powerOfTwo(type, 0).as(type.asInteger());
  return converted.apply(Op::FMul, scale.as(type));
}

Value Legalizer::integerByLibrary(Value node) {
  const Type type = typeOf(node);
  std::array<std::string_view, 3> names;
  switch (opOf(node)) {
  case Op::Mul: names = BY_INTEGER("__mul", "3"); break;
  case Op::SDiv: names = BY_INTEGER("__div", "3"); break;
  case Op::UDiv: names = BY_INTEGER("__udiv", "3"); break;
  case Op::SRem: names = BY_INTEGER("__mod", "3"); break;
  case Op::URem: names = BY_INTEGER("__umod", "3"); break;
  default: unsupported(node);
  }
  if (type != libraryInteger(type.bits()))
    unsupported(node);
  return callLibrary(names[integerMode(type)], type, operandsOf(node));
}

} // namespace pleat::legalize

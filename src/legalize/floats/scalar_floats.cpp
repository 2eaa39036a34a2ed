#include "legalize/floats/scalar_floats.h"

#include "ir/evaluate.h"
#include "legalize/arithmetic/expansions.h"
#include "legalize/calls/library_calls.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/floats/half_floats.h"
#include "legalize/floats/strict_floats.h"
#include "legalize/floats/working_floats.h"
#include "target/c_types.h"

#include <llvm/ADT/APFloat.h>

namespace pleat::legalize {
namespace {

/// The float formats, in the order in which the two macros below list a function's names.
enum Format : uint8_t { Half, Brain, Single, Double, Extended, Quad };
using Names = std::array<std::string_view, 6>;

#define BY_FORMAT(before, after)                                                                             \
  Names {                                                                                                    \
    before "hf" after, before "bf" after, before "sf" after, before "df" after, before "xf" after,           \
        before "tf" after                                                                                    \
  }
#define LIBM(name) Names{"", "", name "f", name, name "l", longDoubleIsQuad ? name "l" : name "f128"}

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

std::optional<Names> arithmeticNames(Op op, bool longDoubleIsQuad) {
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

/// For integers that are too wide for the library: converts the leading bits, with the others ORed into a
/// sticky bit, and scales the result.
Value wideIntegerToFloat(Legalizer &core, Value node) {
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node), from = source.type(),
             head = Type::integer(2 * core.can().widestInteger().bits());
  if (precisionOf(type) + 3 > head.bits())
    core.unsupported(node);
  const bool isSigned = core.opOf(node) == Op::SignedToFloat;
  const BoundValue magnitude = isSigned ? source.apply(Op::Abs) : source;
  const BoundValue zeros = resized(core, magnitude.apply(Op::LeadingZeros), ZeroBits, i32);
  const BoundValue dropped = core.constant(i32, from.bits() - head.bits() + 1).apply(Op::USubSaturate, zeros);
  const BoundValue shift = resized(core, dropped, ZeroBits, from);
  const BoundValue kept = magnitude >> shift;
  const BoundValue sticky = extended(core, (kept << shift).is(Op::Ne, magnitude), ZeroBits, head);
  // The sign is applied before the conversion, because a directed rounding mode depends on it.
  const BoundValue sign = isSigned ? resized(core, source.sign(), AnyBits, head) : core.constant(head, 0);
  const BoundValue converted =
      (((resized(core, kept, AnyBits, head) | sticky) ^ sign) - sign).convert(Op::SignedToFloat, type);

  const bool hasIntegerBit = formatOf(type) == Extended;
  const int bias = llvm::APFloat::semanticsMaxExponent(floatSemanticsOf(type));
  const BoundValue exponent = resized(core, dropped.apply(Op::UMin, bias), ZeroBits, type.asInteger());
  const BoundValue scale =
      (exponent << (precisionOf(type) - !hasIntegerBit)) + powerOfTwo(core, type, 0).as(type.asInteger());
  return converted.apply(Op::FMul, scale.as(type));
}

} // namespace

Value legalizeFloatArithmetic(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  if (op == Op::Freeze)
    return core.fromPieces(type, {core.firstPiece(core.operand(node, 0)).apply(op)});
  // A half that is in a register already is cheaper to widen than to compare.
  const bool picksInSingles = formatOf(type) == Half && core.can().isLegal(type) &&
                              isOneOf(op, {Op::FMinNum, Op::FMaxNum, Op::FMinimum, Op::FMaximum}) &&
                              core.can().supports(op, f32, f32);
  if (const Value expansion = picksInSingles ? Value() : expandFloat(core, node))
    return expansion;
  Values operands = core.operandsOf(node);
  if (op == Op::FusedMulAdd && formatOf(type) == Brain)
    return fuseBrainFloats(core, node);
  // Compute in a wider format. With more than twice the precision, rounding twice gives the same result as
  // rounding once.
  Type wide = type.bits() != 16 ? workingFloatFor(core, type) : op == Op::FusedMulAdd ? f64 : f32;
  if (type.bits() != 16 && !wide.isNone() && !core.can().supports(op, wide, wide))
    wide = {};
  if (!wide.isNone()) {
    for (Value &value : operands)
      value = widenedFloat(core, value, wide);
    return core.emitLike(node, wide, operands).convert(Op::FTruncate, type);
  }
  const auto names = arithmeticNames(op, core.target.machine().longDoubleIsQuad);
  if (!names)
    core.unsupported(node);
  return callLibrary(core, (*names)[formatOf(type)], type, operands);
}

Value compareByLibrary(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const BoundValue left = core.operand(node, 0), right = core.operand(node, 1);
  if (const Type wide = left.width() == 16 ? f32 : workingFloatFor(core, left.type()); !wide.isNone()) {
    const BoundValue wideLeft = left.convert(Op::FExtend, wide);
    return core.emitLike(node, i1, {wideLeft, widenedFloat(core, right, wide)});
  }
  if (core.isStrict()) {
    static constexpr Names signalling = BY_FORMAT("__le", "2");
    if (const Value result = compareStrictlyByLibrary(core, node, signalling[formatOf(left.type())]))
      return result;
  }
  // Each function returns an integer that compares with 0 as its operands compare with each other. If an
  // operand is a NaN, the integer fails the test.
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
      return callLibrary(core, names[formatOf(left.type())], cIntOf(core.target), {left, right})
          .is(op == comparison ? test : *invertedComparison(test), 0);
  const BoundValue unordered = left.is(Op::FUnordered, right);
  const BoundValue equal = unordered | left.is(Op::FOEq, right);
  return op == Op::FUEq ? equal : ~equal;
}

Value changePrecision(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  static constexpr Names extensions[] = {BY_FORMAT("__extendhf", "2"), BY_FORMAT("__extendbf", "2"),
                                         BY_FORMAT("__extendsf", "2"), BY_FORMAT("__extenddf", "2"),
                                         BY_FORMAT("__extendxf", "2")};
  static constexpr Names truncations[] = {BY_FORMAT("__truncsf", "2"), BY_FORMAT("__truncdf", "2"),
                                          BY_FORMAT("__truncxf", "2"), BY_FORMAT("__trunctf", "2")};
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node);
  const Format from = formatOf(source.type()), to = formatOf(type);
  if (!core.target.machine().libraryConvertsHalves && (from == Half || to == Half))
    return from == Half ? extendHalfFloat(core, source).convert(Op::FExtend, type)
                        : truncateToHalfFloat(core, source);
  if (to == Brain && !core.function[node].is(Node::StrictFloat))
    return truncateToBrainFloat(core, source);
  if (const Value converted = convertByWorkingFloat(core, source, type))
    return converted;
  if (core.opOf(node) == Op::FTruncate)
    return callLibrary(core, truncations[from - Single][to], type, {source});
  if (from < Single && to > Single)
    return source.convert(Op::FExtend, f32).convert(Op::FExtend, type);
  if (from == Brain) {
    // The product is exact. It only makes a signalling NaN quiet, and raises invalid for it.
    const BoundValue single = (extended(core, source.as(i16), AnyBits, i32) << 16).as(f32);
    return core.function[node].is(Node::StrictFloat) ? single.apply(Op::FMul, powerOfTwo(core, f32, 0))
                                                     : single;
  }
  return callLibrary(core, extensions[from][to], type, {source});
}

Value floatToUnsignedBySigned(Legalizer &core, BoundValue source, Type type) {
  const BoundValue limit = powerOfTwo(core, source.type(), static_cast<int>(type.elementBits()) - 1);
  const BoundValue small = source.convert(Op::FloatToSigned, type);
  const BoundValue large =
      source.apply(Op::FSub, limit).convert(Op::FloatToSigned, type) ^ signBit(core, type);
  return source.is(Op::FOGe, limit).select(large, small);
}

Value floatToInteger(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node), from = source.type();
  const bool isSigned = core.opOf(node) == Op::FloatToSigned;
  if (const Type wide = from.bits() == 16 ? f32 : workingFloatFor(core, from); !wide.isNone())
    return core.emitLike(node, type, {source.convert(Op::FExtend, wide)});
  if (core.isStrict())
    if (const Value result = floatToIntegerStrictly(core, node))
      return result;
  for (const Type wider : core.can().integers())
    for (const Op op : {Op::FloatToSigned, core.opOf(node)})
      if (wider.bits() > type.bits() && core.can().supports(op, wider, from))
        return source.convert(op, wider).convert(Op::Truncate, type);
  if (!isSigned && core.can().supports(Op::FloatToSigned, type, from))
    return floatToUnsignedBySigned(core, source, type);
  if (type.bits() > 2 * core.can().widestInteger().bits())
    return floatToWideInteger(core, node);
  static constexpr Names names[2][3] = {
      {BY_FORMAT("__fixuns", "si"), BY_FORMAT("__fixuns", "di"), BY_FORMAT("__fixuns", "ti")},
      {BY_FORMAT("__fix", "si"), BY_FORMAT("__fix", "di"), BY_FORMAT("__fix", "ti")}};
  const Type passed = libraryInteger(type.bits());
  return callLibrary(core, names[isSigned][integerMode(passed)][formatOf(from)], passed, {source})
      .convert(Op::Truncate, type);
}

Value floatToWideInteger(Legalizer &core, Value node) {
  const BoundValue source = core.operand(node, 0);
  const Type from = source.type(), wide = Type::integer(std::max(core.typeOf(node).bits(), from.bits()));
  const unsigned fraction = precisionOf(from) - 1,
                 stored = formatOf(from) == Extended ? fraction + 1 : fraction;
  const int bias = llvm::APFloat::semanticsMaxExponent(floatSemanticsOf(from));
  const BoundValue bits = source.as(from.asInteger());
  const BoundValue exponent = (resized(core, bits >> stored, AnyBits, i32) & (2 * bias + 1)) - bias;
  const BoundValue significand = (resized(core, bits, AnyBits, wide) & lowBits(core, wide, fraction)) |
                                 uniform(core, wide, llvm::APInt::getOneBitSet(wide.bits(), fraction));
  const BoundValue up = exponent - fraction;
  const BoundValue raised = significand << resized(core, up, ZeroBits, wide),
                   lowered = significand >> resized(core, -up, ZeroBits, wide);
  const BoundValue shifted = up.is(Op::SLt, 0).select(lowered, raised);
  const BoundValue magnitude = exponent.is(Op::SLt, 0).select(core.constant(wide, 0), shifted);
  const BoundValue sign = resized(core, bits.sign(), SignBits, wide);
  return ((magnitude ^ sign) - sign).convert(Op::Truncate, core.typeOf(node));
}

Value integerToFloat(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node), from = source.type();
  const bool isSigned = core.opOf(node) == Op::SignedToFloat;
  const Extension extension = isSigned ? SignBits : ZeroBits;
  if (formatOf(type) == Brain && from.bits() > precisionOf(f32)) {
    // Going through f32 would round twice. So the bits that f32 might drop are ORed into a sticky bit, which
    // makes the first conversion exact.
    const BoundValue zeros = (isSigned ? source.apply(Op::Abs) : source).apply(Op::LeadingZeros);
    const BoundValue spare =
        (core.constant(from, 1) << core.constant(from, from.bits() - 16).apply(Op::USubSaturate, zeros)) - 1;
    return core.emitLike(node, f32, {(source | ((source & spare) + spare)) & ~spare})
        .convert(Op::FTruncate, type);
  }
  if (type.bits() == 16)
    return core.emitLike(node, f32, {source}).convert(Op::FTruncate, type);
  if (const Type wide = workingFloatFor(core, type); !wide.isNone())
    return core.emitLike(node, wide, {source}).convert(Op::FTruncate, type);
  for (const Type wider : core.can().integers())
    for (const Op op : {Op::SignedToFloat, core.opOf(node)})
      if (wider.bits() > from.bits() && core.can().supports(op, type, wider))
        return extended(core, source, extension, wider).convert(op, type);
  if (!isSigned && core.can().supports(Op::SignedToFloat, type, from)) {
    if (precisionOf(type) >= from.bits()) {
      const BoundValue isLarge = source.is(Op::SLt, 0);
      const BoundValue wrapped = source.convert(Op::SignedToFloat, type);
      const BoundValue range = powerOfTwo(core, type, static_cast<int>(from.bits()));
      return core.isStrict() ? wrapped.apply(Op::FAdd, isLarge.select(range, core.constant(type, 0)))
                             : isLarge.select(wrapped.apply(Op::FAdd, range), wrapped);
    }
    // Both halves convert exactly, so only their sum rounds.
    if (const unsigned half = from.bits() / 2; precisionOf(type) >= half) {
      const BoundValue high = (source >> half).convert(Op::SignedToFloat, type);
      const BoundValue low = (source & lowBits(core, from, half)).convert(Op::SignedToFloat, type);
      return high.apply(Op::FMul, powerOfTwo(core, type, static_cast<int>(half))).apply(Op::FAdd, low);
    }
    // Convert half the number and double the result. The bit that is shifted out stays as a sticky bit, so
    // the rounding is the same.
    const BoundValue isLarge = source.is(Op::SLt, 0), lost = source & 1;
    const BoundValue converted =
        isLarge.select((source >> 1) | lost, source).convert(Op::SignedToFloat, type);
    return isLarge.select(converted.apply(Op::FAdd, converted), converted);
  }
  if (from.bits() > 2 * core.can().widestInteger().bits())
    return wideIntegerToFloat(core, node);
  static constexpr Names names[2][3] = {
      {BY_FORMAT("__floatunsi", ""), BY_FORMAT("__floatundi", ""), BY_FORMAT("__floatunti", "")},
      {BY_FORMAT("__floatsi", ""), BY_FORMAT("__floatdi", ""), BY_FORMAT("__floatti", "")}};
  const Type passed = libraryInteger(from.bits());
  return callLibrary(core, names[isSigned][integerMode(passed)][formatOf(type)], type,
                     {extended(core, source, extension, passed)});
}

} // namespace pleat::legalize

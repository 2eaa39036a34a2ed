// Conversions of 16-bit floats where neither an instruction nor the library has them. The rounding and the
// exceptions are those of wider arithmetic, so they are right in every mode.
#include "ir/evaluate.h"
#include "legalize/legalizer.h"

namespace pleat::legalize {
namespace {

constexpr int halfFraction = 10, halfBias = 15, singleFraction = 23, singleBias = 127, doubleFraction = 52,
              doubleBias = 1023;
constexpr int64_t halfSign = 0x8000, halfInfinity = 0x7c00, singleInfinity = 0x7f800000;

} // namespace

Term Legalizer::extendHalf(Term source) {
  const Term bits = extended(source.as(i16), ZeroBits, i32), magnitude = bits & (halfSign - 1);
  const Term exponent =
      magnitude.is(Op::UGe, halfInfinity).select(constant(i32, singleInfinity), constant(i32, 0));
  const Term unsignedBits = (magnitude << (singleFraction - halfFraction)) | exponent;
  const Term moved = unsignedBits | ((bits & halfSign) << 16);
  return moved.as(f32).apply(Op::FMul, powerOfTwo(f32, singleBias - halfBias));
}

Term Legalizer::truncateToHalf(Term source) {
  if (source.width() > 64) {
    // What a double has no room for is folded into its last bit, so that only the second rounding counts.
    const Term bits = source.as(source.type().asInteger());
    const Term spare = lowBits(
        bits.type(), llvm::APFloat::semanticsPrecision(floatSemanticsOf(source.type())) - doubleFraction - 1);
    const Term sticky = (bits & spare) + spare;
    source = ((bits | sticky) & ~spare).as(source.type());
  }
  const Term number = source.convert(source.width() > 64 ? Op::FTruncate : Op::FExtend, f64);
  const Term bits = number.as(i64), sign = bits & signBit(i64);
  const auto magnitudeOf = [&](Term value) { return value.as(i64) & lowBits(i64, 63); };

  // Adding a number whose last place is the result's rounds to the precision of a half.
  const Term exponent = (magnitudeOf(number) >> doubleFraction)
                            .apply(Op::SMax, doubleBias - halfBias)
                            .apply(Op::SMin, doubleBias + halfBias + 1);
  const Term addend = (((exponent + (doubleFraction - halfFraction)) << doubleFraction) | sign).as(f64);
  const Term rounded = number.apply(Op::FAdd, addend).apply(Op::FSub, addend);

  // At the ends of a double's range, it overflows and underflows where a half does.
  const Term isTiny = magnitudeOf(rounded).is(Op::SLt, powerOfTwo(f64, 1 - halfBias).as(i64));
  const Term high = magnitudeOf(rounded.apply(Op::FMul, powerOfTwo(f64, doubleBias - halfBias)));
  const Term normal =
      (high >> (doubleFraction - halfFraction)) - (2 * (doubleBias - halfBias) << halfFraction);
  const Term denormal = magnitudeOf(
      isTiny.select(number, constant(f64, 0))
          .apply(Op::FMul, powerOfTwo(f64, halfBias + halfFraction - doubleBias - doubleFraction)));
  const Term magnitude = isTiny.select(denormal, normal);
  return resized(magnitude | (sign >> 48), AnyBits, i16).as(Type::floating(16));
}

} // namespace pleat::legalize

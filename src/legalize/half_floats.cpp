// Conversions of 16-bit floats that no register class holds: by instructions that take their bits, or else by
// arithmetic if the library lacks them. Then the rounding and the exceptions are those of wider floats, so
// they are right in every mode.
#include "ir/evaluate.h"
#include "legalize/legalizer.h"

namespace pleat::legalize {
namespace {

constexpr int halfFraction = 10, halfBias = 15, singleFraction = 23, singleBias = 127, doubleFraction = 52,
              doubleBias = 1023;
constexpr int64_t halfSign = 0x8000, halfInfinity = 0x7c00, singleInfinity = 0x7f800000;
/// A description lists under these names the conversions between vectors of floats and the bits of halves.
constexpr std::string_view fromHalvesIntrinsic = "fromhalves", toHalvesIntrinsic = "tohalves";

} // namespace

/// For an FExtend or an FTruncate. No value unless it is between halves and floats, and an instruction helps.
Value Legalizer::convertHalvesInLanes(Value node) {
  const Term source = operand(node, 0);
  const Type type = typeOf(node), half = Type::floating(16);
  const bool extends = opOf(node) == Op::FExtend;
  if ((extends ? source.type() : type).element() != half || (!extends && source.type().element() != f32) ||
      function_[node].is(Node::StrictFloat))
    return {};
  const TargetIntrinsic *best = nullptr;
  Type from, to;
  unsigned count = 0;
  for (const TargetIntrinsic &way :
       std::ranges::equal_range(target_.intrinsics, extends ? fromHalvesIntrinsic : toHalvesIntrinsic, {},
                                [&](const TargetIntrinsic &each) { return target_.text(each.name); })) {
    const Rule &rule = target_.rules[way.rule];
    const auto pattern = rule.pattern.of(target_.patterns);
    const unsigned lanes = std::min(pattern[0].type.lanes(), pattern[1].type.lanes());
    const bool isBetter = count < type.lanes() ? lanes > count : lanes >= type.lanes() && lanes < count;
    if ((rule.features & ~can_->features()) == 0 && can_->isLegal(pattern[0].type) &&
        can_->isLegal(pattern[1].type) && isBetter)
      std::tie(best, to, from, count) = std::tuple(&way, pattern[0].type, pattern[1].type, lanes);
  }
  if (!best)
    return {};
  const Term whole = extends ? source.as(source.type().asInteger()) : source;
  Lanes results;
  for (unsigned first = 0; first < type.lanes(); first += count) {
    const unsigned taken = std::min(count, type.lanes() - first);
    Lanes inputs(from.lanes());
    for (unsigned lane = 0; lane < taken; ++lane)
      inputs[lane] = {whole, first + lane};
    const Value input = gather(from, std::move(inputs));
    const Value converted =
        builder_.place(create(Op::Intrinsic, to, {&input, 1}, best - target_.intrinsics.data()));
    for (unsigned lane = 0; lane < taken; ++lane)
      results.push_back({converted, lane});
  }
  const Term result = gather(type.withElement(to.element()), std::move(results));
  return extends ? result.convert(Op::FExtend, type) : result.as(type);
}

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

/// Rounds to nearest. libgcc has had functions for this only since version 13.
Term Legalizer::truncateToBrainFloat(Term source) {
  const Term single = source.convert(Op::FTruncate, f32);
  Term bits = single.as(i32);
  if (source.type() != f32) {
    // An inexact float is made odd, so that only the second rounding counts.
    const Term wanted = source.apply(Op::FAbs),
               got = single.convert(Op::FExtend, source.type()).apply(Op::FAbs);
    const Term isAbove = extended(got.is(Op::FOGt, wanted), ZeroBits, i32);
    bits = (bits - isAbove) | extended(got.is(Op::FONe, wanted), ZeroBits, i32);
  }
  constexpr int64_t quietBit = 1 << (singleFraction - 1);
  const Term rounded = bits + ((bits >> 16) & 1) + 0x7fff, quieted = bits | quietBit;
  const Term isNaN = (bits & INT32_MAX).is(Op::SGt, singleInfinity);
  return resized(isNaN.select(quieted, rounded) >> 16, AnyBits, i16).as(Type(Type::Kind::BrainFloat, 16));
}

/// The product is exact as a double. So is the sum, once an addend that is too small to do more than break a
/// tie has been raised to one that is still too small for that.
Term Legalizer::fuseBrainFloats(Value node) {
  constexpr int64_t negligible = int64_t{30} << doubleFraction;
  const Term left = operand(node, 0).convert(Op::FExtend, f64),
             right = operand(node, 1).convert(Op::FExtend, f64);
  const Term addend = operand(node, 2).convert(Op::FExtend, f64).as(i64),
             product = left.apply(Op::FMul, right);
  const Term magnitude = addend & INT64_MAX,
             least = (product.as(i64) & INT64_MAX).apply(Op::USubSaturate, negligible);
  const Term raised = magnitude.apply(Op::UMax, least) | (addend & signBit(i64));
  const Term sum = product.apply(Op::FAdd, magnitude.is(Op::Eq, 0).select(addend, raised).as(f64));
  return sum.convert(Op::FTruncate, typeOf(node));
}

} // namespace pleat::legalize

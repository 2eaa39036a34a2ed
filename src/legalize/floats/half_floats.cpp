#include "legalize/floats/half_floats.h"

#include "ir/evaluate.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/shuffles/shuffles.h"

namespace pleat::legalize {
namespace {

constexpr int halfFraction = 10, halfBias = 15, singleFraction = 23, singleBias = 127, doubleFraction = 52,
              doubleBias = 1023;
constexpr int64_t halfSign = 0x8000, halfInfinity = 0x7c00, singleInfinity = 0x7f800000;
/// A description lists under these names the conversions between vectors of floats and the bits of halves.
constexpr std::string_view fromHalvesIntrinsic = "fromhalves", toHalvesIntrinsic = "tohalves";

} // namespace

Value convertHalfFloatsInLanes(Legalizer &core, Value node) {
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node), half = Type::floating(16);
  const bool extends = core.opOf(node) == Op::FExtend;
  if ((extends ? source.type() : type).element() != half || (!extends && source.type().element() != f32) ||
      core.function[node].is(Node::StrictFloat))
    return {};
  const TargetIntrinsic *best = nullptr;
  Type from, to;
  unsigned count = 0;
  for (const TargetIntrinsic &way :
       std::ranges::equal_range(core.target.intrinsics, extends ? fromHalvesIntrinsic : toHalvesIntrinsic, {},
                                [&](const TargetIntrinsic &each) { return core.target.text(each.name); })) {
    const Rule &rule = core.target.rules[way.rule];
    const auto pattern = rule.pattern.of(core.target.patterns);
    const unsigned lanes = std::min(pattern[0].type.lanes(), pattern[1].type.lanes());
    const bool isBetter = count < type.lanes() ? lanes > count : lanes >= type.lanes() && lanes < count;
    if ((rule.features & ~core.can().features()) == 0 && core.can().isLegal(pattern[0].type) &&
        core.can().isLegal(pattern[1].type) && isBetter)
      std::tie(best, to, from, count) = std::tuple(&way, pattern[0].type, pattern[1].type, lanes);
  }
  if (!best)
    return {};
  const BoundValue whole = extends ? source.as(source.type().asInteger()) : source;
  Lanes results;
  for (unsigned first = 0; first < type.lanes(); first += count) {
    const unsigned taken = std::min(count, type.lanes() - first);
    Lanes inputs(from.lanes());
    for (unsigned lane = 0; lane < taken; ++lane)
      inputs[lane] = {whole, first + lane};
    const Value input = pickLanes(core, from, std::move(inputs));
    const Value converted =
        core.place(core.create(Op::Intrinsic, to, {&input, 1}, best - core.target.intrinsics.data()));
    for (unsigned lane = 0; lane < taken; ++lane)
      results.push_back({converted, lane});
  }
  const BoundValue result = pickLanes(core, type.withElement(to.element()), std::move(results));
  return extends ? result.convert(Op::FExtend, type) : result.as(type);
}

BoundValue extendHalfFloat(Legalizer &core, BoundValue source) {
  const BoundValue bits = extended(core, source.as(i16), ZeroBits, i32), magnitude = bits & (halfSign - 1);
  const BoundValue exponent =
      magnitude.is(Op::UGe, halfInfinity).select(core.constant(i32, singleInfinity), core.constant(i32, 0));
  const BoundValue unsignedBits = (magnitude << (singleFraction - halfFraction)) | exponent;
  const BoundValue moved = unsignedBits | ((bits & halfSign) << 16);
  return moved.as(f32).apply(Op::FMul, powerOfTwo(core, f32, singleBias - halfBias));
}

BoundValue truncateToHalfFloat(Legalizer &core, BoundValue source) {
  if (source.width() > 64) {
    // The bits that a double has no room for are ORed into a sticky bit, so that the conversion to double is
    // exact.
    const BoundValue bits = source.as(source.type().asInteger());
    const BoundValue spare =
        lowBits(core, bits.type(),
                llvm::APFloat::semanticsPrecision(floatSemanticsOf(source.type())) - doubleFraction - 1);
    const BoundValue sticky = (bits & spare) + spare;
    source = ((bits | sticky) & ~spare).as(source.type());
  }
  const BoundValue number = source.convert(source.width() > 64 ? Op::FTruncate : Op::FExtend, f64);
  const BoundValue bits = number.as(i64), sign = bits & signBit(core, i64);
  const auto magnitudeOf = [&](BoundValue value) { return value.as(i64) & lowBits(core, i64, 63); };

  // Adding and subtracting a number whose unit in the last place is the result's rounds to the precision of a
  // half.
  const BoundValue exponent = (magnitudeOf(number) >> doubleFraction)
                                  .apply(Op::SMax, doubleBias - halfBias)
                                  .apply(Op::SMin, doubleBias + halfBias + 1);
  const BoundValue addend = (((exponent + (doubleFraction - halfFraction)) << doubleFraction) | sign).as(f64);
  const BoundValue rounded = number.apply(Op::FAdd, addend).apply(Op::FSub, addend);

  // Scaled to the ends of a double's range, the number overflows and underflows exactly where a half would.
  const BoundValue isTiny = magnitudeOf(rounded).is(Op::SLt, powerOfTwo(core, f64, 1 - halfBias).as(i64));
  const BoundValue high = magnitudeOf(rounded.apply(Op::FMul, powerOfTwo(core, f64, doubleBias - halfBias)));
  const BoundValue normal =
      (high >> (doubleFraction - halfFraction)) - (2 * (doubleBias - halfBias) << halfFraction);
  const BoundValue denormal = magnitudeOf(
      isTiny.select(number, core.constant(f64, 0))
          .apply(Op::FMul, powerOfTwo(core, f64, halfBias + halfFraction - doubleBias - doubleFraction)));
  const BoundValue magnitude = isTiny.select(denormal, normal);
  return resized(core, magnitude | (sign >> 48), AnyBits, i16).as(Type::floating(16));
}

BoundValue truncateToBrainFloat(Legalizer &core, BoundValue source) {
  const BoundValue single = source.convert(Op::FTruncate, f32);
  BoundValue bits = single.as(i32);
  if (source.type() != f32) {
    // Round to odd on the way to f32, so that the second rounding gives what a single one would.
    const BoundValue wanted = source.apply(Op::FAbs),
                     got = single.convert(Op::FExtend, source.type()).apply(Op::FAbs);
    const BoundValue isAbove = extended(core, got.is(Op::FOGt, wanted), ZeroBits, i32);
    bits = (bits - isAbove) | extended(core, got.is(Op::FONe, wanted), ZeroBits, i32);
  }
  constexpr int64_t quietBit = 1 << (singleFraction - 1);
  const BoundValue rounded = bits + ((bits >> 16) & 1) + 0x7fff, quieted = bits | quietBit;
  const BoundValue isNaN = (bits & INT32_MAX).is(Op::SGt, singleInfinity);
  return resized(core, isNaN.select(quieted, rounded) >> 16, AnyBits, i16)
      .as(Type(Type::Kind::BrainFloat, 16));
}

BoundValue fuseBrainFloats(Legalizer &core, Value node) {
  constexpr int64_t negligible = int64_t{30} << doubleFraction;
  const BoundValue left = core.operand(node, 0).convert(Op::FExtend, f64),
                   right = core.operand(node, 1).convert(Op::FExtend, f64);
  const BoundValue addend = core.operand(node, 2).convert(Op::FExtend, f64).as(i64),
                   product = left.apply(Op::FMul, right);
  const BoundValue magnitude = addend & INT64_MAX,
                   least = (product.as(i64) & INT64_MAX).apply(Op::USubSaturate, negligible);
  const BoundValue raised = magnitude.apply(Op::UMax, least) | (addend & signBit(core, i64));
  const BoundValue sum = product.apply(Op::FAdd, magnitude.is(Op::Eq, 0).select(addend, raised).as(f64));
  return sum.convert(Op::FTruncate, core.typeOf(node));
}

} // namespace pleat::legalize

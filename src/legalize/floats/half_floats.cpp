#include "legalize/floats/half_floats.h"

#include "ir/evaluate.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/floats/working_floats.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/vectors/conversions.h"

namespace pleat::legalize {
namespace {

constexpr int halfFraction = 10, halfBias = 15, singleFraction = 23, singleBias = 127, doubleFraction = 52,
              doubleBias = 1023;
constexpr int64_t halfSign = 0x8000, halfInfinity = 0x7c00, singleInfinity = 0x7f800000;

/// The types of one instruction that converts the lanes which both have.
struct LaneConversion {
  Type from, to;

  unsigned lanes() const { return std::min(from.lanes(), to.lanes()); }
};

/// The shortest FloatFromBits or FloatToBits between vectors of these elements that converts so many lanes,
/// or else the longest.
std::optional<LaneConversion> findLaneConversion(Legalizer &core, Op op, Type from, Type to, unsigned lanes) {
  std::optional<LaneConversion> best;
  const auto next = [&](Type vector) {
    return core.can().vectorOfAtLeast(vector.element(), vector.lanes() + 1);
  };
  for (Type source = next(from); !source.isNone(); source = next(source))
    for (Type result = next(to); !result.isNone(); result = next(result))
      if (const LaneConversion candidate{source, result};
          core.can().supports(op, result, source) &&
          (!best || (best->lanes() < lanes && candidate.lanes() > best->lanes())))
        best = candidate;
  return best;
}

bool isHeldVectorOfHalves(Legalizer &core, Type type) {
  return type.isVector() && type.isFloat() && type.elementBits() == 16 &&
         core.can().hasVectorsOf(type.element()) && core.can().hasVectorsOf(f32);
}

} // namespace

Value computeInSingles(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node), halves = core.operand(node, 0).type(),
             singles = halves.withElement(f32);
  const bool compares = isFloatComparison(op);
  if (!isHeldVectorOfHalves(core, halves) || !usesFloatEnvironment(op) ||
      isOneOf(op, {Op::FusedMulAdd, Op::FMulAdd}) ||
      (compares ? core.can().supports(Op::FOEq, type, halves)
                : !core.can().supports(op, core.can().vectorOfAtLeast(f32, 2))))
    return {};
  Values operands = core.operandsOf(node);
  for (Value &value : operands)
    value = widenedFloat(core, value, singles);
  return compares ? resizeMask(core, core.emitLike(node, singles.asInteger(), operands), type)
                  : core.emitLike(node, singles, operands).convert(Op::FTruncate, type);
}

Value convertBySingles(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const BoundValue source = core.operand(node, 0);
  const bool givesHalves = isOneOf(op, {Op::FTruncate, Op::SignedToFloat, Op::UnsignedToFloat});
  const Type type = core.typeOf(node), halves = givesHalves ? type : source.type(),
             other = givesHalves ? source.type() : type, singles = type.withElement(f32);
  if (!isHeldVectorOfHalves(core, halves) || core.function[node].is(Node::StrictFloat))
    return {};
  const bool isBrain = halves.kind() == Type::Kind::BrainFloat;
  if (op == Op::FTruncate)
    return isBrain && other.elementBits() <= 64 ? truncateToBrainFloat(core, source) : Value();
  if (type == singles)
    return isBrain
               ? (extended(core, source.as(halves.asInteger()), ZeroBits, singles.asInteger()) << 16).as(type)
               : Value();
  if (const Type legal = core.can().vectorOfAtLeast(halves.element(), 2);
      other.elementBits() <= 16 && core.can().supports(Op::SignedToFloat, legal, legal.asInteger()))
    return {};
  if (!givesHalves)
    return source.convert(Op::FExtend, singles).convert(op, type);
  // An integer that f32 would round is beyond the range of f16, but not of bf16.
  return !isBrain || other.elementBits() <= 16 ? source.convert(op, singles).convert(Op::FTruncate, type)
                                               : Value();
}

Value convertHalfFloatsInLanes(Legalizer &core, Value node) {
  const BoundValue source = core.operand(node, 0);
  const Type type = core.typeOf(node), half = Type::floating(16);
  const bool extends = core.opOf(node) == Op::FExtend;
  if ((extends ? source.type() : type).element() != half || (!extends && source.type().element() != f32) ||
      core.function[node].is(Node::StrictFloat))
    return {};
  const Op op = extends ? Op::FloatFromBits : Op::FloatToBits;
  const auto conversion =
      findLaneConversion(core, op, extends ? i16 : f32, extends ? f32 : i16, type.lanes());
  if (!conversion)
    return {};
  const auto [from, to] = *conversion;
  const unsigned count = conversion->lanes();
  const BoundValue whole = extends ? source.as(source.type().asInteger()) : source;
  Lanes results;
  for (unsigned first = 0; first < type.lanes(); first += count) {
    const unsigned taken = std::min(count, type.lanes() - first);
    Lanes inputs(from.lanes());
    for (unsigned lane = 0; lane < taken; ++lane)
      inputs[lane] = {whole, first + lane};
    const Value converted = pickLanes(core, from, std::move(inputs)).convert(op, to);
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
  const Type singles = source.type().withElement(f32), words = singles.asInteger();
  const BoundValue single = source.convert(Op::FTruncate, singles);
  BoundValue bits = single.as(words);
  if (source.type() != singles) {
    // Round to odd on the way to f32, so that the second rounding gives what a single one would.
    const BoundValue wanted = source.apply(Op::FAbs),
                     got = single.convert(Op::FExtend, source.type()).apply(Op::FAbs);
    const BoundValue isAbove = extended(core, got.is(Op::FOGt, wanted), ZeroBits, words);
    bits = (bits - isAbove) | extended(core, got.is(Op::FONe, wanted), ZeroBits, words);
  }
  constexpr int64_t quietBit = 1 << (singleFraction - 1);
  const BoundValue rounded = bits + ((bits >> 16) & 1) + 0x7fff, quieted = bits | quietBit;
  const BoundValue isNaN = (bits & INT32_MAX).is(Op::SGt, singleInfinity);
  return resized(core, isNaN.select(quieted, rounded) >> 16, AnyBits, words.withElement(i16))
      .as(words.withElement(Type(Type::Kind::BrainFloat, 16)));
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

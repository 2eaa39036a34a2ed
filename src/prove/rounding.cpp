#include "prove/rounding.h"

#include "prove/float_bits.h"

namespace pleat::prove {
namespace {

using llvm::APFloat;
using enum llvm::RoundingMode;

/// Enough for the sum of any two exponents.
constexpr unsigned exponentBits = 18;

/// A result before it is rounded. The lowest bit of the significand may stand for more bits below it.
struct Unrounded {
  Term sign;
  Term exponent; ///< That of the significand's top bit, which need not be set.
  Term significand;
  Term isInfinite, isNaN;
  Term isInvalid;
};

Unrounded unpack(Type type, Term bits) {
  const FloatBits number(type, bits);
  const Term biased = number.exponent(), isNormal = biased.any();
  const Term stored = (biased | (~isNormal).zext(biased.width())).zext(exponentBits);
  return {number.sign(),
          stored - stored.number(APFloat::semanticsMaxExponent(floatSemanticsOf(type))),
          concat({number.fraction(), isNormal}),
          biased.eq(-1) & ~number.isNaN(),
          number.isNaN(),
          number.isSignaling()};
}

Unrounded fromInteger(Term bits, bool isSigned) {
  const Term never = bits.terms().truth(false), sign = isSigned ? bits.sign() : never;
  return {sign, bits.terms().constant(exponentBits, bits.width() - 1), sign.choose(-bits, bits), never, never,
          never};
}

Term withZerosBelow(Term bits, unsigned count) { return concat({bits.terms().constant(count, 0), bits}); }

/// The lowest bit is set if any that is shifted out was.
Term shiftRightSticky(Term bits, Term count) {
  const unsigned width = bits.width(), stages = llvm::Log2_32_Ceil(width);
  const auto shiftedBy = [&](unsigned distance) {
    return bits.shift(TermKind::LShr, bits.number(distance)) | bits.zext(distance).any().zext(width);
  };
  for (unsigned stage = 0; stage < stages; ++stage)
    bits = count.bit(stage).choose(shiftedBy(1U << stage), bits);
  return count.extract(count.width() - stages, stages).any().choose(shiftedBy(width), bits);
}

Unrounded add(const Unrounded &a, const Unrounded &b, Term rounding) {
  constexpr unsigned guardBits = 3;
  const Term swaps =
      a.exponent.slt(b.exponent) | (a.exponent.eq(b.exponent) & a.significand.ult(b.significand));
  const auto widened = [&](Term bits) {
    return withZerosBelow(bits, guardBits).zext(bits.width() + guardBits + 1);
  };
  const Term exponent = swaps.choose(b.exponent, a.exponent), differ = a.sign ^ b.sign;
  const Term large = widened(swaps.choose(b.significand, a.significand));
  const Term small = shiftRightSticky(widened(swaps.choose(a.significand, b.significand)),
                                      exponent - swaps.choose(a.exponent, b.exponent));
  const Term sum = differ.choose(large - small, large + small);
  const Term isUndefined = a.isInfinite & b.isInfinite & differ;
  return {(differ & sum.eq(0))
              .choose(rounding.eq(static_cast<int64_t>(TowardNegative)), swaps.choose(b.sign, a.sign)),
          exponent + exponent.number(1),
          sum,
          a.isInfinite | b.isInfinite,
          a.isNaN | b.isNaN | isUndefined,
          a.isInvalid | b.isInvalid | isUndefined};
}

Unrounded multiply(const Unrounded &a, const Unrounded &b) {
  const unsigned width = 2 * a.significand.width();
  const Term isUndefined =
      ((a.isInfinite & b.significand.eq(0)) | (b.isInfinite & a.significand.eq(0))) & ~a.isNaN & ~b.isNaN;
  return {a.sign ^ b.sign,
          a.exponent + b.exponent + a.exponent.number(1),
          a.significand.zext(width) * b.significand.zext(width),
          a.isInfinite | b.isInfinite,
          a.isNaN | b.isNaN | isUndefined,
          a.isInvalid | b.isInvalid | isUndefined};
}

/// Shifts the significand up until its top bit is set, and cuts it to `width` bits with a sticky one lowest.
void normalize(Unrounded &number, unsigned width) {
  Term &bits = number.significand;
  const unsigned given = bits.width();
  TermList zeros;
  for (unsigned step = std::bit_floor(given - 1); step > 0; step /= 2) {
    const Term isClear = bits.extract(step, given - step).eq(0);
    bits = isClear.choose(withZerosBelow(bits.zext(given - step), step), bits);
    zeros.insert(zeros.begin(), isClear);
  }
  if (!zeros.empty())
    number.exponent = number.exponent - concat(zeros).zext(exponentBits);
  bits = given < width
             ? withZerosBelow(bits, width - given)
             : concat({bits.zext(given - width + 1).any(), bits.extract(width - 1, given - width + 1)});
}

/// The result's bits for a Rounded, or its flags for a Raised.
Term round(Unrounded number, TermKind kind, Type type, Term rounding) {
  const llvm::fltSemantics &format = floatSemanticsOf(type);
  const unsigned precision = APFloat::semanticsPrecision(format);
  const Term isZero = number.significand.eq(0);
  normalize(number, precision + 2);
  const Term isNearest = rounding.eq(static_cast<int64_t>(NearestTiesToEven));
  const Term goesOut = number.sign.choose(rounding.eq(static_cast<int64_t>(TowardNegative)),
                                          rounding.eq(static_cast<int64_t>(TowardPositive)));
  const auto roundsUp = [&](Term bits) {
    return isNearest.choose(bits.bit(1) & (bits.bit(0) | bits.bit(2)), goesOut & bits.zext(2).any());
  };

  // IEEE 754 defines overflow and underflow by the result that an unbounded exponent would give.
  const Term exponent = number.exponent, least = exponent.number(APFloat::semanticsMinExponent(format));
  const Term carries = roundsUp(number.significand) & number.significand.extract(precision, 2).eq(-1);
  const Term unbounded = exponent + carries.zext(exponentBits);
  const Term overflows = ~isZero & exponent.number(APFloat::semanticsMaxExponent(format)).slt(unbounded);
  const Term isSubnormal = exponent.slt(least);
  const Term bits =
      isSubnormal.choose(shiftRightSticky(number.significand, least - exponent), number.significand);
  if (kind == TermKind::Raised) {
    const Term isFinite = ~number.isNaN & ~number.isInfinite,
               isInexact = isFinite & (bits.zext(2).any() | overflows);
    return flagIf(number.isInvalid, FloatEnvironment::Invalid) |
           flagIf(isInexact, FloatEnvironment::Inexact) |
           flagIf(isFinite & overflows, FloatEnvironment::Overflow) |
           flagIf(isInexact & unbounded.slt(least), FloatEnvironment::Underflow);
  }

  // A carry out of the fraction goes on into the exponent.
  const auto magnitudeOf = [&](const APFloat &value) {
    return FloatBits(type, rounding.terms().constant(value.bitcastToAPInt())).magnitude();
  };
  const Term infinity = magnitudeOf(APFloat::getInf(format));
  const unsigned width = infinity.width(), fractionBits = precision - 1;
  const Term biased = isSubnormal.choose(least.number(0), exponent - least + least.number(1));
  Term magnitude = concat({bits.extract(fractionBits, 2), biased}).zext(width) + roundsUp(bits).zext(width);
  magnitude = overflows.choose(
      (isNearest | goesOut).choose(infinity, magnitudeOf(APFloat::getLargest(format))), magnitude);
  magnitude = number.isInfinite.choose(infinity, isZero.choose(infinity.number(0), magnitude));
  const Term stored = magnitude.extract(width - fractionBits, fractionBits);
  if (width + 1 < type.bits())
    magnitude = concat({magnitude.zext(fractionBits), stored.any(), stored});
  return number.isNaN.choose(quietNaN(rounding.terms(), type), concat({magnitude, number.sign}));
}

} // namespace

TermList withConversionsOnBits(llvm::ArrayRef<Term> roots) {
  return substitute(roots, [](Term term, const TermList &operands) {
    const auto &[op, from, to] = term->floats;
    if (!has(op, OpInfo::ConvertsNumber))
      return Term();
    return round(from.isFloat() ? unpack(from, operands[1])
                                : fromInteger(operands[1], op == Op::SignedToFloat),
                 term->kind, to, operands[0]);
  });
}

TermList withArithmeticOnBits(llvm::ArrayRef<Term> roots) {
  return substitute(roots, [](Term term, const TermList &operands) {
    const auto &[op, from, to] = term->floats;
    if (op != Op::FAdd && op != Op::FMul)
      return Term();
    const Unrounded a = unpack(from, operands[1]), b = unpack(from, operands[2]);
    return round(op == Op::FAdd ? add(a, b, operands[0]) : multiply(a, b), term->kind, to, operands[0]);
  });
}

} // namespace pleat::prove

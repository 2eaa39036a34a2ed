#include "prove/float_bits.h"

namespace pleat::prove {
namespace {

Term compareFloats(Op op, const FloatBits &a, const FloatBits &b) {
  const Term areOrdered = ~a.isNaN() & ~b.isNaN();
  switch (op) {
  case Op::FOEq: return areOrdered & a.equals(b);
  case Op::FONe: return areOrdered & ~a.equals(b);
  case Op::FOLt: return areOrdered & a.isLess(b);
  case Op::FOGt: return areOrdered & b.isLess(a);
  case Op::FOLe: return areOrdered & ~b.isLess(a);
  case Op::FOGe: return areOrdered & ~a.isLess(b);
  case Op::FOrdered: return areOrdered;
  default: return ~compareFloats(*invertedComparison(op), a, b);
  }
}

/// The float that these bits are an extension of, or else themselves. It has the same value.
FloatBits unextended(Type type, Term bits) {
  const bool isExtension =
      bits.is(TermKind::Rounded) && bits->floats.op == Op::FExtend && bits->floats.to == type;
  return isExtension ? unextended(bits->floats.from, bits.operand(1)) : FloatBits(type, bits);
}

SymbolicLane anyNaNIf(Term isNaN, Term bits, Term defaultNaN) {
  return {bits, isNaN.choose(~defaultNaN, bits.number(0)), bits.terms().truth(false)};
}

SymbolicLane chooseExtreme(Op op, const FloatBits &a, const FloatBits &b, Term defaultNaN) {
  const bool wantsLess = op == Op::FMinNum || op == Op::FMinimum;
  const Term takesFirst = wantsLess ? a.isLess(b) : b.isLess(a), areZeros = a.isZero() & b.isZero();
  const Term extreme = takesFirst.choose(a.bits(), b.bits());
  if (op == Op::FMinimum || op == Op::FMaximum) {
    const Term isNaN = a.isNaN() | b.isNaN(), zero = wantsLess ? a.bits() | b.bits() : a.bits() & b.bits();
    return anyNaNIf(isNaN, isNaN.choose(defaultNaN, areZeros.choose(zero, extreme)), defaultNaN);
  }
  const Term isNaN = a.isNaN() & b.isNaN();
  const Term number = a.isNaN().choose(b.bits(), b.isNaN().choose(a.bits(), extreme));
  SymbolicLane lane = anyNaNIf(isNaN, isNaN.choose(defaultNaN, number), defaultNaN);
  lane.unspecified = (a.isSignaling() | b.isSignaling()).choose(~(defaultNaN & lane.bits), lane.unspecified);
  return choose(areZeros, {a.bits(), a.bits() ^ b.bits(), isNaN.number(0)}, lane);
}

} // namespace

FloatBits::FloatBits(Type element, Term bits)
    : bits_(bits), fractionBits_(llvm::APFloat::semanticsPrecision(floatSemanticsOf(element)) - 1),
      hasIntegerBit_(element.bits() == 80) {}

Term FloatBits::exponent() const {
  const unsigned from = fractionBits_ + (hasIntegerBit_ ? 1 : 0);
  const Term stored = bits_.extract(bits_.width() - 1 - from, from);
  // A subnormal number whose integer bit is set has the value of the smallest normal ones.
  return hasIntegerBit_ ? stored | (stored.eq(0) & bits_.bit(fractionBits_)).zext(stored.width()) : stored;
}

Term FloatBits::isNaN() const {
  const Term isPlainNaN = exponent().eq(-1) & fraction().any();
  return hasIntegerBit_ ? isPlainNaN | (exponent().any() & ~bits_.bit(fractionBits_)) : isPlainNaN;
}

Term FloatBits::isLess(const FloatBits &other) const {
  return sign().choose(other.sign().choose(other.magnitude().ult(magnitude()), ~(isZero() & other.isZero())),
                       ~other.sign() & magnitude().ult(other.magnitude()));
}

FloatBits::Integer FloatBits::toInteger(unsigned width, bool isSigned) const {
  const Term biased = exponent().zext(32);
  const Term power = biased - biased.number((int64_t{1} << (exponent().width() - 1)) - 1);
  const Term isBelowOne = power.sign();
  const Term isHuge = exponent().eq(-1) | (~isBelowOne & ~power.ult(power.number(width)));
  // A fixed-point number, with the point above the fraction.
  const unsigned fixedBits = fractionBits_ + width;
  const Term count = power.zext(std::max(1U, llvm::Log2_32_Ceil(width))).zext(fixedBits);
  const Term fixed = concat({fraction(), isBelowOne.number(1)}).zext(fixedBits).shift(TermKind::Shl, count);
  const Term whole = isBelowOne.choose(bits_.terms().constant(width, 0), fixed.extract(width, fractionBits_));
  const Term result = sign().choose(-whole, whole);
  const Term lowest = bits_.terms().constant(llvm::APInt::getSignedMinValue(width));
  const Term isOutOfRange = isSigned ? whole.sign() & ~(sign() & whole.eq(lowest)) : whole.any() & sign();
  const Term isInvalid = isNaN() | isHuge | isOutOfRange;
  return {result, isInvalid,
          ~isInvalid & isBelowOne.choose(~isZero(), fixed.extract(fractionBits_, 0).any())};
}

Term FloatBits::toWholeNumber(Op op, Term rounding) const {
  using enum llvm::RoundingMode;
  const auto isMode = [&](Op fixed, llvm::RoundingMode mode) {
    return op == Op::Rint || op == Op::NearbyInt ? rounding.eq(static_cast<int64_t>(mode))
                                                 : rounding.terms().truth(op == fixed);
  };
  const Term goesOut = sign().choose(isMode(Op::Floor, TowardNegative), isMode(Op::Ceil, TowardPositive));
  const Term goesToEven = isMode(Op::RoundEven, NearestTiesToEven),
             tiesOut = goesOut.terms().truth(op == Op::Round);
  const Term size = magnitude(), zero = size.number(0), biased = exponent();
  const Term bias = biased.number((int64_t{1} << (biased.width() - 1)) - 1),
             noFraction = fraction().number(0);
  const Term one = concat({noFraction, bias}), half = concat({noFraction, bias - bias.number(1)});
  const Term becomesOne =
      (goesOut & size.any()) | (goesToEven & half.ult(size)) | (tiesOut & ~size.ult(half));
  // The bits below the point. A carry out of them may go on into the exponent.
  const Term below =
      (~noFraction).zext(size.width()).shift(TermKind::LShr, (biased - bias).zext(size.width()));
  const Term underHalf = below.shift(TermKind::LShr, size.number(1));
  const Term breaksTie = below.any() & (tiesOut | (size & (below + size.number(1))).any());
  const Term added =
      goesOut.choose(below, (goesToEven | tiesOut).choose(underHalf + breaksTie.zext(size.width()), zero));
  const Term whole = biased.ult(bias).choose(becomesOne.choose(one, zero), (size + added) & ~below);
  const Term newExponent = whole.extract(biased.width(), fractionBits_);
  return hasIntegerBit_ ? concat({whole.zext(fractionBits_), newExponent.any(), newExponent, sign()})
                        : concat({whole, sign()});
}

TermList withWholeNumbersOnBits(llvm::ArrayRef<Term> roots) {
  return substitute(roots, [](Term term, const TermList &operands) {
    const auto &[op, from, to] = term->floats;
    if (!isOneOf(op,
                 {Op::Floor, Op::Ceil, Op::RoundToZero, Op::Round, Op::RoundEven, Op::Rint, Op::NearbyInt}))
      return Term();
    const FloatBits number(from, operands[1]), whole(to, number.toWholeNumber(op, operands[0]));
    if (term.is(TermKind::Rounded))
      return number.isNaN().choose(quietNaN(term.terms(), to), whole.bits());
    const Term isInexact =
        term.terms().truth(op == Op::Rint) & ~number.isNaN() & whole.magnitude().ne(number.magnitude());
    return flagIf(number.isSignaling(), FloatEnvironment::Invalid) |
           flagIf(isInexact, FloatEnvironment::Inexact);
  });
}

Term flagIf(Term condition, FloatEnvironment::Flag flag) {
  return condition.zext(SymbolicFloats::flagBits) *
         condition.terms().constant(SymbolicFloats::flagBits, flag);
}

Term quietNaN(Terms &terms, Type element) {
  return terms.constant(llvm::APFloat::getQNaN(floatSemanticsOf(element)).bitcastToAPInt());
}

SymbolicLane computeFloat(Op op, Type result, Type source, llvm::ArrayRef<Term> operands, Term rounding,
                          Term &raised) {
  Terms &terms = rounding.terms();
  const unsigned width = result.bits();
  if (source.isFloat()) {
    const FloatBits a(source, operands.front()), b(source, operands.back());
    const Term signals = a.isSignaling() | b.isSignaling();
    raised = flagIf(signals, FloatEnvironment::Invalid);
    if (isFloatComparison(op)) {
      raised |= flagIf((a.isNaN() | b.isNaN()) & ~signals, FloatEnvironment::Unordered);
      const FloatBits left = unextended(source, a.bits()), right = unextended(source, b.bits());
      const bool areAlike =
          left.bits().width() == right.bits().width() && left.fraction().width() == right.fraction().width();
      return SymbolicLane::exact(
          (areAlike ? compareFloats(op, left, right) : compareFloats(op, a, b)).sext(width));
    }
    if (isOneOf(op, {Op::FMinNum, Op::FMaxNum, Op::FMinimum, Op::FMaximum}))
      return chooseExtreme(op, a, b, quietNaN(terms, result));
    if (result.isInteger()) {
      // The conversion drops the fraction anyway.
      const bool isWhole = a.bits().is(TermKind::Rounded) &&
                           a.bits()->floats == FloatOperation{Op::RoundToZero, source, source};
      const auto [bits, isInvalid, isInexact] =
          (isWhole ? FloatBits(source, a.bits().operand(1)) : unextended(source, a.bits()))
              .toInteger(width, op == Op::FloatToSigned);
      raised = flagIf(isInvalid, FloatEnvironment::Invalid) |
               flagIf(isInexact & terms.truth(!isWhole), FloatEnvironment::Inexact);
      return choose(isInvalid, SymbolicLane::poisoned(terms, width), SymbolicLane::exact(bits));
    }
  }
  TermList all{rounding};
  all.append(operands.begin(), operands.end());
  // The mask lets the simplifier see what only a comparison, or only a fused operation, can raise.
  const bool isFused = op == Op::FusedMulAdd || op == Op::FMulAdd;
  raised = terms.floating(TermKind::Raised, {op, source, result}, all);
  raised &= ~raised.number(FloatEnvironment::Unordered | (isFused ? 0 : FloatEnvironment::Unknown));
  const Term bits = terms.floating(TermKind::Rounded, {op, source, result}, all);
  const Term defaultNaN = quietNaN(terms, result);
  return source.isFloat() ? anyNaNIf(bits.eq(defaultNaN), bits, defaultNaN) : SymbolicLane::exact(bits);
}

} // namespace pleat::prove

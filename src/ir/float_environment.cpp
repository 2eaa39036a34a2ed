#include "ir/float_environment.h"

#include <llvm/ADT/APSInt.h>

namespace pleat {

using llvm::APFloat;
using llvm::APInt;

namespace {

constexpr auto nearest = APFloat::rmNearestTiesToEven;

unsigned takeSquareRoot(APFloat &value, llvm::RoundingMode rounding) {
  const llvm::fltSemantics &semantics = value.getSemantics();
  if (value.isNaN() || value.isZero() || value.isPosInfinity())
    return APFloat::opOK;
  if (value.isNegative()) {
    value = APFloat::getQNaN(semantics);
    return APFloat::opInvalidOp;
  }
  const int precision = static_cast<int>(APFloat::semanticsPrecision(semantics));
  int exponent = 0;
  llvm::APSInt significand(2 * precision + 8);
  bool isExact = false;
  scalbn(frexp(value, exponent, nearest), precision, nearest)
      .convertToInteger(significand, nearest, &isExact);
  // Scales the significand so that the exponent is even and the integer root has two bits more than the
  // precision. A sticky bit after them says whether the root was exact.
  const int shift = precision + 4 - (exponent & 1);
  const APInt square = significand.shl(shift);
  APInt root = square.sqrt();
  if ((root * root).ugt(square))
    --root;
  const unsigned status =
      value.convertFromAPInt(root.shl(1) + (root * root != square ? 1 : 0), false, rounding);
  value = scalbn(value, (exponent - precision - shift) / 2 - 1, nearest);
  return status;
}

/// Leaves the result in `a`, and gives the exceptions as APFloat sees them.
unsigned apply(Op op, const llvm::fltSemantics &to, APFloat &a, const APFloat &b, const APFloat &c,
               llvm::RoundingMode rounding) {
  const auto roundQuietly = [&](llvm::RoundingMode mode) {
    return a.roundToIntegral(mode) & ~APFloat::opInexact;
  };
  bool losesBits = false;
  switch (op) {
  case Op::FAdd: return a.add(b, rounding);
  case Op::FSub: return a.subtract(b, rounding);
  case Op::FMul: return a.multiply(b, rounding);
  case Op::FDiv: return a.divide(b, rounding);
  case Op::FRem: return a.mod(b);
  case Op::FSqrt: return takeSquareRoot(a, rounding);
  case Op::FusedMulAdd:
  case Op::FMulAdd: return a.fusedMultiplyAdd(b, c, rounding);
  case Op::FMinNum: a = minimumnum(a, b); return APFloat::opOK;
  case Op::FMaxNum: a = maximumnum(a, b); return APFloat::opOK;
  case Op::FMinimum: a = minimum(a, b); return APFloat::opOK;
  case Op::FMaximum: a = maximum(a, b); return APFloat::opOK;
  case Op::Floor: return roundQuietly(APFloat::rmTowardNegative);
  case Op::Ceil: return roundQuietly(APFloat::rmTowardPositive);
  case Op::RoundToZero: return roundQuietly(APFloat::rmTowardZero);
  case Op::Round: return roundQuietly(APFloat::rmNearestTiesToAway);
  case Op::RoundEven: return roundQuietly(nearest);
  case Op::NearbyInt: return roundQuietly(rounding);
  case Op::Rint: return a.roundToIntegral(rounding);
  default: assert(op == Op::FExtend || op == Op::FTruncate); return a.convert(to, rounding, &losesBits);
  }
}

} // namespace

APFloat computeRounded(Op op, const llvm::fltSemantics &to, const APFloat &a, const APFloat &b,
                       const APFloat &c, FloatEnvironment &environment) {
  APFloat result = a;
  unsigned raised = apply(op, to, result, b, c, environment.rounding);
  // APFloat derives overflow and underflow from the final result, but IEEE 754 defines them by the result
  // that an unbounded exponent would give.
  if ((raised & APFloat::opInexact) != 0 && (result.isLargest() || result.isSmallestNormalized())) {
    const int scale = result.isLargest() ? -1 : 1;
    APFloat scaled = scalbn(a, scale, nearest);
    apply(op, to, scaled, op == Op::FAdd || op == Op::FSub ? scalbn(b, scale, nearest) : b,
          scalbn(c, scale, nearest), environment.rounding);
    if (ilogb(scaled) >= APFloat::semanticsMaxExponent(to))
      raised |= APFloat::opOverflow;
    else if (ilogb(scaled) <= APFloat::semanticsMinExponent(to))
      raised |= APFloat::opUnderflow;
  }
  if (environment.isTinyBeforeRounding && (raised & APFloat::opInexact) != 0 &&
      result.isSmallestNormalized()) {
    APFloat truncated = a;
    apply(op, to, truncated, b, c, APFloat::rmTowardZero);
    raised |= truncated.isDenormal() ? APFloat::opUnderflow : 0;
  }
  if (a.isSignaling() || b.isSignaling() || c.isSignaling())
    raised |= APFloat::opInvalidOp;
  else if (c.isNaN() && raised != 0) // IEEE 754 leaves open whether zero times infinity is invalid here.
    raised = FloatEnvironment::Unknown;
  environment.raised |= raised;
  return result;
}

APFloat convertRounded(const APInt &integer, bool isSigned, const llvm::fltSemantics &to,
                       FloatEnvironment &environment) {
  APFloat result(to);
  environment.raised |= result.convertFromAPInt(integer, isSigned, environment.rounding);
  if (static_cast<int>((isSigned ? integer.abs() : integer).getActiveBits()) >
      APFloat::semanticsMaxExponent(to) + 1)
    environment.raised |= APFloat::opOverflow;
  return result;
}

} // namespace pleat

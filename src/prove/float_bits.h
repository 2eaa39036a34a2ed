// Looks into the bits of a float. Comparisons and conversions to integers are stated on these, so that they
// need none of the solver's floating-point theory.
#pragma once

#include "prove/symbolic.h"

namespace pleat::prove {

class FloatBits {
public:
  FloatBits(Type element, Term bits);

  Term bits() const { return bits_; }
  Term sign() const { return bits_.sign(); }
  /// The biased exponent and the fraction, without any explicit integer bit. Its order is that of magnitudes.
  Term magnitude() const { return concat({fraction(), exponent()}); }
  Term exponent() const;
  Term fraction() const { return bits_.extract(fractionBits_, 0); }
  Term isZero() const { return magnitude().eq(0); }
  Term isNaN() const;
  Term isSignaling() const { return isNaN() & ~fraction().sign(); }
  /// These two are for numbers that are no NaNs.
  Term equals(const FloatBits &other) const { return ~isLess(other) & ~other.isLess(*this); }
  Term isLess(const FloatBits &other) const;

  struct Integer {
    Term bits, isInvalid, isInexact;
  };
  /// Rounds toward zero.
  Integer toInteger(unsigned width, bool isSigned) const;
  /// The bits of the whole number to which Floor, Rint or the like rounds this, if it is no NaN.
  Term toWholeNumber(Op op, Term rounding) const;

private:
  Term bits_;
  unsigned fractionBits_;
  bool hasIntegerBit_;
};

/// An operation that usesFloatEnvironment, on one lane of exact operands. It sets `raised` to its flags.
SymbolicLane computeFloat(Op op, Type result, Type source, llvm::ArrayRef<Term> operands, Term rounding,
                          Term &raised);
/// The same terms without any Rounded or Raised that rounds to a whole number. The solver is slow at those.
TermList withWholeNumbersOnBits(llvm::ArrayRef<Term> roots);
/// A set of flags that has this one if the condition holds, and is empty otherwise.
Term flagIf(Term condition, FloatEnvironment::Flag flag);
/// The default quiet NaN. Quiet NaNs differ only in the bits that are zero in it.
Term quietNaN(Terms &terms, Type element);

} // namespace pleat::prove

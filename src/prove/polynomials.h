// Polynomials over the integers, whose atoms are bounded unknowns and floors of quotients. They are kept in a
// form that is normal for what compilers do with carries, high products and reciprocals:
//
//   floor((a + floor(b / m)) / n)   =   floor((m a + b) / (m n))
//   floor((n a + b) / n)            =   a + floor(b / n)
//
// Equal forms are equal functions. Unequal forms prove nothing.
#pragma once

#include <llvm/ADT/DynamicAPInt.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <map>
#include <optional>

namespace pleat::prove {

using Integer = llvm::DynamicAPInt;

Integer twoToThe(unsigned exponent);

struct Polynomial {
  /// The numbers of the atoms in a product, in order.
  using Monomial = llvm::SmallVector<uint32_t, 2>;

  Polynomial() = default;
  Polynomial(const Integer &number) { add({}, number); }
  Polynomial(int64_t number) : Polynomial(Integer(number)) {}

  void add(const Monomial &monomial, const Integer &coefficient);
  Integer constantPart() const;
  bool isConstant() const { return terms.size() == terms.count({}); }
  bool isZero() const { return terms.empty(); }
  /// With each coefficient replaced by its residue of the least magnitude.
  Polynomial modulo(const Integer &modulus) const;

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const { return *this + other * Integer(-1); }
  Polynomial operator*(const Integer &factor) const;
  bool operator==(const Polynomial &other) const { return terms == other.terms; }
  bool operator<(const Polynomial &other) const { return terms < other.terms; }

  std::map<Monomial, Integer> terms; ///< No coefficient is zero.
};

/// Owns the atoms, and knows bounds on the values of polynomials.
class Algebra {
public:
  struct Bounds {
    Integer least, most;
  };
  /// Thrown when the effort is spent.
  struct Exhausted {};

  /// The effort is a number of monomials that it may handle.
  explicit Algebra(unsigned effort) : effort_(effort) {}

  Polynomial unknown(const Bounds &bounds);
  /// a + b * factor. Unlike a Polynomial's own operators, this and the next keep track of bounds.
  Polynomial add(const Polynomial &a, const Polynomial &b, const Integer &factor);
  Polynomial multiply(const Polynomial &a, const Polynomial &b);
  /// These take a positive divisor, and round down.
  Polynomial quotient(const Polynomial &dividend, const Integer &divisor);
  Polynomial remainder(const Polynomial &dividend, const Integer &divisor);
  /// 1 or 0.
  Polynomial isZero(const Polynomial &value);

  Bounds boundsOf(const Polynomial &value);
  /// Takes note of bounds that the value is known to have, and returns it.
  Polynomial bounded(const Polynomial &value, const Bounds &bounds);

private:
  using Quotient = std::pair<Polynomial, Integer>;
  struct Atom {
    Bounds bounds;
    /// Unless the divisor is 0, the atom is the floor of this quotient.
    Polynomial dividend = {};
    Integer divisor = {};
  };

  Polynomial addAtom(Atom atom);
  const Atom *soleQuotient(const Polynomial::Monomial &monomial) const;
  std::optional<Quotient> asQuotient(const Polynomial &value);
  Polynomial reduceQuotient(const Polynomial &dividend, const Integer &divisor);
  Polynomial quotientAtom(const Polynomial &dividend, const Integer &divisor, const Bounds &bounds);
  std::optional<Polynomial> findEqualStaircase(const Polynomial &dividend, const Integer &divisor);
  void spend(size_t monomials);

  std::deque<Atom> atoms_;
  std::map<Quotient, Polynomial> quotients_;
  std::map<Polynomial, Polynomial> signTests_, zeroTests_;
  std::map<Polynomial, Bounds> bounds_; ///< Of polynomials without a constant part.
  size_t effort_;
};

} // namespace pleat::prove

#include "prove/polynomials.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::prove {
namespace {

using Bounds = Algebra::Bounds;

Bounds operator*(const Bounds &a, const Bounds &b) {
  const auto [least, most] =
      std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  return {least, most};
}

Bounds intersect(const Bounds &a, const Bounds &b) {
  return {std::max(a.least, b.least), std::min(a.most, b.most)};
}

Bounds divide(const Bounds &bounds, const Integer &divisor) {
  return {floorDiv(bounds.least, divisor), floorDiv(bounds.most, divisor)};
}

/// Divides each coefficient, and rounds down.
Polynomial divideCoefficients(const Polynomial &value, const Integer &divisor) {
  Polynomial result;
  for (const auto &[monomial, coefficient] : value.terms)
    result.add(monomial, floorDiv(coefficient, divisor));
  return result;
}

/// The greatest common divisor of the coefficients, apart from the constant.
Integer contentOf(const Polynomial &value) {
  Integer content;
  for (const auto &[monomial, coefficient] : value.terms)
    content = monomial.empty() ? content : gcd(content, abs(coefficient));
  return content;
}

/// The sum of floor((slope x + offset) / divisor) for x from 0 to count - 1, by Euclid's algorithm.
Integer sumOfFloors(const Integer &count, const Integer &slope, const Integer &offset,
                    const Integer &divisor) {
  const Integer whole =
      floorDiv(slope, divisor) * (count * (count - 1) / 2) + floorDiv(offset, divisor) * count;
  const Integer rest = mod(slope, divisor), end = rest * count + mod(offset, divisor);
  return end < divisor ? whole : whole + sumOfFloors(end / divisor, divisor, end % divisor, rest);
}

} // namespace

Integer twoToThe(unsigned exponent) { return Integer(llvm::APInt::getOneBitSet(exponent + 2, exponent)); }

void Polynomial::add(const Monomial &monomial, const Integer &coefficient) {
  if (coefficient != 0 && (terms[monomial] += coefficient) == 0)
    terms.erase(monomial);
}

Integer Polynomial::constantPart() const { return terms.contains({}) ? terms.begin()->second : Integer(); }

Polynomial Polynomial::modulo(const Integer &modulus) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : terms) {
    const Integer residue = mod(coefficient, modulus);
    result.add(monomial, 2 * residue > modulus ? residue - modulus : residue);
  }
  return result;
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[monomial, coefficient] : other.terms)
    sum.add(monomial, coefficient);
  return sum;
}

Polynomial Polynomial::operator*(const Integer &factor) const {
  Polynomial product;
  for (const auto &[monomial, coefficient] : terms)
    product.add(monomial, coefficient * factor);
  return product;
}

void Algebra::spend(size_t monomials) {
  if (monomials > effort_)
    throw Exhausted();
  effort_ -= monomials;
}

Polynomial Algebra::addAtom(Atom atom) {
  Polynomial result;
  result.add({static_cast<uint32_t>(atoms_.size())}, Integer(1));
  atoms_.push_back(std::move(atom));
  return result;
}

Polynomial Algebra::unknown(const Bounds &bounds) {
  return bounds.least == bounds.most ? Polynomial(bounds.least) : addAtom({bounds});
}

Bounds Algebra::boundsOf(const Polynomial &value) {
  spend(value.terms.size());
  const Integer offset = value.constantPart();
  const Polynomial varying = value - offset;
  Bounds sum;
  for (const auto &[monomial, coefficient] : varying.terms) {
    Bounds product{coefficient, coefficient};
    for (const uint32_t atom : monomial)
      product = product * atoms_[atom].bounds;
    sum = {sum.least + product.least, sum.most + product.most};
  }
  if (const auto known = bounds_.find(varying); known != bounds_.end())
    sum = intersect(sum, known->second);
  return {sum.least + offset, sum.most + offset};
}

Polynomial Algebra::bounded(const Polynomial &value, const Bounds &bounds) {
  const Bounds best = intersect(boundsOf(value), bounds);
  const Integer offset = value.constantPart();
  bounds_[value - offset] = {best.least - offset, best.most - offset};
  return best.least == best.most ? best.least : value;
}

Polynomial Algebra::add(const Polynomial &a, const Polynomial &b, const Integer &factor) {
  const Bounds left = boundsOf(a), right = boundsOf(b) * Bounds{factor, factor};
  return bounded(a + b * factor, {left.least + right.least, left.most + right.most});
}

Polynomial Algebra::multiply(const Polynomial &a, const Polynomial &b) {
  spend(a.terms.size() * b.terms.size());
  const auto isSquareOfBit = [&](uint32_t atom, uint32_t next) {
    return atom == next && atoms_[atom].bounds.least == 0 && atoms_[atom].bounds.most == 1;
  };
  Polynomial product;
  for (const auto &[left, leftCoefficient] : a.terms)
    for (const auto &[right, rightCoefficient] : b.terms) {
      Polynomial::Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both));
      both.erase(llvm::unique(both, isSquareOfBit), both.end());
      product.add(both, leftCoefficient * rightCoefficient);
    }
  return bounded(product, boundsOf(a) * boundsOf(b));
}

Polynomial Algebra::quotient(const Polynomial &dividend, const Integer &divisor) {
  if (divisor == 1)
    return dividend;
  const Bounds bounds = divide(boundsOf(dividend), divisor);
  if (bounds.least == bounds.most)
    return bounds.least;
  const std::pair key(dividend, divisor);
  if (const auto known = quotients_.find(key); known != quotients_.end())
    return known->second;
  const Polynomial result = bounded(reduceQuotient(dividend, divisor), bounds);
  return quotients_[key] = result;
}

Polynomial Algebra::remainder(const Polynomial &dividend, const Integer &divisor) {
  return bounded(dividend - quotient(dividend, divisor) * divisor, {Integer(), divisor - 1});
}

const Algebra::Atom *Algebra::soleQuotient(const Polynomial::Monomial &monomial) const {
  return monomial.size() == 1 && atoms_[monomial[0]].divisor != 0 ? &atoms_[monomial[0]] : nullptr;
}

/// If the value adds or subtracts a floor, the same as the floor of one quotient.
std::optional<Algebra::Quotient> Algebra::asQuotient(const Polynomial &value) {
  const auto isFloor = [&](const auto &term) { return soleQuotient(term.first) != nullptr; };
  const auto isSingle = [&](const auto &term) { return isFloor(term) && abs(term.second) == 1; };
  const auto last = std::find_if(value.terms.rbegin(), value.terms.rend(), isSingle);
  if (last == value.terms.rend())
    return std::nullopt;
  const auto &[monomial, sign] = *last;
  // `floor` is the floor of `inner`, and has the atom once, with either sign.
  const auto merge = [&](const Quotient &inner, const Polynomial &floor) -> Quotient {
    const auto &[dividend, divisor] = inner;
    if (floor.terms.at(monomial) == sign)
      return {(value - floor) * divisor + dividend, divisor};
    return {(value + floor) * divisor + (divisor - 1) - dividend, divisor};
  };
  // With several floors, one may have been made of another: t + floor((x - t) / 2) is floor((x + t) / 2).
  if (llvm::count_if(value.terms, isFloor) == 2) {
    spend(quotients_.size() / 16);
    for (const auto &[inner, floor] : quotients_)
      if (const auto found = floor.terms.find(monomial); found != floor.terms.end() && isSingle(*found))
        if (Quotient merged = merge(inner, floor);
            llvm::count_if(merged.first.terms, isFloor) == 1 && llvm::any_of(merged.first.terms, isSingle))
          return merged;
  }
  Polynomial atom;
  atom.add(monomial, Integer(1));
  return merge({soleQuotient(monomial)->dividend, soleQuotient(monomial)->divisor}, atom);
}

/// Takes one step towards the normal form.
Polynomial Algebra::reduceQuotient(const Polynomial &dividend, const Integer &divisor) {
  const Integer offset = dividend.constantPart();
  if (const Polynomial rest = (dividend - offset).modulo(divisor) + mod(offset, divisor); rest != dividend)
    return divideCoefficients(dividend - rest, divisor) + quotient(rest, divisor);

  // Terms whose sum stays below a factor of the divisor and of all other terms cannot affect the result.
  for (const auto &[monomial, coefficient] : dividend.terms) {
    const Integer factor = gcd(abs(coefficient), divisor);
    if (monomial.empty() || factor == 1)
      continue;
    Polynomial large;
    for (const auto &[other, itsCoefficient] : dividend.terms)
      if (itsCoefficient % factor == 0)
        large.add(other, itsCoefficient / factor);
    if (const Bounds carry = divide(boundsOf(dividend - large * factor), factor); carry.least == carry.most)
      return quotient(large + carry.least, divisor / factor);
  }

  if (const std::optional<Quotient> whole = asQuotient(dividend))
    return quotient(whole->first, divisor * whole->second);
  return quotientAtom(dividend, divisor, divide(boundsOf(dividend), divisor));
}

Polynomial Algebra::quotientAtom(const Polynomial &dividend, const Integer &divisor, const Bounds &bounds) {
  // floor(-a / n) = -floor((a + n - 1) / n). A coefficient of n / 2 has no sign that would tell the two
  // apart.
  const auto leading = llvm::find_if(
      dividend.terms, [&](const auto &term) { return !term.first.empty() && 2 * term.second != divisor; });
  if (leading != dividend.terms.end() && leading->second < 0)
    return Polynomial() - quotient(Polynomial(divisor - 1) - dividend, divisor);
  if (const std::optional<Polynomial> equal = findEqualStaircase(dividend, divisor))
    return *equal;
  if (bounds.most - bounds.least > 1)
    return addAtom({bounds, dividend, divisor});
  // With only two values it is a comparison, which many divisors could stand for.
  const Polynomial excess = dividend - divisor * bounds.most;
  const Polynomial key = divideCoefficients(excess, contentOf(excess));
  if (const auto opposite = signTests_.find(Polynomial(-1) - key); opposite != signTests_.end())
    return opposite->second + bounds.least;
  if (!signTests_.contains(key))
    signTests_[key] =
        Polynomial(1) - addAtom({{Integer(0), Integer(1)}, dividend - divisor * bounds.least, divisor});
  return Polynomial(bounds.most) - signTests_.at(key);
}

/// An earlier quotient of the same single unknown that has the same value all over that unknown's range, as a
/// product with a rounded reciprocal has. If one line is nowhere below the other, their floors are equal
/// exactly if the sums of their floors are.
std::optional<Polynomial> Algebra::findEqualStaircase(const Polynomial &dividend, const Integer &divisor) {
  const auto isLine = [](const Polynomial &value) {
    return value.terms.size() == value.terms.count({}) + 1 && value.terms.rbegin()->first.size() == 1;
  };
  if (!isLine(dividend))
    return std::nullopt;
  const auto &[monomial, slope] = *dividend.terms.rbegin();
  const auto [least, most] = atoms_[monomial[0]].bounds;
  const Integer count = most - least + 1, start = slope * least + dividend.constantPart();
  for (const auto &[index, other] : llvm::enumerate(atoms_)) {
    if (other.divisor == 0 || !isLine(other.dividend) || !other.dividend.terms.contains(monomial))
      continue;
    const Integer otherSlope = other.dividend.terms.at(monomial);
    Integer otherStart = otherSlope * least + other.dividend.constantPart();
    const Integer shift = floorDiv(start, divisor) - floorDiv(otherStart, other.divisor);
    otherStart += shift * other.divisor;
    const auto gapAt = [&](const Integer &x) {
      return (slope * x + start) * other.divisor - (otherSlope * x + otherStart) * divisor;
    };
    if (gapAt(Integer()) * gapAt(count - 1) >= 0 &&
        sumOfFloors(count, slope, start, divisor) ==
            sumOfFloors(count, otherSlope, otherStart, other.divisor)) {
      Polynomial result(shift);
      result.add({static_cast<uint32_t>(index)}, Integer(1));
      return result;
    }
  }
  return std::nullopt;
}

Polynomial Algebra::isZero(const Polynomial &value) {
  const Bounds bounds = boundsOf(value);
  if (bounds.least > 0 || bounds.most < 0 || bounds.least == bounds.most)
    return bounds.least == 0 ? 1 : 0;
  if (bounds.most - bounds.least == 1)
    return bounds.least == 0 ? Polynomial(1) - value : value + 1;
  const Polynomial key = value.terms.rbegin()->second < 0 ? Polynomial() - value : value;
  if (!zeroTests_.contains(key))
    zeroTests_[key] = unknown({Integer(0), Integer(1)});
  return zeroTests_.at(key);
}

} // namespace pleat::prove

// Decides a question by writing each term as a polynomial: the integer that its bits are, without a sign.
// That proves products which are made of smaller ones, and quotients which are made of products, at any
// width. A term that is no arithmetic is an unknown.
#include "prove/polynomials.h"
#include "prove/solver.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::prove {
namespace {

using enum TermKind;
using llvm::APInt;
using Bounds = Algebra::Bounds;
/// The top bits of some unknowns.
using Signs = llvm::DenseMap<const TermNode *, bool>;

constexpr unsigned effort = 200'000;
/// Wide equalities are cut into pieces of this many bits, so that it does not matter how they were cut
/// before.
constexpr unsigned pieceBits = 8;

Integer integerOf(const APInt &bits) { return Integer(bits.zext(bits.getBitWidth() + 1)); }

bool isDivision(Term term) { return term.is(UDiv) || term.is(URem) || term.is(SDiv) || term.is(SRem); }

class Translator {
public:
  Translator(llvm::ArrayRef<Term> truths, const Signs &signs) : truths_(truths), signs_(signs) {
    const auto cut = [&](Term term, unsigned position) {
      cuts_.try_emplace(term.node(), term.width() + 1, 0).first->second.setBit(position);
    };
    for (const Term part : subterms(truths))
      if (part.is(Extract)) {
        cut(part.operand(0), part->detail);
        cut(part.operand(0), part->detail + part.width());
      }
    for (const Term truth : truths)
      if (truth.is(Eq) && truth.operand(1).isZero())
        solveRemainder(truth.operand(0));
      else if (truth.is(ULt) && truth.operand(1).isConstant())
        solveSmallProduct(truth.operand(0), truth.operand(1)->bits);
  }

  bool findsContradiction() {
    Polynomial all = 1;
    for (const Term truth : truths_)
      if ((all = algebra_.multiply(all, truthOf(truth))).isZero())
        return true;
    return false;
  }

private:
  /// A variable whose remainder is zero is a multiple of the divisor.
  void solveRemainder(Term remainder) {
    if ((!remainder.is(URem) && !remainder.is(SRem)) || !remainder.operand(0).is(Variable) ||
        !remainder.operand(1).isConstant() || remainder.operand(1).isZero())
      return;
    const APInt &bits = remainder.operand(1)->bits;
    const Integer divisor = integerOf(remainder.is(SRem) ? bits.abs() : bits),
                  size = twoToThe(remainder.width());
    const Integer least = remainder.is(SRem) ? -size / 2 : Integer();
    const Polynomial factor =
        algebra_.unknown({ceilDiv(least, divisor), floorDiv(least + size - 1, divisor)});
    values_[remainder.operand(0).node()] = algebra_.remainder(factor * divisor, size);
  }

  /// If `x * odd + offset`, rotated right by some count, is below a limit that leaves as many top bits clear,
  /// then x is `((small << count) - offset) / odd` modulo its size. That is how divisibility is tested.
  void solveSmallProduct(Term rotated, const APInt &limit) {
    const Term first = rotated.is(Concat) ? rotated.operand(0) : rotated;
    const Term sum = first.is(Extract) ? first.operand(0) : first;
    const unsigned width = sum.width(), count = first.is(Extract) ? first->detail : 0;
    const bool hasOffset = sum.is(Add) && sum.operand(1).isConstant();
    const Term product = hasOffset ? sum.operand(0) : sum;
    if (!product.is(Mul) || !product.operand(0).is(Variable) || !product.operand(1).isConstant() ||
        !product.operand(1)->bits[0] || limit.isZero() || (limit - 1).countl_zero() < count ||
        rotated != (count == 0 ? sum : concat({sum.extract(width - count, count), sum.zext(count)})))
      return;
    const Polynomial small = algebra_.unknown({Integer(), integerOf(limit) - 1});
    const Polynomial scaled =
        small * twoToThe(count) - (hasOffset ? integerOf(sum.operand(1)->bits) : Integer());
    values_[product.operand(0).node()] = algebra_.remainder(
        scaled * integerOf(product.operand(1)->bits.multiplicativeInverse()), twoToThe(width));
  }

  /// An unknown for each field that some term takes of it.
  Polynomial unknownFor(Term term) {
    APInt cuts = cuts_.lookup_or(term.node(), APInt(term.width() + 1, 0));
    const auto sign = signs_.find(term.node());
    const unsigned width = term.width() - (sign != signs_.end() ? 1 : 0);
    cuts.setBit(width);
    Polynomial value = sign != signs_.end() && sign->second ? twoToThe(width) : Integer();
    for (unsigned from = 0, to = 1; to <= width; ++to)
      if (cuts[to]) {
        value = value + algebra_.unknown({Integer(), twoToThe(to - from) - 1}) * twoToThe(from);
        from = to;
      }
    return value;
  }

  const Polynomial &valueOf(Term term) {
    if (!values_.contains(term.node())) {
      const Polynomial value = algebra_.bounded(translate(term), {Integer(), twoToThe(term.width()) - 1});
      values_[term.node()] = value;
    }
    return values_.at(term.node());
  }

  Polynomial signedValueOf(Term term) {
    const Integer half = twoToThe(term.width() - 1);
    const Polynomial &value = valueOf(term);
    return algebra_.bounded(value - algebra_.quotient(value, half) * (2 * half), {-half, half - 1});
  }

  /// Something that equals the term in its low bits, without the carries and signs that were taken off.
  Polynomial residueOf(Term term) {
    const Integer size = twoToThe(term.width());
    const Polynomial &value = valueOf(term);
    const Polynomial reduced = value.modulo(size);
    const Bounds bounds = algebra_.boundsOf(value), other = algebra_.boundsOf(reduced);
    return other.most - other.least <= bounds.most - bounds.least ? reduced : value;
  }

  /// A truth value as a polynomial that is its own square, which one made of floors would not plainly be.
  Polynomial truthOf(Term truth) {
    const Polynomial &value = valueOf(truth);
    if (!truth.is(Extract) || value.terms.size() - value.terms.count({}) <= 1)
      return value;
    if (const auto opposite = bits_.find(Polynomial(1) - value); opposite != bits_.end())
      return Polynomial(1) - opposite->second;
    if (!bits_.contains(value))
      bits_[value] = algebra_.unknown({Integer(0), Integer(1)});
    return bits_.at(value);
  }

  Polynomial combineTruths(Term term) {
    const auto operand = [&](unsigned position) {
      const Term truth = term.operand(position);
      return truth.is(Not) ? Polynomial(1) - truthOf(truth.operand(0)) : truthOf(truth);
    };
    const Polynomial a = operand(0), b = operand(1), both = a == b ? a : algebra_.multiply(a, b);
    return term.is(And) ? both : a + b - both * Integer(term.is(Or) ? 1 : 2);
  }

  Polynomial choose(const Polynomial &condition, const Polynomial &ifTrue, const Polynomial &ifFalse) {
    const Bounds one = algebra_.boundsOf(ifTrue), other = algebra_.boundsOf(ifFalse);
    return algebra_.bounded(ifFalse + algebra_.multiply(condition, ifTrue - ifFalse),
                            {std::min(one.least, other.least), std::max(one.most, other.most)});
  }

  Polynomial areEqual(Term a, Term b) {
    if (b.isZero() && a.is(Or))
      return algebra_.multiply(valueOf(a.operand(0).eq(0)), valueOf(a.operand(1).eq(0)));
    const Polynomial &left = valueOf(a), &right = valueOf(b);
    if ((left - right).modulo(twoToThe(a.width())).isZero())
      return 1;
    Polynomial all = 1;
    for (unsigned from = 0; from < a.width(); from += pieceBits) {
      const Integer size = twoToThe(std::min(pieceBits, a.width() - from));
      const auto piece = [&](Term term) {
        return term.is(Repeat) ? valueOf(term.operand(0)) * (size - 1)
                               : algebra_.remainder(algebra_.quotient(valueOf(term), twoToThe(from)), size);
      };
      const Polynomial first = piece(a);
      all = algebra_.multiply(all, algebra_.isZero(first - piece(b)));
    }
    return all;
  }

  Polynomial divide(Term term) {
    const Term a = term.operand(0), b = term.operand(1);
    const bool isSigned = term.is(SDiv) || term.is(SRem);
    const Integer size = twoToThe(term.width());
    if (term.is(URem) || term.is(SRem)) {
      const Polynomial quotient = residueOf(a.divide(isSigned ? SDiv : UDiv, b));
      const Polynomial product = algebra_.multiply(quotient, residueOf(b));
      return algebra_.remainder(algebra_.add(residueOf(a), product, Integer(-1)), size);
    }
    if (!b.isConstant() || b.isZero())
      return unknownFor(term);
    if (!isSigned)
      return algebra_.quotient(valueOf(a), integerOf(b->bits));
    const Integer magnitude = integerOf(b->bits.abs());
    const Polynomial dividend = signedValueOf(a);
    const Polynomial raised = dividend + algebra_.quotient(valueOf(a), size / 2) * (magnitude - 1);
    return algebra_.remainder(algebra_.quotient(raised, magnitude) * Integer(b->bits.isNegative() ? -1 : 1),
                              size);
  }

  Polynomial translate(Term term) {
    if (term.isConstant())
      return integerOf(term->bits);
    if (term->operands.empty())
      return unknownFor(term);
    const Term a = term.operand(0), b = term->operands.back();
    const Integer size = twoToThe(term.width());
    switch (term->kind) {
    case Not: return Polynomial(size - 1) - valueOf(a);
    case Xor:
      if (a.is(Repeat) || b.is(Repeat)) {
        const Polynomial condition = valueOf(a.is(Repeat) ? a.operand(0) : b.operand(0));
        const Polynomial &value = valueOf(a.is(Repeat) ? b : a);
        return choose(condition, Polynomial(size - 1) - value, value);
      }
      [[fallthrough]];
    case And:
    case Or: return term.width() == 1 ? combineTruths(term) : unknownFor(term);
    case Add:
    case Sub:
    case Mul: {
      const Polynomial left = residueOf(a), right = residueOf(b);
      return algebra_.remainder(term.is(Mul) ? algebra_.multiply(left, right)
                                             : algebra_.add(left, right, Integer(term.is(Add) ? 1 : -1)),
                                size);
    }
    case Concat: {
      Polynomial sum;
      for (unsigned position = 0; const Term part : term->operands)
        sum = algebra_.add(sum, valueOf(part), twoToThe(std::exchange(position, position + part.width())));
      return sum;
    }
    case Extract: return algebra_.remainder(algebra_.quotient(valueOf(a), twoToThe(term->detail)), size);
    case Repeat: return valueOf(a) * (size - 1);
    case Choose: {
      const Polynomial &condition = valueOf(a), &ifTrue = valueOf(term.operand(1));
      return choose(condition, ifTrue, valueOf(b));
    }
    case Eq: return areEqual(a, b);
    case ULt:
    case SLt: {
      const Polynomial left = term.is(SLt) ? signedValueOf(a) : valueOf(a);
      const Polynomial difference =
          algebra_.add(left, term.is(SLt) ? signedValueOf(b) : valueOf(b), Integer(-1));
      return Polynomial() - algebra_.quotient(difference, twoToThe(a.width()));
    }
    default: return isDivision(term) ? divide(term) : unknownFor(term);
    }
  }

  llvm::ArrayRef<Term> truths_;
  const Signs &signs_;
  Algebra algebra_{effort};
  llvm::DenseMap<const TermNode *, APInt> cuts_;
  std::map<const TermNode *, Polynomial> values_;
  std::map<Polynomial, Polynomial> bits_;
};

/// Tries each sign of each of the variables in turn.
bool failsForAllSigns(llvm::ArrayRef<Term> truths, llvm::ArrayRef<Term> variables, Signs &signs) {
  if (variables.empty())
    return Translator(truths, signs).findsContradiction();
  return llvm::all_of(std::array{false, true}, [&](bool isSet) {
    signs[variables[0].node()] = isSet;
    return failsForAllSigns(truths, variables.drop_front(), signs);
  });
}

} // namespace

bool failsByAlgebra(llvm::ArrayRef<Term> truths) {
  constexpr size_t mostSigns = 2;
  if (truths.empty())
    return false;
  // If two truths differ, each way tells something about the variables.
  if (const Term last = truths[0].is(Not) ? truths[0].operand(0) : truths[0];
      truths.size() == 1 && last.is(Xor)) {
    const Term a = last.operand(0), b = last == truths[0] ? ~last.operand(1) : last.operand(1);
    return failsByAlgebra({a, b}) && failsByAlgebra({~a, ~b});
  }
  TermList variables;
  for (const Term part : subterms(truths))
    if (part.is(Variable))
      variables.push_back(part);
  try {
    Signs signs;
    return failsForAllSigns(truths, {}, signs) ||
           (variables.size() <= mostSigns && failsForAllSigns(truths, variables, signs));
  } catch (const Algebra::Exhausted &) {
    return false;
  }
}

} // namespace pleat::prove

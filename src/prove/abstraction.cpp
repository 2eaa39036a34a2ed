#include "prove/abstraction.h"

#include "prove/float_bits.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::prove {
namespace {

void addConjuncts(Term truth, TermList &conjuncts, llvm::DenseSet<const TermNode *> &seen) {
  if (truth.isAllOnes() || !seen.insert(truth.node()).second)
    return;
  const bool isNeither = truth.is(TermKind::Not) && truth.operand(0).is(TermKind::Or);
  if (!isNeither && !truth.is(TermKind::And))
    return conjuncts.push_back(truth);
  for (const Term operand : (isNeither ? truth.operand(0) : truth)->operands)
    addConjuncts(isNeither ? ~operand : operand, conjuncts, seen);
}

/// A replaced term, with its arguments after their own replacement.
struct Application {
  Term term, value;
  TermList arguments;
};

Term areEqual(llvm::ArrayRef<Term> a, llvm::ArrayRef<Term> b) {
  Term all = a[0].terms().truth(true);
  for (const auto &[x, y] : llvm::zip(a, b))
    all &= x.width() == y.width() ? x.eq(y) : all.number(0);
  return all;
}

Term lawBetween(const Application &a, const Application &b) {
  const Term always = a.term.terms().truth(true);
  if (a.term->kind != b.term->kind || a.term->detail != b.term->detail || a.term->floats != b.term->floats ||
      a.arguments.size() != b.arguments.size() ||
      (a.term.width() != b.term.width() && !a.term.is(TermKind::Mul)))
    return always;
  // The low bits of a product depend only on those of its factors.
  const unsigned width = std::min(a.term.width(), b.term.width());
  TermList ours = a.arguments, theirs = b.arguments;
  if (a.term.is(TermKind::Mul))
    for (Term &factor : llvm::concat<Term>(ours, theirs))
      factor = factor.zext(width);
  Term areAlike = ours.empty() ? always : areEqual(ours, theirs);
  if (a.term.is(TermKind::Mul) || a.term->floats.op == Op::FAdd) {
    std::swap(theirs.end()[-1], theirs.end()[-2]);
    areAlike |= areEqual(ours, theirs);
  }
  // The simplifier has given a product's sign to its first factor.
  if (a.term->floats.op == Op::FMul || a.term->floats.op == Op::FusedMulAdd) {
    const Term first = theirs[1], second = theirs[2];
    theirs[1] = concat({second.zext(second.width() - 1), first.sign()});
    theirs[2] = concat({first.zext(first.width() - 1), second.sign()});
    areAlike |= areEqual(ours, theirs);
  }
  return areAlike.isZero() ? always : ~areAlike | a.value.zext(width).eq(b.value.zext(width));
}

/// Semantics often treat these operands apart, to avoid a trap or an overflow.
void addTrivialCases(const Application &applied, TermList &laws) {
  const auto &[term, value, arguments] = applied;
  if (term.is(TermKind::Rounded) && term->floats.from.isFloat())
    for (const Term operand : llvm::drop_begin(arguments))
      laws.push_back(~FloatBits(term->floats.from, operand).isNaN() |
                     value.eq(quietNaN(term.terms(), term->floats.to)));
  if (term.is(TermKind::Apply) || term->floats.op != Op::Undefined)
    return;
  const auto add = [&](Term a, Term b, int64_t number) {
    const bool isUnsigned = term.is(TermKind::UDiv) || term.is(TermKind::URem);
    const bool isRemainder = term.is(TermKind::URem) || term.is(TermKind::SRem);
    if (term.is(TermKind::Mul) || number > 0 || (number < 0 && !isUnsigned))
      laws.push_back(~b.eq(number) | value.eq(a * a.number(isRemainder ? 0 : number)));
  };
  for (const int64_t number : {0, 1, -1}) {
    add(arguments[0], arguments[1], number);
    if (term.is(TermKind::Mul))
      add(arguments[1], arguments[0], number);
  }
}

} // namespace

TermList conjunctsOf(llvm::ArrayRef<Term> truths) {
  TermList conjuncts;
  llvm::DenseSet<const TermNode *> seen;
  for (const Term truth : truths)
    addConjuncts(truth, conjuncts, seen);
  for (const Term conjunct : conjuncts)
    if (conjunct.isZero() || seen.contains((~conjunct).node()))
      return {conjunct.number(0)};
  return conjuncts;
}

Abstraction::Abstraction(llvm::ArrayRef<Term> originals, llvm::function_ref<bool(Term)> isReplaced) {
  std::vector<Application> earlier;
  TermList laws;
  truths = substitute(originals, [&](Term term, const TermList &arguments) {
    if (!isReplaced(term))
      return Term();
    const Application applied{term, term.terms().variable(term.width()), arguments};
    for (const Application &other : earlier)
      laws.push_back(lawBetween(applied, other));
    addTrivialCases(applied, laws);
    earlier.push_back(applied);
    return variables[term.node()] = applied.value;
  });
  truths.append(laws);
  truths = conjunctsOf(truths);
}

} // namespace pleat::prove

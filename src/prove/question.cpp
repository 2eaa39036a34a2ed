// Writes questions in SMT-LIB.
#include "prove/solver.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace pleat::prove {

using llvm::APInt;
using llvm::formatv;

namespace {

std::string decimal(const APInt &number) { return llvm::toString(number, 10, /*Signed=*/false); }
std::string powerOfTwo(unsigned exponent) { return decimal(APInt::getOneBitSet(exponent + 1, exponent)); }

bool scalesByConstant(Term term) {
  using enum TermKind;
  return (term.is(Mul) || term.is(UDiv) || term.is(URem) || term.is(SDiv) || term.is(SRem)) &&
         term.operand(1).isConstant() && !term.operand(1).isZero();
}

bool isLinear(Term term) {
  using enum TermKind;
  switch (term->kind) {
  case And:
  case Or:
  case Xor: return term.width() == 1;
  case Mul:
  case UDiv:
  case URem:
  case SDiv:
  case SRem: return scalesByConstant(term);
  case Shl:
  case LShr:
  case AShr:
  case Rounded:
  case Raised: return false;
  default: return true;
  }
}

} // namespace

std::string bitsText(const APInt &bits) {
  return formatv("(_ bv{0} {1})", decimal(bits), bits.getBitWidth());
}

Question::Question(llvm::ArrayRef<Term> truths) : conjuncts(truths), parts(subterms(truths)) {
  for (const Term part : parts) {
    assert(!part.is(TermKind::Apply));
    positions_.try_emplace(part.node(), positions_.size());
    if (part.is(TermKind::Variable))
      variables.push_back(part);
  }
}

bool Question::holdsFor(llvm::ArrayRef<APInt> values) const {
  std::vector<APInt> results;
  results.reserve(parts.size());
  llvm::SmallVector<APInt, 4> operands;
  const APInt *value = values.begin();
  for (const Term part : parts) {
    operands.clear();
    for (const Term operand : part->operands)
      operands.push_back(results[positions_.at(operand.node())]);
    results.push_back(part.is(TermKind::Variable) ? *value++ : compute(*part.node(), operands));
  }
  return llvm::all_of(conjuncts, [&](Term truth) { return results[positions_.at(truth.node())].isOne(); });
}

std::string Question::nameOf(Term term) const { return "t" + std::to_string(positions_.at(term.node())); }

std::string Question::script(llvm::StringRef declarations, llvm::function_ref<std::string(Term)> define,
                             llvm::StringRef truth, llvm::StringRef tactic) const {
  std::string text = declarations.str() + "(assert\n";
  for (const Term part : parts)
    if (!part.is(TermKind::Variable))
      text += "(let ((" + nameOf(part) + " " + define(part) + "))\n";
  text += "(and true";
  for (const Term conjunct : conjuncts)
    text += " (= " + nameOf(conjunct) + " " + truth.str() + ")";
  text.append(parts.size() - variables.size() + 2, ')');
  text += "\n(check-sat-using " + tactic.str() + ")\n";
  for (const Term variable : variables)
    text += "(eval " + nameOf(variable) + " :completion true)\n";
  return text;
}

std::string Question::defineOnBits(Term term) const {
  using enum TermKind;
  const auto operands = llvm::map_to_vector(term->operands, [&](Term operand) { return nameOf(operand); });
  const auto call = [&](const std::string &name) {
    return "(" + name + " " + llvm::join(operands, " ") + ")";
  };
  const auto test = [&](const std::string &name) { return "(ite " + call(name) + " #b1 #b0)"; };
  switch (term->kind) {
  case Constant: return bitsText(term->bits);
  case Not: return call("bvnot");
  case And: return call("bvand");
  case Or: return call("bvor");
  case Xor: return call("bvxor");
  case Add: return call("bvadd");
  case Sub: return call("bvsub");
  case Mul: return call("bvmul");
  case UDiv: return call("bvudiv");
  case URem: return call("bvurem");
  case SDiv: return call("bvsdiv");
  case SRem: return call("bvsrem");
  case Shl: return call("bvshl");
  case LShr: return call("bvlshr");
  case AShr: return call("bvashr");
  case Concat: return "(concat " + llvm::join(llvm::reverse(operands), " ") + ")";
  case Extract: return call(formatv("(_ extract {0} {1})", term->detail + term.width() - 1, term->detail));
  case Repeat: return call(formatv("(_ repeat {0})", term.width()));
  case Choose: return formatv("(ite (= {0} #b1) {1} {2})", operands[0], operands[1], operands[2]);
  case Eq: return test("=");
  case ULt: return test("bvult");
  case SLt: return test("bvslt");
  default: return defineOnFloats(term, operands);
  }
}

std::string Question::onBitVectors() const {
  std::string declarations;
  for (const Term variable : variables)
    declarations += formatv("(declare-const {0} (_ BitVec {1}))\n", nameOf(variable), variable.width());
  const bool hasFloats = llvm::any_of(parts, [](Term part) { return part->floats.op != Op::Undefined; });
  return script(
      declarations, [&](Term part) { return defineOnBits(part); }, "#b1",
      hasFloats ? "(then simplify fpa2bv simplify qfbv)" : "qfbv");
}

/// Each term becomes the integer that its bits are, without a sign.
std::string Question::defineOnIntegers(Term term) const {
  using enum TermKind;
  if (term.isConstant())
    return decimal(term->bits);
  const Term first = term.operand(0), last = term->operands.back();
  const std::string a = nameOf(first), b = nameOf(last), size = powerOfTwo(term.width());
  const std::string ones = decimal(APInt::getAllOnes(term.width()));
  const auto withSign = [&](Term operand) -> std::string {
    return formatv("(ite (< {0} {1}) {0} (- {0} {2}))", nameOf(operand), powerOfTwo(operand.width() - 1),
                   powerOfTwo(operand.width()));
  };
  switch (term->kind) {
  case Not: return formatv("(- {0} {1})", ones, a);
  case And: return formatv("(ite (= {0} 1) {1} 0)", a, b);
  case Or: return formatv("(ite (= {0} 1) 1 {1})", a, b);
  case Xor: return formatv("(ite (= {0} {1}) 0 1)", a, b);
  case Add: return formatv("(let ((s (+ {0} {1}))) (ite (< s {2}) s (- s {2})))", a, b, size);
  case Sub: return formatv("(let ((s (- {0} {1}))) (ite (< s 0) (+ s {2}) s))", a, b, size);
  case Mul: return formatv("(mod (* {0} {1}) {2})", a, b, size);
  case UDiv: return formatv("(div {0} {1})", a, b);
  case URem: return formatv("(mod {0} {1})", a, b);
  case SDiv:
  case SRem: {
    const std::string function = term.is(SDiv) ? "div" : "mod", divisor = decimal(last->bits.abs());
    return formatv("(let ((x {0})) (let ((s ({1} (ite (< x 0) (- ({2} (- x) {3})) ({2} x {3})))))"
                   " (ite (< s 0) (+ s {4}) s)))",
                   withSign(first), term.is(SDiv) && last->bits.isNegative() ? "-" : "+", function, divisor,
                   size);
  }
  case Concat: {
    std::string sum = "(+";
    for (unsigned position = 0; const Term part : term->operands)
      sum +=
          formatv(" (* {0} {1})", powerOfTwo(std::exchange(position, position + part.width())), nameOf(part));
    return sum + ")";
  }
  case Extract: {
    if (term->detail + 1 == first.width())
      return formatv("(ite (< {0} {1}) 0 1)", a, powerOfTwo(term->detail));
    const std::string upper = formatv("(div {0} {1})", a, powerOfTwo(term->detail));
    return term->detail + term.width() == first.width() ? upper : formatv("(mod {0} {1})", upper, size).str();
  }
  case Repeat: return formatv("(ite (= {0} 1) {1} 0)", a, ones);
  case Choose: return formatv("(ite (= {0} 1) {1} {2})", a, nameOf(term.operand(1)), b);
  case Eq: return formatv("(ite (= {0} {1}) 1 0)", a, b);
  case ULt: return formatv("(ite (< {0} {1}) 1 0)", a, b);
  default: assert(term.is(SLt)); return formatv("(ite (< {0} {1}) 1 0)", withSign(first), withSign(last));
  }
}

std::string Question::onIntegers() const {
  constexpr ptrdiff_t longSum = 4;
  const auto adds = [](Term part) { return part.is(TermKind::Add) || part.is(TermKind::Sub); };
  if ((llvm::none_of(parts, scalesByConstant) && llvm::count_if(parts, adds) < longSum) ||
      !llvm::all_of(parts, isLinear))
    return {};
  std::string declarations;
  for (const Term variable : variables)
    declarations += formatv("(declare-const {0} Int) (assert (and (<= 0 {0}) (< {0} {1})))\n",
                            nameOf(variable), powerOfTwo(variable.width()));
  // Z3's own tactic for integers goes by the clock.
  return script(declarations, [&](Term part) { return defineOnIntegers(part); }, "1", "(then simplify smt)");
}

} // namespace pleat::prove

// Writes questions in SMT-LIB.
#include "prove/solver.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace pleat::prove {

using llvm::APInt;
using llvm::formatv;

std::string bitsText(const APInt &bits) {
  return formatv("(_ bv{0} {1})", llvm::toString(bits, 10, /*Signed=*/false), bits.getBitWidth());
}

Question::Question(llvm::ArrayRef<Term> truths) : conjuncts(truths), parts(subterms(truths)) {
  for (const Term part : parts) {
    assert(!part.is(TermKind::Apply));
    positions_.try_emplace(part.node(), positions_.size());
    for (const Term operand : part->operands)
      operandPositions_.push_back(positions_.at(operand.node()));
    if (part.is(TermKind::Variable))
      variables.push_back(part);
  }
}

uint64_t Question::digest() const {
  Key key("question");
  for (const Term part : parts) {
    key.add(uint64_t{part.width()} << 32 | (part.is(TermKind::Variable) ? 0 : part->detail)).add(part->bits);
    key.add(static_cast<uint64_t>(part->kind) << 16 | static_cast<uint64_t>(part->floats.op));
    key.add(uint64_t{part->floats.from.raw()} << 32 | part->floats.to.raw());
    key.add(part->operands.size());
  }
  for (const unsigned position : operandPositions_)
    key.add(position);
  for (const Term conjunct : conjuncts)
    key.add(positions_.at(conjunct.node()));
  return key.value();
}

bool Question::holdsFor(llvm::ArrayRef<APInt> values) const {
  std::vector<APInt> results;
  results.reserve(parts.size());
  llvm::SmallVector<APInt, 4> operands;
  const APInt *value = values.begin();
  const unsigned *position = operandPositions_.data();
  for (const Term part : parts) {
    operands.clear();
    while (operands.size() < part->operands.size())
      operands.push_back(results[*position++]);
    results.push_back(part.is(TermKind::Variable) ? *value++ : compute(*part.node(), operands));
  }
  return llvm::all_of(conjuncts, [&](Term truth) { return results[positions_.at(truth.node())].isOne(); });
}

std::string Question::nameOf(Term term) const { return "t" + std::to_string(positions_.at(term.node())); }

std::string Question::define(Term term) const {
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

std::string Question::text() const {
  std::string text;
  for (const Term variable : variables)
    text += formatv("(declare-const {0} (_ BitVec {1}))\n", nameOf(variable), variable.width());
  text += "(assert\n";
  for (const Term part : parts)
    if (!part.is(TermKind::Variable))
      text += "(let ((" + nameOf(part) + " " + define(part) + "))\n";
  text += "(and true";
  for (const Term conjunct : conjuncts)
    text += " (= " + nameOf(conjunct) + " #b1)";
  text.append(parts.size() - variables.size() + 2, ')');
  const bool hasFloats = llvm::any_of(parts, [](Term part) { return part->floats.op != Op::Undefined; });
  text += formatv("\n(check-sat-using {0})\n", hasFloats ? "(then simplify fpa2bv simplify qfbv)" : "qfbv");
  for (const Term variable : variables)
    text += "(eval " + nameOf(variable) + " :completion true)\n";
  return text;
}

} // namespace pleat::prove

// Interns terms, walks them, and computes their values. simplify.cpp makes them.
#include "prove/term.h"

#include "ir/evaluate.h"

namespace pleat::prove {

using llvm::APFloat;
using llvm::APInt;

namespace {

APInt computeFloats(const TermNode &node, llvm::ArrayRef<APInt> operands) {
  const auto &[op, from, to] = node.floats;
  FloatEnvironment environment{static_cast<llvm::RoundingMode>(operands[0].getZExtValue())};
  const auto operand = [&](size_t position) {
    return APFloat(floatSemanticsOf(from), operands[std::min(position, operands.size() - 1)]);
  };
  const llvm::fltSemantics &format = floatSemanticsOf(to);
  const APFloat result = from.isInteger()
                             ? convertRounded(operands[1], op == Op::SignedToFloat, format, environment)
                             : computeRounded(op, format, operand(1), operand(2), operand(3), environment);
  if (node.kind == TermKind::Raised)
    return {node.width, environment.raised};
  return (result.isNaN() ? APFloat::getQNaN(format) : result).bitcastToAPInt();
}

} // namespace

bool Terms::NodeInfo::isEqual(const TermNode *a, const TermNode *b) {
  if (a == b)
    return true;
  if (a == getEmptyKey() || a == getTombstoneKey() || b == getEmptyKey() || b == getTombstoneKey())
    return false;
  return a->hash == b->hash && a->kind == b->kind && a->width == b->width && a->detail == b->detail &&
         a->operands == b->operands && a->bits == b->bits && a->floats == b->floats;
}

Term Terms::intern(TermNode node) {
  uint64_t hash = static_cast<uint64_t>(node.kind) << 56 ^ uint64_t { node.width } << 32 ^ node.detail;
  const auto mix = [&](uint64_t word) { hash = (std::rotl(hash, 23) + word) * 0x9e3779b97f4a7c15; };
  for (const Term operand : node.operands)
    mix(operand->id);
  for (unsigned word = 0; word < node.bits.getNumWords(); ++word)
    mix(node.bits.getRawData()[word]);
  node.hash = hash >> 32;
  if (const auto found = known_.find(&node); found != known_.end())
    return Term(*found);
  node.id = nodes_.size();
  node.terms = this;
  return Term(*known_.insert(&nodes_.emplace_back(std::move(node))).first);
}

Term Terms::constant(APInt bits) {
  const unsigned width = bits.getBitWidth();
  return intern({.kind = TermKind::Constant, .width = width, .bits = std::move(bits)});
}

Term Terms::constant(unsigned width, int64_t value) {
  return constant(APInt(width, value, /*isSigned=*/true, /*implicitTrunc=*/true));
}

Term Terms::variable(unsigned width) { return intern({TermKind::Variable, width, {}, variableCount_++}); }

Term Terms::apply(uint32_t function, unsigned width, llvm::ArrayRef<Term> arguments) {
  return intern({TermKind::Apply, width, TermList(arguments), function});
}

std::vector<Term> subterms(llvm::ArrayRef<Term> roots) {
  std::vector<Term> order;
  llvm::DenseSet<const TermNode *> seen;
  llvm::SmallVector<std::pair<Term, unsigned>, 32> path;
  const auto enter = [&](Term term) {
    if (seen.insert(term.node()).second)
      path.emplace_back(term, 0);
  };
  for (const Term root : roots) {
    for (enter(root); !path.empty();) {
      auto &[term, next] = path.back();
      if (next < term->operands.size())
        enter(term.operand(next++));
      else
        order.push_back(path.pop_back_val().first);
    }
  }
  return order;
}

TermList substitute(llvm::ArrayRef<Term> roots, llvm::function_ref<Term(Term, const TermList &)> replace) {
  llvm::DenseMap<const TermNode *, Term> images;
  const auto imagesOf = [&](llvm::ArrayRef<Term> originals) {
    TermList result;
    for (const Term original : originals)
      result.push_back(images.at(original.node()));
    return result;
  };
  for (const Term term : subterms(roots)) {
    const TermList operands = imagesOf(term->operands);
    const Term replacement = replace(term, operands);
    images[term.node()] = replacement                  ? replacement
                          : operands == term->operands ? term
                                                       : term.terms().like(term, operands);
  }
  return imagesOf(roots);
}

APInt compute(const TermNode &node, llvm::ArrayRef<APInt> operands) {
  if (node.kind == TermKind::Constant)
    return node.bits;
  const APInt &a = operands.front(), &b = operands.back();
  const unsigned width = node.width;
  const auto truth = [](bool holds) { return APInt(1, holds ? 1 : 0); };
  switch (node.kind) {
  case TermKind::Not: return ~a;
  case TermKind::And: return a & b;
  case TermKind::Or: return a | b;
  case TermKind::Xor: return a ^ b;
  case TermKind::Add: return a + b;
  case TermKind::Sub: return a - b;
  case TermKind::Mul: return a * b;
  case TermKind::UDiv: return b.isZero() ? APInt::getAllOnes(width) : a.udiv(b);
  case TermKind::URem: return b.isZero() ? a : a.urem(b);
  case TermKind::SDiv:
    return !b.isZero() ? a.sdiv(b) : a.isNegative() ? APInt(width, 1) : APInt::getAllOnes(width);
  case TermKind::SRem: return b.isZero() ? a : a.srem(b);
  case TermKind::Shl: return a.shl(b);
  case TermKind::LShr: return a.lshr(b);
  case TermKind::AShr: return a.ashr(b);
  case TermKind::Concat: {
    APInt whole(width, 0);
    for (unsigned position = 0; const APInt &part : operands)
      whole.insertBits(part, std::exchange(position, position + part.getBitWidth()));
    return whole;
  }
  case TermKind::Extract: return a.extractBits(width, node.detail);
  case TermKind::Repeat: return a.sext(width);
  case TermKind::Choose: return a.isZero() ? b : operands[1];
  case TermKind::Eq: return truth(a == b);
  case TermKind::ULt: return truth(a.ult(b));
  case TermKind::SLt: return truth(a.slt(b));
  default:
    assert(node.kind == TermKind::Rounded || node.kind == TermKind::Raised);
    return computeFloats(node, operands);
  }
}

} // namespace pleat::prove

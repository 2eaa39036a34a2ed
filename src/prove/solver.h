// Asks Z3 whether some truth values can all hold. It runs as a process of its own, pleat-solver: the pleat
// command is linked statically, and a question's answer then depends on nothing but its text.
#pragma once

#include "prove/claim.h"
#include "prove/term.h"

namespace pleat::prove {

/// Truth values without any Apply, as withWholeNumbersOnBits leaves them. Proved means that they cannot all
/// hold.
class Question {
public:
  explicit Question(llvm::ArrayRef<Term> truths);

  /// The question in SMT-LIB, on bit vectors and floats. Its variables are numbered as they are met, so
  /// questions that differ only in their variables have the same text.
  std::string onBitVectors() const;
  /// The same on integers, where long sums and division by a constant are easy. Empty unless the question has
  /// those, or a product with a constant, and all of it is linear.
  std::string onIntegers() const;
  /// Whether all the truths hold, given a value for each variable.
  bool holdsFor(llvm::ArrayRef<llvm::APInt> values) const;

  TermList conjuncts;
  std::vector<Term> parts; ///< All the subterms, each after its operands.
  std::vector<Term> variables;

private:
  std::string nameOf(Term term) const;
  std::string script(llvm::StringRef declarations, llvm::function_ref<std::string(Term)> define,
                     llvm::StringRef truth, llvm::StringRef tactic) const;
  std::string defineOnBits(Term term) const;
  std::string defineOnIntegers(Term term) const;

  llvm::DenseMap<const TermNode *, unsigned> positions_;
};

struct Answer {
  Status status;
  std::vector<llvm::APInt> values = {}; ///< If it is refuted: a value for each of the question's variables.
};

/// `text` is one of the question's. The solver stops after `effort` units of its own resource counter, which
/// is the same on every machine. Values that it finds are checked, so Refuted needs no trust in it.
Answer solve(const Question &question, const std::string &text, unsigned effort);

/// Tries all values if the variables have few bits. Otherwise tries samples: the question's own constants
/// with their neighbours, extreme values, random ones, and any hint for a variable.
Answer trySamples(const Question &question, llvm::ArrayRef<std::optional<llvm::APInt>> hints);

/// False for C's remainder, which SMT-LIB lacks, and for fused operations, which Z3 4.8 rounds wrongly. The
/// text of a question that has one serves only to identify it.
inline bool isKnownToSolver(Term term) { return !isOneOf(term->floats.op, {Op::FRem, Op::FusedMulAdd}); }

/// The SMT-LIB term for a Rounded or Raised term. `operands` name its operands.
std::string defineOnFloats(Term term, llvm::ArrayRef<std::string> operands);
std::string bitsText(const llvm::APInt &bits);

} // namespace pleat::prove

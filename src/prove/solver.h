// The ways to decide whether some truth values can all hold. Z3 runs as a process of its own, pleat-solver:
// the pleat command is linked statically, and a question's answer then depends on nothing but its text.
#pragma once

#include "prove/claim.h"
#include "prove/term.h"

namespace pleat::prove {

/// Truth values without any Apply, as withWholeNumbersOnBits leaves them. Proved means that they cannot all
/// hold.
class Question {
public:
  explicit Question(llvm::ArrayRef<Term> truths);

  /// The question in SMT-LIB, on bit vectors and floats. Its variables are numbered as they are met.
  std::string text() const;
  /// Equal for questions that differ only in their variables.
  uint64_t digest() const;
  /// Whether all the truths hold, given a value for each variable.
  bool holdsFor(llvm::ArrayRef<llvm::APInt> values) const;

  TermList conjuncts;
  std::vector<Term> parts; ///< All the subterms, each after its operands.
  std::vector<Term> variables;

private:
  std::string nameOf(Term term) const;
  std::string define(Term term) const;

  llvm::DenseMap<const TermNode *, unsigned> positions_;
  std::vector<unsigned> operandPositions_; ///< Those of each part's operands in turn.
};

struct Answer {
  Status status;
  std::vector<llvm::APInt> values = {}; ///< If it is refuted: a value for each of the question's variables.
};

/// The solver stops after `effort` units of its own resource counter, which is the same on every machine.
/// Values that it finds are checked, so Refuted needs no trust in it.
Answer solve(const Question &question, unsigned effort);

/// Decides in this process, with at most `effort` steps on decision diagrams. It takes no Rounded or Raised.
Answer decideByDiagrams(const Question &question, unsigned effort);
/// The truths with a new variable for each largest function of two variables, and the same one for equal
/// functions. That takes one level off a reduction, however each side has spelled its steps. If the result
/// cannot hold, neither can the question. Empty if there is no such function, or the effort is not enough.
TermList withPairsCut(const Question &question, unsigned effort);
/// True if, as polynomials over the integers, the truths plainly cannot all hold.
bool failsByAlgebra(llvm::ArrayRef<Term> truths);

/// Tries all values if the variables have few bits. Otherwise tries samples: the question's own constants
/// with their neighbours, extreme values, random ones, and any hint for a variable.
Answer trySamples(const Question &question, llvm::ArrayRef<std::optional<llvm::APInt>> hints);

/// False for C's remainder, which SMT-LIB lacks, and for fused operations, which Z3 4.8 rounds wrongly.
inline bool isKnownToSolver(Term term) { return !isOneOf(term->floats.op, {Op::FRem, Op::FusedMulAdd}); }

/// The SMT-LIB term for a Rounded or Raised term. `operands` name its operands.
std::string defineOnFloats(Term term, llvm::ArrayRef<std::string> operands);
std::string bitsText(const llvm::APInt &bits);

} // namespace pleat::prove

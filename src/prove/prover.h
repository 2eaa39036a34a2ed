// Decides goals. Most end in the simplifier. For the rest the solver is first asked with products, quotients
// and rounding left uninterpreted. What remains is tried on samples, and then goes to the solver in full.
#pragma once

#include "prove/goal.h"
#include "prove/solver.h"

#include <future>
#include <mutex>
#include <unordered_map>

namespace pleat::prove {

struct Verdict {
  Status status;
  std::string counterexample = {}; ///< The fault's story, and then a line for each input.
};

/// Many threads may share one. It remembers what the solver has said, so equal questions are asked once.
class Prover {
public:
  Verdict decide(Goal &goal);

private:
  using Values = llvm::DenseMap<const TermNode *, llvm::APInt>;

  /// Proved if the truths cannot all hold. If they can, `values` gets those of their variables and functions.
  /// Unless it `persists`, it stops after the samples: a goal pays for at most one question that is too hard.
  Status refute(llvm::ArrayRef<Term> truths, unsigned effort, bool persists, Values &values);
  Answer answer(const Question &question, llvm::ArrayRef<Term> conjuncts, unsigned effort, bool persists);
  bool isProvedByAlgebra(const Question &question);
  bool isProvedByCuts(const Question &question);
  Answer askDiagrams(const Question &question);
  /// With conversions, sums and products of floats computed on their bits.
  Answer askDiagramsExactly(const Question &question);
  Answer askSamples(const Question &question, const Question &outline, const Answer &guess);
  Answer askSolver(const Question &question, unsigned effort);
  Answer remembered(uint64_t key, llvm::function_ref<Answer()> find);

  std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_future<Answer>> answers_;
};

/// Decides the claims on all cores, and sets their status. Claims with equal keys are decided once.
/// `onProgress` is called after each, by one thread at a time, with the number that are done.
void decideAll(llvm::ArrayRef<Claim *> claims, llvm::function_ref<void(size_t done)> onProgress = nullptr);

} // namespace pleat::prove

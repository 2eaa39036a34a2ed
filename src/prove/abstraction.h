// Truths in which some functions are replaced by variables. Of those it is only said that they are equal
// where their arguments are, and what they give for 0, 1, -1 and NaNs. If these truths cannot all hold,
// neither can the original ones.
#pragma once

#include "prove/term.h"

#include <llvm/ADT/MapVector.h>

namespace pleat::prove {

struct Abstraction {
  TermList truths;
  llvm::MapVector<const TermNode *, Term> variables; ///< By the term that each replaces.

  Abstraction(llvm::ArrayRef<Term> originals, llvm::function_ref<bool(Term)> isReplaced);
};

/// The truths, cut at each `and`. Just false if they plainly contradict each other.
TermList conjunctsOf(llvm::ArrayRef<Term> truths);

} // namespace pleat::prove

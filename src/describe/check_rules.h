// Refuses a hand-written rule that the passes could not apply, or whose steps do not compute its pattern.
#pragma once

#include "describe/source.h"

namespace pleat::model {

struct RuleChecker {
  const Source &source;
  const Description &description;
  const Record &owner; ///< Where faults are reported.

  void checkPattern(Term pattern) const;
  void checkSteps(const DraftRule &rule) const;
  /// Runs both sides. `leafNames` are those of the pattern's captures.
  void checkAgreement(const DraftRule &rule, llvm::ArrayRef<llvm::StringRef> leafNames) const;

  [[noreturn]] void fail(const llvm::Twine &message) const { source.fail(owner, message); }
};

} // namespace pleat::model

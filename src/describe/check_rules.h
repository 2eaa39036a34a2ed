// Refuses a hand-written rule that the passes could not apply, or whose steps do not compute its pattern.
#pragma once

#include "describe/source.h"

namespace pleat::model {

struct RuleChecker {
  const Source &source;
  const Description &description;
  const Record &owner; ///< The record at which errors are reported.

  void checkPattern(ExpressionRef pattern) const;
  void checkSteps(const DraftRule &rule) const;
  /// Compares the pattern and the steps on samples, and requires a proof that they always agree. `leafNames`
  /// names the pattern's captures, for the message. Sets the rule's `claim`.
  void checkAgreement(DraftRule &rule, llvm::ArrayRef<llvm::StringRef> leafNames) const;

  [[noreturn]] void failAsWrong(const std::string &cause) const;
  [[noreturn]] void fail(const llvm::Twine &message) const { source.fail(owner, message); }
};

} // namespace pleat::model

// Runs the derivation for tools that need its intermediate results, and not only the finished tables.
#pragma once

#include "describe/description.h"

namespace pleat::model {

class Source;

// These two prove whatever the description's ledger does not know, and throw if a written rule is refuted.

/// Runs the stages up to and including the fold table. None of them needs a rule.
void deriveThroughFolds(Source &source, Description &description);
/// Runs every stage.
void derive(Source &source, Description &description);
/// The same with this ledger. The caller must ask the claims whether a written rule is refuted.
void deriveAndProve(Source &source, Description &description, const std::shared_ptr<Ledger> &ledger,
                    const ProofProgress &progress);

/// Checks that each operand fits its fields, and that no two instructions have the same bits by mistake.
void checkEncodings(Source &source, const Description &description);

struct RefusedView {
  ExpressionRef pattern; ///< Null if the cause applies to every pattern.
  std::string cause;
  std::vector<std::pair<ExpressionRef, Datum>> inputs = {}; ///< Input values that show the difference.
};

/// The patterns that follow the form's semantics closely and yet give no rule, each with the reason.
std::vector<RefusedView> refusedViewsOf(Description &description, unsigned form);

} // namespace pleat::model

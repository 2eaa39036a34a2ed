// The whole derivation, for those who want its working as well as the tables.
#pragma once

#include "describe/description.h"

namespace pleat::model {

class Source;

/// Runs the stages up to the fold table, which needs no rule.
void deriveThroughFolds(Source &source, Description &description);
/// Runs every stage.
void derive(Source &source, Description &description);

/// Each operand fits its fields, and no two instructions have the same bits by mistake.
void checkEncodings(Source &source, const Description &description);

struct RefusedView {
  Term pattern; ///< Null if the cause holds for every pattern.
  std::string cause;
  std::vector<std::pair<Term, Datum>> inputs = {}; ///< That show it.
};

/// The proposals for a form that look like its semantics, yet give no rule.
std::vector<RefusedView> refusedViewsOf(Description &description, unsigned form);

} // namespace pleat::model

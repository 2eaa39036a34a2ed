// Finds what a description says to no effect, for `pleat-target check`. None of it is an error, but much of
// it is a slip: a rule that a cheaper one hides, or a convention that the machine does not list.
#pragma once

#include "describe/description.h"

namespace pleat::model {

class Source;

/// The names of the instructions that no code would have, and then of such forms of the other instructions.
std::vector<std::string> findUnselected(Source &source, const Description &description);

/// A message, with its place, for each rule or other record that Pleat never uses.
std::vector<std::string> findUnusedRecords(Source &source, const Description &description);

} // namespace pleat::model

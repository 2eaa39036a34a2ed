// Keeps the exceptions of strict floating-point comparisons. A scalar comparison is normally selected with
// each of its users, and so not at all if it has none. One that must raise its exceptions is therefore also
// selected where it stands, unless a later user in the block is sure to raise them in the same environment.
#pragma once

#include "select/part.h"

namespace pleat {

class StrictComparisons : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  void startBlock() { comparisons_.clear(); }
  /// Notes the strict comparison that this node, which is being selected, will repeat, if there is one.
  void noteComparisonOf(Value user);
  /// Called for each node that the walk keeps. Returns false if it is no strict scalar comparison, and so is
  /// still to be selected.
  bool selectForExceptions(Value node);

private:
  /// The strict comparisons that run later in the block, with no access to the environment before them.
  std::vector<Value> comparisons_;
};

} // namespace pleat

// Calls of the C library's memcmp and bcmp.
#pragma once

#include "lower/lowering.h"

namespace pleat {

class MemoryComparisons {
public:
  explicit MemoryComparisons(Lowering &code) : code_(code) {}
  /// Before the function's code is rewritten.
  void start();

  /// Whether it matters only if the call's result is zero. `simplify` may then compare the bytes inline.
  bool onlyTestsEquality(Value call) const;
  /// Replaces a memcmp of a word or two by arithmetic. Returns false if the function had better be called.
  bool expandShortOrdering(Value call);

private:
  Lowering &code_;
  std::vector<bool> hasOtherUses_; ///< By node: something other than a comparison with zero uses it.
};

} // namespace pleat

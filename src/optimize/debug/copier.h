// The part of copying code that concerns its debug information. It copies only what the code refers to: the
// locations, their scopes, and the variables of those.
#pragma once

#include "ir/function_debug_info.h"

#include <optional>

namespace pleat::optimize {

class DebugCopier {
public:
  /// Either may be null. With a location of `to`, the function `from` becomes a scope that is inlined there.
  void start(const FunctionDebugInfo *from, FunctionDebugInfo *to, std::optional<uint32_t> callLocation);

  uint32_t copyLocation(uint32_t location) {
    return !to_                           ? 0
           : !from_                       ? callLocation_
           : locations_[location] != none ? locations_[location]
                                          : addLocation(location);
  }
  uint32_t copyBinding(uint32_t binding, bool keepsMeaning);

private:
  static constexpr uint32_t none = ~0U;

  uint32_t addLocation(uint32_t location);
  uint32_t copyScope(uint32_t scope);
  DebugTermId copyTerm(DebugTermId term);

  const FunctionDebugInfo *from_ = nullptr;
  FunctionDebugInfo *to_ = nullptr;
  uint32_t callLocation_ = 0;
  bool isInlined_ = false;
  std::vector<uint32_t> locations_, scopes_, variables_;
  /// The variables of each scope, as lists.
  std::vector<uint32_t> firstVariables_, nextVariables_;
};

} // namespace pleat::optimize

#pragma once

#include "ir/function.h"

namespace pleat {

/// How often each value is an operand or an edge's argument.
class UseCounts {
public:
  void count(const Function &function) {
    counts_.assign(function.nodes.size(), 0);
    // Local pointers, since the compiler cannot tell that counting leaves the function's pools alone.
    int32_t *const counts = counts_.data();
    const Node *const nodes = function.nodes.data();
    const std::span<const Value> values = function.values;
    const auto countAll = [&](Range used) {
#pragma clang loop unroll(disable)
      for (const Value value : used.of(values))
        ++counts[value.index];
    };
    for (const BlockId block : function.order) {
      for (const Value node : function.code(block))
        countAll(nodes[node.index].operands);
      for (const EdgeId edge : function.successors(block))
        countAll(function[edge].arguments);
    }
  }
  void clear(const Function &function) { counts_.assign(function.nodes.size(), 0); }

  /// A value that was made after the count starts at 0.
  int32_t &operator[](Value value) {
    if (value.index >= counts_.size()) [[unlikely]]
      counts_.resize(value.index + 32);
    return counts_[value];
  }

private:
  IdVector<Value, int32_t> counts_;
};

} // namespace pleat

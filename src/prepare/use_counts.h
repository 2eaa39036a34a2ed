#pragma once

#include "ir/function.h"

namespace pleat {

/// How often each value is an operand or an edge's argument.
class UseCounts {
public:
  void count(const Function &function) {
    counts_.assign(function.nodes.size(), 0);
    for (const BlockId block : function.order) {
      for (const Value node : function.code(block))
        for (const Value operand : function.operands(node))
          ++counts_[operand];
      for (const EdgeId edge : function.successors(block))
        for (const Value argument : function.arguments(edge))
          ++counts_[argument];
    }
  }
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

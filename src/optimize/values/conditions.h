// What the branches on the way to a block, and the operations that made a value, say about it.
//
//   b0: branch (ult %i, 10), b1, b2
//   b1: sge %i, 0                          ; true
//
// Each value has a list of comparisons that hold from some block on. Bounds are worked out on demand, to a
// small depth, so nothing here is stale when values are replaced.
#pragma once

#include "ir/control_flow.h"
#include "optimize/program.h"
#include "optimize/values/bounds.h"

namespace pleat::optimize {

class Conditions {
public:
  Conditions(const Program &program, const Function &function, const ControlFlow &flow)
      : program_(program), function_(function), flow_(flow) {}

  void clear();
  /// Notes what holds where a block can be entered only by one edge, for all the function's blocks.
  void gather();
  /// Notes that control has taken this edge of `from`, wherever `scope` dominates.
  void assumeEdge(BlockId from, EdgeId edge, BlockId scope);
  /// Between these two, questions about `from` are about the moment at which control takes this edge.
  void enterEdge(BlockId from, EdgeId edge) {
    firstOnEdge_ = facts_.size();
    assumeEdge(from, edge, from);
  }
  void leaveEdge() { retract(std::exchange(firstOnEdge_, none)); }

  bool hasFacts(Value value) const { return value.index < lists_.size() && lists_[value] != 0; }
  /// The number that a fact says the value is.
  std::optional<int64_t> numberOf(Value value, BlockId block) const;
  /// For an integer of up to 64 bits.
  Bounds boundsOf(Value value, BlockId block) const { return boundsOf(value, block, maxDepth); }
  /// For a comparison of scalar integers.
  std::optional<bool> decide(Op comparison, Value left, Value right, BlockId block) const;

private:
  static constexpr unsigned maxDepth = 4, maxFactsRead = 8;
  static constexpr size_t none = ~size_t{0};
  /// `value comparison other`, where none stands for 0.
  struct Fact {
    Value value, other;
    Op comparison;
    BlockId scope;
    uint32_t next;
  };

  void retract(size_t count);
  void add(Value value, Op comparison, Value other, BlockId scope);
  void assume(Value condition, bool holds, BlockId scope, unsigned depth);
  void forEachFact(Value value, BlockId block, auto visit) const;
  Bounds boundsOf(Value value, BlockId block, unsigned depth) const;
  Bounds boundsOfOperation(Value value, BlockId block, unsigned depth) const;
  Bounds boundsOfParameter(Value parameter, unsigned depth) const;
  bool isNeverNull(Value value, BlockId block, unsigned depth) const;

  const Program &program_;
  const Function &function_;
  const ControlFlow &flow_;
  IdVector<Value, uint32_t> lists_;
  std::vector<Fact> facts_; ///< The first ends every list.
  size_t firstOnEdge_ = none;
  mutable size_t firstHidden_ = none;
};

} // namespace pleat::optimize

// Finds the simplest value for a pure node, while a function streams through the step `combine`. It tries the
// constant folder, the value's bounds, the description's canonical rewrites, and then an equal node that
// dominates it. Whatever those make is simplified in turn.
#pragma once

#include "ir/hash_table.h"
#include "optimize/workbench.h"
#include "prepare/abilities.h"

namespace pleat::optimize {

class Simplifier {
public:
  explicit Simplifier(Workbench &bench)
      : function(bench.function), target(bench.program.target), abilities(target, function), bench_(bench),
        uses_(bench.uses) {}

  Function &function;
  const Target &target;
  const Abilities abilities;
  Builder builder;

  void start();
  /// Takes a pure node that is not placed. It places it and returns it, or replaces it by what it returns.
  Value simplify(Value node);
  /// The same, for a new node. As in a rewrite, an extension may truncate, or do nothing.
  Value make(Op op, Type type, std::span<const Value> operands, uint16_t flags = 0, bool = true);
  Value make(Op op, Type type, std::initializer_list<Value> operands, uint16_t flags = 0) {
    return make(op, type, std::span(operands.begin(), operands.size()), flags);
  }
  Value offsetAddress(Value address, int64_t offset) {
    const Type type = function.typeOf(address);
    return offset == 0 ? address
                       : make(Op::Add, type, {address, function.constant(type, offset)}, Node::Indexes);
  }
  /// Adds a node that may have effects, as it is.
  Value add(Op op, Type type, std::initializer_list<Value> operands, int64_t immediate, uint16_t flags);
  /// An earlier node with the same operation and operands that dominates this one. If there is none, this one
  /// is remembered.
  Value findEqual(Value node);
  void replace(Value node, Value replacement);
  /// Forgets the uses that a node which will not be placed has.
  void drop(Value node);

  // What RewriteRun asks besides. The optimizer reads no memory twice, and makes use of poison.
  bool isOnlyUse(Value value) { return uses_[value] <= 1; }
  bool isIncrement(Value sum) const;
  bool fits(Value value, bool isSigned, int64_t bits) const;
  static bool canReload(Value, Type, uint64_t) { return false; }
  static Value reload(Value, Type, int64_t) { return {}; }
  Value settle(Value value) { return make(Op::Freeze, function.typeOf(value), {value}); }

private:
  Value operand(Value node, unsigned position) const { return function.operand(node, position); }
  Bounds boundsOf(Value value) const { return bench_.conditions.boundsOf(value, builder.block()); }
  Value improve(Value node);
  Value foldUndefined(Value node);
  Value useBounds(Value node);
  void addWrapFlags(Value node);
  Value compare(Value node);
  std::optional<bool> compareAddresses(Op comparison, Value left, Value right);
  Value improveAddress(Value sum);
  Value invertDivisor(Value division);
  Value shuffleFor(Value node);
  Value improveLanes(Value node);
  // float_comparisons.cpp
  Value compareFloats(Value node);
  Value joinFloatComparisons(Value node);

  Workbench &bench_;
  UseCounts &uses_;
  HashTable<Value> table_;
  unsigned depth_ = 0;
  std::vector<Value> dying_;
};

} // namespace pleat::optimize

// What the local rewrites share while a function streams through them: use counts, memory epochs (see
// ir/effects.h), and a way to make nodes that reuses equal ones. Use counts are only estimates, so they may
// decide what is worthwhile, but never what is correct.
#pragma once

#include "ir/builder.h"
#include "ir/hash_table.h"
#include "prepare/abilities.h"
#include "prepare/use_counts.h"
#include "target/pass.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {

/// An address as a constant distance from a base.
struct BaseAndOffset {
  uint64_t base; ///< Equal for two addresses only if they have the same base.
  int64_t offset;
};

/// Bounds on all of a vector's lanes, read as signed numbers.
struct LaneRange {
  int64_t least, most;

  bool fitsSigned(unsigned bits) const { return llvm::isIntN(bits, least) && llvm::isIntN(bits, most); }
  bool fitsUnsigned(unsigned bits) const { return least >= 0 && llvm::isUIntN(bits, most); }
};

class LocalRewriter {
public:
  explicit LocalRewriter(PassContext &context)
      : function(context.function), target(context.target), abilities(context.target, context.function),
        flow_(context.controlFlow) {}

  Function &function;
  const Target &target;
  const Abilities abilities;
  Builder builder;
  /// Indexed by node. Each is noted before the node is rewritten, since the new form may no longer show it.
  llvm::DenseMap<uint32_t, LaneRange> laneRanges;

  void start();
  /// Places a node of the original code that neither reads memory nor has effects, or replaces it by an equal
  /// one.
  void keep(Value node);
  /// Places a node of the original code that reads memory, and has no effects.
  void placeRead(Value node);
  void replace(Value node, Value replacement);
  /// Forgets the uses that a node which will not be placed has.
  void drop(Value node);
  /// Called when memory may have changed, and at the end of a block.
  void advanceEpoch() { ++epoch_; }
  void noteCall() { ++callCount_; }

  Op op(Value value) const { return function[value].op; }
  Type type(Value value) const { return function.typeOf(value); }
  Value left(Value value) const { return function.operand(value, 0); }
  Value right(Value value) const { return function.operand(value, 1); }
  bool isOnlyUse(Value value) { return uses_[value] <= 1; }
  /// The constant, if the value is this operation with a Constant as its second operand.
  std::optional<int64_t> constantOperand(Value value, Op wanted) const {
    if (op(value) != wanted || !function.isConstant(right(value)))
      return std::nullopt;
    return function[right(value)].immediate;
  }
  /// For a sum with a constant: whether it is in this block, and adds to a parameter of the loop around it.
  bool isIncrement(Value sum) const {
    const Node &counter = function[left(sum)];
    const LoopId loop = flow_.loopOf(builder.block());
    return counter.op == Op::Parameter && loop && counter.block == flow_.loops()[loop].header &&
           function[sum].block == builder.block();
  }
  /// Whether the value is a load with one use whose memory has not changed since, so that its bytes may be
  /// read again here, at any width.
  bool isReloadable(Value value) {
    return op(value) == Op::Load && value.index < epochs_.size() && epochs_[value] == epoch_ &&
           isOnlyUse(value) && type(value).bits() % 8 == 0;
  }
  BaseAndOffset splitAddress(Value address) const;
  bool mayAccess(Type accessed, uint64_t alignment) const {
    return abilities.allowsUnalignedAccess() || alignment >= accessed.bytes();
  }

  /// An equal pure node that is available here, if any.
  Value find(Op op, Type type, std::span<const Value> operands);
  /// These make a pure node, unless it folds or an equal one is available.
  Value make(Op op, Type type, std::span<const Value> operands);
  Value make(Op op, Type type, std::initializer_list<Value> operands) {
    return make(op, type, std::span(operands.begin(), operands.size()));
  }
  Value binary(Op op, Value left, Value right) { return make(op, type(left), {left, right}); }
  Value binary(Op op, Value left, int64_t right);
  Value compare(Op op, Value left, int64_t right) {
    return make(op, type(left).withElement(i1), {left, function.constant(type(left), right)});
  }
  Value negate(Value value) { return binary(Op::Sub, function.constant(type(value), 0), value); }
  /// The opposite of an i1.
  Value invert(Value condition);
  /// Truncates, or extends with `extension`, if the type differs.
  Value resize(Op extension, Value value, Type to);

  /// These access `address + offset`, where `address` has the alignment. The descriptor is that of the access
  /// which the new one replaces, or the merger of several.
  Value load(Type type, Value address, int64_t offset, uint64_t alignment, Access access);
  void store(Value value, Value address, int64_t offset, uint64_t alignment, Access access);
  /// Reads a part of what a load reads, from this many bytes into it.
  Value reload(Value original, Type type, int64_t offset) {
    return load(type, left(original), offset, function[original].alignment(), function[original].access());
  }

private:
  /// The latest node with some hash.
  struct Entry {
    Value node;
    uint32_t callCount = 0;
  };

  bool isCoveredByUsers(Value value) const;
  uint64_t identity(Value value) const;
  Entry &entryFor(Op op, std::span<const Value> operands);
  bool isReusable(const Entry &entry, Op op, Type type, std::span<const Value> operands) const;

  const ControlFlow &flow_;
  UseCounts uses_;
  IdVector<Value, uint32_t> epochs_; ///< The epoch of each load that is not volatile.
  uint32_t epoch_ = 0;
  HashTable<Entry> table_;
  uint32_t callCount_ = 0; ///< How many calls the walk has passed.
  std::vector<Value> dying_;
};

} // namespace pleat

// Small questions about the optimizer's code, and small changes to it, that many steps need.
#pragma once

#include "ir/builder.h"
#include "ir/source_facts.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat::optimize {

using Values = llvm::SmallVector<Value, 8>;

inline bool isLifetime(Op op) { return op == Op::LifetimeStart || op == Op::LifetimeEnd; }
inline bool isWord(Type type) { return type.isScalarInteger() && type.bits() <= 64; }

/// A Load, a Store or a transfer that only reads or writes its bytes of the ordinary memory.
inline bool isPlainAccess(const Node &node) {
  return !node.is(Node::Volatile) && !node.access().isInOtherSpace && node.offset() == 0;
}

inline Value callOf(const Node &result) { return Value(result.immediate); }
inline CallSite &siteOf(Function &function, Value call) { return function.calls[function[call].index()]; }
inline const CallSite &siteOf(const Function &function, Value call) {
  return function.calls[function[call].index()];
}
inline const SourceCall &sourceOf(const Function &function, Value call) {
  return function.source->calls[function[call].index()];
}
/// For one of the function's own parameters, or a call's Result.
const Passing &passingOf(const Function &function, Value value);
inline Op terminatorOf(const Function &function, BlockId block) {
  return function[function.terminator(block)].op;
}
/// The edge by which a block that ends with a Jump leaves, or the first of several.
inline EdgeId firstEdgeOf(const Function &function, BlockId block) { return function.successors(block)[0]; }

/// The block's code without its Bind nodes.
inline auto instructionsOf(const Function &function, BlockId block) {
  return llvm::make_filter_range(function.code(block),
                                 [&function](Value node) { return function[node].op != Op::Bind; });
}
/// Bind nodes do not count.
uint32_t instructionCountOf(const Function &function);
/// Whether the block has nothing but its terminator.
inline bool isEmpty(const Function &function, BlockId block) {
  return *instructionsOf(function, block).begin() == function.terminator(block);
}

/// Whether its attributes forbid optimizing the function.
inline bool isLeftAlone(const Function &function) {
  return function.source->attributes->has(SourceAttributes::OptNone);
}
/// The position of the edge that a Branch or a Switch takes for a number.
uint32_t successorFor(const Function &function, Value choice, int64_t number);

/// Appends a node that may come from another block. A call's results go with it.
void moveTo(Builder &builder, Value node);
/// Whether a node that is pure, and whose operands are there, may run where it would not have.
bool canSpeculate(const Function &function, Value node);
/// About how many machine instructions the node takes.
unsigned sizeOf(const Function &function, Value node);
/// The same for a block, or nothing if it must not be copied, or is larger than the limit.
std::optional<unsigned> sizeOfCopy(const Function &function, BlockId block, unsigned limit);

bool haveSameArguments(const Function &function, const Edge &one, const Edge &other);
/// The value that `value`, as the edge's destination sees it, has when control arrives by that edge.
Value translate(const Function &function, Value value, const Edge &edge);
/// Appends to a list of parameters or arguments.
void extend(Function &function, Range &list, std::span<const Value> more);
Value createParameter(Function &function, Type type, BlockId block);
/// Its uses get the value, and the function keeps a parameter that nothing uses.
void replaceParameter(Function &function, uint32_t position, Value value);
Value createStackObject(Function &function, uint64_t size, uint64_t alignment, Type pointer);
/// Turns the block's terminator into a Jump along one of its edges.
void keepOnlyEdge(Function &function, BlockId block, EdgeId edge);
/// Adds a block with these parameters, which passes them on to the destination.
BlockId addForwardingBlock(Function &function, BlockId to);

/// New instructions for any blocks, in any order.
class Insertions {
public:
  void atStart(BlockId block, Value node) { list_.push_back({block, Place::Start, node}); }
  /// Before the terminator.
  void atEnd(BlockId block, Value node) { list_.push_back({block, Place::End, node}); }
  /// The anchor must be in its block by the time of the commit.
  void before(Value anchor, Value node) { list_.push_back({{}, Place::Before, node, anchor}); }
  void after(Value anchor, Value node) { list_.push_back({{}, Place::After, node, anchor}); }
  /// Those for one place keep the order in which they were made.
  void commit(Function &function);

private:
  enum class Place : uint8_t { Start, Before, After, End };
  struct Insertion {
    BlockId block;
    Place place;
    Value node, anchor = {};
  };
  std::vector<Insertion> list_;
};

} // namespace pleat::optimize

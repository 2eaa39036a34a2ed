#include "prepare/rewriter.h"
#include "ir/fold.h"

#include "ir/effects.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr unsigned maxAddressDepth = 4;

/// Whether value numbering looks at the node. Nodes with an immediate, or with many operands, are rarely
/// equal.
bool isNumbered(const Node &node) {
  return node.operands.count - 1 < 3 && node.immediate == 0 && node.op != Op::Shuffle;
}

} // namespace

void LocalRewriter::start() {
  uses_.count(function);
  epochs_.assign(function.nodes.size(), 0);
  epoch_ = 1;
  laneRanges.clear();
  table_.clear();
}

uint64_t LocalRewriter::identity(Value value) const {
  const Node &node = function[value];
  return has(node.op, OpInfo::Blockless) ? mixHash(static_cast<uint64_t>(node.op) << 48, node.immediate)
                                         : value.index;
}

LocalRewriter::Entry &LocalRewriter::entryFor(Op op, std::span<const Value> operands) {
  uint64_t hash = mixHash(0, static_cast<unsigned>(op));
  for (const Value operand : operands)
    hash = mixHash(hash, identity(operand));
  return table_[hash];
}

bool LocalRewriter::isReusable(const Entry &entry, Op op, Type type, std::span<const Value> operands) const {
  if (!entry.node)
    return false;
  const Node &node = function[entry.node];
  auto isSame = [&](Value left, Value right) { return areAlike(function, left, right); };
  if (node.op != op || node.type != type ||
      !std::ranges::equal(function.operands(entry.node), operands, isSame))
    return false;
  // Computing these again is cheaper than keeping them across a call.
  const bool isCheap = operands.size() == 1 || has(op, OpInfo::Compares) ||
                       (op != Op::Mul && function.isConstant(operands[1]));
  return (!isCheap || entry.callCount == callCount_) && flow_.dominates(node.block, builder.block());
}

Value LocalRewriter::find(Op op, Type type, std::span<const Value> operands) {
  const Entry &entry = entryFor(op, operands);
  if (!isReusable(entry, op, type, operands))
    return {};
  function[entry.node].flags &= Node::Unpredictable;
  return entry.node;
}

/// The selector repeats offsets and comparisons at their users, so merging them gains nothing.
bool LocalRewriter::isCoveredByUsers(Value value) const {
  return type(value) == i1 || (type(value) == abilities.pointer() && constantOperand(value, Op::Add));
}

void LocalRewriter::placeRead(Value value) {
  if (op(value) == Op::Load)
    epochs_[value] = epoch_;
  builder.place(value);
}

void LocalRewriter::keep(Value value) {
  const Node &node = function[value];
  if (isNumbered(node) && !isCoveredByUsers(value)) {
    Entry &entry = entryFor(node.op, function.operands(value));
    if (isReusable(entry, node.op, node.type, function.operands(value))) {
      function[entry.node].flags &= node.flags;
      return replace(value, entry.node);
    }
    entry = {value, callCount_};
  }
  builder.place(value);
}

Value LocalRewriter::make(Op op, Type type, std::span<const Value> operands) {
  if (const Value folded = fold(function, op, type, operands))
    return folded;
  if (const Value equal = find(op, type, operands))
    return equal;
  for (const Value operand : operands)
    ++uses_[operand];
  const Value node = builder.add(op, type, operands);
  entryFor(op, operands) = {node, callCount_};
  return node;
}

void LocalRewriter::replace(Value node, Value replacement) {
  const int32_t inherited = uses_[node];
  uses_[replacement] += inherited;
  drop(node);
  function.replace(node, replacement);
}

void LocalRewriter::drop(Value node) {
  for (dying_.push_back(node); !dying_.empty();) {
    const Value next = dying_.back();
    dying_.pop_back();
    for (const Value operand : function.operands(next))
      if (--uses_[operand] == 0 && !hasSideEffects(function[operand]))
        dying_.push_back(operand);
  }
}

Value LocalRewriter::binary(Op op, Value left, int64_t right) {
  const Node node = function[left];
  const Value constant = function.constant(node.type, right);
  right = function[constant].immediate;
  const bool hasOffset = node.op == Op::Symbol || node.op == Op::StackAddress;
  if (op == Op::Add && hasOffset && llvm::isInt<32>(right) && llvm::isInt<32>(right + node.offset()))
    return builder.offsetAddress(left, right);
  return binary(op, left, constant);
}

Value LocalRewriter::invert(Value condition) {
  const std::optional<Op> inverse = invertedComparison(op(condition));
  if (inverse && !function[condition].is(Node::StrictFloat))
    return make(*inverse, i1, {left(condition), right(condition)});
  return binary(Op::Xor, condition, -1);
}

Value LocalRewriter::resize(Op extension, Value value, Type to) {
  const Op inner = op(value);
  const bool isExtension = inner == Op::ZeroExtend || inner == Op::SignExtend || inner == Op::AnyExtend;
  const bool narrows = to.bits() < type(value).bits();
  if (to == type(value))
    return value;
  if (narrows ? isExtension || inner == Op::Truncate : inner == extension || inner == Op::ZeroExtend) {
    extension = inner;
    value = left(value);
    if (to == type(value))
      return value;
  }
  return make(to.bits() < type(value).bits() ? Op::Truncate : extension, to, {value});
}

BaseAndOffset LocalRewriter::splitAddress(Value address) const {
  int64_t offset = 0;
  for (unsigned depth = 0; depth < maxAddressDepth; ++depth) {
    const std::optional<int64_t> step = constantOperand(address, Op::Add);
    if (!step || !llvm::isInt<32>(*step))
      break;
    offset += *step;
    address = left(address);
  }
  const Node &node = function[address];
  if (node.op == Op::Symbol || node.op == Op::StackAddress)
    return {uint64_t{static_cast<unsigned>(node.op)} << 32 | node.index(), offset + node.offset()};
  return {address.index, offset};
}

Value LocalRewriter::load(Type type, Value address, int64_t offset, uint64_t alignment, Access access) {
  address = binary(Op::Add, address, offset);
  ++uses_[address];
  const Value node = builder.load(type, address, llvm::MinAlign(alignment, offset), access);
  epochs_.resize(function.nodes.size());
  epochs_[node] = epoch_;
  return node;
}

void LocalRewriter::store(Value value, Value address, int64_t offset, uint64_t alignment, Access access) {
  address = binary(Op::Add, address, offset);
  ++uses_[address];
  ++uses_[value];
  builder.store(value, address, llvm::MinAlign(alignment, offset), access);
  advanceEpoch();
}

} // namespace pleat

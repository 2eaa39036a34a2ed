// Writes blocks, one at a time and from top to bottom. A pass rewrites a function by streaming it through a
// Builder, so no instruction is ever inserted into the middle of an array.
#pragma once

#include "ir/function.h"

#include <bit>

namespace pleat {

class Builder {
public:
  /// Starts on a function, and appends to the blocks that its order has.
  void attach(Function &function) { function_ = &function; }
  Function &function() const { return *function_; }
  BlockId block() const { return block_; }
  /// New nodes get this source location.
  void setLocation(uint32_t location) { location_ = location; }

  /// Starts the block's code afresh, and puts the block next in the function's order.
  void open(BlockId block) {
    block_ = block;
    function_->blocks[block].code = {static_cast<uint32_t>(function_->schedule.size()), 0};
    function_->order.push_back(block);
  }
  /// Appends an existing node to the open block.
  Value place(Value node) {
    function_->nodes[node].block = block_;
    function_->schedule.push_back(node);
    ++function_->blocks[block_].code.count;
    return node;
  }
  Value add(Op op, Type type, std::span<const Value> operands, int64_t immediate = 0, uint16_t flags = 0) {
    const Value node = function_->create(op, type, operands, immediate, flags);
    function_->nodes[node].location = location_;
    return place(node);
  }
  Value add(Op op, Type type, std::initializer_list<Value> operands, int64_t immediate = 0,
            uint16_t flags = 0) {
    return add(op, type, std::span(operands.begin(), operands.size()), immediate, flags);
  }
  /// Like `add`, unless the constant folder finds a constant or an operand that stands for the operation. So
  /// the result of this, of `binary` and of `compare` need not be a new node, and its flags must be left
  /// alone.
  Value compute(Op op, Type type, std::initializer_list<Value> operands);
  Value binary(Op op, Value left, Value right) { return compute(op, function_->typeOf(left), {left, right}); }
  Value binary(Op op, Value left, int64_t right) {
    return binary(op, left, function_->constant(function_->typeOf(left), right));
  }
  Value compare(Op op, Value left, Value right) {
    return compute(op, function_->typeOf(left).withElement(i1), {left, right});
  }
  Value load(Type type, Value address, uint64_t alignment, uint16_t flags = 0) {
    return add(Op::Load, type, {address}, 0, flags | std::countr_zero(alignment));
  }
  Value store(Value value, Value address, uint64_t alignment, uint16_t flags = 0) {
    return add(Op::Store, Type(), {value, address}, 0, flags | std::countr_zero(alignment));
  }
  /// These give the access a descriptor, such as that of the access which it replaces.
  Value load(Type type, Value address, uint64_t alignment, Access access) {
    return withAccess(load(type, address, alignment), access);
  }
  Value store(Value value, Value address, uint64_t alignment, Access access) {
    return withAccess(store(value, address, alignment), access);
  }
  /// `address + offset`, with no instruction if the address is a symbol's or a stack object's.
  Value offsetAddress(Value address, int64_t offset);

  /// Opens an existing block with all its code but the terminator, so that it can get another end.
  void reopen(BlockId block);
  /// Takes back the last node of the open block.
  void removeLast() {
    function_->schedule.pop_back();
    --function_->blocks[block_].code.count;
  }
  /// The node at a position in code that a block had before it was opened again. Opening overwrites nothing.
  Value oldNode(Range code, uint32_t position) const { return function_->schedule[code.first + position]; }

  /// These end the open block.
  void jump(BlockId to, std::span<const Value> arguments = {});
  /// Puts the block on the edge: the edge now leads to it, and it jumps on with the edge's arguments.
  void splitEdge(EdgeId edge);
  void branch(Value condition, const Edge &ifTrue, const Edge &ifFalse);

  /// Streams the function through `visit(Value)`, in order. The visitor sees each node with its operands
  /// resolved, and places it, replaces it or drops it. It may end the open block and open others: the
  /// block that is open at the terminator gets the original successors, with their arguments resolved.
  template <class Visitor>
  void rewrite(Function &function, Visitor visit) {
    attach(function);
    oldOrder_.swap(function.order);
    function.order.clear();
    for (const BlockId original : oldOrder_) {
      const Range code = function[original].code;
      const Range successors = function[original].successors;
      open(original);
      for (uint32_t position = code.first; position < code.end(); ++position) {
        const Value node = function.schedule[position];
        for (Value &operand : function.operands(node))
          operand = function.resolve(operand);
        if (position + 1 == code.end())
          inheritSuccessors(successors);
        location_ = function[node].location;
        visit(node);
      }
    }
  }

private:
  Value withAccess(Value node, Access access) {
    function_->nodes[node].setAccess(access);
    return node;
  }
  void inheritSuccessors(Range successors);

  Function *function_ = nullptr;
  BlockId block_;
  uint32_t location_ = 0;
  std::vector<BlockId> oldOrder_;
};

} // namespace pleat

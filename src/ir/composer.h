// A Builder with the shorthands that code needs which expands one thing into several operations. Each leaves
// out an instruction that would do nothing, and takes a scalar for a vector of one lane.
#pragma once

#include "ir/builder.h"
#include "ir/source_facts.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat {

class Composer : public Builder {
public:
  using Values = llvm::SmallVector<Value, 8>;

  Type typeOf(Value value) const { return function().typeOf(value); }

  /// These two put the element in every lane.
  Value integer(Type type, const llvm::APInt &element);
  Value floatConstant(Type type, const llvm::APFloat &element) {
    return integer(type, element.bitcastToAPInt());
  }
  /// `bits` is the whole value.
  Value constantWithBits(Type type, const llvm::APInt &bits);
  /// The vector 0, 1, 2 and so on.
  Value laneNumbers(Type type);

  /// An operation of two operands. It puts a constant on the right, if the operation allows that.
  Value canonical(Op op, Type type, Value left, Value right, uint16_t flags = 0);
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return add(Op::Select, typeOf(ifTrue), {condition, ifTrue, ifFalse});
  }
  Value freeze(Value value);
  /// Truncates or extends an integer.
  Value resize(Value value, Type type, Op extension, uint16_t flags = 0);
  Value bitcast(Value value, Type type) {
    return typeOf(value) == type ? value : add(Op::Bitcast, type, {value});
  }

  /// The value is a scalar, or has the type already.
  Value splat(Value value, Type type);
  Value laneOf(Value vector, unsigned lane);
  Value joinLanes(std::span<const Value> lanes);
  Value shuffle(Value left, Value right, llvm::ArrayRef<int> mask);

  /// An operation that accesses memory. `offset` is for Node::offset.
  Value addAccess(Op op, Type type, std::span<const Value> operands, uint64_t alignment, Access access,
                  int32_t offset = 0) {
    const Value node = add(op, type, operands, Node::pack(0, offset), std::countr_zero(alignment));
    function()[node].setAccess(access);
    return node;
  }
  /// One access for each field. `alignment` is that of the address. The first appends to `values`.
  void loadFields(std::span<const ValueField> fields, Value address, uint64_t alignment, Access access,
                  Values &values);
  void storeFields(std::span<const ValueField> fields, std::span<const Value> values, Value address,
                   uint64_t alignment, Access access);
  /// Takes a vector of addresses apart, and appends the last four operands of a Gather or a Scatter.
  void splitAddresses(Value addresses, Values &operands);
};

} // namespace pleat

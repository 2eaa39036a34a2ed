// Takes values apart and puts them together as their bytes would lie in memory, which is little-endian.
#pragma once

#include "optimize/editing.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat::optimize {

class ByteComposer {
public:
  using Maker = llvm::function_ref<Value(Op, Type, std::span<const Value>)>;
  ByteComposer(Function &function, Maker maker) : function_(function), maker_(maker) {}

  /// What a load of the type would give, from `offset` bytes into the stored value.
  Value extract(Value whole, uint64_t offset, Type type);
  /// `whole`, after `part` has been stored at `offset` bytes into it.
  Value insert(Value whole, uint64_t offset, Value part);
  /// The parts lie one after the other, and fill the type.
  Value join(std::span<const Value> parts, Type type);

private:
  Value make(Op op, Type type, std::initializer_list<Value> operands) {
    return maker_(op, type, {operands.begin(), operands.size()});
  }
  Value number(Type type, uint64_t value) { return function_.constant(type, static_cast<int64_t>(value)); }
  /// The types have the same number of bytes.
  Value convert(Value value, Type type);
  Value toInteger(Value value) { return convert(value, Type::integer(8 * function_.typeOf(value).bytes())); }
  /// The part, at its place in an integer that is otherwise zero.
  Value spread(Value part, uint64_t offset, Type integer);

  Function &function_;
  Maker maker_;
};

/// The constant of the type whose bytes are all the same.
Value repeatByte(Function &function, uint8_t byte, Type type);

} // namespace pleat::optimize

// What may become a lane of a vector, and the means to write such code. Loops and straight code share them.
#pragma once

#include "ir/composer.h"

namespace pleat::optimize {

inline bool isLaneInMemory(Type type) {
  return type == i8 || type == i16 || type == i32 || type == i64 || type == f32 || type == f64;
}
inline bool isLane(Type type) { return type == i1 || isLaneInMemory(type); }

/// On vectors it does to each lane what it does to a scalar.
inline bool isLanewise(Op op) {
  return has(op, OpInfo::Arithmetic | OpInfo::ComparesIntegers | OpInfo::ComparesFloats |
                     OpInfo::ConvertsNumber) ||
         isOneOf(op, {Op::Select, Op::Bitcast, Op::Freeze});
}

/// For a Load or a Store, in either address space.
inline bool isOrdinaryAccess(const Node &node) { return !node.is(Node::Volatile) && node.offset() == 0; }
inline Type accessedType(const Function &function, Value access) {
  return function.typeOf(function[access].op == Op::Store ? function.operand(access, 0) : access);
}
inline Value addressOf(const Function &function, Value access) { return function.operands(access).back(); }

/// Those of the node's flags that hold for its lane of a vector too, however that is computed.
uint16_t laneFlagsOf(const Node &node);

/// Adds the operation, unless it folds. It puts a constant on the right if it can.
Value computeLanes(Composer &code, Op op, Type type, llvm::ArrayRef<Value> operands, uint16_t flags = 0);
/// `value * factor`, by a shift if that will do.
Value scaled(Composer &code, Value value, int64_t factor, uint16_t flags = 0);
/// Lane i of the result is lane `pick(i)` of the two vectors laid end to end, or anything if that is -1.
Value pickLanes(Composer &code, Value left, Value right, unsigned count, llvm::function_ref<int(int)> pick);
/// A vector of these scalars, which is a splat if they are all alike.
Value buildLanes(Composer &code, llvm::ArrayRef<Value> lanes);

} // namespace pleat::optimize

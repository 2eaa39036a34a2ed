#include "optimize/vectors/lanewise.h"

#include "ir/fold.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace pleat::optimize {

uint16_t laneFlagsOf(const Node &node) {
  return has(node.op, OpInfo::FloatArithmetic | OpInfo::Raises) ||
                 (node.op == Op::Select && node.type.isFloat())
             ? node.flags & (Node::FastMath | Node::NoNaNs | Node::FloatEffects)
             : 0;
}

Value computeLanes(Composer &code, Op op, Type type, llvm::ArrayRef<Value> given, uint16_t flags) {
  Function &function = code.function();
  const auto isLiteral = [&](Value value) { return isOneOf(function[value].op, {Op::Constant, Op::Data}); };
  Composer::Values operands(given);
  if (has(op, OpInfo::Converts) && function.typeOf(operands[0]) == type)
    return operands[0];
  if (const std::optional<Op> swapped = withSwappedOperands(op);
      swapped && isLiteral(operands[0]) && !isLiteral(operands[1])) {
    op = *swapped;
    std::swap(operands[0], operands[1]);
  }
  if (const Value folded = fold(function, op, type, operands))
    return folded;
  const Value node = code.add(op, type, operands, 0, flags);
  const Value folded = llvm::all_of(operands, isLiteral) ? foldConstants(function, node) : Value();
  if (folded)
    code.removeLast();
  return folded ? folded : node;
}

Value scaled(Composer &code, Value value, int64_t factor, uint16_t flags) {
  const Type type = code.typeOf(value);
  const bool shifts =
      factor > 0 && std::has_single_bit<uint64_t>(factor) && llvm::isUIntN(type.elementBits(), factor);
  return computeLanes(
      code, shifts ? Op::Shl : Op::Mul, type,
      {value, code.function().constant(type, shifts ? std::countr_zero<uint64_t>(factor) : factor)}, flags);
}

Value buildLanes(Composer &code, llvm::ArrayRef<Value> lanes) {
  const Type type = code.typeOf(lanes[0]).withLanes(lanes.size());
  if (llvm::all_of(lanes, [&](Value lane) { return areAlike(code.function(), lane, lanes[0]); }))
    return code.splat(lanes[0], type);
  return computeLanes(code, Op::BuildVector, type, lanes);
}

Value pickLanes(Composer &code, Value left, Value right, unsigned count, llvm::function_ref<int(int)> pick) {
  const auto lanes = llvm::seq<int>(static_cast<int>(count));
  const auto mask = llvm::to_vector<64>(llvm::map_range(lanes, pick));
  const Type type = code.typeOf(left);
  if (count == type.lanes() && llvm::equal(mask, lanes))
    return left;
  if (!right && code.function().isConstant(left))
    return code.function().constant(type.withLanes(count), code.function()[left].immediate);
  return code.shuffle(left, right ? right : code.function().undefined(type), mask);
}

} // namespace pleat::optimize

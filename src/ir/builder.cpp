#include "ir/builder.h"

#include "ir/fold.h"

#include <llvm/Support/MathExtras.h>

#include <utility>

namespace pleat {

Value Builder::compute(Op op, Type type, std::initializer_list<Value> operands) {
  const Value folded = fold(function(), op, type, operands);
  return folded ? folded : add(op, type, operands);
}

void Builder::reopen(BlockId block) {
  const Range code = function()[block].code;
  open(block);
  for (uint32_t position = 0; position + 1 < code.count; ++position)
    place(oldNode(code, position));
}

Value Builder::offsetAddress(Value address, int64_t offset) {
  if (offset == 0)
    return address;
  const Node base = function()[address];
  const bool hasOffset = base.op == Op::Symbol || base.op == Op::StackAddress;
  if (hasOffset && llvm::isInt<32>(offset) && llvm::isInt<32>(offset + base.offset()))
    return function().create(base.op, base.type, {},
                             Node::pack(base.index(), static_cast<int32_t>(offset + base.offset())));
  return binary(Op::Add, address, offset);
}

void Builder::jump(BlockId to, std::span<const Value> arguments) {
  const Edge edge{to, function().addValues(arguments)};
  function().setSuccessors(block_, {&edge, 1});
  add(Op::Jump, Type(), {});
}

void Builder::splitEdge(EdgeId edge) {
  const Edge onward{std::exchange(function()[edge].to, block_),
                    std::exchange(function()[edge].arguments, {})};
  function().setSuccessors(block_, {&onward, 1});
  add(Op::Jump, Type(), {});
}

void Builder::branch(Value condition, const Edge &ifTrue, const Edge &ifFalse) {
  const Edge edges[] = {ifTrue, ifFalse};
  function().setSuccessors(block_, edges);
  add(Op::Branch, Type(), {condition});
}

void Builder::inheritSuccessors(Range successors) {
  function()[block_].successors = successors;
  for (const EdgeId edge : function().successors(block_))
    for (Value &argument : function().arguments(edge))
      argument = function().resolve(argument);
}

} // namespace pleat

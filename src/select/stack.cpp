// Operations that read a reserved register or move the stack pointer. The area for outgoing arguments stays
// at the stack pointer, so new space lies just above it.
#include "select/selector.h"

namespace pleat {

void Selector::selectStackOperation(Value node) {
  const Machine &machine = target_.machine();
  const Value stackPointer = Value::of(machine.stackPointer);
  const Node original = function_[node];
  auto newValue = [&] { return function_.create(Op::Result, pointer_); };
  auto binary = [&](Op op, Value left, int64_t right) {
    return selectNew(op, pointer_, {left, function_.constant(pointer_, right)});
  };
  epoch_ = 0;
  if (original.op == Op::ReadRegister) {
    if (const auto reg = static_cast<Register>(original.immediate); reg == machine.linkRegister)
      linkReads_.push_back(node);
    else
      addPseudo(Op::Move, node, node, Value::of(reg));
    return;
  }
  if (original.op == Op::StackSave) {
    addPseudo(Op::Move, node, node, stackPointer);
    return;
  }
  const Value operand = inRegister(function_.operand(node, 0));
  if (original.op == Op::StackRestore) {
    addPseudo(Op::Move, node, stackPointer, operand);
    return;
  }
  const int64_t stackAlignment = machine.stackAlignment;
  const int64_t alignment = std::max(static_cast<int64_t>(original.alignment()), stackAlignment);
  const Value size = binary(Op::And, binary(Op::Add, operand, alignment - 1), -stackAlignment);
  const Value top = newValue();
  addPseudo(Op::Move, top, top, stackPointer);
  const Value newTop = selectNew(Op::Sub, pointer_, {top, size});
  addPseudo(Op::Move, newValue(), stackPointer, newTop);
  if (!aboveOutgoing_)
    aboveOutgoing_ = function_.stackObjects.append({0, machine.stackAlignment, StackObject::Kind::Outgoing});
  Value space = newValue();
  addPseudo(Op::MoveStackAddress, space, space, function_.addressOf(aboveOutgoing_, pointer_));
  if (alignment > stackAlignment)
    space = binary(Op::And, binary(Op::Add, space, alignment - stackAlignment), -alignment);
  function_.replace(node, space);
}

} // namespace pleat

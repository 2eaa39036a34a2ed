#include "select/stack.h"

#include "ir/error.h"
#include "select/selector.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {

StackObjectId StackSelector::reserveOutgoing(const ArgumentLocations &arguments) {
  const uint32_t alignment = target_.machine().stackAlignment;
  if (!outgoing_)
    outgoing_ = function_.stackObjects.append({0, alignment, StackObject::Kind::Outgoing});
  StackObject &area = function_.stackObjects[outgoing_];
  area.size = std::max<uint64_t>(area.size, arguments.stackBytes);
  area.alignment = std::max(area.alignment, arguments.stackAlignment);
  if (area.alignment > alignment && function_.mayContain(Op::StackAllocate))
    throw CompileError("over-aligned arguments on the stack are not supported beside a dynamic alloca");
  return outgoing_;
}

void StackSelector::finish() {
  if (aboveOutgoing_ && outgoing_)
    function_.stackObjects[aboveOutgoing_].offset = static_cast<int64_t>(
        llvm::alignTo(function_.stackObjects[outgoing_].size, target_.machine().stackAlignment));
}

void StackSelector::select(Value node) {
  const Machine &machine = target_.machine();
  const Value stackPointer = Value::of(machine.stackPointer);
  const Node original = function_[node];
  auto newValue = [&] { return function_.create(Op::Result, pointer_); };
  auto binary = [&](Op op, Value left, int64_t right) {
    return selector_.selectNew(op, pointer_, {left, function_.constant(pointer_, right)});
  };
  cursor_.epoch = 0;
  if (original.op == Op::ReadRegister) {
    if (const auto reg = static_cast<Register>(original.immediate); reg == machine.linkRegister)
      selector_.parameters.noteLinkRead(node);
    else
      selector_.instructions.addPseudo(Op::Move, node, node, Value::of(reg));
    return;
  }
  if (original.op == Op::StackSave) {
    selector_.instructions.addPseudo(Op::Move, node, node, stackPointer);
    return;
  }
  const Value operand = selector_.constants.inRegister(function_.operand(node, 0));
  if (original.op == Op::StackRestore) {
    selector_.instructions.addPseudo(Op::Move, node, stackPointer, operand);
    return;
  }
  const int64_t stackAlignment = machine.stackAlignment;
  const int64_t alignment = std::max(static_cast<int64_t>(original.alignment()), stackAlignment);
  const Value size = binary(Op::And, binary(Op::Add, operand, alignment - 1), -stackAlignment);
  const Value top = newValue();
  selector_.instructions.addPseudo(Op::Move, top, top, stackPointer);
  const Value newTop = selector_.selectNew(Op::Sub, pointer_, {top, size});
  selector_.instructions.addPseudo(Op::Move, newValue(), stackPointer, newTop);
  if (!aboveOutgoing_)
    aboveOutgoing_ = function_.stackObjects.append({0, machine.stackAlignment, StackObject::Kind::Outgoing});
  Value space = newValue();
  selector_.instructions.addPseudo(Op::MoveStackAddress, space, space,
                                   function_.addressOf(aboveOutgoing_, pointer_));
  if (alignment > stackAlignment)
    space = binary(Op::And, binary(Op::Add, space, alignment - stackAlignment), -alignment);
  function_.replace(node, space);
}

} // namespace pleat

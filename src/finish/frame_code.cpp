#include "finish/frame_code.h"

#include "ir/error.h"
#include "target/match.h"

#include <utility>

namespace pleat {

const Transfer &preservingTransfer(const Target &target, const Function &function, Register reg) {
  const unsigned registerClass = target.info(reg).registerClass;
  const Transfer &widest = widestTransfer(target, registerClass, function.attributes.features);
  const uint32_t preserved = target.conventions[function.signature.convention].preservedBytes;
  return preserved == 0 || preserved >= widest.bytes
             ? widest
             : transferFor(target, registerClass, preserved, function.attributes.features);
}

void FrameCode::addAssembly(InlineAssembly statement) {
  const AssemblyId id = function_.assemblies.append(std::move(statement));
  editor_.add(function_.create(Op::Assembly, Type(), {}, Node::pack(id.index)));
}

void FrameCode::unwind(UnwindKind kind, Register reg, int64_t offset) {
  editor_.add(function_.create(Op::Unwind, Type(), {},
                               Node::pack(static_cast<uint32_t>(reg), static_cast<int32_t>(offset)),
                               static_cast<uint16_t>(kind)));
}

void FrameCode::copy(Register to, Register from) {
  if (to != from)
    add(preservingTransfer(target_, function_, to).move, to, {Value::of(from)});
}

/// Adds `to = from OPERATION immediate`, if some selection rule does that in one instruction.
bool FrameCode::tryImmediate(Op operation, Register to, Register from, int64_t immediate, bool keepsState) {
  const Node constant{.op = Op::Constant, .type = pointer_, .immediate = immediate};
  for (const Rule &rule : target_.rulesFor(RuleKind::Selection, operation, pointer_)) {
    const auto pattern = rule.pattern.of(target_.patterns);
    if (pattern.size() != 3 || pattern[1].kind != PatternNode::Kind::Any ||
        pattern[2].kind != PatternNode::Kind::Immediate || rule.steps.count != 1 || rule.features != 0)
      continue;
    const Step &step = target_.steps[rule.steps.first];
    const std::optional<int64_t> number =
        immediateFor(target_, target_.immediates[pattern[2].detail], constant);
    if (!number || isGeneric(step.op) || step.arguments.count != 2 ||
        (keepsState && target_.form(step.op).writes != 0) ||
        (to != from && target_.slots[target_.form(step.op).slots.first].role == Slot::Role::TiedOutput))
      continue;
    const Value operand = function_.constant(i64, *number);
    if (target_.stepArguments[step.arguments.first].index == pattern[1].capture)
      add(step.op, to, {Value::of(from), operand});
    else
      add(step.op, to, {operand, Value::of(from)});
    return true;
  }
  return false;
}

/// Adds most of a large offset with an instruction whose immediate has only high bits, and returns how much.
/// It rounds towards zero, since a stack pointer that overshoots would expose live data to signal handlers.
int64_t FrameCode::addHighBits(Register to, Register from, int64_t offset, bool keepsState) {
  for (const ImmediateKind &kind : target_.immediates) {
    const int64_t unit = kind.multipleOf;
    if (unit > target_.machine().stackAlignment && offset / unit != 0 &&
        tryImmediate(Op::Add, to, from, offset / unit * unit, keepsState))
      return offset / unit * unit;
  }
  return 0;
}

void FrameCode::addOffset(Register to, Register from, int64_t offset) {
  const Op loadAddress = target_.legalTypes[target_.typeIndex(pointer_)].loadAddress;
  // Without a form that leaves its source alone, the addition is done in place.
  if (offset != 0 && loadAddress == noForm && tryImmediate(Op::Add, to, from, offset))
    return;
  if (offset == 0 || loadAddress == noForm)
    copy(to, std::exchange(from, to));
  const bool keepsState = to != from;
  while (offset != 0) {
    // An offset that no instruction holds is added in steps, which keep the stack aligned.
    int64_t step = offset;
    for (;; step = step / 2 / target_.machine().stackAlignment * target_.machine().stackAlignment) {
      if (step == 0)
        throw CompileError("no instruction adds a constant to a pointer");
      if (tryImmediate(Op::Add, to, from, step, keepsState))
        break;
      if (loadAddress != noForm && holdsDisplacement(target_, loadAddress, step)) {
        add(loadAddress, to, {}, {.base = Value::of(from), .displacement = static_cast<int32_t>(step)});
        break;
      }
      if (const int64_t added = step == offset ? addHighBits(to, from, offset, keepsState) : 0; added != 0) {
        step = added;
        break;
      }
    }
    offset -= step;
    from = to;
  }
}

void FrameCode::alignDown(Register reg, uint32_t alignment) {
  if (tryImmediate(Op::And, reg, reg, -static_cast<int64_t>(alignment)))
    return;
  const Register scratch = target_.machine().scratch;
  const int shift = std::countr_zero(alignment);
  if (scratch == Register::None || !tryImmediate(Op::LShr, scratch, reg, shift) ||
      !tryImmediate(Op::Shl, reg, scratch, shift))
    throw CompileError("no instruction aligns the stack to " + std::to_string(alignment) + " bytes");
}

MachineAddress FrameCode::reach(Op form, Register base, int64_t offset) {
  if (holdsDisplacement(target_, form, offset))
    return {.base = Value::of(base), .displacement = static_cast<int32_t>(offset)};
  const Register scratch = target_.machine().scratch;
  if (scratch == Register::None)
    throw CompileError("the stack frame is too large for a target without a scratch register");
  addOffset(scratch, base, offset);
  return {.base = Value::of(scratch)};
}

} // namespace pleat

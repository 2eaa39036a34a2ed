#include "check/additions.h"

#include "target/instructions.h"

#include <algorithm>

namespace pleat::check {

FormRoles::FormRoles(const Target &target) : target_(target) {
  using enum Addition::Kind;
  const Machine &machine = target.machine();
  addArithmetic(Op::Add, Add);
  addArithmetic(Op::Sub, Add);
  addScratchArithmetic();
  addArithmetic(Op::And, And);
  addArithmetic(Op::LShr, ShiftRight);
  addArithmetic(Op::Shl, ShiftLeft);
  addRole(target.legalTypes[target.typeIndex(machine.pointer)].loadAddress, Add);
  for (const Transfer &transfer : target.transfers) {
    addRole(transfer.move, Copy, transfer.bytes);
    addRole(transfer.load, Load, transfer.bytes);
    addRole(transfer.store, Store, transfer.bytes);
  }
  addRole(machine.pop, Load, machine.pointer.bytes());
  addRole(machine.stackPointerCopy, Copy, machine.pointer.bytes());
  addRole(machine.push, Store, machine.pointer.bytes());
  addRole(machine.nop, Nothing);
  addRole(machine.branchMark, Nothing);
  addRole(machine.jumpMark, Nothing);
  for (const ReturnSigning &signing : target.returnSignings) {
    addRole(signing.sign, Nothing);
    addRole(signing.authenticate, Nothing);
  }
  addRole(machine.cleanRegisters, Clean);
  for (const Form &form : target.forms)
    if (form.conditionSlot != noIndex)
      conditionStates_ |= form.reads;
}

/// One form may copy values of several sizes.
void FormRoles::addRole(Op form, Addition::Kind kind, uint32_t bytes) {
  if (form == noForm)
    return;
  const auto note = [&](Op each) {
    Role &role = roles_[static_cast<unsigned>(each)];
    role = {kind, std::max(role.bytes, bytes)};
  };
  note(form);
  for (const uint32_t other : target_.form(form).otherModes.of(target_.numbers))
    note(Target::formOp(other));
}

/// Finds the forms that apply the operation to a pointer and an immediate.
void FormRoles::addArithmetic(Op operation, Addition::Kind kind) {
  for (const Rule &rule : target_.rulesFor(RuleKind::Selection, operation, target_.machine().pointer)) {
    const Step *step = soleStepOf(target_, rule, {PatternNode::Kind::Any, PatternNode::Kind::Immediate});
    if (!step)
      continue;
    // A rule that takes only 0, or only shifts that give poison, says nothing of what its form does.
    const ImmediateKind &numbers = target_.immediates[target_.patterns[rule.pattern.first + 2].detail];
    if (numbers.min == numbers.max || (kind != Addition::Kind::Add && numbers.multipleOf > 1))
      continue;
    addRole(step->op, kind);
    roles_[static_cast<unsigned>(step->op)].subtracts = operation == Op::Sub;
  }
}

/// Finds the forms that put a number in a register, and those that add or subtract two registers.
void FormRoles::addScratchArithmetic() {
  const Machine &machine = target_.machine();
  if (machine.scratch == Register::None)
    return;
  for (const Rule &rule : target_.rulesFor(RuleKind::Selection, Op::Constant, machine.pointer))
    if (const Step *step = soleStepOf(target_, rule, {}))
      addRole(step->op, Addition::Kind::Constant);
  for (const Op operation : {Op::Add, Op::Sub})
    for (const Rule &rule : target_.rulesFor(RuleKind::Selection, operation, machine.pointer))
      if (const Step *step = soleStepOf(target_, rule, {PatternNode::Kind::Any, PatternNode::Kind::Any});
          step && target_.stepArguments[step->arguments.first].index ==
                      target_.patterns[rule.pattern.first + 1].capture)
        roles_[static_cast<unsigned>(step->op)] = {Addition::Kind::AddScratch, 0, operation == Op::Sub};
}

Addition FormRoles::decodeScratchSum(const Form &form, std::span<const Value> slots, bool subtracts) const {
  const Value scratch = Value::of(target_.machine().scratch);
  if (form.outputCount != 1 || slots.size() != 3 ||
      (slots[2] != scratch && (subtracts || slots[1] != scratch)))
    return {};
  return {.kind = Addition::Kind::AddScratch,
          .to = slots[0].asRegister(),
          .from = slots[slots[2] == scratch ? 1 : 2].asRegister(),
          .number = subtracts ? -1 : 1,
          .writes = form.writes};
}

/// The description's two statements that probe the stack keep all other registers, but not the flags.
Addition FormRoles::decodeProbe(const InlineAssembly &assembly) const {
  const AssemblySyntax &syntax = target_.assemblySyntax();
  const Register stackPointer = target_.machine().stackPointer;
  if (!assembly.slots.empty() || assembly.operands.empty())
    return {};
  if (assembly.text == target_.text(syntax.probeCall))
    return {.kind = Addition::Kind::Nothing, .writes = conditionStates_};
  if (assembly.text != target_.text(syntax.probeLoop))
    return {};
  return {.kind = Addition::Kind::Add,
          .to = stackPointer,
          .from = stackPointer,
          .number = -assembly.operands[0].number,
          .writes = conditionStates_};
}

Addition FormRoles::decode(const Function &function, const Node &node) const {
  using enum Addition::Kind;
  if (isGeneric(node.op))
    return node.op == Op::Assembly ? decodeProbe(function.assemblies[AssemblyId(node.index())]) : Addition();
  const Machine &machine = target_.machine();
  const Form &form = target_.form(node.op);
  const Role role = roles_.lookup(static_cast<unsigned>(node.op));
  const std::span<const Value> slots = node.operands.of(function.values);
  if (role.kind == AddScratch)
    return decodeScratchSum(form, slots, role.subtracts);
  Addition addition{.kind = role.kind, .bytes = role.bytes, .writes = form.writes};
  unsigned registerInputs = 0;
  bool hasNumber = false;
  for (const Operand &operand : form.operands.of(target_.operands)) {
    if (operand.outputSlot != noIndex)
      addition.to = slots[operand.outputSlot].asRegister();
    if (operand.inputSlot == noIndex)
      continue;
    const Value input = slots[operand.inputSlot];
    if (operand.kind == Operand::Kind::Register) {
      addition.from = input.asRegister();
      ++registerInputs;
    } else if (operand.kind == Operand::Kind::Address) {
      if (slots[operand.inputSlot + indexSlot] || (input && slots[operand.inputSlot + anchorSlot]))
        return {};
      addition.base = input ? input.asRegister() : Register::None;
      addition.number = node.offset();
      addition.bytes = std::max(addition.bytes, operand.type.bytes());
    } else if (form.addressSlot == noIndex && input.isNode() && function.isConstant(input)) {
      addition.number = role.subtracts ? -function[input].immediate : function[input].immediate;
      hasNumber = true;
    }
  }
  if (node.op == machine.push || node.op == machine.pop) {
    addition.base = machine.stackPointer;
    addition.stackChange = node.op == machine.push ? -int64_t{role.bytes} : role.bytes;
    addition.number = std::min<int64_t>(addition.stackChange, 0);
  }
  const bool hasBase = addition.base != Register::None;
  switch (role.kind) {
  case Nothing:
  case Copy:
  case Clean: return addition;
  case Load:
  case Store:
    if (hasBase)
      return addition;
    break;
  case Constant: addition.isNumber = hasNumber; break;
  case Unknown: break;
  default:
    if (hasBase)
      std::swap(addition.from, addition.base);
    if (hasBase || hasNumber)
      return addition;
  }
  const unsigned properties = form.properties & ~(Form::KeepsUpperBits | Form::UsesBank);
  if (registerInputs != 0 || (form.is(Form::Loads) && node.access().isVolatile))
    return {};
  addition.kind = form.outputCount == 1 && (properties & ~Form::Loads) == 0        ? Constant
                  : form.outputCount == 0 && properties == Form::Stores && hasBase ? StoreConstant
                                                                                   : Unknown;
  return addition;
}

} // namespace pleat::check

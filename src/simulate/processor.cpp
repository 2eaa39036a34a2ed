#include "simulate/processor.h"

#include "target/instructions.h"

#include "simulate/fault.h"

namespace pleat::simulation {
namespace {

using Kind = LoadedInstruction::Kind;
using llvm::APInt;

/// Replaces the unspecified bits with junk. The pattern leaves the top bit of each byte alone, so that a NaN
/// keeps the sign with which it would probably print on real hardware.
void makeExact(Datum &value) {
  if (value.isExact())
    return;
  const unsigned width = value.type.bits();
  value.bits ^= value.unspecified & APInt::getSplat(llvm::alignTo(width, 8), APInt(8, 0x5a)).trunc(width);
  value.unspecified.clearAllBits();
  value.poison.clearAllBits();
}

Datum junk(Type type) {
  Datum value = Datum::undefined(type);
  makeExact(value);
  return value;
}

} // namespace

Processor::Processor(Program &program, const Options &options, llvm::raw_ostream &output,
                     llvm::raw_ostream &errors)
    : program_(program), target_(program.target), machine_(target_.machine()), memory_(program.memory),
      options_(options), output_(output), errors_(errors), instructionsLeft_(options.maxInstructions),
      counts_(program.code.size()), assembly_(program.code.size()) {
  underflowsLikeUnit = true;
  for (size_t index = 0; index < target_.registers.size(); ++index) {
    const unsigned holder = target_.registers[index].registerClass;
    registers_.push_back(Datum::splat(
        holder == noIndex ? machine_.pointer : Type::integer(target_.registerClasses[holder].bits), 0));
  }
  for (const RegisterClass &holder : target_.registerClasses)
    for (const Register reg : holder.allocationOrder.of(target_.registerLists))
      (*this)[reg] = junk((*this)[reg].type);
  for (const model::StateSemantics &each : program.semantics.states)
    states_.push_back(Datum::splat(each.type, each.usual.value_or(0)));
  const uint64_t bytes =
      llvm::alignTo(std::min(options.stackBytes, memory_.wrap(~uint64_t{0}) / 4), machine_.stackAlignment);
  stackTop_ = memory_.allocate(Memory::Kind::Stack, bytes, machine_.stackAlignment, "the stack") + bytes;
}

//===--- Registers, states and memory ---===//

void Processor::setState(unsigned index, const Datum &value) {
  makeExact(states_[index] = value);
  if (options_.traces)
    noteChange(program_.semantics.states[index].name, states_[index]);
}

void Processor::setRegister(Register reg, Datum whole) {
  makeExact(whole);
  if (options_.traces)
    noteChange(nameOf(reg), whole);
  (*this)[reg] = std::move(whole);
}

void Processor::setAddress(Register reg, uint64_t address) {
  setRegister(reg, Datum::splat((*this)[reg].type, static_cast<int64_t>(address)));
}

void Processor::setReservedRegister(Register reg, const Datum &value) {
  setRegister(reg, value.reinterpreted((*this)[reg].type));
}

Datum Processor::load(Type type, uint64_t address) { return {type, memory_.load(type, address)}; }

void Processor::store(const Datum &value, uint64_t address) {
  Datum exact = value;
  makeExact(exact);
  memory_.store(exact.bits, address);
  if (options_.traces)
    noteChange("[" + hex(address) + "]", exact);
}

//===--- The floating-point environment ---===//

void Processor::setBits(unsigned state, uint64_t bits) {
  if (bits != bitsOf(state))
    setState(state, Datum::splat(states_[state].type, static_cast<int64_t>(bits)));
}

void Processor::raise(const model::FloatUnit &unit, uint8_t flags) {
  setBits(unit.status, bitsOf(unit.status) | unit.statusBitsFor(flags));
}

FloatEnvironment Processor::floatEnvironment() const {
  FloatEnvironment environment;
  for (const model::FloatUnit &unit : llvm::reverse(program_.semantics.floatUnits))
    if (unit.isStandard) {
      environment.rounding = unit.roundingIn(bitsOf(unit.control));
      environment.raised |= unit.flagsIn(bitsOf(unit.status));
    }
  return environment;
}

void Processor::changeFloatEnvironment(FloatEnvironment before, FloatEnvironment after) {
  for (const model::FloatUnit &unit : program_.semantics.floatUnits) {
    if (!unit.isStandard)
      continue;
    if (after.rounding != before.rounding)
      setBits(unit.control, unit.withRounding(bitsOf(unit.control), after.rounding));
    setBits(unit.status, (bitsOf(unit.status) & ~unit.statusBitsFor(~after.raised)) |
                             unit.statusBitsFor(after.raised & ~before.raised));
  }
}

//===--- Control ---===//

void Processor::jump(uint64_t address) {
  const uint64_t offset = address - program_.codeStart;
  if (offset % Program::instructionBytes != 0 || offset / Program::instructionBytes >= program_.code.size())
    throw Fault("stray jump to " + memory_.describe(address));
  next_ = offset / Program::instructionBytes;
}

void Processor::leaveReturnAddress(uint64_t address) {
  if (machine_.windowBytes != 0) {
    windows_.push_back({address, registers_});
    setAddress(machine_.stackPointer, addressIn(machine_.stackPointer) - machine_.windowBytes);
    memory_.read(addressIn(machine_.stackPointer), 1); // Detects an overflow even if the frame is never used.
    return;
  }
  if (machine_.linkRegister != Register::None)
    return setAddress(machine_.linkRegister, address);
  setAddress(machine_.stackPointer, addressIn(machine_.stackPointer) - machine_.pointer.bytes());
  store(Datum::splat(machine_.pointer, static_cast<int64_t>(address)), addressIn(machine_.stackPointer));
}

void Processor::returnToCaller() {
  if (machine_.windowBytes != 0) {
    RegisterSet kept = target_.conventions[0].preserved;
    kept.insert(machine_.stackPointer);
    for (const Register reg : kept)
      (*this)[reg] = windows_.back().registers[static_cast<unsigned>(reg)];
    jump(windows_.back().returnAddress);
    windows_.pop_back();
  } else if (machine_.linkRegister != Register::None) {
    jump(addressIn(machine_.linkRegister));
  } else {
    const uint64_t top = addressIn(machine_.stackPointer);
    jump(memory_.load(machine_.pointer, top).getZExtValue());
    setAddress(machine_.stackPointer, top + machine_.pointer.bytes());
  }
  if (!callers_.empty())
    callers_.pop_back();
}

std::span<const Register> Processor::registersFor(Range rules, Type type) const {
  for (const PassingRule &rule : rules.of(target_.passingRules))
    if (llvm::is_contained(rule.types.of(target_.types), type))
      return rule.registers.of(target_.registerLists);
  return {};
}

int Processor::call(uint64_t address, std::span<const uint64_t> arguments) {
  const Convention &convention = target_.conventions[0];
  const auto registers = registersFor(convention.parameterRules, machine_.pointer);
  const uint64_t slotBytes = llvm::alignTo(machine_.pointer.bytes(), convention.stackSlotBytes);
  const uint64_t top = stackTop_ - llvm::alignTo(arguments.size() * slotBytes, machine_.stackAlignment);
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (index < registers.size())
      setAddress(registers[index], arguments[index]);
    else
      memory_.store(APInt(machine_.pointer.bits(), arguments[index]),
                    top + (index - registers.size()) * slotBytes);
  }
  setAddress(machine_.stackPointer, top);
  if (machine_.bank.addressSpace != 0)
    (*this)[machine_.bank.stackPointer].bits = machine_.bank.bytes();
  leaveReturnAddress(program_.addressOf(0));
  callers_.clear();
  jump(address);
  try {
    run();
  } catch (const Fault &fault) {
    throw Fault(fault.what() + describeCallStack());
  }
  const auto results =
      registersFor(convention.resultRules, target_.typeIndex(i32) != noIndex ? i32 : machine_.pointer);
  return results.empty() ? 0 : static_cast<int>(addressIn(results[0]));
}

void Processor::run() {
  for (;;) {
    current_ = next_++;
    ++counts_[current_];
    changes_.clear();
    const LoadedInstruction &instruction = program_.code[current_];
    const Routine *routine = instruction.routine;
    switch (instruction.kind) {
    case Kind::Form: execute(instruction); break;
    case Kind::CallHost: callHost(*routine); break;
    case Kind::Finish: return;
    case Kind::Opaque: throw Fault("the description does not say what this instruction computes");
    case Kind::Nothing:
      if (routine && !routine->whyMissing.empty())
        throw Fault("cannot call '" + routine->name + "': " + routine->whyMissing);
      throw Fault("control has run past the end of a function, as it does after `unreachable`");
    }
    if (options_.traces)
      printTrace(current_);
  }
}

void Processor::callHost(const Routine &routine) {
  const Convention &convention = target_.conventions[0];
  const auto registers = registersFor(convention.parameterRules, machine_.pointer);
  returnToCaller();
  const uint64_t buffer =
      registers.empty() ? memory_.load(machine_.pointer, addressIn(machine_.stackPointer)).getZExtValue()
                        : addressIn(registers[0]);
  LibraryCall libraryCall{target_, memory_, output_, errors_};
  const FloatEnvironment before = libraryCall.floats = floatEnvironment();
  answerStub(*routine.library, libraryCall, buffer);
  changeFloatEnvironment(before, libraryCall.floats);
  for (const RegisterClass &holder : target_.registerClasses)
    for (const Register reg : holder.allocationOrder.of(target_.registerLists))
      if (!convention.preserved.contains(reg))
        (*this)[reg] = junk((*this)[reg].type);
}

//===--- One instruction ---===//

void Processor::readOperands(const LoadedInstruction &instruction) {
  operands_.clear();
  for (const BoundOperand &bound : instruction.operands.of(program_.operands)) {
    const Operand::Kind kind = instruction.semantics->operands[operands_.size()].kind;
    operands_.push_back(kind == Operand::Kind::Register ? (*this)[bound.reg] : bound.value);
    if (kind != Operand::Kind::Address)
      continue;
    APInt &address = operands_.back().bits;
    if (instruction.form->is(Form::UsesBank) && bound.reg == machine_.bank.stackPointer &&
        (*this)[bound.reg].bits.slt(static_cast<int64_t>(program_.module.bankBytes)))
      throw Fault("the stack in the " + std::string(target_.text(machine_.bank.name)) + " has overflowed");
    // A module's pointers may be narrower than the machine's, but its addresses do not wrap.
    if (bound.reg != Register::None)
      address += (*this)[bound.reg].bits.getRawData()[0];
    if (bound.index != Register::None)
      address += addressModeOf(target_, *instruction.form).indexIn(addressIn(bound.index)) << bound.scaleLog2;
    if (const unsigned alignment = instruction.form->alignment;
        alignment > 1 && address.getZExtValue() % alignment != 0)
      throw Fault("an access that must be aligned to " + std::to_string(alignment) + " is at " +
                  memory_.describe(address.getZExtValue()));
  }
}

void Processor::writeOperands(const LoadedInstruction &instruction) {
  const auto bound = instruction.operands.of(program_.operands);
  // A register stack moves by the difference between what is pushed and what is popped.
  int growth = 0;
  const RegisterClass *stack = nullptr;
  for (const model::OperandSemantics &operand : instruction.semantics->operands)
    if (operand.isRegister() && target_.registerClasses[operand.registerClass].isStack) {
      stack = &target_.registerClasses[operand.registerClass];
      growth += int{operand.isOutput} - int{operand.isInput};
    }
  for (; growth != 0; growth -= growth > 0 ? 1 : -1) {
    const Register top = *stack->members;
    Register above = top;
    for (const Register reg : stack->members)
      if (reg != top)
        std::swap((*this)[reg], (*this)[growth > 0 ? top : std::exchange(above, reg)]);
  }
  for (size_t position = 0; position < bound.size(); ++position)
    if (const model::OperandSemantics &operand = instruction.semantics->operands[position];
        operand.isRegister() && operand.isOutput)
      setRegister(bound[position].reg, std::move(operands_[position]));
}

void Processor::checkHazards(const LoadedInstruction &instruction) const {
  const auto operands = instruction.form->operands.of(target_.operands);
  const auto wasWritten = [&](Register reg) {
    for (auto [operand, bound] :
         llvm::zip(previous_->semantics->operands, previous_->operands.of(program_.operands)))
      if (operand.isOutput && bound.reg == reg)
        return true;
    return false;
  };
  const auto complain = [](const std::string &name) {
    throw Fault("hazard: " + name + " is read too soon, as the instruction just before wrote it");
  };
  for (const Hazard &hazard : target_.hazards) {
    if (&target_.form(hazard.form) != instruction.form)
      continue;
    if (const StateSet early = hazard.states & previous_->form->writes)
      complain(program_.semantics.states[std::countr_zero(early)].name);
    for (auto [operand, bound] : llvm::zip(operands, instruction.operands.of(program_.operands)))
      if (operand.inputSlot < 32 && (hazard.slots >> operand.inputSlot & 1) != 0 && wasWritten(bound.reg))
        complain(nameOf(bound.reg));
  }
}

void Processor::checkLaneMask(const LoadedInstruction &instruction) const {
  const Form &form = *instruction.form;
  if (((form.reads | form.writes) & machine_.laneMask) == 0 &&
      !states_[std::countr_zero(machine_.laneMask)].bits.isAllOnes() &&
      llvm::any_of(form.operands.of(target_.operands),
                   [](const Operand &operand) { return operand.type.isVector(); }))
    throw Fault("lanes are switched off, but the instruction is described only with all of them on");
}

void Processor::execute(const LoadedInstruction &instruction) {
  if (instructionsLeft_-- == 0)
    throw Fault("the program is still running after " + std::to_string(options_.maxInstructions) +
                " instructions; if that is no runaway loop, raise --max-instructions");
  if (previous_ && !target_.hazards.empty())
    checkHazards(instruction);
  previous_ = &instruction;
  if (machine_.laneMask != 0)
    checkLaneMask(instruction);
  readOperands(instruction);
  if (const model::ExpressionRef cycles = instruction.semantics->extraCycles)
    if (const std::optional<Datum> count =
            model::evaluateExpression(cycles, *this, [&](model::ExpressionRef operand) {
              return operands_[operand->index].reinterpreted(operand->type);
            }))
      extraCycles_[instruction.routine] += count->bits.getLimitedValue();
  const model::Outcome outcome = model::execute(
      program_.semantics, *instruction.semantics, operands_, *this,
      options_.traces ? ~StateSet{0}
                      : instruction.liveStates | program_.semantics.floatStates | machine_.laneMask);
  if (outcome.kind == model::Outcome::Kind::Traps)
    throw Fault("the instruction traps");
  model::settleNaNs(program_.semantics, *instruction.semantics, operands_);
  writeOperands(instruction);
  if (outcome.kind == model::Outcome::Kind::Returns)
    return returnToCaller();
  if (outcome.kind == model::Outcome::Kind::Continues)
    return;
  jump(outcome.destination.bits.getLimitedValue());
  if (outcome.kind == model::Outcome::Kind::Calls) {
    leaveReturnAddress(program_.addressOf(current_ + 1));
    callers_.push_back(current_);
  } else if (next_ == current_ && instruction.semantics->statements.size() == 1) {
    throw Fault("runaway loop: the instruction jumps to itself");
  }
}

} // namespace pleat::simulation

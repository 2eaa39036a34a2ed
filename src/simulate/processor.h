// The registers and state of a target, and the loop that runs a linked program on them.
//
// Whatever the semantics or the calling convention leave unspecified is filled with junk, so that code which
// counts on it goes wrong here too.
#pragma once

#include "simulate/program.h"
#include "simulate/simulate.h"

#include <map>

namespace pleat::simulation {

class Processor final : model::MachineState {
public:
  Processor(Program &program, const Options &options, llvm::raw_ostream &output, llvm::raw_ostream &errors);

  /// Runs a function on an empty stack, with pointer-sized arguments, and returns its result as an int.
  /// Throws Exit, or Fault with the call stack in its message.
  int call(uint64_t address, std::span<const uint64_t> arguments);
  /// How often each instruction of Program::code has run.
  std::span<const uint64_t> counts() const { return counts_; }
  /// The cycles that each routine's instructions have taken beyond their costs.
  const std::map<const Routine *, uint64_t> &extraCycles() const { return extraCycles_; }

private:
  Datum state(unsigned index) override { return states_[index]; }
  void setState(unsigned index, const Datum &value) override;
  Datum reservedRegister(Register reg, Type type) override { return (*this)[reg].reinterpreted(type); }
  void setReservedRegister(Register reg, const Datum &value) override;
  Datum load(Type type, uint64_t address) override;
  void store(const Datum &value, uint64_t address) override;
  void raise(const model::FloatUnit &unit, uint8_t flags) override;
  /// The environment as the C library sees it: the rounding mode of the first standard unit, and the flags of
  /// all the standard units together.
  FloatEnvironment floatEnvironment() const;
  void changeFloatEnvironment(FloatEnvironment before, FloatEnvironment after);
  uint64_t bitsOf(unsigned state) const { return states_[state].bits.getZExtValue(); }
  void setBits(unsigned state, uint64_t bits);

  void run();
  void execute(const LoadedInstruction &instruction);
  void readOperands(const LoadedInstruction &instruction);
  void checkHazards(const LoadedInstruction &instruction) const;
  void checkLaneMask(const LoadedInstruction &instruction) const;
  void writeOperands(const LoadedInstruction &instruction);
  void callHost(const Routine &routine);
  void jump(uint64_t address);
  void leaveReturnAddress(uint64_t address);
  void returnToCaller();
  /// The registers that hold the first arguments, or results, of this type.
  std::span<const Register> registersFor(Range rules, Type type) const;

  Datum &operator[](Register reg) { return registers_[static_cast<unsigned>(reg)]; }
  uint64_t addressIn(Register reg) { return memory_.wrap((*this)[reg].bits.getRawData()[0]); }
  void setRegister(Register reg, Datum whole);
  void setAddress(Register reg, uint64_t address);

  void noteChange(const std::string &name, const Datum &value);
  void printTrace(size_t position);
  std::string nameOf(Register reg) const;
  const std::string &assemblyAt(size_t position);
  std::string describeCallStack();

  Program &program_;
  const Target &target_;
  const Machine &machine_;
  Memory &memory_;
  const Options &options_;
  llvm::raw_ostream &output_, &errors_;

  std::vector<Datum> registers_; ///< Each as an integer of its full width, with no unspecified bits.
  std::vector<Datum> states_;
  uint64_t stackTop_;
  size_t current_ = 0, next_ = 0; ///< In Program::code.
  std::vector<size_t> callers_;   ///< The calls in progress, for messages.
  llvm::SmallVector<Datum, 6> operands_;
  const LoadedInstruction *previous_ = nullptr; ///< The instruction that ran last.
  /// On a machine with windowBytes: what each call in progress has saved for its return.
  struct Window {
    uint64_t returnAddress;
    std::vector<Datum> registers;
  };
  std::vector<Window> windows_;

  uint64_t instructionsLeft_;
  std::map<const Routine *, uint64_t> extraCycles_;
  std::vector<uint64_t> counts_;
  std::string changes_;               ///< What the current instruction has written, for the trace.
  std::vector<std::string> assembly_; ///< The text of each instruction, filled in on demand.
};

} // namespace pleat::simulation

// A module, compiled and linked into memory. Nothing is encoded: each instruction gets an address, a fixed
// distance from the last, and its operands are worked out once.
#pragma once

#include "describe/semantics.h"
#include "pipeline/pipeline.h"
#include "simulate/library.h"

#include <deque>

namespace pleat::simulation {

struct Routine {
  std::string name;
  Function function = {}; ///< Laid out; empty if the routine has no code.
  /// For a library function. The routine is then its stub.
  const LibraryFunction *library = nullptr;
  std::string whyMissing = {}; ///< If it has no code.
  size_t start = 0;            ///< In Program::code.
};

/// An operand of one instruction.
struct BoundOperand {
  Register reg = Register::None; ///< The register, or the base of an address.
  Register index = Register::None;
  uint8_t scaleLog2 = 0;
  Datum value = {}; ///< An immediate, a label, a condition's index or a displacement.
};

struct LoadedInstruction {
  enum class Kind : uint8_t {
    Form,
    Opaque,   ///< Its semantics do not say what it computes.
    Nothing,  ///< Lies between routines, or is a missing one.
    CallHost, ///< The target of a stub's call.
    Finish,   ///< Where the outermost function returns to.
  };
  Kind kind;
  const Routine *routine = nullptr;
  Value node = {};
  const Form *form = nullptr;
  const model::FormSemantics *semantics = nullptr;
  Range operands = {}; ///< In Program::operands.
  bool startsBlock = false;
  StateSet liveStates = 0; ///< Those that something may read after it.
};

struct Program {
  static constexpr uint64_t instructionBytes = 4;

  const Target &target;
  const model::Semantics &semantics;
  const Module &module;
  Memory memory;
  Library library = {};
  std::deque<Routine> routines = {};
  std::vector<LoadedInstruction> code = {}; ///< The first is the Finish.
  std::vector<BoundOperand> operands = {};
  uint64_t codeStart = 0;
  std::vector<uint64_t> symbolAddresses = {}; ///< For each of the module's.

  uint64_t addressOf(size_t position) const { return codeStart + position * instructionBytes; }
};

/// As the module has it in memory.
inline Type pointerOf(const Target &target, const Module &module) {
  return module.pointerBits != 0 ? Type::integer(module.pointerBits) : target.machine().pointer;
}

/// Compiles the functions, and the stubs that they need, into an empty program. Throws CompileError. A
/// function that nothing defines is a fault only when it is called.
void compileRoutines(Program &program, FunctionSource &source, const PipelineOptions &options);
/// Gives addresses to the routines and the module's variables, and fills in the code. Throws CompileError.
void link(Program &program);
/// Sets each instruction's liveStates.
void findLiveStates(Program &program);

} // namespace pleat::simulation

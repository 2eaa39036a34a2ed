// A module, compiled and linked into simulated memory. Nothing is encoded: instructions get addresses a fixed
// distance apart, and their operands are resolved once, before the program runs.
#pragma once

#include "describe/semantics.h"
#include "pipeline/pipeline.h"
#include "simulate/library.h"

#include <deque>

namespace pleat::simulation {

struct Routine {
  std::string name;
  Function function = {}; ///< Laid out; empty if the routine has no code.
  /// If set, the routine is the stub of this library function.
  const LibraryFunction *library = nullptr;
  std::string whyMissing = {}; ///< Why the routine has no code, if it has none.
  size_t start = 0;            ///< In Program::code.
};

/// An operand of one instruction, with its symbols resolved.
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
    Nothing,  ///< Padding between routines, or the address of a missing routine.
    CallHost, ///< A stub calls this to reach the host.
    Finish,   ///< Where the outermost function returns to.
  };
  Kind kind;
  const Routine *routine = nullptr;
  Value node = {};
  const Form *form = nullptr;
  const model::FormSemantics *semantics = nullptr;
  Range operands = {}; ///< In Program::operands.
  bool startsBlock = false;
  StateSet liveStates = 0; ///< The states that may be read after it.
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
  std::vector<uint64_t> symbolAddresses = {}; ///< For each of the module's symbols.

  uint64_t addressOf(size_t position) const { return codeStart + position * instructionBytes; }
};

/// The type of a pointer in the module's memory, which may be narrower than the machine's.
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

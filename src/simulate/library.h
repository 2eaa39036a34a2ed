// The functions of libc, libm and libgcc that the simulator supplies. They run on the host.
//
// Each is reached through a stub, which is compiled for the target like any function. The stub stores its
// parameters in a buffer, calls the host with the buffer's address, and returns what it then finds there. So
// nothing here knows how a calling convention passes a value.
#pragma once

#include "describe/semantics.h"
#include "simulate/memory.h"
#include "target/target.h"

#include <llvm/ADT/StringMap.h>

#include <functional>

namespace pleat::simulation {

/// Thrown to end the program.
struct Exit {
  int status;
  bool runsDestructors;
};

/// The values that the program's variables stdout and stderr hold.
enum class Stream : uint8_t { Output = 1, Error = 2 };

struct LibraryCall {
  const Target &target;
  Memory &memory;
  llvm::raw_ostream &output, &errors;
  llvm::SmallVector<Datum, 4> arguments = {};
  FloatEnvironment floats = {};  ///< The program's rounding mode and flags, which the call may change.
  uint64_t unnamedArguments = 0; ///< The address of a va_list.

  uint64_t number(unsigned position) const { return arguments[position].bits.getZExtValue(); }
  std::string_view string(unsigned position) const { return memory.string(number(position)); }
};

struct LibraryFunction {
  Type result;
  std::vector<Type> parameters;
  /// The result is sign-extended or truncated to its type.
  std::function<llvm::APInt(LibraryCall &)> run;
  bool isVariadic = false;
};

using Library = llvm::StringMap<LibraryFunction>;
// `integer` is C's int.
void addCLibrary(Library &library, Type pointer, Type integer);
void addArithmetic(Library &library, Type integer, bool longDoubleIsQuad);
/// Adds the functions of fenv.h. The values of FE_UPWARD, FE_INEXACT and so on are the unit's own bits.
void addFloatEnvironment(Library &library, const model::FloatUnit &unit, Type integer);

/// Formats as printf does. `list` is the address of a va_list.
std::string format(const Target &target, Memory &memory, std::string_view pattern, uint64_t list);

/// The name of the function that a stub calls to reach the host.
inline constexpr std::string_view hostEntryName = "the simulator";
/// Fills an empty function with the generic code of the stub for `callee`.
void buildStub(const Target &target, const LibraryFunction &callee, Function &function);
/// Does the host's part of a call: reads the arguments from the stub's buffer into `call`, runs the function,
/// and writes the result back.
void answerStub(const LibraryFunction &callee, LibraryCall &call, uint64_t buffer);

} // namespace pleat::simulation

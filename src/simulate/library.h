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

/// The standard streams, as the variables stdout and stderr hold them.
enum class Stream : uint8_t { Output = 1, Error = 2 };

struct LibraryCall {
  const Target &target;
  Memory &memory;
  llvm::raw_ostream &output, &errors;
  llvm::SmallVector<Datum, 4> arguments = {};
  FloatEnvironment floats = {};  ///< The program's, which the call may change.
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
void addCLibrary(Library &library, Type pointer);
void addArithmetic(Library &library);
/// The functions of fenv.h, whose macros are as the unit has them.
void addFloatEnvironment(Library &library, const model::FloatUnit &unit);

/// Formats as printf does. `list` is the address of a va_list.
std::string format(const Target &target, Memory &memory, std::string_view pattern, uint64_t list);

/// The library function that a stub calls.
inline constexpr std::string_view hostEntryName = "the simulator";
/// Makes the function, which must be empty, a stub in the generic phase.
void buildStub(const Target &target, const LibraryFunction &callee, Function &function);
/// Does the host's part, given a call with no arguments yet.
void answerStub(const LibraryFunction &callee, LibraryCall &call, uint64_t buffer);

} // namespace pleat::simulation

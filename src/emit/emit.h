// Turns laid-out functions into an object file or assembly. Each thread has an Emitter, and one Writer
// gathers what they make.
#pragma once

#include "emit/function_code.h"
#include "target/pass.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {

/// It keeps its memory from one function to the next.
class Emitter {
public:
  virtual ~Emitter() = default;
  /// The result depends on the function alone, and refers to nothing in it or in the Emitter.
  virtual FunctionCode emit(const Function &function) = 0;
};

class Writer {
public:
  virtual ~Writer() = default;
  /// Takes each function that the module defines, in the module's order, and copies what it needs.
  virtual void add(const FunctionCode &code) = 0;
  /// Adds the module's data and writes the whole file. A CompileError comes before any output.
  virtual void finish(llvm::raw_ostream &output) = 0;
};

/// For objects or for assembly, as the options say. The arguments must outlive the result.
std::unique_ptr<Emitter> createEmitter(const Target &target, const Module &module,
                                       const CodeOptions &options);
std::unique_ptr<Writer> createWriter(const Target &target, const Module &module, const CodeOptions &options);

/// One instruction of a laid-out function, for messages.
std::string assemblyOf(const Target &target, const Module &module, const Function &function,
                       Value instruction);

} // namespace pleat

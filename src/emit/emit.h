// Turns laid-out functions into an object file or assembly. Each thread has an Emitter, which makes a
// self-contained FunctionCode of each function. One Writer gathers those in the module's order.
//
//   laid-out function       FunctionCode for an object           FunctionCode for assembly
//     CALL @puts              bytes       e8 00 00 00 00 c3        text  callq puts@PLT
//     RET                     relocation  puts - 4, at offset 1          retq
#pragma once

#include "emit/function_code.h"
#include "target/pass.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {

/// One Emitter serves many functions, and reuses its buffers.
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
  /// An object's split debug information goes to `split` if that is set, and else stays in the file.
  virtual void finish(llvm::raw_ostream &output, llvm::raw_ostream *split = nullptr) = 0;
};

/// These serve objects or assembly, as the options say. The arguments must outlive the result.
std::unique_ptr<Emitter> createEmitter(const Target &target, const Module &module,
                                       const CodeOptions &options);
/// The file claims `defaultFeatures` if it has no function.
std::unique_ptr<Writer> createWriter(const Target &target, const Module &module, const CodeOptions &options,
                                     FeatureSet defaultFeatures = 0);

/// The assembly text of one instruction of a laid-out function, for messages.
std::string assemblyOf(const Target &target, const Module &module, const Function &function,
                       Value instruction);

} // namespace pleat

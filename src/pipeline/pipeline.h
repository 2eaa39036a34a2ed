// Compiles a module: each function goes through the passes on its own, on any thread, and the results are
// written in the module's order. So the output is the same for any number of threads.
#pragma once

#include "target/pass.h"

#include <chrono>
#include <functional>

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {

struct PipelineOptions {
  CodeOptions code;
  unsigned threads = 1;
  bool timesPasses = false; ///< Prints each pass's time to standard error.
  std::string printAfter;   ///< Prints each function to standard error after this pass, or after "import".
  std::string runPass;      ///< Runs this pass alone, and writes the functions as text in place of code.
  std::string lastPass;     ///< The last pass that the input has been through, or "import"; empty if unknown.
  /// If set, it is given each laid-out function, on the thread that compiled it, and no code is written.
  std::function<void(const Function &)> receiver;
  /// If set, it gets an object's split debug information, as a file of its own.
  llvm::raw_ostream *splitOutput = nullptr;
  /// If set, it is told of each frame that is over its function's limit, in the order of the functions.
  std::function<void(size_t definition, SymbolId function, uint64_t bytes, uint64_t limit)> reportLargeFrame;
  /// If set, it is given each notice, in the order of the functions.
  std::function<void(const Notice &)> notify;

  bool writesCode() const { return runPass.empty() && !receiver; }
};

class FunctionSource {
public:
  virtual ~FunctionSource() = default;
  virtual size_t functionCount() const = 0;
  /// Which of the input's definitions a function is.
  virtual size_t definitionOf(size_t index) const { return index; }
  /// Replaces `function` by the one with this index.
  using Reader = std::function<void(size_t index, Function &function)>;
  /// Each thread asks for its own reader. The indices are handed out in rising order, and each is read once.
  virtual Reader createReader(const BackEnd &backEnd) = 0;
  /// All the functions have been read and the readers are gone, so the writer may as well have their memory.
  virtual void release() {}
  /// For --time-passes.
  struct Report {
    size_t readCount = 0;
    size_t decodedCount = 0; ///< Those that came straight from bitcode, which is the quick way.
    std::chrono::steady_clock::duration optimizing = {}; ///< Before the pipeline started.
  };
  virtual Report report() const { return {functionCount()}; }
};

/// Throws CompileError, for the first function that fails.
void compile(const Target &target, const Module &module, FunctionSource &source,
             const PipelineOptions &options, llvm::raw_ostream &output);

} // namespace pleat

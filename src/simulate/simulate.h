// Runs a module on any target, from the semantics of its instructions alone. The target needs no encodings.
#pragma once

#include "describe/semantics.h"
#include "pipeline/pipeline.h"

namespace pleat::simulation {

struct Options {
  PipelineOptions pipeline;
  std::vector<std::string> arguments; ///< The arguments of main, with the program's name first.
  uint64_t maxInstructions = 100'000'000;
  uint64_t stackBytes = 8 << 20;
  bool traces = false;
  bool printsStatistics = false;
};

/// Compiles the module, runs its constructors, main and its destructors, and returns the exit status. The
/// trace and the statistics go to `errors`. Throws CompileError, or Fault with the call stack in its message.
int simulate(const Target &target, const model::Semantics &semantics, const Module &module,
             FunctionSource &source, const Options &options, llvm::raw_ostream &output,
             llvm::raw_ostream &errors);

} // namespace pleat::simulation

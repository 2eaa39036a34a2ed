// Decides which passes run: all that a function has not been through yet, or the one that --run-pass names.
#pragma once

#include "pipeline/passes.h"
#include "pipeline/pipeline.h"

namespace pleat {

/// Passes are given by their positions in pipelinePasses().
class PassPlan {
public:
  /// Throws CompileError if the options name a pass that does not exist, or one for which it is too late.
  explicit PassPlan(const PipelineOptions &options);

  /// Whether the pass runs on the functions that start at or before it.
  bool includes(size_t pass) const;
  /// Where the context's function, which has just been read, enters the pipeline. Throws CompileError if its
  /// code is not fit for the passes that will run.
  size_t startOf(const PassContext &context) const;
  /// What the text that gets printed can claim to have been through; empty if that is not known.
  std::string_view lastPassOfText() const;

private:
  void requireReady(const PassContext &context, size_t start) const;

  bool optimizes_;
  bool runsNone_;               ///< Under --run-pass=import.
  std::optional<size_t> alone_; ///< The pass of --run-pass.
  std::optional<size_t> next_;  ///< The first pass that the input has not been through, if it says.
  std::string_view printAfter_;
};

} // namespace pleat

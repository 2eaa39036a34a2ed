// The steps shared by compiling an LLVM module and compiling a FunctionBuilder's function. They throw
// CompileError.
#pragma once

#include "optimize/options.h"
#include "pipeline/pipeline.h"
#include "pleat/pleat.h"

#include <optional>

namespace pleat {

class Compilation {
public:
  /// Which processor names are accepted. A user must name one that the description has, but a front end may
  /// name
  /// any.
  enum class Processors : uint8_t { Described, Any };

  Compilation(const CompileOptions &options, std::string_view moduleTriple,
              Processors processors = Processors::Described);
  Compilation(const Compilation &) = delete;
  Compilation &operator=(const Compilation &) = delete;

  const Target &target() const { return *target_; }
  std::string run(const Module &module, FunctionSource &source) const;

  PipelineOptions pipeline;
  std::optional<OptimizerOptions> optimizer; ///< If it is to run.

private:
  std::vector<std::byte> tables_;
  std::optional<Target> described_;
  const Target *target_;
};

} // namespace pleat

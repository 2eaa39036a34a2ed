// What compiling a module and compiling a built function share. All of it throws CompileError.
#pragma once

#include "pipeline/pipeline.h"
#include "pleat/pleat.h"

#include <optional>

namespace pleat {

class Compilation {
public:
  /// A user names a processor of the target's. A front end may name one that a description does not know.
  enum class Processors : uint8_t { Described, Any };

  Compilation(const CompileOptions &options, std::string_view moduleTriple,
              Processors processors = Processors::Described);
  Compilation(const Compilation &) = delete;
  Compilation &operator=(const Compilation &) = delete;

  const Target &target() const { return *target_; }
  std::string run(const Module &module, FunctionSource &source) const;

  PipelineOptions pipeline;

private:
  std::vector<std::byte> tables_;
  std::optional<Target> described_;
  const Target *target_;
};

} // namespace pleat

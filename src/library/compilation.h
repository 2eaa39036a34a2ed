// What compiling a module and compiling a built function share. All of it throws CompileError.
#pragma once

#include "pipeline/pipeline.h"
#include "pleat/pleat.h"

#include <optional>

namespace pleat {

class Compilation {
public:
  Compilation(const CompileOptions &options, std::string_view moduleTriple);
  Compilation(const Compilation &) = delete;
  Compilation &operator=(const Compilation &) = delete;

  const Target &target() const { return *target_; }
  std::string run(const Module &module, FunctionSource &source) const;

private:
  const CompileOptions &options_;
  std::vector<std::byte> tables_;
  std::optional<Target> described_;
  const Target *target_;
};

} // namespace pleat

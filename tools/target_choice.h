// Choosing a module's target and its import options, for `pleat` and `pleat-sim`.
#pragma once

#include "command_line.h"
#include "pipeline/sources.h"
#include "settings/target_names.h"

namespace pleat {

/// The targets to choose from: the built-in ones, or the one of --target-file.
class Targets {
public:
  explicit Targets(const CommandLine &line);

  /// These take the target that the options ask for, and otherwise the one that the input names.
  const Target &choose(std::string_view moduleTriple) const;
  const Target &chooseByName(std::string_view name) const;
  /// The description that gave a chosen target.
  std::string pathOf(const Target &target) const;

private:
  /// Checks -mcpu and -mattr against the target, and gives a copy without folds under --no-folds.
  const Target &applyOptions(const Target &target) const;

  const CommandLine &line_;
  std::vector<std::byte> tables_;
  std::optional<Target> described_;
  mutable std::vector<Form> formsWithoutFolds_;
  mutable std::optional<Target> withoutFolds_;
};

void warn(const std::string &message);

std::string featuresOf(const CommandLine &line);
/// The result refers to `targets`.
LoadOptions loadOptionsOf(const CommandLine &line, const Targets &targets);
/// Nothing unless the optimizer is to run.
std::optional<OptimizerOptions> optimizerOptionsOf(const CommandLine &line);
PipelineOptions pipelineOptionsOf(const CommandLine &line);

} // namespace pleat

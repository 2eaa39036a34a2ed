#include "target_choice.h"

#include "describe/describe.h"
#include "ir/error.h"
#include "settings/features.h"
#include "settings/settings.h"
#include "target/built_in.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/WithColor.h>

namespace pleat {
namespace {

/// Null for no pattern, which asks for no remarks.
std::shared_ptr<const llvm::Regex> remarkFilterOf(const std::string &pattern) {
  if (pattern.empty())
    return nullptr;
  auto filter = std::make_shared<const llvm::Regex>(pattern);
  if (std::string fault; !filter->isValid(fault))
    throw CompileError("invalid regular expression '" + pattern + "' for remarks: " + fault);
  return filter;
}

} // namespace

void warn(const std::string &message) { llvm::WithColor::warning(llvm::errs(), "pleat") << message << '\n'; }

Targets::Targets(const CommandLine &line) : line_(line) {
  if (line.targetFile.empty())
    return;
  tables_ = loadTables(line.targetFile, line.includeDirectories);
  described_.emplace(tables_);
}

std::string Targets::pathOf(const Target &target) const {
  const std::string name(target.text(target.machine().name));
  return described_ ? line_.targetFile : descriptionPath(name);
}

const Target &Targets::choose(std::string_view moduleTriple) const {
  return applyOptions(chooseTarget(described_ ? &*described_ : nullptr, builtInTargets(),
                                   line_.triple.empty() ? moduleTriple : line_.triple, line_.processor,
                                   line_.architecture));
}

const Target &Targets::chooseByName(std::string_view name) const {
  if (!described_ && line_.triple.empty() && line_.architecture.empty())
    for (const Target &target : builtInTargets())
      if (target.text(target.machine().name) == name)
        return applyOptions(target);
  return choose("");
}

const Target &Targets::applyOptions(const Target &target) const {
  requireProcessor(target, line_.processor);
  const bool hasAbis = std::ranges::any_of(target.features, &Feature::isAbi);
  if (!line_.abi.empty() && !hasAbis)
    throw CompileError("unsupported: -target-abi on a target that has only one ABI");
  // The features are checked even if there is no function, unless the module has yet to name the ABI.
  if (!line_.abi.empty() || !hasAbis)
    featuresFor(target, {.processor = line_.processor, .list = line_.features, .abi = line_.abi});
  // As in llc, an unknown feature is only a warning.
  for (const llvm::StringRef feature : llvm::split(line_.features, ','))
    if (!feature.empty() && feature != "help" && !findFeature(target, feature.ltrim("+-")) &&
        !findSetting(target, Setting::Kind::Feature, feature.ltrim("+-")))
      warn("ignoring the unknown feature '" + feature.str() + "'");
  if (!line_.omitsFolds)
    return target;
  formsWithoutFolds_.assign(target.forms.begin(), target.forms.end());
  for (Form &form : formsWithoutFolds_)
    form.folds = {};
  withoutFolds_.emplace(target).forms = formsWithoutFolds_;
  return *withoutFolds_;
}

std::string featuresOf(const CommandLine &line) { return withHostFeatures(line.processor, line.features); }

LoadOptions loadOptionsOf(const CommandLine &line, const Targets &targets) {
  return {.chooseTarget = [&](std::string_view triple) -> const Target & { return targets.choose(triple); },
          .import = {.triple = line.triple,
                     .abi = line.abi,
                     .isPositionIndependent = line.pipeline.code.isPositionIndependent,
                     .optimizes = line.pipeline.code.optimizes(),
                     .feedsOptimizer = line.optimizes,
                     .constrainsFloats = line.constrainsFloats,
                     .contractsFloats = line.contractsFloats,
                     .hasMediumCodeModel = line.hasMediumCodeModel,
                     .dwarfVersion = line.dwarfVersion},
          .verifiesBitcode = line.verifiesInput || line.pipeline.code.verifiesEach};
}

std::optional<OptimizerOptions> optimizerOptionsOf(const CommandLine &line) {
  OptimizerOptions options = line.optimizer;
  options.verifiesEach = line.pipeline.code.verifiesEach;
  options.makesRemarks = !(line.remarks.passed + line.remarks.missed + line.remarks.analysis).empty();
  return line.optimizes ? std::optional(options) : std::nullopt;
}

PipelineOptions pipelineOptionsOf(const CommandLine &line) {
  PipelineOptions options = line.pipeline;
  options.code.lowering = {.processor = line.processor,
                           .features = featuresOf(line),
                           .framePointer = line.framePointer,
                           .allowsTailCalls = !line.disablesTailCalls,
                           .trapsIfUnreachable = line.trapsIfUnreachable,
                           .favoursSize = line.optimizer.favoursSize};
  options.notify = [passed = remarkFilterOf(line.remarks.passed),
                    missed = remarkFilterOf(line.remarks.missed),
                    analysis = remarkFilterOf(line.remarks.analysis)](const Notice &notice) {
    const auto isAsked = [&](const auto &filter) { return filter && filter->match(notice.pass); };
    const auto &[directory, file, row, column] = notice.place;
    const std::string text =
        (row == 0 ? "" : llvm::formatv("{0}:{1}:{2}: ", file, row, column).str()) + notice.text;
    if (notice.kind == Notice::Kind::Warning)
      warn(text);
    else if (notice.kind == Notice::Kind::Remark ||
             (notice.kind == Notice::Kind::Passed ? isAsked(passed) : isAsked(missed) || isAsked(analysis)))
      llvm::WithColor::remark(llvm::errs(), "pleat") << text << '\n';
  };
  return options;
}

} // namespace pleat

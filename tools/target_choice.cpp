#include "target_choice.h"

#include "describe/describe.h"
#include "import/features.h"
#include "ir/error.h"
#include "target/built_in.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/WithColor.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace pleat {

std::string namesOf(std::span<const Target> targets) {
  return llvm::join(
      llvm::map_range(targets, [](const Target &target) { return target.text(target.machine().name); }),
      ", ");
}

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
  std::string name = line_.triple.empty() ? std::string(moduleTriple) : line_.triple;
  if (name.empty() && described_)
    return checked(*described_);
  if (name.empty())
    name = llvm::sys::getDefaultTargetTriple();
  if (!line_.architecture.empty()) {
    const llvm::Triple::ArchType known = llvm::Triple::getArchTypeForLLVMName(line_.architecture);
    name = (known ? llvm::Triple::getArchTypeName(known).str() : line_.architecture) + "-" +
           llvm::StringRef(name).split('-').second.str();
  }
  const llvm::Triple triple(llvm::Triple::normalize(name));
  const std::string_view spellings[] = {llvm::StringRef(name).split('-').first,
                                        llvm::Triple::getArchTypeName(triple.getArch())};
  const std::span<const Target> targets = described_ ? std::span(&*described_, 1) : builtInTargets();
  for (const Target &target : targets) {
    if (llvm::none_of(target.machine().architectures.of(target.texts),
                      [&](Text text) { return llvm::is_contained(spellings, target.text(text)); }))
      continue;
    if (!triple.isOSBinFormatELF() || triple.isX32() || triple.isABIN32())
      throw CompileError("unsupported triple '" + name +
                         "': Pleat writes only ELF, with pointers of full width");
    if (!findProcessor(target, line_.processor) &&
        llvm::any_of(target.machine().sharedArchitectures.of(target.texts),
                     [&](Text text) { return target.text(text) == spellings[0]; }))
      throw CompileError("the triple '" + name + "' needs -mcpu; the CPUs are " +
                         namesOf(target, target.processors));
    return checked(target);
  }
  throw CompileError("no target for triple '" + name + "'; the targets are " + namesOf(targets));
}

/// As in llc, an unknown feature is only a warning.
const Target &Targets::checked(const Target &target) const {
  const std::string &processor = line_.processor;
  if (!llvm::is_contained({"", "generic", "native", "help"}, llvm::StringRef(processor)) &&
      !findProcessor(target, processor))
    throw CompileError("unknown CPU '" + processor + "'; the CPUs are " + namesOf(target, target.processors));
  for (const llvm::StringRef feature : llvm::split(line_.features, ','))
    if (!feature.empty() && feature != "help" && !findFeature(target, feature.ltrim("+-")))
      llvm::WithColor::warning(llvm::errs(), "pleat") << "ignoring the unknown feature '" << feature << "'\n";
  if (!line_.omitsFolds)
    return target;
  formsWithoutFolds_.assign(target.forms.begin(), target.forms.end());
  for (Form &form : formsWithoutFolds_)
    form.folds = {};
  withoutFolds_.emplace(target).forms = formsWithoutFolds_;
  return *withoutFolds_;
}

std::string featuresOf(const CommandLine &line) {
  std::string features;
  if (line.processor == "native")
    for (const auto &[name, isPresent] : llvm::sys::getHostCPUFeatures())
      if (isPresent)
        features += "+" + name.str() + ",";
  return features + line.features;
}

ImportOptions importOptionsOf(const CommandLine &line, const Targets &targets) {
  return {.chooseTarget = [&](std::string_view triple) -> const Target & { return targets.choose(triple); },
          .processor = line.processor,
          .features = featuresOf(line),
          .isPositionIndependent = line.pipeline.code.isPositionIndependent,
          .verifiesBitcode = line.verifiesInput || line.pipeline.code.verifiesEach,
          .sharesStackSlots = line.pipeline.code.optimizes(),
          .contractsFloats = line.contractsFloats,
          .allowsTailCalls = !line.disablesTailCalls,
          .trapsIfUnreachable = line.trapsIfUnreachable,
          .framePointer = line.framePointer};
}

} // namespace pleat

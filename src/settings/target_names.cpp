#include "settings/target_names.h"

#include "ir/error.h"
#include "settings/features.h"
#include "settings/module_settings.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace pleat {

void requireProcessor(const Target &target, const std::string &processor) {
  if (!llvm::is_contained({"", "generic", "native", "help"}, llvm::StringRef(processor)) &&
      !findProcessor(target, processor))
    throw CompileError("unknown CPU '" + processor + "'; the CPUs are " + namesOf(target, target.processors));
}

std::string namesOf(std::span<const Target> targets) {
  return llvm::join(
      llvm::map_range(targets, [](const Target &target) { return target.text(target.machine().name); }),
      ", ");
}

const Target &chooseTarget(const Target *described, std::span<const Target> builtIn, std::string_view wanted,
                           const std::string &processor, const std::string &architecture) {
  std::string name(wanted);
  if (name.empty() && described)
    return *described;
  if (name.empty())
    name = llvm::sys::getDefaultTargetTriple();
  if (!architecture.empty()) {
    const llvm::Triple::ArchType known = llvm::Triple::getArchTypeForLLVMName(architecture);
    name = (known ? llvm::Triple::getArchTypeName(known).str() : architecture) + "-" +
           llvm::StringRef(name).split('-').second.str();
  }
  const llvm::Triple triple(llvm::Triple::normalize(name));
  const std::string_view spellings[] = {llvm::StringRef(name).split('-').first,
                                        llvm::Triple::getArchTypeName(triple.getArch())};
  const std::span<const Target> targets = described ? std::span(described, 1) : builtIn;
  for (const Target &target : targets) {
    if (llvm::none_of(target.machine().architectures.of(target.texts),
                      [&](Text text) { return llvm::is_contained(spellings, target.text(text)); }))
      continue;
    if (!triple.isOSBinFormatELF() || triple.isX32() || triple.isABIN32())
      throw CompileError("unsupported triple '" + name +
                         "': Pleat writes only ELF, with pointers of full width");
    if (!findProcessor(target, processor) &&
        llvm::any_of(target.machine().sharedArchitectures.of(target.texts),
                     [&](Text text) { return target.text(text) == spellings[0]; }))
      throw CompileError("the triple '" + name + "' needs -mcpu; the CPUs are " +
                         namesOf(target, target.processors));
    checkTriple(target, triple);
    return target;
  }
  throw CompileError("no target for triple '" + name + "'; the targets are " + namesOf(targets));
}

std::string withHostFeatures(std::string_view processor, const std::string &features) {
  std::string host;
  if (processor == "native")
    for (const auto &[name, isPresent] : llvm::sys::getHostCPUFeatures())
      if (isPresent)
        host += "+" + name.str() + ",";
  return host + features;
}

} // namespace pleat

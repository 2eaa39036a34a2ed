#include "load/target_module.h"

#include "ir/error.h"
#include "lower/protection_note.h"
#include "read/module_flags.h"
#include "settings/settings.h"

#include <llvm/IR/Module.h>

namespace pleat {
namespace {

/// Gives each function's symbol the flags that its calling convention asks for.
void markConventions(const llvm::Module &source, const Target &target, const GlobalImporter &globals,
                     Module &module) {
  llvm::SmallDenseMap<llvm::CallingConv::ID, uint8_t> known;
  const auto flagsOf = [&](llvm::CallingConv::ID id) {
    const auto [entry, isNew] = known.try_emplace(id);
    if (!isNew)
      return entry->second;
    const std::string name = spellingOfConvention(id, source.getContext());
    for (const Convention &convention : target.conventions)
      for (const Text each : convention.names.of(target.texts))
        entry->second |= target.text(each) == name ? convention.symbolFlags : 0;
    return entry->second;
  };
  for (const llvm::GlobalValue &global : source.global_values())
    if (const auto *function = llvm::dyn_cast_if_present<llvm::Function>(global.getAliaseeObject());
        function && !global.getName().starts_with("llvm."))
      module.symbols[globals.symbolOf(global).index()].conventionFlags = flagsOf(function->getCallingConv());
}

} // namespace

TargetModule::TargetModule(const llvm::Module &source, const Target &target, const LoadOptions &options,
                           ContextLock &lock, Module &module)
    : settings_(target, source),
      bankVariables_(target.machine().bank, target.text(target.machine().bank.name)) {
  const Machine &machine = target.machine();
  if (options.import.hasMediumCodeModel &&
      isRefused(target, findSetting(target, Setting::Kind::ModuleFlag, "Code Model"),
                std::to_string(llvm::CodeModel::Medium)))
    refuse("the medium code model");
  for (const llvm::GlobalValue &global : source.global_values())
    settings_.checkGlobal(global);
  const unsigned bankPointerBits = source.getDataLayout().getPointerSizeInBits(machine.bank.addressSpace);
  const auto placeVariable = [this, bankPointerBits](std::string_view name, uint64_t size,
                                                     uint64_t alignment) {
    return bankVariables_.place(name, size, alignment, bankPointerBits);
  };
  globals_.emplace(source, options.import,
                   AddressModel{machine.pointer, machine.bank.addressSpace, placeVariable}, lock, module);
  if (machine.bank.addressSpace != 0)
    bankVariables_.addImage(globals_->otherSpaceContents(), module);
  if (std::ranges::any_of(target.conventions, &Convention::symbolFlags))
    markConventions(source, target, *globals_, module);
  uint32_t protections = 0;
  for (const auto [bit, flag] : llvm::enumerate(machine.protectionFlags.of(target.texts)))
    if (const std::string value = moduleFlag(source, target.text(flag)); !value.empty() && value != "0")
      protections |= 1U << bit;
  addProtectionNote(machine, protections, module);
  if (options.assemblyIsInOtherDialect && !module.assembly.empty())
    module.assembly.insert(0, std::string(target.text(target.assemblySyntax().otherDialect)) + '\n');
}

AttributeChecks TargetModule::attributeChecks() {
  return {.definition = [this](llvm::AttributeSet set) { settings_.checkDefinition(set); },
          .call = [this](llvm::AttributeSet set) { settings_.checkCall(set); },
          .parameter = [this](llvm::Attribute attribute) { settings_.checkParameter(attribute); }};
}

} // namespace pleat

#include "settings/module_settings.h"

#include "ir/error.h"
#include "read/module_flags.h"
#include "settings/settings.h"

#include <llvm/IR/Module.h>

namespace pleat {

void checkTriple(const Target &target, const llvm::Triple &triple) {
  checkListedSetting(target, Setting::Kind::System, llvm::Triple::getOSTypeName(triple.getOS()));
  checkListedSetting(target, Setting::Kind::Environment,
                     llvm::Triple::getEnvironmentTypeName(triple.getEnvironment()));
}

SettingChecker::SettingChecker(const Target &target, const llvm::Module &module) : target_(target) {
  forEachModuleFlag(module, [&](llvm::StringRef name, const std::string &value) {
    checkSetting(target, Setting::Kind::ModuleFlag, name, value);
  });
  for (const llvm::NamedMDNode &list : module.named_metadata())
    if (list.getNumOperands() != 0)
      checkSetting(target, Setting::Kind::NamedMetadata, list.getName());
  for (const Setting &setting : settingsOf(target, Setting::Kind::Metadata))
    if (setting.treatment == Setting::Treatment::Refused)
      refusedMetadata_.push_back(
          module.getMDKindID(refusedMetadataNames_.emplace_back(target.text(setting.name))));
  for (const Setting &setting : settingsOf(target, Setting::Kind::FunctionAttribute))
    if (setting.holdsAtCalls && setting.treatment == Setting::Treatment::Refused)
      refusedAtCalls_.emplace_back(target.text(setting.name));
}

void SettingChecker::refuseMetadata(size_t index) const {
  refuse("metadata " + refusedMetadataNames_[index]);
}

void SettingChecker::checkGlobal(const llvm::GlobalValue &global) const {
  const auto check = [&](Setting::Kind kind, llvm::StringRef name, llvm::StringRef value = "on") {
    if (isRefused(target_, findSetting(target_, kind, name), value))
      refuse(llvm::Twine(Setting::kindNames[static_cast<size_t>(kind)]) + " " + name + " of '" +
             global.getName() + "'");
  };
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global)) {
    if (variable->getCodeModel() == llvm::CodeModel::Large)
      check(Setting::Kind::Property, "CodeModel");
    for (const llvm::Attribute &attribute : variable->getAttributes())
      if (attribute.isStringAttribute())
        check(Setting::Kind::VariableAttribute, attribute.getKindAsString());
  }
  if (global.isDeclarationForLinker())
    return;
  if (global.hasPartition())
    check(Setting::Kind::Property, "Partition");
  if (const auto *function = llvm::dyn_cast<llvm::Function>(&global)) {
    if (function->hasGC())
      check(Setting::Kind::Property, "GC");
    if (function->hasPrologueData())
      check(Setting::Kind::Property, "PrologueData");
  }
}

void SettingChecker::checkDefinition(llvm::AttributeSet attributes) const {
  for (const llvm::Attribute &attribute : attributes)
    if (attribute.isStringAttribute())
      checkSetting(target_, Setting::Kind::FunctionAttribute, attribute.getKindAsString(),
                   attribute.getValueAsString());
    else
      checkListedSetting(target_, Setting::Kind::FunctionAttribute,
                         llvm::Attribute::getNameFromAttrKind(attribute.getKindAsEnum()));
}

void SettingChecker::checkCall(llvm::AttributeSet attributes) const {
  for (const llvm::StringRef name : refusedAtCalls_)
    if (const llvm::Attribute attribute = attributes.getAttribute(name); attribute.isValid())
      checkSetting(target_, Setting::Kind::FunctionAttribute, name, attribute.getValueAsString());
}

void SettingChecker::checkParameter(llvm::Attribute attribute) {
  if (attribute.isStringAttribute() || isCheckedParameterAttribute_[attribute.getKindAsEnum()])
    return;
  checkListedSetting(target_, Setting::Kind::ParameterAttribute,
                     llvm::Attribute::getNameFromAttrKind(attribute.getKindAsEnum()));
  isCheckedParameterAttribute_[attribute.getKindAsEnum()] = true;
}

} // namespace pleat

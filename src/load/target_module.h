// Imports everything of an LLVM module but its function bodies, for one target: checks its settings against
// the target's table, tells the importer what it must know of the target's pointers, and adds the variables
// that the target needs.
#pragma once

#include "bank/variables.h"
#include "import/attributes.h"
#include "load/options.h"
#include "settings/module_settings.h"

namespace pleat {

class TargetModule {
public:
  /// Fills `module`.
  TargetModule(const llvm::Module &source, const Target &target, const LoadOptions &options,
               ContextLock &lock, Module &module);

  const SettingChecker &settings() const { return settings_; }
  const GlobalImporter &globals() const { return *globals_; }
  AttributeChecks attributeChecks();

private:
  SettingChecker settings_;
  BankVariables bankVariables_;
  std::optional<GlobalImporter> globals_;
};

} // namespace pleat

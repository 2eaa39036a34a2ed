#pragma once

#include "import/options.h"
#include "target/target.h"

namespace pleat {

struct LoadOptions {
  /// Gives the target for the module's triple (which may be empty), or throws. It is asked while the module
  /// is read, because the target's data layout replaces the module's.
  std::function<const Target &(std::string_view triple)> chooseTarget;
  ImportOptions import;
  bool verifiesBitcode = false;          ///< Text is always verified.
  bool assemblyIsInOtherDialect = false; ///< That of the module as a whole.
};

} // namespace pleat

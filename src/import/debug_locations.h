// Gathers the debug information of function bodies: locations, their scopes, and variables.
#pragma once

#include "ir/debug_info.h"
#include "read/body.h"

namespace pleat {

class GlobalImporter;

class DebugImporter {
public:
  /// Null if the module has no debug information. Otherwise it sets `module.debugInfo`.
  static std::unique_ptr<DebugImporter> create(const llvm::Module &source, const GlobalImporter &globals,
                                               Module &module);
  virtual ~DebugImporter() = default;

  /// Sets `function.debugInfo`, if the source has any, and numbers the body's locations.
  virtual void start(Body &body, Function &function) = 0;
  /// Describes the locations and variables of these blocks, once they are imported.
  virtual void finish(Body &body, llvm::ArrayRef<uint32_t> blocks) = 0;
};

} // namespace pleat

// Gives a function its debug information, in two steps. The first reads the function's own metadata, on any
// thread. The second adds to the module's entries, which are numbered as they are met.
#pragma once

#include "import/debug_bindings.h"
#include "import/debug_entries.h"

namespace pleat {

class FunctionImporter;

/// Each thread needs its own.
class DebugImporter {
public:
  explicit DebugImporter(const GlobalImporter &globals) : globals_(globals) {}

  /// Call it before a body is imported. It clears the subprogram of one that is not to be described.
  static void dropUnwanted(Body &body);
  /// Sets `function.debugInfo`, for a body with a subprogram that `imported` has just imported.
  void read(const Body &body, const FunctionImporter &imported, Function &function);
  /// One thread at a time may call this, while the body's metadata is still there.
  void addEntries(DebugEntries &entries, FunctionDebugInfo &info);

private:
  const GlobalImporter &globals_;
  DebugScopes scopes_;
  DebugBindings bindings_;
  DebugPoints points_;
  std::vector<uint32_t> holders_; ///< For each of scopes_: itself or the nearest around it that is kept.
};

} // namespace pleat

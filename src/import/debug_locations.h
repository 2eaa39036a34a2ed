// Gathers the debug information of function bodies: locations, their scopes, and variables.
#pragma once

#include "import/debug_entries.h"
#include "read/body.h"

#include <llvm/ADT/MapVector.h>

namespace pleat {

/// One thread at a time may use it.
class DebugImporter {
public:
  /// Sets `module.debugInfo`, and describes all that lies outside functions.
  DebugImporter(SourceModule &source, const GlobalImporter &globals, Module &module);

  /// Call it before a body is imported. It clears the subprogram and the locations of one that is not to be
  /// described.
  static void dropUnwanted(Body &body);
  /// Sets `function.debugInfo`, for a body with a subprogram, once `blocks` have been imported.
  void describe(const Body &body, llvm::ArrayRef<uint32_t> blocks, Function &function);

private:
  /// A scope or a variable, with the call that it is inlined at.
  using Instance = std::pair<const metadata::Entity *, const metadata::Location *>;

  void describeBlock(const Body &body, Range code);
  void noteVariable(const Body::VariableRecord &record);
  void describeVariables(const Function &function);
  void place(DebugEntryId entry, const Body::VariableRecord &record, const Function &function);
  uint32_t scopeOf(const metadata::Entity *innermost, const metadata::Location *call);

  DebugEntries entries_;
  const metadata::Entity *subprogram_ = nullptr;
  FunctionDebugInfo *info_ = nullptr;
  llvm::DenseMap<Instance, uint32_t> scopes_;
  /// For each variable, the record that gives its address, if there is one.
  llvm::MapVector<Instance, const Body::VariableRecord *> variables_;
};

} // namespace pleat

// Copies metadata from LLVM's objects, for modules and functions that Pleat's decoder does not read.
#pragma once

#include "read/body.h"

namespace llvm {
class DbgRecord;
class DIMacroNode;
class DINode;
class DIType;
} // namespace llvm

namespace pleat {

/// Each node is copied once for the whole module. Threads share the copier, so its users hold the
/// ContextLock.
class MetadataCopier {
public:
  explicit MetadataCopier(AliasClasses &aliasClasses) : aliasClasses_(aliasClasses) {}

  metadata::DebugRoots copyDebugRoots(const llvm::Module &module);
  /// These three complete a body that Body::copy has made.
  void copyAliasClasses(Body &body);
  void copyLoops(Body &body);
  void copyDebugInfo(Body &body);

private:
  /// Makes the object at once but fills it later, so that nothing recurses along the links.
  const metadata::Any *linkTo(const llvm::Metadata *source);
  /// Throws CompileError if the node is of another class.
  template <class Wanted>
  void link(const Wanted *&slot, const llvm::Metadata *source);
  void
  linkOperands(metadata::Entity &entity,
               std::array<const llvm::Metadata *, std::tuple_size_v<metadata::Entity::Operands>> sources);
  metadata::Any &create(const llvm::Metadata &source);
  void fillPending();
  void fillLocation(metadata::Location &location, const llvm::DILocation &source);
  void fillMacro(metadata::Entity &entity, const llvm::DIMacroNode &source);
  void fillEntity(metadata::Entity &entity, const llvm::DINode &source);
  void fillType(metadata::Entity &entity, const llvm::DIType &source);
  void fillScope(metadata::Entity &entity, const llvm::DIScope &source);
  void copyRecord(Body &body, const Item &next, const llvm::DbgRecord &record);

  AliasClasses &aliasClasses_;
  ItemPool pool_;
  llvm::DenseMap<const llvm::Metadata *, const metadata::Any *> copies_;
  std::vector<std::pair<metadata::Any *, const llvm::MDNode *>> pending_;
};

} // namespace pleat

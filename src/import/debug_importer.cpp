#include "import/debug_importer.h"

#include "import/function_importer.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace pleat {

using metadata::Entity;

void DebugImporter::dropUnwanted(Body &body) {
  const Entity *subprogram = body.subprogram;
  if (!subprogram)
    return;
  requireDebugKind(subprogram->kind == Entity::Kind::Function && subprogram->unit &&
                   subprogram->unit->kind == Entity::Kind::Unit);
  if (subprogram->unit->emission == Entity::Emission::Nothing)
    body.subprogram = nullptr;
}

void DebugImporter::read(const Body &body, const FunctionImporter &imported, Function &function) {
  FunctionDebugInfo &info = *(function.debugInfo = std::make_shared<FunctionDebugInfo>());
  info.describesCalls = body.subprogram->has(llvm::DINode::FlagAllCallsDescribed) &&
                        body.subprogram->unit->emission == Entity::Emission::Everything;
  DebugTermImporter terms(globals_, function, imported.keptPointers(), info);
  scopes_.locate(body, imported.importedBlocks(), info);
  bindings_.read(body, imported.importedBlocks(), scopes_, terms, info);
  points_.build(body, bindings_.changes, info);
}

void DebugImporter::addEntries(DebugEntries &entries, FunctionDebugInfo &info) {
  entries.dropPending(); // If the last function failed, its metadata is gone.
  const Entity &function = *scopes_.scopes[0].instance.first;
  entries.enterUnit(*function.unit);
  info.unit = function.unit->number;
  for (const auto *locals : {&bindings_.variables, &bindings_.labels})
    for (const Entity *local : *locals)
      if (!local->entry)
        DebugEntries::noteLocal(*local);

  holders_.clear();
  for (const auto &[instance, parent] : scopes_.scopes) {
    const auto [entity, call] = instance;
    const uint32_t outer = holders_.empty() ? 0 : holders_[parent];
    if (entity->isBlock() && !entity->hasLocals) {
      holders_.push_back(outer);
      continue;
    }
    holders_.push_back(info.scopes.size());
    if (entity->isBlock())
      info.scopes.push_back({entries.entryOf(*entity), outer, call != nullptr});
    else if (!call)
      info.scopes.push_back({entries.entryOfDefinition(*entity, false)});
    else
      info.scopes.push_back({entries.entryOfDefinition(*entity, true), outer, true,
                             entries.fileOf(call->scope->file), call->line, call->column});
  }
  for (const auto [location, file] : llvm::zip_equal(info.locations, scopes_.files)) {
    location.file = entries.fileOf(file);
    location.scope = holders_[location.scope];
  }
  const auto name = [&](auto &locals, const std::vector<const Entity *> &entities) {
    for (const auto [local, entity] : llvm::zip_equal(locals, entities)) {
      local.entry = entries.entryOf(*entity);
      local.scope = holders_[local.scope];
    }
  };
  name(info.variables, bindings_.variables);
  name(info.labels, bindings_.labels);
  entries.describePending();
}

} // namespace pleat

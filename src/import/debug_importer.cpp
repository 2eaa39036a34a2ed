#include "import/debug_importer.h"

#include "import/debug_bind_nodes.h"
#include "import/function_importer.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace pleat {

namespace {

using metadata::Entity;

class BodyFlow final : public DebugFlow {
public:
  explicit BodyFlow(const Body &body) : body_(body) {}

  uint32_t blockCount() const override { return body_.blocks.size(); }
  uint32_t positionCount() const override { return body_.code.size(); }
  uint32_t entry() const override { return body_.entry; }
  llvm::ArrayRef<uint32_t> successorsOf(uint32_t block) const override {
    return body_.terminatorOf(block).numbers;
  }
  Range positionsOf(uint32_t block) const override { return body_.blocks[block].code; }
  uint32_t blockAt(uint32_t position) const override { return body_.code[position]->block; }
  bool hasPhi(uint32_t block, uint32_t phi) const override {
    return body_.codeOf(block)[phi]->opcode == llvm::Instruction::PHI;
  }
  Value phiOf(uint32_t block, uint32_t phi, uint32_t bits) const override {
    const Item &item = *body_.codeOf(block)[phi];
    const bool fits = item.type->isPointerTy() || item.type->getPrimitiveSizeInBits() == bits;
    return !item.type->isAggregateType() && fits ? Value(item.word) : Value();
  }
  Incoming incomingOf(uint32_t block, uint32_t phi, uint32_t from) const override {
    const Item &item = *body_.codeOf(block)[phi];
    const auto index = static_cast<uint32_t>(llvm::find(item.numbers, from) - item.numbers.begin());
    const Item &taken = item.operand(index);
    return {Value(taken.word), taken.isNumber() ? std::optional(taken.number) : std::nullopt, index};
  }

private:
  const Body &body_;
};

} // namespace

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
  if (globals_.options().feedsOptimizer)
    addBindNodes(bindings_.changes, imported.places(), function);
  else
    points_.build(BodyFlow(body), bindings_.changes, info);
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

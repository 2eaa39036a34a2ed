#include "import/debug_locations.h"

#include "read/body_checker.h"

#include <algorithm>

namespace pleat {
namespace {

using metadata::Entity;

void requireKind(bool isRight) {
  if (!isRight)
    rejectInvalid("debug information has a scope or a variable of the wrong kind");
}

/// A change of file within a scope makes no scope of its own.
const Entity *withoutFileChanges(const Entity *scope) {
  constexpr unsigned maxFiles = 4096;
  for (unsigned files = 0; scope && scope->kind == Entity::Kind::BlockFile; ++files)
    scope = files < maxFiles ? scope->scope : nullptr;
  requireKind(scope && scope->isLocalScope());
  return scope;
}

} // namespace

DebugImporter::DebugImporter(SourceModule &source, const GlobalImporter &globals, Module &module)
    : entries_(source, globals, *(module.debugInfo = std::make_shared<DebugInfo>())) {}

void DebugImporter::dropUnwanted(Body &body) {
  if (const Entity *subprogram = body.subprogram) {
    requireKind(subprogram->kind == Entity::Kind::Function && subprogram->unit &&
                subprogram->unit->kind == Entity::Kind::Unit);
    if (!subprogram->unit->isUndescribed)
      return;
  }
  body.subprogram = nullptr;
  for (Item *item : body.code)
    item->location = 0;
}

void DebugImporter::describe(const Body &body, llvm::ArrayRef<uint32_t> blocks, Function &function) {
  entries_.dropPending(); // If the last function failed, its metadata is gone.
  scopes_.clear();
  variables_.clear();
  subprogram_ = body.subprogram;
  function.debugInfo = std::make_shared<FunctionDebugInfo>();
  info_ = function.debugInfo.get();
  info_->locations.resize(body.locations.size());
  info_->locations[FunctionDebugInfo::openingLocation] = {entries_.fileOf(subprogram_->file),
                                                          subprogram_->scopeLine != 0 ? subprogram_->scopeLine
                                                                                      : subprogram_->line};
  info_->scopes = {{.entry = entries_.entryOf(*subprogram_), .isNeeded = true}};
  for (const metadata::Any *retained : membersOf(subprogram_->elements)) {
    const auto *entity = metadata::as<Entity>(retained);
    if (entity && entity->kind == Entity::Kind::LocalVariable)
      variables_[{entity, nullptr}] = nullptr;
    else if (entity && entity->kind == Entity::Kind::Import)
      entries_.entryOf(*entity);
  }
  for (const uint32_t block : blocks)
    describeBlock(body, body.blocks[block].code);
  describeVariables(function);
  entries_.describePending();
}

void DebugImporter::describeBlock(const Body &body, Range code) {
  for (auto record =
           std::ranges::lower_bound(body.variables, code.first, {}, &Body::VariableRecord::position);
       record != body.variables.end() && record->position < code.end(); ++record)
    noteVariable(*record);
  for (const Item *item : code.of(body.code)) {
    FunctionDebugInfo::Location &described = info_->locations[item->location];
    if (item->location == 0 || described.line != 0)
      continue;
    const metadata::Location &location = body.locations[item->location];
    const uint32_t scope = scopeOf(location.scope, location.inlinedAt);
    described = {entries_.fileOf(location.scope->file), location.line, location.column, scope};
  }
}

/// Of an inlined call, only the variables in memory are kept.
void DebugImporter::noteVariable(const Body::VariableRecord &record) {
  requireKind(record.variable && record.variable->kind == Entity::Kind::LocalVariable);
  if (record.address &&
      (record.address->opcode == llvm::Instruction::Alloca || record.address->opcode == Item::Argument))
    variables_[{record.variable, record.inlinedAt}] = &record;
  else if (!record.inlinedAt)
    variables_.try_emplace({record.variable, nullptr}, nullptr);
}

void DebugImporter::describeVariables(const Function &function) {
  // Parameters go first, in their order. Subtracting 1 sends the other variables, whose position is 0, to the
  // end.
  std::vector<std::pair<uint32_t, size_t>> order;
  for (const auto &[instance, record] : variables_)
    order.emplace_back(instance.first->detail - 1U, order.size());
  std::ranges::sort(order);
  for (const auto &[argument, position] : order) {
    const auto &[instance, record] = variables_.getArrayRef()[position];
    const uint32_t scope = scopeOf(instance.first->scope, instance.second);
    info_->scopes[scope].isNeeded = true;
    const DebugEntryId entry = entries_.addEntry(*instance.first, info_->scopes[scope].entry);
    if (record)
      place(entry, *record, function);
  }
}

void DebugImporter::place(DebugEntryId entry, const Body::VariableRecord &record, const Function &function) {
  const std::optional<Range> operations =
      record.expression ? entries_.translate(record.expression->operations) : std::nullopt;
  const Value address(record.address->type->isPointerTy() ? record.address->word : 0);
  if (!operations || !address)
    return;
  if (const Node &node = function[address]; node.op == Op::StackAddress)
    info_->variables.push_back({entry, StackObjectId(node.index()), {}, node.offset(), *operations});
  else if (node.op == Op::Parameter)
    info_->variables.push_back({entry, {}, address, 0, *operations});
}

/// Adds the scope to the function's list if it is new, after any of its ancestors that are new too.
uint32_t DebugImporter::scopeOf(const Entity *innermost, const metadata::Location *call) {
  constexpr uint32_t beingFound = ~0U;
  llvm::SmallVector<Instance, 8> missing;
  uint32_t scope = 0;
  for (Instance key{withoutFileChanges(innermost), call};;) {
    const bool isBlock = key.first->isBlock();
    if (!isBlock && !key.second) {
      if (key.first != subprogram_)
        rejectInvalid("a debug location or a variable is in the scope of another function");
      break;
    }
    if (const auto [known, isNew] = scopes_.try_emplace(key, beingFound); !isNew) {
      scope = known->second;
      if (scope == beingFound)
        rejectInvalid("a debug scope lies within itself");
      break;
    }
    missing.push_back(key);
    key = isBlock ? Instance{withoutFileChanges(key.first->scope), key.second}
                  : Instance{withoutFileChanges(key.second->scope), key.second->inlinedAt};
  }
  for (const Instance &key : llvm::reverse(missing)) {
    const FunctionDebugInfo::Scope parent = info_->scopes[scope];
    const bool isCall = !key.first->isBlock();
    info_->scopes.push_back({isCall ? entries_.addInlinedCall(*key.first, *key.second, parent.entry)
                                    : entries_.addBlock(parent.entry),
                             scope, parent.depth + 1, isCall});
    scopes_[key] = scope = info_->scopes.size() - 1;
  }
  return scope;
}

} // namespace pleat

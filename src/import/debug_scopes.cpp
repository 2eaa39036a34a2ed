#include "import/debug_scopes.h"

#include "read/body_checker.h"

namespace pleat {
namespace {

using metadata::Entity;

/// A change of file within a scope makes no scope of its own.
const Entity *withoutFileChanges(const Entity *scope) {
  constexpr unsigned maxFiles = 4096;
  for (unsigned files = 0; scope && scope->kind == Entity::Kind::BlockFile; ++files)
    scope = files < maxFiles ? scope->scope : nullptr;
  requireDebugKind(scope && scope->isLocalScope());
  return scope;
}

} // namespace

void requireDebugKind(bool isRight) {
  if (!isRight)
    rejectInvalid("debug information has a scope or a variable of the wrong kind");
}

void DebugScopes::locate(const Body &body, llvm::ArrayRef<uint32_t> blocks, FunctionDebugInfo &info) {
  const Entity &function = *body.subprogram;
  numbers_.clear();
  scopes.assign(1, {{&function, nullptr}, 0});
  info.locations.resize(FunctionDebugInfo::firstLocation + body.code.size());
  files.assign(info.locations.size(), function.file);
  info.locations[FunctionDebugInfo::openingLocation].line =
      function.scopeLine != 0 ? function.scopeLine : function.line;
  DebugInstance last = scopes[0].instance;
  uint32_t scope = 0;
  for (const uint32_t block : blocks)
    for (const Item *item : body.codeOf(block)) {
      const uint32_t number = item->location != 0 ? debugLocationOf(body, *item) : 0;
      if (number == 0)
        continue;
      const metadata::Location &source = body.locations[item->location];
      if (const DebugInstance next{source.scope, source.inlinedAt}; std::exchange(last, next) != next)
        scope = add(source.scope, source.inlinedAt);
      info.locations[number] = {
          .line = source.line, .column = source.line != 0 ? source.column : 0, .scope = scope};
      files[number] = source.scope->file;
    }
}

bool DebugScopes::isOutermost(DebugInstance scope) const {
  if (scope.first->isBlock() || scope.second)
    return false;
  if (scope.first != scopes[0].instance.first)
    rejectInvalid("a debug location or a variable is in the scope of another function");
  return true;
}

uint32_t DebugScopes::find(const Entity *scope, const metadata::Location *call) const {
  const DebugInstance key{withoutFileChanges(scope), call};
  return isOutermost(key) ? 0 : numbers_.lookup_or(key, none);
}

/// Adds the scope if it is new, after any of its ancestors that are new too.
uint32_t DebugScopes::add(const Entity *innermost, const metadata::Location *call) {
  llvm::SmallVector<DebugInstance, 8> missing;
  uint32_t scope = 0;
  for (DebugInstance key{withoutFileChanges(innermost), call}; !isOutermost(key);) {
    if (const auto [known, isNew] = numbers_.try_emplace(key, none); !isNew) {
      scope = known->second;
      if (scope == none)
        rejectInvalid("a debug scope lies within itself");
      break;
    }
    missing.push_back(key);
    key = key.first->isBlock() ? DebugInstance{withoutFileChanges(key.first->scope), key.second}
                               : DebugInstance{withoutFileChanges(key.second->scope), key.second->inlinedAt};
  }
  for (const DebugInstance &key : llvm::reverse(missing)) {
    scopes.push_back({key, scope});
    numbers_[key] = scope = scopes.size() - 1;
  }
  return scope;
}

} // namespace pleat

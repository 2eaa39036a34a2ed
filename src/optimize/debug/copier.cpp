#include "optimize/debug/copier.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::optimize {

void DebugCopier::start(const FunctionDebugInfo *from, FunctionDebugInfo *to,
                        std::optional<uint32_t> callLocation) {
  from_ = from;
  to_ = to;
  isInlined_ = callLocation.has_value();
  callLocation_ = callLocation.value_or(0);
  if (!from || !to)
    return;
  locations_.assign(from->locations.size(), none);
  locations_[0] = 0;
  scopes_.assign(from->scopes.size(), none);
  variables_.assign(from->variables.size(), none);
  firstVariables_.assign(from->scopes.size(), none);
  nextVariables_.resize(from->variables.size());
  for (uint32_t variable = from->variables.size(); variable-- > 0;)
    nextVariables_[variable] = std::exchange(firstVariables_[from->variables[variable].scope], variable);
  if (isInlined_)
    return;
  to->unit = from->unit;
  to->describesCalls = from->describesCalls;
  to->locations.assign(from->locations.begin(), from->locations.begin() + FunctionDebugInfo::firstLocation);
  copyScope(0);
  for (const FunctionDebugInfo::Label &label : from->labels)
    to->labels.push_back({label.entry, copyScope(label.scope), {}});
}

uint32_t DebugCopier::addLocation(uint32_t location) {
  FunctionDebugInfo::Location copy = from_->locations[location];
  copy.scope = copyScope(copy.scope);
  to_->locations.push_back(copy);
  return locations_[location] = to_->locations.size() - 1;
}

uint32_t DebugCopier::copyScope(uint32_t innermost) {
  llvm::SmallVector<uint32_t, 8> missing;
  for (uint32_t scope = innermost; scopes_[scope] == none; scope = from_->scopes[scope].parent) {
    missing.push_back(scope);
    if (scope == 0)
      break;
  }
  for (const uint32_t scope : llvm::reverse(missing)) {
    FunctionDebugInfo::Scope copy = from_->scopes[scope];
    copy.isInlined |= isInlined_;
    if (scope != 0) {
      copy.parent = scopes_[copy.parent];
    } else if (isInlined_) {
      const FunctionDebugInfo::Location &call = to_->locations[callLocation_];
      copy = {copy.entry, call.scope, true, call.file, call.line, call.column};
    }
    scopes_[scope] = to_->scopes.size();
    to_->scopes.push_back(copy);
    for (uint32_t variable = firstVariables_[scope]; variable != none; variable = nextVariables_[variable]) {
      variables_[variable] = to_->variables.size();
      to_->variables.push_back(from_->variables[variable]);
      to_->variables.back().scope = scopes_[scope];
    }
  }
  return scopes_[innermost];
}

DebugTermId DebugCopier::copyTerm(DebugTermId id) {
  if (!id)
    return id;
  DebugTerm term = from_->terms[id];
  if (term.kind == DebugTerm::Kind::Bytes)
    return to_->literal(std::span(from_->bytes).subspan(term.immediate, term.bits / 8));
  term.first = copyTerm(term.first);
  term.second = copyTerm(term.second);
  return to_->terms.append(term);
}

uint32_t DebugCopier::copyBinding(uint32_t binding, bool keepsMeaning) {
  FunctionDebugInfo::Binding copy = from_->bindings[binding];
  copyScope(from_->variables[copy.variable].scope);
  copy.variable = variables_[copy.variable];
  copy.meaning.term = keepsMeaning ? copyTerm(copy.meaning.term) : DebugTermId();
  to_->bindings.push_back(copy);
  return to_->bindings.size() - 1;
}

} // namespace pleat::optimize

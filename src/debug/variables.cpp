#include "debug/variables.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr int64_t baseBudget = 1 << 22, budgetPerItem = 64;
/// Describing a variable costs as much as so many steps between points.
constexpr int64_t describingCost = 4;

/// Sorts the items by their owners, and tells each owner its range.
template <class Item, class Owner>
void group(const std::vector<std::pair<uint32_t, Item>> &found, std::vector<Owner> &owners,
           Range Owner::*range, std::vector<Item> &grouped) {
  for (const auto &[owner, item] : found)
    ++(owners[owner].*range).count;
  for (uint32_t total = 0; Owner &owner : owners) {
    (owner.*range).first = total;
    total += std::exchange((owner.*range).count, 0);
  }
  grouped.resize(found.size());
  for (const auto &[owner, item] : found) {
    Range &own = owners[owner].*range;
    grouped[own.first + own.count++] = item;
  }
}

} // namespace

void DebugVariables::start(const FunctionDebugInfo &info, FunctionDescription &description) {
  info_ = &info;
  description_ = &description;
  scope_ = point_ = 0;
  budget_ = baseBudget + budgetPerItem * static_cast<int64_t>(info.points.size() + contents_.positionCount());
  scopes_.assign(info.scopes.size(), {});
  scopes_[0].isOpen = true;
  variables_.assign(info.variables.size(), {});
  meanings_.clear();
  for (const FunctionDebugInfo::Piece &piece : info.pieces)
    meanings_.push_back(piece.meaning);
  pending_.clear();
  for (uint32_t variable = 0; variable < info.variables.size(); ++variable)
    if (!info.variables[variable].pieces.empty())
      pending_.push_back(variable);
  links_.clear();
  freeLinks_ = none;
  users_.fill(none);
  seekers_.assign(info.watchedCount, none);
  stretches_.clear();
  whereabouts_.clear();
}

void DebugVariables::wait(uint32_t &list, uint32_t variable) {
  if (list != none && links_[list].variable == variable)
    return;
  if (freeLinks_ == none) {
    freeLinks_ = links_.size();
    links_.push_back({0, none});
  }
  const uint32_t link = std::exchange(freeLinks_, links_[freeLinks_].next);
  links_[link] = {variable, std::exchange(list, link)};
}

void DebugVariables::wake(uint32_t &list) {
  while (list != none) {
    const uint32_t link = std::exchange(list, links_[list].next);
    markStale(links_[link].variable);
    links_[link].next = std::exchange(freeLinks_, link);
  }
}

void DebugVariables::changeScope(uint32_t next, CodeMark mark) {
  for (uint32_t left = std::exchange(scope_, next), entered = next; left != entered;) {
    uint32_t &deeper = left > entered ? left : entered;
    ScopeState &state = scopes_[deeper];
    state.isOpen = deeper == entered;
    if (state.isOpen) {
      state.start = mark;
      for (uint32_t link = state.stale; link != none; link = links_[link].next)
        variables_[links_[link].variable].isStale = false;
      wake(state.stale);
    } else {
      state.earlierEnd = mark;
      stretches_.push_back({deeper, {state.start, mark}});
    }
    deeper = info_->scopes[deeper].parent;
  }
}

void DebugVariables::changePoint(uint32_t next) {
  const auto mean = [&](uint32_t piece, uint32_t meaning) {
    if (std::exchange(meanings_[piece], meaning) != meaning)
      markStale(info_->pieces[piece].variable);
  };
  const uint32_t wanted = next = budget_ > 0 ? next : 0;
  for (path_.clear(); point_ != next; --budget_) {
    if (point_ < next) {
      path_.push_back(std::exchange(next, info_->points[next].parent));
      continue;
    }
    const FunctionDebugInfo::Point &undone = info_->points[point_];
    mean(undone.piece, undone.overridden != 0 ? info_->points[undone.overridden].meaning
                                              : info_->pieces[undone.piece].meaning);
    point_ = undone.parent;
  }
  for (const uint32_t point : llvm::reverse(path_))
    mean(info_->points[point].piece, info_->points[point].meaning);
  point_ = wanted;
}

void DebugVariables::describePending(CodeMark mark) {
  for (const DebugContents::Home home : contents_.overwritten)
    wake(users_[home]);
  for (const uint32_t watched : contents_.arrived)
    wake(seekers_[watched]);
  contents_.overwritten.clear();
  contents_.arrived.clear();
  for (const uint32_t variable : pending_)
    if (ScopeState &scope = scopes_[info_->variables[variable].scope]; scope.isOpen)
      describe(variable, mark);
    else
      wait(scope.stale, variable);
  pending_.clear();
}

FunctionDescription::Expression DebugVariables::keepExpression() {
  const Range kept{static_cast<uint32_t>(description_->bytes.size()),
                   static_cast<uint32_t>(expressions_.bytes.size())};
  llvm::append_range(description_->bytes, expressions_.bytes);
  return {kept, expressions_.symbol};
}

void DebugVariables::close(uint32_t variable, CodeMark end) {
  if (const VariableState &state = variables_[variable]; state.expression && state.start < end)
    whereabouts_.push_back({variable, {{state.start, end}, state.expression}});
}

/// A location may hold on across code that is outside the scope, where no debugger asks for it.
void DebugVariables::describe(uint32_t variable, CodeMark mark) {
  const Range pieces = info_->variables[variable].pieces;
  VariableState &state = variables_[variable];
  state.isStale = false;
  budget_ -= describingCost;
  expressions_.writeLocation(pieces.of(info_->pieces), pieces.of(meanings_),
                             info_->variables[variable].scope);
  for (const DebugContents::Home home : expressions_.used)
    wait(users_[home], variable);
  if (expressions_.needsFrame)
    wait(users_[DebugContents::frameHome], variable);
  for (const uint32_t watched : expressions_.missed)
    wait(seekers_[watched], variable);
  if (state.expression.symbol == expressions_.symbol &&
      std::ranges::equal(state.expression.bytes.of(description_->bytes), expressions_.bytes))
    return;
  const ScopeState &scope = scopes_[info_->variables[variable].scope];
  close(variable, scope.start == mark ? scope.earlierEnd : mark);
  state.start = mark;
  state.expression = keepExpression();
}

void DebugVariables::finish(CodeMark end) {
  changeScope(0, end);
  scopes_[0].earlierEnd = end;
  stretches_.push_back({0, {0, end}});
  FunctionDescription &result = *description_;
  result.scopes.reserve(info_->scopes.size());
  for (const FunctionDebugInfo::Scope &scope : info_->scopes)
    result.scopes.push_back({scope});
  group(stretches_, result.scopes, &FunctionDescription::Scope::stretches, result.stretches);

  result.variables.reserve(info_->variables.size());
  for (uint32_t number = 0; const FunctionDebugInfo::Variable &variable : info_->variables) {
    FunctionDescription::Scope &scope = result.scopes[variable.scope];
    scope.variables = {scope.variables.empty() ? number : scope.variables.first, scope.variables.count + 1};
    result.variables.push_back({variable.entry});
    if (!scope.stretches.empty() && variables_[number].start == result.stretches[scope.stretches.first].start)
      result.variables.back().throughout = variables_[number].expression;
    else
      close(number, scopes_[variable.scope].earlierEnd);
    ++number;
  }
  group(whereabouts_, result.variables, &FunctionDescription::Variable::whereabouts, result.whereabouts);
}

} // namespace pleat

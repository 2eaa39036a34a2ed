#include "check/equalities.h"

namespace pleat::check {

Equalities::Equalities(const Graph &graph)
    : graph_(graph), scripts_(graph.size()), atoms_(2, {VertexId(0)}), phis_(graph.size()),
      ranks_(graph.size()) {}

VariableId Equalities::addVariable(Term initial, bool isAlwaysWritten) {
  return variables_.append({initial, isAlwaysWritten});
}

Term Equalities::addSymbol(VertexId vertex) { return {atoms_.append({vertex})}; }

Term Equalities::read(Script &script, VariableId variable) {
  const Term term{atoms_.append({})};
  script.accesses.push_back({variable, term, false});
  return term;
}

void Equalities::solve() {
  survey();
  placePhis();
  rename();
}

void Equalities::survey() {
  for (const VertexId vertex : graph_.order())
    for (const Script::Access &access : scripts_[vertex].accesses) {
      Variable &variable = variables_[access.variable];
      if (!variable.writers.empty() && variable.writers.back() == vertex)
        continue;
      if (access.isWrite)
        variable.writers.push_back(vertex);
      else
        variable.aboveReads =
            variable.aboveReads ? graph_.commonDominator(variable.aboveReads, vertex) : vertex;
    }
}

/// For each vertex: the meetings of paths at which its dominance ends.
IdVector<VertexId, std::vector<VertexId>> Equalities::findFrontiers() const {
  IdVector<VertexId, std::vector<VertexId>> frontiers(graph_.size());
  for (const VertexId meeting : graph_.order())
    for (VertexId vertex : graph_.predecessors(meeting))
      for (; vertex != graph_.dominator(meeting) &&
             (frontiers[vertex].empty() || frontiers[vertex].back() != meeting);
           vertex = graph_.dominator(vertex))
        frontiers[vertex].push_back(meeting);
  return frontiers;
}

/// A vertex that strictly dominates every phi that a read can depend on.
VertexId Equalities::scopeOf(const Variable &variable) const {
  VertexId scope(0);
  if (variable.isAlwaysWritten) {
    scope = variable.writers.front();
    for (const VertexId writer : variable.writers)
      scope = graph_.commonDominator(scope, writer);
  }
  for (const VertexId writer : variable.writers)
    if (writer != variable.aboveReads && graph_.dominates(writer, variable.aboveReads))
      scope = writer;
  return scope;
}

void Equalities::placePhis() {
  const IdVector<VertexId, std::vector<VertexId>> frontiers = findFrontiers();
  std::vector<VertexId> pending;
  for (VariableId id(0); id.index < variables_.size(); ++id.index) {
    Variable &variable = variables_[id];
    if (!variable.aboveReads || variable.writers.empty() ||
        (variable.isAlwaysWritten && variable.writers.size() == 1))
      continue;
    const VertexId scope = scopeOf(variable);
    pending.assign(variable.writers.begin(), variable.writers.end());
    while (!pending.empty()) {
      const VertexId writer = pending.back();
      pending.pop_back();
      if (writer == scope)
        continue;
      for (const VertexId meeting : frontiers[writer]) {
        if (meeting == scope || !graph_.dominates(scope, meeting) ||
            (!phis_[meeting].empty() && atoms_[phis_[meeting].back()].variable == id))
          continue;
        phis_[meeting].push_back(atoms_.append({meeting, id}));
        pending.push_back(meeting);
        if (variable.history.empty())
          variable.history.emplace_back(0, variable.current);
      }
    }
  }
}

/// Walks the dominator tree, and gives each read its meaning. The arguments of phis are only looked up in the
/// variables' histories, since most are never needed.
void Equalities::rename() {
  IdVector<VertexId, llvm::SmallVector<VertexId, 2>> children(graph_.size());
  for (const VertexId vertex : graph_.order().subspan(1))
    children[graph_.dominator(vertex)].push_back(vertex);
  uint32_t rank = 0;
  const auto set = [&](VariableId id, Term term) {
    Variable &variable = variables_[id];
    variable.current = term;
    if (variable.history.empty())
      return;
    if (variable.history.back().first == rank)
      variable.history.pop_back();
    variable.history.emplace_back(rank, term);
  };
  std::vector<std::pair<VariableId, Term>> overwritten;
  const auto overwrite = [&](VariableId id, Term term) {
    overwritten.emplace_back(id, variables_[id].current);
    set(id, term);
  };
  // Each vertex comes with the length that `overwritten` had at the end of its dominator.
  for (std::vector<std::pair<VertexId, size_t>> pending{{VertexId(0), 0}}; !pending.empty(); ++rank) {
    const auto [vertex, kept] = pending.back();
    pending.pop_back();
    for (; overwritten.size() > kept; overwritten.pop_back())
      set(overwritten.back().first, overwritten.back().second);
    ranks_[vertex] = rank;
    for (const AtomId phi : phis_[vertex])
      overwrite(atoms_[phi].variable, {phi});
    for (const Script::Access &access : scripts_[vertex].accesses) {
      if (access.isWrite)
        overwrite(access.variable, resolve(access.term));
      else
        atoms_[access.term.atom].meaning = variables_[access.variable].current;
    }
    for (const VertexId child : children[vertex])
      pending.emplace_back(child, overwritten.size());
  }
}

Term Equalities::resolve(Term term) const {
  const Term meaning = atoms_[term.atom].meaning;
  return meaning.atom ? substitute(term, meaning) : term;
}

Term Equalities::argumentOf(Term phi, VertexId from) const {
  const auto &history = variables_[atoms_[phi.atom].variable].history;
  const auto later = std::ranges::upper_bound(history, ranks_[from], {}, &std::pair<uint32_t, Term>::first);
  return substitute(phi, later[-1].second);
}

/// Replaces a goal by one for each edge into the later of its phis. Returns false if it cannot hold.
bool Equalities::split(const Difference &goal) {
  // Both atoms dominate the place of the goal, so one of them dominates the other.
  const auto timeOf = [&](Term term) {
    return std::pair(ranks_[atoms_[term.atom].vertex], !meetingOf(term.atom));
  };
  const bool splitsFound = meetingOf(goal.found.atom) && timeOf(goal.found) >= timeOf(goal.wanted);
  const bool splitsWanted =
      meetingOf(goal.wanted.atom) && (timeOf(goal.wanted) >= timeOf(goal.found) || !splitsFound);
  if (!splitsFound && !splitsWanted)
    return false;
  const Pair pair{goal.found.atom.index, goal.wanted.atom.index,
                  std::min(goal.found.bytes, goal.wanted.bytes), goal.wanted.bytes};
  const int64_t distance = goal.found.offset - goal.wanted.offset;
  if (const auto [entry, isNew] = known_.try_emplace(pair, distance); !isNew)
    return entry->second == distance;
  assumed_.push_back(pair);
  // A symbol from after the phi has no value yet on the edges. Then only an undefined value will be found.
  const Term found = !splitsFound && timeOf(goal.found) > timeOf(goal.wanted) ? nothing : goal.found;
  if (!splitsFound && found.atom != goal.found.atom && !late_)
    late_ = goal;
  splits_.push_back({{found, goal.wanted},
                     splitsFound,
                     splitsWanted,
                     graph_.predecessors(meetingOf((splitsFound ? goal.found : goal.wanted).atom))});
  return true;
}

/// The first edge into a vertex is the one by which it was found. Going up those, one edge at a time, a wrong
/// guess at the order of two inputs fails before it has cost much.
std::optional<Equalities::Difference> Equalities::nextGoal() {
  while (!splits_.empty() && splits_.back().sources.empty())
    splits_.pop_back();
  if (splits_.empty())
    return std::nullopt;
  auto &[goal, splitsFound, splitsWanted, sources] = splits_.back();
  const VertexId from = sources.front();
  sources = sources.subspan(1);
  return Difference{splitsFound ? argumentOf(goal.found, from) : goal.found,
                    splitsWanted ? argumentOf(goal.wanted, from) : goal.wanted};
}

std::optional<Equalities::Difference> Equalities::compare(Term found, Term wanted, Likeness sharedBytes) {
  assumed_.clear();
  splits_.clear();
  late_.reset();
  for (std::optional next = Difference{resolve(found), resolve(wanted)}; next; next = nextGoal()) {
    const Difference goal = *next;
    if (goal.wanted.atom == undefined.atom)
      continue;
    const bool isWhole = goal.found.bytes >= goal.wanted.bytes && goal.found.offset == goal.wanted.offset;
    if (isWhole && (goal.found.atom == goal.wanted.atom
                        ? goal.found.atom != nothing.atom
                        : sharedBytes(goal.found.atom, goal.wanted.atom) >= goal.wanted.bytes))
      continue;
    if (split(goal))
      continue;
    for (const Pair &pair : assumed_)
      known_.erase(pair);
    return goal.found.atom == nothing.atom && late_ ? late_ : goal;
  }
  return std::nullopt;
}

} // namespace pleat::check

#include "check/demands.h"

namespace pleat::check {

std::optional<Equalities::Difference> Demands::compare(const Demand &demand, Term wanted) {
  return equalities_.compare(demand.found, wanted.low(demand.location.bytes),
                             [&](AtomId one, AtomId other) { return symbols_.sharedBytes(one, other); });
}

void Demands::prove() {
  equalities_.solve();
  for (const Demand &demand : demands_) {
    const std::optional<Equalities::Difference> difference = compare(demand, demand.wanted);
    if (!difference)
      continue;
    if (!demand.partner)
      report(demand, *difference);
    const Demand &partner = demands_[demand.partner];
    if (compare(demand, partner.wanted))
      report(demand, *difference);
    if (const auto exchanged = compare(partner, demand.wanted))
      report(partner, *exchanged);
  }
}

std::string Demands::describe(const Location &location) const {
  switch (location.kind) {
  case Location::Kind::Register: return nameOf(location.reg);
  case Location::Kind::Frame: return "the bytes at " + map_.describe(location.address);
  case Location::Kind::Pool: return "its memory operand";
  case Location::Kind::State: break;
  }
  return "a flag or other state that it reads";
}

void Demands::report(const Demand &demand, const Equalities::Difference &difference) const {
  if (demand.fault)
    fail(demand.place, demand.fault);
  const std::string wanted = symbols_.describe(difference.wanted);
  std::string found = symbols_.describe(difference.found);
  if (difference.found.bytes < difference.wanted.bytes)
    found = "only the low " + std::to_string(difference.found.bytes) + " bytes of " + found;
  else if (found == wanted)
    found = "another result of that instruction";
  fail(demand.place, describe(demand.location) + " should hold " + wanted + ", but may hold " + found);
}

} // namespace pleat::check

#include "prove/goal.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::prove {

Symbolic Goal::show(std::string name, Symbolic value) {
  inputs.push_back({std::move(name), value});
  return value;
}

void Goal::assume(Term truth) { assumptions.push_back(truth); }

void Goal::assumeNone(llvm::ArrayRef<Term> truths) {
  for (const Term truth : truths)
    assume(~truth);
}

void Goal::forbid(llvm::ArrayRef<Term> cases, std::string cause, Term when) {
  faults.push_back({TermList(cases), {{std::move(cause)}}, when ? TermList{when} : TermList()});
}

void Goal::requireRefinement(const Symbolic &actual, const Symbolic &wanted, const std::string &wantedWords,
                             const std::string &actualWords, Term when) {
  faults.push_back(
      {actual.differences(wanted),
       {{wantedWords, wanted},
        {"but " + actualWords, actual.type == wanted.type ? actual : actual.reinterpreted(wanted.type)}},
       when ? TermList{when} : TermList()});
}

void Goal::requireSameFlags(llvm::ArrayRef<Term> actual, llvm::ArrayRef<Term> wanted,
                            llvm::ArrayRef<Term> conditions) {
  static constexpr const char *names[SymbolicFloats::flagBits] = {
      "invalid", "division by zero", "overflow", "underflow", "inexact", "unordered", "an unknown exception"};
  const auto forbidExtra = [&](llvm::ArrayRef<Term> raised, llvm::ArrayRef<Term> allowed, const char *how) {
    for (unsigned flag = 0; flag < SymbolicFloats::flagBits; ++flag) {
      Fault fault{{}, {{std::string(names[flag]) + how}}, TermList(conditions)};
      for (const Term flags : raised)
        if (!llvm::is_contained(allowed, flags))
          fault.cases.push_back(flags.bit(flag));
      if (fault.cases.empty())
        return;
      for (const Term flags : allowed)
        fault.conditions.push_back(~flags.bit(flag));
      faults.push_back(std::move(fault));
    }
  };
  forbidExtra(actual, wanted, " is raised, and should not be");
  forbidExtra(wanted, actual, " should be raised, and is not");
}

} // namespace pleat::prove

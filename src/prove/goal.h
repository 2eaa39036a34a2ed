// What a proof must show: that under some assumptions, none of a list of faults can happen.
//
//   const Symbolic x = goal.input("$x", i32);
//   const Evaluation wanted = evaluate(Op::Abs, i32, {x});
//   goal.assumeNone(wanted.traps);
//   goal.requireRefinement(actual, wanted.value, "the pattern gives", "the steps give");
#pragma once

#include "prove/symbolic.h"

namespace pleat::prove {

struct Goal {
  /// Words, and then perhaps a value. A counterexample is told as a run of these.
  struct Phrase {
    std::string words;
    Symbolic value = {};
  };
  /// It happens if any of `cases` holds together with all of `conditions`. Each case is decided on its own,
  /// and at first with only the conditions and assumptions that speak of its own variables. So cases that
  /// differ only in their variables, as those of different lanes do, cost one proof.
  struct Fault {
    TermList cases;
    std::vector<Phrase> story;
    TermList conditions = {};
  };

  Terms terms;
  TermList assumptions;
  std::vector<Fault> faults;
  std::vector<Phrase> inputs; ///< Their values are shown with a counterexample.
  /// The most that the solver may spend on one question, in units of its resource counter. It uses a few
  /// million in a second.
  unsigned effort = 30'000'000;

  /// Any exact value, which a counterexample shows under this name.
  Symbolic input(std::string name, Type type) {
    return show(std::move(name), Symbolic::variable(terms, type));
  }
  Symbolic show(std::string name, Symbolic value);

  void assume(Term truth);
  void assumeNone(llvm::ArrayRef<Term> truths);
  /// None of the cases may hold where `when` does.
  void forbid(llvm::ArrayRef<Term> cases, std::string cause, Term when = {});
  /// The two values have the same size. The words introduce each in a counterexample.
  void requireRefinement(const Symbolic &actual, const Symbolic &wanted, const std::string &wantedWords,
                         const std::string &actualWords, Term when = {});
  /// Each list is a SymbolicFloats::raised. Their unions must be equal, if all of `conditions` hold.
  void requireSameFlags(llvm::ArrayRef<Term> actual, llvm::ArrayRef<Term> wanted,
                        llvm::ArrayRef<Term> conditions = {});
};

} // namespace pleat::prove

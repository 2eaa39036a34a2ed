// An integer, usually an address, as a sum:
//
//   a + 4 * (sext (add nsw %i, 1)) + 2 * (zext %loaded)     ->     a + 4 * (sext %start) + 4      ; fixed
//                                                                  + 4 * iteration                ; the
//                                                                  stride
//                                                                  + 2 * (zext %loaded)           ; varying
#pragma once

#include "optimize/loops/shape.h"

namespace pleat::optimize {

/// It wraps round in the width of its value.
struct Linear {
  struct Term {
    /// A symbol or a stack object stands for its start, whatever offset its node has.
    Value value;
    Op extension; ///< Undefined if the value is not narrower than the sum.
    int64_t factor;
  };
  using Terms = llvm::SmallVector<Term, 3>;

  Terms fixed; ///< A value of the loop counts here with what it is in the first iteration.
  Terms varying;
  int64_t constant = 0, stride = 0;
};

bool haveSameValue(const Function &function, const Linear::Term &one, const Linear::Term &other);
bool areSameTerms(const Function &function, const Linear::Terms &one, const Linear::Terms &other);
/// Adds the term to the one with the same value, if there is any.
void addTerm(const Function &function, Linear::Terms &terms, const Linear::Term &term);

class LinearForms {
public:
  /// A value of the loop that has been taken to step evenly when it is extended. That needs a check.
  struct Assumption {
    Value value;
    Op extension;
    int64_t stride;
  };

  /// Without a loop, all the terms are fixed.
  LinearForms(const Function &function, const ControlFlow &flow, const LoopShape *loop)
      : function_(function), flow_(flow), loop_(loop) {}

  Linear of(Value value);
  /// `one - other`
  Linear differenceOf(Value one, Value other);

  llvm::SmallVector<Assumption, 2> assumptions;
  uint64_t mostTrips = 1; ///< No narrow value is assumed to last for more iterations than it has values.

private:
  void add(Linear &sum, Linear::Term term, unsigned depth);
  bool addParts(Linear &sum, Linear::Term term, unsigned depth);
  bool addCounter(Linear &sum, Linear::Term term, unsigned depth);
  bool assumeEvenSteps(Linear &sum, Linear::Term term, unsigned depth);
  bool mayLookInto(Value value) const;

  const Function &function_;
  const ControlFlow &flow_;
  const LoopShape *loop_;
  int budget_ = 0;
};

} // namespace pleat::optimize

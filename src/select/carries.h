// Selects the operations on the words of long numbers, as chains of the target's carry steps. One chain makes
// all the words of a sum that stand together, so the carries never leave the flags.
//
//   %low = add %a0, %b0                         %low = ADD_AND_SET_CARRY %a0, %b0
//   %high = sumword %a0, %b0, %a1, %b1    ->    %high = ADD_WITH_CARRY %a1, %b1
#pragma once

#include "select/part.h"

namespace pleat {

class CarrySelector : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// For an operation that is OnWords.
  void select(Value node);
  /// Whether the comparison tests the answer of a comparison of words against zero.
  bool testsWords(Value comparison) const {
    const Op op = function_[function_.operand(comparison, 0)].op;
    return (op == Op::WordsULt || op == Op::WordsSLt) &&
           isOneOf(function_[comparison].op, {Op::Eq, Op::Ne}) &&
           function_.isConstant(function_.operand(comparison, 1), 0);
  }
  /// For such a comparison: sets the state, and returns the condition to test, as a literal.
  Value selectCondition(Value comparison);

private:
  /// What one step of a chain must do.
  struct Job {
    Op operation;
    Value left, right;
    bool takesCarry, givesCarry, givesSign, givesWord;
  };

  const CarryStep &stepFor(const Job &job) const;
  bool isLowerWord(Value candidate, Value top, size_t words) const;
  const CarryStep &addChain(Value node, bool mayFold);
};

} // namespace pleat

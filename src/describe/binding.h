// The ways in which a pattern's leaves can stand for the inputs of one form, and the trials that go with
// them.
#pragma once

#include "describe/trial.h"

#include <map>

namespace pleat::model {

/// Whether a pattern may have the type where a form has the register. What works on a long vector is not used
/// for anything shorter.
bool isViewedAs(const Description &description, const OperandSemantics &operand, Type type);

class Binding {
public:
  /// The patterns take the operands that these terms of the form's semantics use. `output` is as in
  /// DraftStep.
  Binding(Description &description, unsigned form, llvm::ArrayRef<Term> uses, uint8_t output);

  /// False if the terms use an address as a value, so that no pattern stands for them.
  bool isViable() const { return isViable_; }
  /// The positions of the operands used, in order.
  llvm::ArrayRef<unsigned> inputs() const { return inputs_; }
  bool isLoaded(unsigned position) const { return !loaded_[position].isNone(); }

  /// The pattern that stands for an input as a value of this type, or null if there is none.
  Term leaf(unsigned position, Type type) const;
  /// All of those, at every legal type.
  Terms leaves(unsigned position) const;
  /// The pattern that stands for an operand which is used as an address.
  Term addressLeaf(unsigned position) const;
  /// From now on, immediates stand only for numbers that are not negative.
  void forbidNegativeImmediates(bool forbids) { forbidsNegative_ = forbids; }

  /// The step that applies the form to the pattern's leaves, if they are enough. An immediate that the
  /// pattern lacks is `immediate`. A register that it lacks repeats another, or else is undefined.
  std::optional<DraftStep> stepFor(Term pattern, std::optional<int64_t> immediate = {}) const;
  Trial &trialFor(Term pattern, const DraftStep &step);

private:
  Description &description_;
  ExpressionPool &pool_;
  unsigned form_;
  const FormSemantics &meaning_;
  uint8_t output_;
  bool isViable_ = true;
  bool forbidsNegative_ = false;
  llvm::SmallVector<unsigned, 4> inputs_;
  std::vector<Type> loaded_;
  std::map<std::tuple<Terms, Terms, bool>, Trial> trials_;
};

/// Of the forms that are made from others, only the masked copies, loads and stores are worth viewing: the
/// selector finds the rest through the forms that they are made from.
bool isWorthViewing(const Description &description, unsigned form);

/// For each form: whether it is the load fold of a form for which `isUseful` is set.
std::vector<bool> findLoadFolds(const Description &description, const std::vector<bool> &isUseful);

} // namespace pleat::model

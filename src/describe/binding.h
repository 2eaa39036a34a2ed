// Binds the leaves of a proposed pattern to the inputs of one form, and keeps the trials that judge such
// patterns.
#pragma once

#include "describe/trial.h"

#include <map>

namespace pleat::model {

/// Whether a pattern may use a value of this type for the register operand. An operand that is a long vector
/// is never used for a shorter type.
bool isViewedAs(const Description &description, const OperandSemantics &operand, Type type);

class OperandBinding {
public:
  /// `uses` are expressions from the form's semantics. The operands that occur in them become the inputs of
  /// the patterns. `output` is the operand that holds the result, or noIndex.
  OperandBinding(Description &description, unsigned form, llvm::ArrayRef<ExpressionRef> uses, uint8_t output);

  /// False if the expressions use an address or a label as a value, which no pattern can express.
  bool isViable() const { return isViable_; }
  /// The positions of the operands used, in order.
  llvm::ArrayRef<unsigned> inputs() const { return inputs_; }
  bool isLoaded(unsigned position) const { return !loaded_[position].isNone(); }

  /// The pattern for the input at this position as a value of this type, or null if there is none.
  ExpressionRef leaf(unsigned position, Type type) const;
  /// The patterns for the input at this position, at every legal type.
  ExpressionList leaves(unsigned position) const;
  /// The pattern for an operand that is used as an address.
  ExpressionRef addressLeaf(unsigned position) const;
  /// While this is set, the leaves of immediates match only numbers that are not negative.
  void forbidNegativeImmediates(bool forbids) { forbidsNegative_ = forbids; }

  /// The step that applies the form to the pattern's leaves, or nothing if an input cannot be supplied. An
  /// immediate that the pattern lacks gets the value `immediate`. A register that it lacks repeats another
  /// leaf, or else is undefined.
  std::optional<DraftStep> stepFor(ExpressionRef pattern, std::optional<int64_t> immediate = {}) const;
  /// Patterns with the same leaves share a trial, so that the form is run only once on each sample.
  Trial &trialFor(ExpressionRef pattern, const DraftStep &step);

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
  std::map<std::tuple<ExpressionList, ExpressionList, bool>, Trial> trials_;
};

/// Whether to derive views of the form. Among masked and broadcasting forms, only the masked copies, loads
/// and stores need them. The selector reaches the others through their plain forms.
bool isWorthViewing(const Description &description, unsigned form);

/// For each form: whether folding a load into some form that `isUseful` marks gives this form, and needs no
/// other feature.
std::vector<bool> findLoadFolds(const Description &description, const std::vector<bool> &isUseful);

} // namespace pleat::model

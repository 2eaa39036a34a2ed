// The steps of a rewrite while it is being read. Equal steps are shared, and only at the end are they put in
// order: the pattern, then the conditions as they were required, then the replacement.
#pragma once

#include "describe/rewrite_draft.h"

namespace pleat::model {

class RewriteGraph {
public:
  using Kind = RewriteStep::Kind;
  using Step = Id<struct RewriteStepTag>;

  Step add(Kind kind, llvm::ArrayRef<Step> inputs = {}, Op op = Op::Undefined, int64_t number = 0);
  Step literal(int64_t number) { return add(Kind::Literal, {}, Op::Undefined, number); }
  std::optional<int64_t> literalAt(Step step) const;
  /// It folds an operation on literals.
  Step compute(Op op, llvm::ArrayRef<Step> inputs);
  Step compute(Op op, Step left, int64_t right) { return compute(op, {left, literal(right)}); }
  Step widthOf(Step type) { return onType(Kind::WidthOf, type); }
  Step lanesOf(Step type) { return onType(Kind::LanesOf, type); }
  /// `kind` is WithWidth or WithLanes. The rewrite gives up if there is no such type.
  Step derivedType(Kind kind, Step type, Step number);
  /// Whether `ancestor` is `value`, or has it among the operands below it in the pattern.
  bool contains(Step ancestor, Step value) const;

  /// Makes the step part of the pattern, which runs in the order of these calls.
  Step match(Step step);
  void require(Step condition);
  /// Notes what the pattern shows of a type's elements, so that it need not be tested.
  void noteElements(Step type, Elements elements);
  void requireElements(Step type, Elements elements);

  /// Writes the steps that the pattern, the conditions and the result need. False if there are too many.
  bool finish(Step result, DraftRewrite &draft);
  /// After `finish`: where a step of the pattern is.
  uint8_t positionOf(Step step) const { return nodes_[step].position; }

private:
  struct Node {
    Kind kind;
    Op op;
    int64_t number;
    std::array<Step, 4> inputs;
    bool isRequired = false;
    Elements elements = Elements::Any; ///< For a type.
    unsigned position = unplaced;
  };
  static constexpr unsigned unplaced = ~0U;

  Step onType(Kind kind, Step type);
  void place(Step step, std::vector<RewriteStep> &steps);

  IdVector<Step, Node> nodes_;
  std::vector<Step> pattern_, conditions_;
};

} // namespace pleat::model

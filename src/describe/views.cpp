// Derives selection rules from semantics. For each result of a form, this proposes generic patterns that the
// form might implement, and keeps those that the form refines on every sample. Such a pattern is called a
// view. A proposal need not be likely to be right, only cheap to refute.
//
//   semantics:  (set $dst, (lshr $a, (and $b, 31)))
//   kept:       (lshr i32:$a, (and i32:$b, 31))    as it is written
//   kept:       (lshr i32:$a, i32:$b)              a larger count is poison anyway
//   refused:    (lshr i8:$a, i8:$b)                garbage above the i8 would be shifted in
#include "describe/accesses.h"
#include "describe/binding.h"
#include "describe/derivation.h"
#include "describe/patterns.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

/// The cost of using an integer vector form for floats, or the reverse. Processors pass values between those
/// units slowly.
constexpr unsigned domainPenalty = 3;
/// Vectors with more lanes get no rules for single lanes, so that they cost no more to derive than short
/// ones.
constexpr unsigned mostBoundLanes = 64;

/// How much of a form's expression a proposal leaves out.
enum class Stripping : uint8_t { Nothing, Conversions, ConversionsAndMasks };

bool isBitConversion(Op op) { return resizesInteger(op) || op == Op::Bitcast; }

bool isOneOperation(ExpressionRef expression) {
  return expression && llvm::none_of(expression->operands, [](ExpressionRef operand) {
           return operand->is(Kind::Operation) && !operand->is(Op::Load);
         });
}

unsigned countNodes(ExpressionRef expression) {
  unsigned count = 0;
  walk(expression, [&](ExpressionRef) { return ++count != 0; });
  return count;
}

/// The most lanes on which the expression does floating-point work. A view must not have fewer, because on
/// garbage lanes that work can be slow, and can raise exceptions.
unsigned floatLanes(ExpressionRef expression) {
  unsigned lanes = 0;
  walk(expression, [&](ExpressionRef part) {
    if (takesFloats(part->op) || usesFloatEnvironment(part->op))
      lanes = std::max(lanes, part->type.lanes());
    return true;
  });
  return lanes;
}

std::vector<Op> operationsWith(int operandCount) {
  std::vector<Op> found;
  for (const Op op : genericOperations)
    if (infoOf(op).operandCount == operandCount &&
        (has(op, OpInfo::Arithmetic | OpInfo::Compares | OpInfo::ConvertsNumber) ||
         isOneOf(op, {Op::Select, Op::Bitcast, Op::Splat, Op::ScalarToVector})))
      found.push_back(op);
  return found;
}

class ViewFinder {
public:
  ViewFinder(Description &description, unsigned form, const Statement &statement)
      : description_(description), pool_(description.semantics.pool), form_(description.tables.forms[form]),
        meaning_(description.semantics.forms[form]), statement_(statement), value_(valueOf(statement)),
        binding_(description, form, {value_},
                 statement.kind == Statement::Kind::SetOperand ? statement.index : noIndex) {}

  /// Proposes and judges the views of the statement. `loadsOnly` is for a form that is a fold: it needs only
  /// its plain loads, since the selector reaches its other uses through the fold.
  void run(bool loadsOnly) {
    if (!binding_.isViable() || contains(value_, [](ExpressionRef part) { return part->is(Kind::Opaque); }))
      return;
    for (const Type type : resultTypes()) {
      if (value_->type.isFloat() && floatLanes(value_) != 0 && type.isVector() != value_->type.isVector())
        continue;
      // The result is viewed at a wider type, by zero extension. A sign-extended immediate agrees with a
      // constant of that type only if it is not negative.
      binding_.forbidNegativeImmediates(type.bits() > value_->type.bits());
      if (binding_.inputs().size() == 1)
        propose(binding_.leaf(binding_.inputs()[0], type));
      if (loadsOnly) {
        // Keep a splat of a load too: the register form may take its element in a class that does not hold
        // that type, and then has no view to fold into.
        if (value_->is(Op::Splat) && type == value_->type)
          propose(retyped(value_, type, Stripping::Nothing));
        continue;
      }
      for (const Stripping stripping :
           {Stripping::Nothing, Stripping::Conversions, Stripping::ConversionsAndMasks})
        for (const ExpressionRef commuted : commutationsOf(pool_, retyped(value_, type, stripping)))
          if ((type == value_->type || type.isVector() || isOneOperation(commuted)) &&
              tried_.insert(commuted).second)
            propose(commuted);
      if (const llvm::SaveAndRestore guesses(isGuessing_, true); maySuitOtherOperations(type))
        proposeOperations(type);
      proposeLaneOperations(type);
    }
  }

  /// For each direct reading of the form's own expression that gives no rule, says why.
  void explainRefusals(std::vector<RefusedView> &refusals) {
    if (!binding_.isViable())
      return refusals.push_back({nullptr, "it uses an address as a value"});
    for (const Type type : resultTypes()) {
      binding_.forbidNegativeImmediates(type.bits() > value_->type.bits());
      for (const Stripping stripping : {Stripping::Nothing, Stripping::ConversionsAndMasks}) {
        const ExpressionRef value = retyped(value_, type, stripping);
        const ExpressionRef pattern = value && !value->is(Kind::Capture) ? patternFor(value) : nullptr;
        if (!pattern || !found_.insert(pattern).second)
          continue;
        const std::optional<DraftStep> step = binding_.stepFor(pattern);
        if (Trial::Disagreement difference; countNodes(value) > meaning_.largestPattern)
          refusals.push_back({pattern, "it has more than " + std::to_string(meaning_.largestPattern) +
                                           " nodes; write a Rule"});
        else if (floatLanes(value) < floatLanes(value_))
          refusals.push_back({pattern, "garbage in the other lanes could raise exceptions"});
        else if (!canOccur(description_, pattern))
          refusals.push_back({pattern, "legalized code never has these types or this shape"});
        else if (step && !binding_.trialFor(pattern, *step).refines(pattern, &difference))
          refusals.push_back({pattern, difference.cause, difference.inputs});
      }
    }
  }

private:
  /// The expression that patterns are compared with: a branch's condition, or the value that is set. A
  /// conditional write becomes a select between the new value and the old one.
  ExpressionRef valueOf(const Statement &statement) const {
    if (statement.kind == Statement::Kind::Jump)
      return statement.guard;
    if (!statement.guard)
      return statement.value;
    const Type type = statement.value->type;
    return pool_.operation(
        Op::Select, type,
        {statement.guard, statement.value, pool_.leaf(Kind::Operand, type, statement.index)});
  }

  /// The legal types as which the result may be viewed. One that is wider than the operand counts only if the
  /// form defines the bits above.
  std::vector<Type> resultTypes() const {
    if (statement_.kind == Statement::Kind::Jump)
      return {i1};
    std::vector<Type> types;
    for (const LegalType &legal : description_.tables.legalTypes) {
      if (statement_.kind == Statement::Kind::Store) {
        if (legal.type.bits() == value_->type.bits())
          types.push_back(legal.type);
        continue;
      }
      const OperandSemantics &output = meaning_.operands[statement_.index];
      const bool definesAbove = output.upper == UpperBits::Zero || output.upper == UpperBits::Sign ||
                                (output.isInput && legal.type.isVector());
      if (isViewedAs(description_, output, legal.type) &&
          (legal.type.bits() <= output.type.bits() || definesAbove))
        types.push_back(legal.type);
    }
    return types;
  }

  /// Whether to guess single operations at this type. There are many vector forms, and they seldom implement
  /// more than their semantics say at their own lane width, so most guesses for them are skipped.
  bool maySuitOtherOperations(Type type) const {
    const auto inputs = binding_.inputs();
    if (isMask(type) ||
        llvm::any_of(inputs, [&](unsigned input) { return isMask(meaning_.operands[input].type); }))
      return type.isScalarInteger() || (inputs.size() == 1 && !value_->has(OpInfo::Compares)) ||
             inputs.empty();
    if (!type.isVector() || inputs.empty() || inputs.size() == 3)
      return true;
    if (inputs.size() == 1 && description_.classOf(type) != meaning_.operands[inputs[0]].registerClass)
      return true;
    if (!value_->type.isVector() || type.elementBits() != value_->type.elementBits())
      return false;
    return inputs.size() == 1 || !(isOneOperation(value_) || movesLanes(value_));
  }

  ExpressionRef make(Op op, Type type, ExpressionList operands) const {
    return makePattern(pool_, op, type, std::move(operands));
  }

  //===--- Proposals ---===//

  /// The form's own expression as a pattern of the given type.
  ExpressionRef retyped(ExpressionRef expression, Type type, Stripping stripping) const {
    if (expression->is(Kind::Operand))
      return binding_.leaf(expression->index, type);
    if (expression->is(Op::Load) && expression->operands[0]->is(Kind::Operand))
      return binding_.leaf(expression->operands[0]->index, type);
    if (expression->is(Kind::Constant)) {
      if (type.isFloat() == expression->type.isFloat() && type.isVector() == expression->type.isVector() &&
          expression->element())
        return pool_.constant(type, *expression->element());
      return type.bits() <= expression->type.bits()
                 ? pool_.constant({type, expression->bits.trunc(type.bits())})
                 : nullptr;
    }
    // Only the lower part of the register is read, so a shorter vector will do.
    if (expression->is(Op::Resize) && expression->operands[0]->is(Kind::Operand) &&
        meaning_.operands[expression->operands[0]->index].isRegister())
      return type == expression->type ? pool_.capture(expression->operands[0]->index, type) : nullptr;
    if (!expression->is(Kind::Operation) || expression->is(Op::Shuffle) || expression->is(Op::Lookup))
      return nullptr;
    const ExpressionRef first = expression->operands[0];
    if ((stripping != Stripping::Nothing && isBitConversion(expression->op) && first->type != i1) ||
        (stripping == Stripping::ConversionsAndMasks && expression->is(Op::And) &&
         expression->operands[1]->is(Kind::Constant)))
      return retyped(first, type, stripping);
    ExpressionList operands;
    for (const ExpressionRef operand : expression->operands) {
      const bool follows = operand->type == expression->type && !expression->has(OpInfo::Compares) &&
                           (operand == first || !expression->is(Op::InsertLane));
      operands.push_back(retyped(operand, follows ? type : operand->type, stripping));
    }
    const ExpressionRef pattern = make(expression->op, type, operands);
    return pattern && !expression->mask.empty()
               ? pool_.operation(expression->op, type, operands, expression->mask)
               : pattern;
  }

  /// Proposes each single operation on the inputs, in every order of the inputs.
  void proposeOperations(Type type) {
    static const std::vector<Op> unary = operationsWith(1), binary = operationsWith(2),
                                 ternary = operationsWith(3);
    llvm::SmallVector<unsigned, 4> order(binding_.inputs());
    const auto at = [&](unsigned input, Type as) { return binding_.leaf(order[input], as); };
    if (order.empty())
      return proposeConstant(type);
    if (order.size() > 3 ||
        (order.size() == 3 && contains(value_, [](ExpressionRef part) { return part->is(Op::FusedMulAdd); })))
      return;
    do {
      if (order.size() == 1) {
        for (const ExpressionRef operand : binding_.leaves(order[0])) {
          for (const Op op : unary)
            propose(make(op, type, {operand}));
          proposeComparisons(type, operand, pool_.constant(operand->type, 0));
        }
      } else if (order.size() == 2) {
        for (const Op op : binary)
          if (!has(op, OpInfo::Compares))
            propose(make(op, type, {at(0, type), at(1, type)}));
        for (const ExpressionRef operand : binding_.leaves(order[0]))
          proposeComparisons(type, operand, at(1, operand->type));
      } else {
        for (const Op op : ternary)
          propose(make(op, type,
                       {at(0, op == Op::Select ? comparisonType(type) : type), at(1, type), at(2, type)}));
      }
    } while (std::next_permutation(order.begin(), order.end()));
  }

  void proposeComparisons(Type type, ExpressionRef left, ExpressionRef right) {
    const Type result = comparisonType(left->type);
    if (!right || !(result == type || (result == i1 && type.isScalarInteger())) ||
        !contains(value_, [](ExpressionRef part) { return part->has(OpInfo::Compares); }))
      return;
    for (const Op op : genericOperations) {
      if (!has(op, OpInfo::Compares))
        continue;
      // Against zero these are always true or always false. Samples cannot tell that from a form that only
      // rarely gives the other answer.
      if (right->is(Kind::Constant) && (op == Op::ULt || op == Op::UGe || has(op, OpInfo::TestsOverflow)))
        continue;
      const ExpressionRef comparison = make(op, result, {left, right});
      if (result == type) {
        propose(comparison);
      } else {
        propose(make(Op::ZeroExtend, type, {comparison}));
        propose(make(Op::SignExtend, type, {comparison}));
      }
    }
  }

  /// A form with no inputs may make a constant. Running it once shows which.
  void proposeConstant(Type type) {
    if (statement_.kind != Statement::Kind::SetOperand || form_.reads != 0)
      return;
    const Datum value = Run(description_, meaning_, 0)
                            .execute(description_, meaning_)
                            .operands[statement_.index]
                            .reinterpreted(type);
    if (value.isExact())
      propose(pool_.constant(value));
  }

  /// Proposes operations on one constant lane. If the form has an immediate, this tries the lane's number as
  /// its value.
  void proposeLaneOperations(Type type) {
    if (!movesLanes(value_) || floatLanes(value_) != 0)
      return;
    llvm::SmallVector<unsigned, 4> inputs(binding_.inputs());
    llvm::erase_if(inputs,
                   [&](unsigned input) { return meaning_.operands[input].kind == Operand::Kind::Immediate; });
    const auto forLanes = [&](Type vector, auto patternFor) {
      for (unsigned lane = 0; lane < vector.lanes() && vector.lanes() <= mostBoundLanes; ++lane)
        propose(patternFor(pool_.constant(i32, lane)), lane);
    };
    for (const unsigned first : inputs) {
      if (!type.isVector()) {
        for (const ExpressionRef vector : binding_.leaves(first))
          if (vector->type.isVector() && vector->type.element() == type && !binding_.isLoaded(first))
            forLanes(vector->type,
                     [&](ExpressionRef lane) { return make(Op::ExtractLane, type, {vector, lane}); });
        continue;
      }
      const ExpressionRef element = binding_.leaf(first, type.element());
      if (!element)
        continue;
      propose(make(Op::Splat, type, {element}), 0);
      for (const unsigned second : inputs) {
        if (second == first)
          continue;
        forLanes(type, [&](ExpressionRef lane) {
          return make(Op::InsertLane, type, {binding_.leaf(second, type), element, lane});
        });
        propose(make(Op::BuildVector, type, {element, binding_.leaf(second, type.element())}), 0);
      }
    }
  }

  //===--- Judging proposals ---===//

  /// Whether the proposal would be useless or harmful as a rule, even if the form refines it.
  bool isPointless(ExpressionRef value) const {
    if (isFree(description_, value) ||
        (value->is(Op::AnyExtend) && !value->type.isVector() && !description_.keepsExtended(value->type)) ||
        countNodes(value) > meaning_.largestPattern || floatLanes(value) < floatLanes(value_))
      return true;
    // Only a rule whose root is the access carries its ordering, and so stays behind the plain forms.
    if (meaning_.ordering != Ordering::Relaxed && value->is(Kind::Operation) && !value->is(Op::Load))
      return true;
    // An integer form can agree with floating-point arithmetic on all but a few NaNs, which samples may miss.
    if (isGuessing_ && usesFloatEnvironment(value) && !usesFloatEnvironment(value_))
      return true;
    if (statement_.kind == Statement::Kind::Store)
      return value->is(Op::Load);
    return value->is(Leaf::Any) ||
           (value->is(Leaf::Immediate) && value->type.isFloat() != value_->type.isFloat());
  }

  /// Wraps the value in a store or a branch, if the statement is one.
  ExpressionRef patternFor(ExpressionRef value) const {
    if (statement_.kind == Statement::Kind::Store)
      return make(Op::Store, Type(), {value, binding_.addressLeaf(statement_.address->index)});
    return statement_.kind == Statement::Kind::Jump ? make(Op::Branch, Type(), {value}) : value;
  }

  /// Adds a rule for the pattern, if legalized code can have that shape and the form seems to refine it.
  void propose(ExpressionRef value, std::optional<int64_t> immediate = {}) {
    if (!value || isPointless(value))
      return;
    const ExpressionRef pattern = patternFor(value);
    if (!pattern || !canOccur(description_, pattern) || found_.contains(pattern))
      return;
    const std::optional<DraftStep> step = binding_.stepFor(pattern, immediate);
    if (!step || !binding_.trialFor(pattern, *step).seemsToRefine(pattern))
      return;
    found_.insert(pattern);
    DraftRule rule{RuleKind::Selection, pattern, {*step}};
    const bool isGuess = isGuessing_ || value->type.elementBits() != value_->type.elementBits();
    rule.trial = isGuess ? DraftRule::Trial::Thorough : DraftRule::Trial::Usual;
    rule.isNative = value->type == value_->type;
    if (value->is(Kind::Operation) && !value->is(Op::Load) && value_->type.isVector() &&
        value->type.isFloat() != value_->type.isFloat())
      rule.penalty = domainPenalty;
    description_.rules.push_back(std::move(rule));
  }

  Description &description_;
  ExpressionPool &pool_;
  const Form &form_;
  const FormSemantics &meaning_;
  const Statement &statement_;
  ExpressionRef value_;
  OperandBinding binding_;
  llvm::DenseSet<ExpressionRef> tried_, found_;
  bool isGuessing_ = false;
};

/// Whether a rule can use the form for this one statement. The form's other statements may only clobber
/// registers and states, or trap under some condition.
bool isViewable(const Description &description, unsigned index, const Statement &viewed) {
  const FormSemantics &form = description.semantics.forms[index];
  for (const Statement &other : form.statements) {
    const bool isHarmless =
        (other.kind == Statement::Kind::SetOperand &&
         (other.index != viewed.index || viewed.kind != other.kind)) ||
        (other.kind == Statement::Kind::SetState && !description.semantics.states[other.index].usual) ||
        (other.kind == Statement::Kind::Trap && other.guard);
    if (&other != &viewed && !isHarmless)
      return false;
  }
  const auto isSpecial = [](ExpressionRef part) {
    return isSpecialAccess(part) || part->is(Op::ThreadPointer);
  };
  if (contains(viewed.value, isSpecial) || contains(viewed.guard, isSpecial))
    return false;
  switch (viewed.kind) {
  case Statement::Kind::SetOperand: return true;
  case Statement::Kind::Store: return !viewed.guard && viewed.address->is(Kind::Operand);
  case Statement::Kind::Jump:
    return viewed.guard && viewed.value->is(Kind::Operand) &&
           form.operands[viewed.value->index].kind == Operand::Kind::Label;
  default: return false;
  }
}

/// Returns whether it found any view.
bool deriveViewsOf(Description &description, unsigned index, bool loadsOnly) {
  if (!isWorthViewing(description, index))
    return false;
  const size_t before = description.rules.size();
  const FormSemantics &form = description.semantics.forms[index];
  for (const Statement &statement : form.statements)
    if (isViewable(description, index, statement))
      ViewFinder(description, index, statement).run(loadsOnly);
  if (form.operands.empty() &&
      (form.isFence || form.statements == std::vector{Statement{Statement::Kind::Trap}}))
    description.rules.push_back(
        {RuleKind::Selection,
         description.semantics.pool.operation(form.isFence ? Op::Fence : Op::Trap, Type(), {}),
         {{Target::formOp(index)}}});
  return llvm::any_of(llvm::drop_begin(description.rules, before),
                      [&](const DraftRule &rule) { return passesTrial(description, rule); });
}

} // namespace

std::vector<RefusedView> refusedViewsOf(Description &description, unsigned form) {
  std::vector<RefusedView> refusals;
  const std::vector<Statement> &statements = description.semantics.forms[form].statements;
  const auto isViewed = [&](const Statement &statement) { return isViewable(description, form, statement); };
  for (const Statement &statement : llvm::make_filter_range(statements, isViewed))
    ViewFinder(description, form, statement).explainRefusals(refusals);
  if (llvm::none_of(statements, isViewed) && llvm::any_of(statements, [](const Statement &statement) {
        return statement.kind == Statement::Kind::SetOperand || statement.kind == Statement::Kind::Store;
      }))
    refusals.push_back({nullptr, "beside its result it has an effect that no pattern has; write a Rule"});
  return refusals;
}

void deriveViews(Description &description) {
  // Forms that load come second, since it depends on the views of the others whether they are reached through
  // a fold.
  const auto loads = [&](unsigned index) { return description.tables.forms[index].is(Form::Loads); };
  std::vector<bool> isUseful(description.formCount());
  for (unsigned index = 0; index < description.formCount(); ++index)
    isUseful[index] = !loads(index) && deriveViewsOf(description, index, false);
  const std::vector<bool> isFold = findLoadFolds(description, isUseful);
  for (unsigned index = 0; index < description.formCount(); ++index)
    if (loads(index))
      deriveViewsOf(description, index, isFold[index]);
}

} // namespace pleat::model

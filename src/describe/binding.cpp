#include "describe/binding.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

bool isViewedAs(const Description &description, const OperandSemantics &operand, Type type) {
  if (description.classOf(type) != operand.registerClass || type.bits() > operand.wholeRegister.bits())
    return false;
  if (isMask(type))
    return type == operand.type;
  const unsigned shortest = description.shortestVectorBits(operand.registerClass);
  return shortest == 0 || operand.type.bits() <= shortest || type.bits() >= operand.type.bits();
}

OperandBinding::OperandBinding(Description &description, unsigned form, llvm::ArrayRef<ExpressionRef> uses,
                               uint8_t output)
    : description_(description), pool_(description.semantics.pool), form_(form),
      meaning_(description.semantics.forms[form]), output_(output), loaded_(meaning_.operands.size()) {
  for (const ExpressionRef use : uses) {
    walk(use, [&](ExpressionRef part) {
      const bool isLoad = part->is(Op::Load) && part->operands[0]->is(Kind::Operand);
      if (!isLoad && !part->is(Kind::Operand))
        return true;
      const unsigned position = isLoad ? part->operands[0]->index : part->index;
      const Operand::Kind kind = meaning_.operands[position].kind;
      if (isLoad)
        loaded_[position] = part->type;
      else if (kind == Operand::Kind::Address || kind == Operand::Kind::Label)
        isViable_ = false;
      inputs_.push_back(position);
      return false;
    });
  }
  llvm::sort(inputs_);
  inputs_.erase(llvm::unique(inputs_), inputs_.end());
}

ExpressionRef OperandBinding::addressLeaf(unsigned position) const {
  const OperandSemantics &operand = meaning_.operands[position];
  const Type pointer = description_.pointer();
  if (operand.kind == Operand::Kind::Address)
    return pool_.capture(position, pointer, Leaf::Address, operand.detail);
  return operand.registerClass == description_.classOf(pointer) ? pool_.capture(position, pointer) : nullptr;
}

ExpressionRef OperandBinding::leaf(unsigned position, Type type) const {
  const OperandSemantics &operand = meaning_.operands[position];
  if (operand.kind == Operand::Kind::Condition)
    return type == i1 ? pool_.capture(position, i1, Leaf::Condition) : nullptr;
  if (!description_.isLegal(type))
    return nullptr;
  if (isLoaded(position))
    return type.bits() == loaded_[position].bits() ? pool_.operation(Op::Load, type, {addressLeaf(position)})
                                                   : nullptr;
  if (operand.isRegister())
    return isViewedAs(description_, operand, type) ? pool_.capture(position, type) : nullptr;
  if (operand.kind != Operand::Kind::Immediate || type.elementBits() > 64)
    return nullptr;
  ImmediateKind kind = description_.tables.immediates[operand.detail];
  if ((type.elementBits() < 64 && kind.multipleOf >> type.elementBits() != 0) ||
      (kind.isComplemented && (forbidsNegative_ || (kind.multipleOf > 1 && type != operand.type))))
    return nullptr;
  if (forbidsNegative_ && kind.min < 0) {
    if (kind.max < 0)
      return nullptr;
    kind.min = 0;
    kind.references = 0;
  }
  if (!kind.computed.empty() && computedNumbersOf(description_, kind, type).empty())
    return nullptr;
  return pool_.capture(position, type, Leaf::Immediate, description_.addImmediate(kind));
}

ExpressionList OperandBinding::leaves(unsigned position) const {
  if (const ExpressionRef condition = leaf(position, i1))
    return {condition};
  ExpressionList found;
  for (const LegalType &legal : description_.tables.legalTypes)
    if (const ExpressionRef expression = leaf(position, legal.type))
      found.push_back(expression);
  return found;
}

std::optional<DraftStep> OperandBinding::stepFor(ExpressionRef pattern,
                                                 std::optional<int64_t> immediate) const {
  ExpressionList captures(meaning_.operands.size());
  bool isConsistent = true;
  walk(pattern, [&](ExpressionRef part) {
    if (part->is(Kind::Capture)) {
      isConsistent = isConsistent && (!captures[part->index] || captures[part->index] == part);
      captures[part->index] = part;
    }
    return true;
  });
  if (!isConsistent)
    return std::nullopt;

  DraftStep step{Target::formOp(form_), output_ == noIndex ? Type() : pattern->type, {}, output_};
  for (const unsigned position : meaning_.arguments()) {
    const OperandSemantics &operand = meaning_.operands[position];
    ExpressionRef argument = captures[position];
    if (!argument && operand.kind == Operand::Kind::Immediate && immediate) {
      argument = pool_.constant(operand.type, *immediate);
      if (!fitsImmediate(description_, argument, description_.tables.immediates[operand.detail]))
        return std::nullopt;
    } else if (!argument && operand.isRegister()) {
      const ExpressionRef *other = llvm::find_if(captures, [&](ExpressionRef capture) {
        return capture && capture->is(Leaf::Any) &&
               description_.classOf(capture->type) == operand.registerClass;
      });
      if (other != captures.end())
        argument = *other;
      else if (const std::vector<Type> types = description_.typesOf(operand.registerClass); !types.empty())
        argument = pool_.leaf(Kind::Undefined, types[0]);
    }
    if (!argument)
      return std::nullopt;
    step.arguments.push_back(argument);
  }
  return step;
}

Trial &OperandBinding::trialFor(ExpressionRef pattern, const DraftStep &step) {
  const ExpressionList inputs = inputsOf(pattern);
  return trials_
      .try_emplace({inputs, step.arguments, description_.keepsExtended(step.type)}, description_, inputs,
                   std::vector{step})
      .first->second;
}

bool isWorthViewing(const Description &description, unsigned form) {
  // Selection takes the parts of a fused access, since it would waste one of them.
  if (llvm::any_of(description.tables.fusions, [&](const Fusion &fusion) {
        return formIndex(fusion.form) == form && fusion.kind != Fusion::Kind::SameInputs;
      }))
    return false;
  if (!isMaskedOrBroadcast(description.tables.forms[form]))
    return !description.tables.forms[form].hasRuns;
  const ExpressionRef value =
      description.semantics.forms[description.semantics.forms[form].origin].statements[0].value;
  return description.tables.forms[form].broadcastLanes == 0 &&
         (value->is(Kind::Operand) || value->is(Op::Load));
}

std::vector<bool> findLoadFolds(const Description &description, const std::vector<bool> &isUseful) {
  std::vector<bool> isFold(description.formCount());
  for (const FoldEntry &entry : description.foldEntries)
    if (entry.kind == Fold::Kind::Load && entry.folds && isUseful[entry.registerForm] &&
        (description.tables.forms[entry.registerForm].features &
         ~description.withImplied(description.tables.forms[entry.memoryForm].features)) == 0)
      isFold[entry.memoryForm] = true;
  return isFold;
}

} // namespace pleat::model

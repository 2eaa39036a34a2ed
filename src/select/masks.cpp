#include "select/masks.h"

#include "ir/effects.h"
#include "select/selector.h"

#include <algorithm>
#include <utility>

namespace pleat {

/// The node that computes the value, if the value has one user in this block, and so could be computed under
/// that user's mask. It looks through bitcasts.
Value MaskFolder::maskableWork(Value value) const {
  for (;; value = function_.operand(value, 0)) {
    const Node &node = function_[value];
    if (!uses_.hasOneUse(value) || node.block != cursor_.block || !isGeneric(node.op) || !isPure(node) ||
        node.operands.empty() || !node.type.isVector())
      return {};
    if (node.op != Op::Bitcast)
      return node.op == Op::Select || node.op == Op::Load || isFreeConversion(target_, function_, value)
                 ? Value()
                 : value;
  }
}

/// Changes a comparison with one user into its inverse, if the target has that.
bool MaskFolder::tryInvert(Value comparison) {
  Node &node = function_[comparison];
  if (!uses_.hasOneUse(comparison) || !isGeneric(node.op) || !isPure(node) ||
      !has(node.op, OpInfo::Compares) || !invertedComparison(node.op))
    return false;
  const Op original = std::exchange(node.op, *invertedComparison(node.op));
  Match match;
  if (selector_.matcher.findPure(RuleKind::Selection, comparison, match))
    return true;
  node.op = original;
  return false;
}

/// A copy of the work is selected here. If its instruction cannot take the mask after all, the node is
/// changed to use that copy.
bool MaskFolder::selectUnderMask(Value node) {
  const Op op = function_[node].op;
  if ((op != Op::Select && op != Op::And) || !uses_.isCounted(node) || masking_.work ||
      !isMask(function_.typeOf(function_.operand(node, 0))))
    return false;
  const std::span<Value> operands = function_.operands(node);
  unsigned position = 1;
  if (op == Op::And) {
    const auto compares = [&](Value value) {
      return maskableWork(value) == value && has(function_[value].op, OpInfo::Compares);
    };
    position = compares(operands[1]) ? 1 : 0;
    if (!compares(operands[position]))
      return false;
  } else {
    const Value mask = operands[0];
    const bool isNegation = function_[mask].op == Op::Xor && uses_.hasOneUse(mask) &&
                            function_.isConstant(function_.operand(mask, 1), -1);
    const bool prefersOpposite =
        !maskableWork(operands[1]) && (maskableWork(operands[2]) || function_.isConstant(operands[1], 0));
    if (isNegation && (prefersOpposite || !maskableWork(operands[1])))
      operands[0] = function_.operand(mask, 0);
    if (operands[0] != mask || (prefersOpposite && tryInvert(mask)))
      std::swap(operands[1], operands[2]);
  }
  const Value work = maskableWork(operands[position]);
  if (!work)
    return false;
  masking_ = {function_.nodes.append(function_[work]), operands[1 - position],
              op == Op::Select ? operands[2] : Value(), function_.typeOf(node)};
  const Value copy = masking_.work;
  selector_.select(copy);
  if (std::exchange(masking_, {}).isApplied) {
    function_.replace(node, copy);
    return true;
  }
  Value input = function_.resolve(copy);
  if (function_.typeOf(input) != function_.typeOf(node)) {
    const Value alias = function_.create(Op::Result, function_.typeOf(node));
    function_.replace(alias, input);
    function_[alias].block = cursor_.block;
    input = alias;
  }
  function_.operands(node)[position] = input;
  return false;
}

/// Makes `wanted` the input at the tied operand, by changing to a variant of the form if need be.
bool MaskFolder::moveToTiedOperand(Request &request, unsigned tied, Value wanted) const {
  if (request.inputs[tied] == wanted)
    return true;
  for (const Variant &variant : target_.form(request.form).variants.of(target_.variants))
    if (request.inputs[variant.sources[tied]] == wanted && target_.form(variant.form).merging != noForm) {
      request.reorder(variant);
      return true;
    }
  return false;
}

void MaskFolder::applyMask(Request &request) {
  const Value otherwise = masking_.otherwise;
  const bool clears = !otherwise || function_.isConstant(otherwise, 0);
  const auto maskedForm = [&] {
    return clears ? target_.form(request.form).zeroing : target_.form(request.form).merging;
  };
  if (maskedForm() == noForm || (target_.form(maskedForm()).features & ~function_.attributes.features) != 0)
    return;
  const auto operands = target_.form(request.form).operands.of(target_.operands);
  const auto output = std::ranges::find(operands, 0, &Operand::outputSlot);
  if (output == operands.end() || output->type.bits() != masking_.type.bits() ||
      target_.operands[target_.form(maskedForm()).operands.end() - 1].type != function_.typeOf(masking_.mask))
    return;
  if (!clears) {
    const unsigned tied = output - operands.begin();
    if (output->inputSlot == noIndex)
      request.inputs[tied] = otherwise;
    else if (!moveToTiedOperand(request, tied, otherwise))
      return;
    request.foldable &= ~(1U << tied);
  }
  request.form = maskedForm();
  request.inputs[operands.size()] = masking_.mask;
  request.foldable &= (1U << operands.size()) - 1;
  masking_.isApplied = true;
}

} // namespace pleat

// Folds a Select on a mask, or an And of masks, into the instruction that computes its operand; and folds
// masked loads and broadcasts.
#include "ir/effects.h"
#include "select/selector.h"

#include <algorithm>
#include <utility>

namespace pleat {

/// The node that computes the value for one user in this block, and so might do it under that user's mask.
Value Selector::maskableWork(Value value) const {
  for (;; value = function_.operand(value, 0)) {
    const Node &node = function_[value];
    if (!hasOneUse(value) || node.block != block_ || !isGeneric(node.op) || !isPure(node) ||
        node.operands.empty() || !node.type.isVector())
      return {};
    if (node.op != Op::Bitcast)
      return node.op == Op::Select || node.op == Op::Load || isFreeConversion(target_, function_, value)
                 ? Value()
                 : value;
  }
}

bool Selector::tryInvert(Value comparison) {
  Node &node = function_[comparison];
  if (!hasOneUse(comparison) || !isGeneric(node.op) || !isPure(node) || !has(node.op, OpInfo::Compares) ||
      !invertedComparison(node.op))
    return false;
  const Op original = std::exchange(node.op, *invertedComparison(node.op));
  Match match;
  if (matcher_.findPure(RuleKind::Selection, comparison, match))
    return true;
  node.op = original;
  return false;
}

/// The work is selected here, as a copy. If it takes no mask after all, the node is left to use that copy.
bool Selector::selectUnderMask(Value node) {
  const Op op = function_[node].op;
  if ((op != Op::Select && op != Op::And) || !hasUsage(node) || masking_.work ||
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
    const bool isNegation = function_[mask].op == Op::Xor && hasOneUse(mask) &&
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
  select(copy);
  if (std::exchange(masking_, {}).isApplied) {
    function_.replace(node, copy);
    return true;
  }
  Value input = function_.resolve(copy);
  if (function_.typeOf(input) != function_.typeOf(node)) {
    const Value alias = function_.create(Op::Result, function_.typeOf(node));
    function_.replace(alias, input);
    function_[alias].block = block_;
    input = alias;
  }
  function_.operands(node)[position] = input;
  return false;
}

/// Reorders the inputs, if the form has a variant that does the same with the wanted one in that place.
bool Selector::moveToTiedPlace(Request &request, unsigned place, Value wanted) const {
  if (request.inputs[place] == wanted)
    return true;
  for (const Variant &variant : target_.form(request.form).variants.of(target_.variants))
    if (request.inputs[variant.sources[place]] == wanted && target_.form(variant.form).merging != noForm) {
      reorder(request, variant);
      return true;
    }
  return false;
}

void Selector::applyMask(Request &request) {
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
    const unsigned place = output - operands.begin();
    if (output->inputSlot == noIndex)
      request.inputs[place] = otherwise;
    else if (!moveToTiedPlace(request, place, otherwise))
      return;
    request.foldable &= ~(1U << place);
  }
  request.form = maskedForm();
  request.inputs[operands.size()] = masking_.mask;
  request.foldable &= (1U << operands.size()) - 1;
  masking_.isApplied = true;
}

/// The form must skip the very lanes that the load does. What the load has in those is then never seen.
bool Selector::tryMaskedLoadFold(Request &request, unsigned operand, Value loaded) const {
  const Form &form = target_.form(request.form);
  if (form.masking == Form::Masking::None ||
      request.inputs[form.operands.count - 1] != function_.operand(loaded, 1) || !isSinkable(loaded))
    return false;
  const Node &load = function_[loaded];
  for (const Fold &fold : form.folds.of(target_.folds)) {
    const Form &folded = target_.form(fold.form);
    if (fold.operand != operand || !folded.skipsDisabledLanes || fold.bytes != load.type.bytes() ||
        fold.alignment > load.alignment() || (folded.features & ~function_.attributes.features) != 0)
      continue;
    foldIn(request, fold, loaded);
    return true;
  }
  return false;
}

/// The input is a Splat, or a constant that would come from the pool.
bool Selector::tryBroadcastFold(Request &request, unsigned operand, Value input) {
  const Type type = function_.typeOf(input);
  for (const Fold &fold : target_.form(request.form).folds.of(target_.folds)) {
    const Form &folded = target_.form(fold.form);
    if (fold.kind != Fold::Kind::Broadcast || fold.operand != operand ||
        fold.bytes * folded.broadcastLanes > type.bytes() ||
        (folded.features & ~function_.attributes.features) != 0)
      continue;
    Value load;
    if (function_[input].op == Op::Splat) {
      load = function_.operand(input, 0);
      if (!hasOneUse(input) || function_[input].block != block_ || fold.bytes != type.element().bytes() ||
          !isSinkableLoad(load))
        continue;
    } else {
      const std::vector<uint8_t> bytes = function_.bytesOf(input);
      if (!std::equal(bytes.begin() + fold.bytes, bytes.end(), bytes.begin()))
        continue;
      load = poolLoad(
          function_.constantFromBytes(Type::integer(8 * fold.bytes), std::span(bytes).first(fold.bytes)));
    }
    foldIn(request, fold, load);
    return true;
  }
  return false;
}

} // namespace pleat

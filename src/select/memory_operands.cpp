#include "select/memory_operands.h"

#include "ir/effects.h"
#include "select/permutations.h"
#include "select/selector.h"
#include "target/instructions.h"

#include <algorithm>
#include <ranges>

namespace pleat {

bool MemoryFolder::isSinkableLoad(Value value) const {
  if (function_[value].op != Op::Load || !isSinkable(value))
    return false;
  // Another instruction may lack the mode for a reference to a symbol, and would need it in a register.
  return function_[function_.operand(value, 0)].op != Op::Reference ||
         target_.legalTypes[target_.typeIndex(pointer_)].loadAddress != noForm;
}

bool MemoryFolder::isSinkable(Value value) const {
  const Node &node = function_[value];
  if (hasSideEffects(node))
    return false;
  if (!node.block)
    return true;
  return uses_.hasOneUse(value) && node.block == cursor_.block && cursor_.epoch != 0 &&
         (uses_[value].epoch == cursor_.epoch || !dependsOnMemory(node));
}

/// Switches to the form that has the load's or the store's memory in place of a register.
void MemoryFolder::foldIn(Request &request, const Fold &fold, Value access) const {
  const Access folded = function_[access].access();
  const bool hasAccess = target_.form(request.form).is(Form::Loads | Form::Stores);
  request.access = hasAccess ? request.access.mergedWith(folded) : folded;
  request.form = fold.form;
  request.inputs[fold.operand] = function_.operands(access).back();
}

bool MemoryFolder::tryFold(Request &request, unsigned operand, Value loaded) {
  if (function_[loaded].op == Op::MaskedLoad)
    return tryMaskedLoadFold(request, operand, loaded);
  if (function_[loaded].op != Op::Load && function_.typeOf(loaded).isVector() &&
      tryBroadcastFold(request, operand, loaded))
    return true;
  if (function_[loaded].op == Op::Splat)
    return false;
  for (const Fold &fold : target_.form(request.form).folds.of(target_.folds)) {
    if (fold.kind != Fold::Kind::Load || fold.operand != operand ||
        (target_.form(fold.form).features & ~function_.attributes.features) != 0)
      continue;
    if (function_[loaded].op != Op::Load) {
      if (fold.bytes > function_.typeOf(loaded).bytes())
        continue;
      loaded = selector_.constants.poolLoad(loaded);
    }
    const Node &load = function_[loaded];
    if (fold.bytes > load.type.bytes() || fold.alignment > load.alignment())
      continue;
    foldIn(request, fold, loaded);
    return true;
  }
  return false;
}

Value MemoryFolder::originOfLowBytes(Value value) const {
  for (;; value = function_.operand(value, 0)) {
    const Node &node = function_[value];
    const bool keepsLowBytes = node.op == Op::Bitcast || node.op == Op::Resize ||
                               node.op == Op::ScalarToVector ||
                               (node.op == Op::Truncate && !node.type.isVector());
    if (!keepsLowBytes || !uses_.hasOneUse(value) || node.block != cursor_.block)
      return value;
  }
}

void MemoryFolder::foldLoad(Request &request) {
  const Form &form = target_.form(request.form);
  const auto operands = form.operands.of(target_.operands);
  for (auto index = static_cast<unsigned>(operands.size()); index-- > 0;) {
    if ((request.foldable >> index & 1) == 0 || operands[index].kind != Operand::Kind::Register)
      continue;
    const Value input = request.inputs[index];
    const Value loaded = originOfLowBytes(input);
    const Node &node = function_[input];
    if (const Op op = function_[loaded].op;
        !isSinkableLoad(loaded) && op != Op::MaskedLoad && op != Op::Splat) {
      Match match;
      const bool isPooled = node.op == Op::Data ||
                            (node.op == Op::Constant && !selector_.constants.findConstantRule(input, match));
      if (!isPooled)
        continue;
      if (const BlockId before = selector_.constants.hoistingTarget();
          before && selector_.constants.hoist(input, before))
        continue;
    }
    if (tryFold(request, index, loaded))
      return;
    const uint8_t slot = operands[index].inputSlot;
    if (slot != form.commutes[0] && slot != form.commutes[1])
      continue;
    unsigned other = 0;
    while (operands[other].inputSlot != (form.commutes[0] ^ form.commutes[1] ^ slot))
      ++other;
    const Value otherInput = request.inputs[other];
    if (tryFold(request, other, loaded)) {
      request.inputs[index] = otherInput;
      return;
    }
  }
}

/// The instruction must have the load's own mask, and must not read the lanes that this disables. Whatever
/// the load would have put in those lanes is then never seen.
bool MemoryFolder::tryMaskedLoadFold(Request &request, unsigned operand, Value loaded) const {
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
bool MemoryFolder::tryBroadcastFold(Request &request, unsigned operand, Value input) {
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
      if (!uses_.hasOneUse(input) || function_[input].block != cursor_.block ||
          fold.bytes != type.element().bytes() || !isSinkableLoad(load))
        continue;
    } else {
      const std::vector<uint8_t> bytes = function_.bytesOf(input);
      if (!std::equal(bytes.begin() + fold.bytes, bytes.end(), bytes.begin()))
        continue;
      load = selector_.constants.poolLoad(
          function_.constantFromBytes(Type::integer(8 * fold.bytes), std::span(bytes).first(fold.bytes)));
    }
    foldIn(request, fold, load);
    return true;
  }
  return false;
}

bool MemoryFolder::foldStore(Value store) {
  const Value stored = function_.operand(store, 0);
  if (!function_.typeOf(stored).isVector())
    return false;
  const Value origin = originOfLowBytes(stored);
  if (function_[origin].op != Op::Permute || !uses_.hasOneUse(origin) ||
      function_[origin].block != cursor_.block)
    return false;
  Request request = requestForPermutation(target_, function_, origin);
  for (const Fold &fold : target_.form(request.form).folds.of(target_.folds)) {
    if (fold.kind != Fold::Kind::Store || fold.bytes != function_.typeOf(stored).bytes() ||
        fold.alignment > function_[store].alignment() ||
        (target_.form(fold.form).features & ~function_.attributes.features) != 0)
      continue;
    request = {.form = request.form, .inputs = request.inputs, .result = store};
    foldIn(request, fold, store);
    selector_.instructions.build(request);
    return true;
  }
  return false;
}

/// A Store of the value that nothing but pure nodes parts from the current one.
Value MemoryFolder::sinkableStoreOf(Value value) const {
  constexpr size_t maxDistance = 4;
  for (const Value node :
       cursor_.earlier.last(std::min(cursor_.earlier.size(), maxDistance)) | std::views::reverse)
    if (const Node &each = function_[node]; !isPure(each) || each.op == Op::Load)
      return each.op == Op::Store && !each.is(Node::Volatile) && function_.operand(node, 0) == value
                 ? node
                 : Value();
  return {};
}

Value MemoryFolder::testByUpdate(Value comparison) {
  const Value tested = function_.operand(comparison, 0);
  if (!hasUpdates_ || !uses_.isCounted(tested) || uses_[tested].count != 2 || !uses_.hasOneUse(comparison) ||
      !isOneOf(function_[tested].op, {Op::Add, Op::Sub, Op::And, Op::Or}) ||
      !isOneOf(function_[comparison].op, {Op::Eq, Op::Ne, Op::SLt, Op::SGe}) ||
      function_[function_.operand(tested, 0)].op != Op::Load ||
      !function_.isConstant(function_.operand(comparison, 1), 0))
    return {};
  const auto *test = std::ranges::find(resultTests, function_[comparison].op);
  const Value store = cursor_.epoch == 0 ? Value() : sinkableStoreOf(tested);
  if (!store)
    return {};
  const Value sunk = function_.nodes.append(function_[store]);
  function_[store] = {.op = Op::Undefined};
  const uint32_t epoch = std::exchange(cursor_.epoch, uses_[store].epoch);
  uses_[tested].count = 1;
  selector_.select(sunk);
  uses_[tested].count = 2;
  cursor_.epoch = epoch;

  // If it is no update, the store has only moved, and the comparison follows it as usual.
  const Value update = cursor_.group.back();
  const uint8_t condition = conditionOnResult(target_, function_, update, test - resultTests.begin(),
                                              function_.typeOf(tested).bits());
  return condition != noIndex && target_.form(function_[update].op).is(Form::Stores)
             ? Value::literal(condition)
             : Value();
}

} // namespace pleat

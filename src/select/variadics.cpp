#include "select/variadics.h"

#include "ir/error.h"
#include "select/selector.h"

#include <algorithm>

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

/// A function without the features for some registers leaves their room in the save area empty.
bool isSaved(const Target &target, const Function &function, const PassingRule &rule) {
  const uint8_t index = rule.saveType.isNone() ? noIndex : target.typeIndex(rule.saveType);
  return index != noIndex && (target.legalTypes[index].features & ~function.attributes.features) == 0;
}

/// Where a rule's registers start in a variadic function's save area.
uint32_t saveOffset(std::span<const PassingRule> rules, size_t rule) {
  uint32_t offset = 0;
  for (const PassingRule &earlier : rules.first(rule))
    offset += earlier.registers.count * earlier.saveType.bytes();
  return offset;
}

} // namespace

void VariadicSelector::start() {
  unnamed_.clear();
  saveArea_ = {};
  if (!function_.signature.isVariadic)
    return;
  const Convention &convention = conventionOf(function_.signature);
  const bool startsList = function_.mayContain(Op::VariadicStart);
  if (!startsList && !function_.attributes.requiresTailCall)
    return;
  const auto rules = convention.parameterRules.of(target_.passingRules);
  for (const PassingRule &rule : rules)
    for (uint32_t position = selector_.parameters.locations().registersUsed[rule.counter];
         isSaved(target_, function_, rule) && position < rule.registers.count; ++position)
      unnamed_.insert(unnamed_.end(), {Value::of(target_.registerLists[rule.registers.first + position]),
                                       function_.create(Op::Result, rule.saveType)});
  if (function_.attributes.requiresTailCall && convention.countRegister != Register::None)
    unnamed_.insert(unnamed_.end(), {Value::of(convention.countRegister), function_.create(Op::Result, i32)});
  if (!startsList)
    return;
  StackObject area{saveOffset(rules, rules.size()), target_.machine().stackAlignment};
  // A va_list that is a single pointer walks from the save area straight on to the arguments on the stack.
  if (target_.vaListFields[convention.vaList.first].kind == VaListField::Kind::NextArgument) {
    area.kind = StackObject::Kind::Incoming;
    area.offset = -static_cast<int64_t>(area.size);
  }
  saveArea_ = function_.stackObjects.append(area);
}

void VariadicSelector::selectEntry() {
  for (size_t index = 1; index < unnamed_.size(); index += 2)
    function_[unnamed_[index]].block = cursor_.block;
  if (!saveArea_)
    return;
  size_t pair = 0;
  const auto rules = conventionOf(function_.signature).parameterRules.of(target_.passingRules);
  for (size_t index = 0; index < rules.size(); ++index) {
    const PassingRule &rule = rules[index];
    if (!isSaved(target_, function_, rule))
      continue;
    for (uint32_t position = selector_.parameters.locations().registersUsed[rule.counter];
         position < rule.registers.count; ++position) {
      const Value saved = unnamed_[2 * pair++ + 1];
      const auto offset = static_cast<int32_t>(saveOffset(rules, index) + position * rule.saveType.bytes());
      selector_.selectNew(Op::Store, Type(), {saved, function_.addressOf(saveArea_, pointer_, offset)},
                          alignmentFlags(offset, target_.machine().stackAlignment));
    }
  }
}

void VariadicSelector::selectStart(Value node) {
  if (!saveArea_)
    throw CompileError("va_start in a function that is not variadic");
  cursor_.epoch = 0;
  const Convention &convention = conventionOf(function_.signature);
  const auto rules = convention.parameterRules.of(target_.passingRules);
  const Value list = function_.operand(node, 0);
  uint64_t offset = 0;
  for (const VaListField &field : convention.vaList.of(target_.vaListFields)) {
    const PassingRule &rule = rules[field.rule];
    const uint32_t used =
        std::min(selector_.parameters.locations().registersUsed[rule.counter], rule.registers.count);
    const auto nextSaved = static_cast<int32_t>(saveOffset(rules, field.rule) + used * rule.saveType.bytes());
    const auto end = static_cast<int32_t>(saveOffset(rules, field.rule + 1));
    Value contents;
    if (field.kind == VaListField::Kind::RegisterOffset)
      contents = function_.constant(i32, nextSaved);
    else if (field.kind == VaListField::Kind::OffsetFromEnd)
      contents = function_.constant(i32, isSaved(target_, function_, rule) ? nextSaved - end : 0);
    else if (field.kind == VaListField::Kind::SavedEnd)
      contents = function_.addressOf(saveArea_, pointer_, end);
    else if (field.kind == VaListField::Kind::SaveArea)
      contents = function_.addressOf(saveArea_, pointer_);
    else if (field.kind == VaListField::Kind::NextArgument && used < rule.registers.count)
      contents = function_.addressOf(saveArea_, pointer_, nextSaved);
    else
      contents = function_.addressOf(selector_.parameters.incomingArea(), pointer_,
                                     static_cast<int32_t>(selector_.parameters.locations().stackBytes));
    const unsigned bytes = function_.typeOf(contents).bytes();
    offset = llvm::alignTo(offset, bytes);
    selector_.selectNew(Op::Store, Type(),
                        {contents, selector_.addresses.blocklessSum(list, static_cast<int64_t>(offset))},
                        std::countr_zero(bytes));
    offset += bytes;
  }
}

} // namespace pleat

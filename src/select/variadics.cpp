// A variadic function's own side: the registers that may hold unnamed arguments, and va_start.
#include "ir/error.h"
#include "select/selector.h"

#include <algorithm>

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

/// They are wanted by va_start, which finds them in a save area, and by a musttail call, which hands them on.
void Selector::receiveUnnamed() {
  const Convention &convention = conventionOf(function_.signature);
  const bool startsList = function_.mayContain(Op::VariadicStart);
  if (!startsList && !function_.attributes.requiresTailCall)
    return;
  const auto rules = convention.parameterRules.of(target_.passingRules);
  for (const PassingRule &rule : rules)
    for (uint32_t position = parameters_.registersUsed[rule.counter];
         isSaved(target_, function_, rule) && position < rule.registers.count; ++position)
      unnamed_.insert(unnamed_.end(), {Value::of(target_.registerLists[rule.registers.first + position]),
                                       function_.create(Op::Result, rule.saveType)});
  if (function_.attributes.requiresTailCall && convention.countRegister != Register::None)
    unnamed_.insert(unnamed_.end(), {Value::of(convention.countRegister), function_.create(Op::Result, i32)});
  if (!startsList)
    return;
  StackObject area{saveOffset(rules, rules.size()), target_.machine().stackAlignment};
  if (target_.vaListFields[convention.vaList.first].kind == VaListField::Kind::NextArgument) {
    area.kind = StackObject::Kind::Incoming;
    area.offset = -static_cast<int64_t>(area.size);
  }
  saveArea_ = function_.stackObjects.append(area);
}

void Selector::saveVariadicRegisters() {
  size_t pair = 0;
  const auto rules = conventionOf(function_.signature).parameterRules.of(target_.passingRules);
  for (size_t index = 0; index < rules.size(); ++index) {
    const PassingRule &rule = rules[index];
    if (!isSaved(target_, function_, rule))
      continue;
    for (uint32_t position = parameters_.registersUsed[rule.counter]; position < rule.registers.count;
         ++position) {
      const Value saved = unnamed_[2 * pair++ + 1];
      const auto offset = static_cast<int32_t>(saveOffset(rules, index) + position * rule.saveType.bytes());
      selectNew(Op::Store, Type(), {saved, function_.addressOf(saveArea_, pointer_, offset)},
                alignmentFlags(offset, target_.machine().stackAlignment));
    }
  }
}

void Selector::selectVariadicStart(Value node) {
  if (!saveArea_)
    throw CompileError("va_start in a function that is not variadic");
  epoch_ = 0;
  const Convention &convention = conventionOf(function_.signature);
  const auto rules = convention.parameterRules.of(target_.passingRules);
  const Value list = function_.operand(node, 0);
  uint64_t offset = 0;
  for (const VaListField &field : convention.vaList.of(target_.vaListFields)) {
    const PassingRule &rule = rules[field.rule];
    const uint32_t used = std::min(parameters_.registersUsed[rule.counter], rule.registers.count);
    const auto nextSaved = static_cast<int32_t>(saveOffset(rules, field.rule) + used * rule.saveType.bytes());
    Value contents;
    if (field.kind == VaListField::Kind::RegisterOffset)
      contents = function_.constant(i32, nextSaved);
    else if (field.kind == VaListField::Kind::SaveArea)
      contents = function_.addressOf(saveArea_, pointer_);
    else if (field.kind == VaListField::Kind::NextArgument && used < rule.registers.count)
      contents = function_.addressOf(saveArea_, pointer_, nextSaved);
    else
      contents = function_.addressOf(incoming_, pointer_, static_cast<int32_t>(parameters_.stackBytes));
    const unsigned bytes = function_.typeOf(contents).bytes();
    offset = llvm::alignTo(offset, bytes);
    selectNew(Op::Store, Type(), {contents, floatingSum(list, static_cast<int64_t>(offset))},
              std::countr_zero(bytes));
    offset += bytes;
  }
}

} // namespace pleat

#include "describe/description.h"

#include "ir/error.h"
#include "target/immediates.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::model {

Range Description::addTexts(llvm::ArrayRef<llvm::StringRef> texts) {
  const size_t first = tables.texts.size();
  for (const llvm::StringRef text : texts)
    tables.texts.push_back(addText(text));
  return rangeFrom(first, tables.texts);
}

uint8_t Description::addImmediate(const ImmediateKind &kind) {
  const auto fields = [](auto &of) {
    return std::tie(of.min, of.max, of.multipleOf, of.bits, of.references, of.origin, of.names.first,
                    of.names.count, of.computed.first, of.computed.count, of.signedLowBits, of.printsField,
                    of.isComplemented);
  };
  for (size_t index = 0; index < tables.immediates.size(); ++index)
    if (fields(tables.immediates[index]) == fields(kind))
      return index;
  if (tables.immediates.size() == noIndex)
    throw CompileError("the description has more than 255 kinds of immediate");
  fields(appendZeroed(tables.immediates)) = fields(kind);
  return tables.immediates.size() - 1;
}

uint8_t Description::addRegisterSet(RegisterSet registers) {
  const size_t index = std::ranges::find(tables.registerSets, registers) - tables.registerSets.begin();
  if (index == noIndex)
    throw CompileError("the description has more than 255 sets of registers");
  if (index == tables.registerSets.size())
    tables.registerSets.push_back(registers);
  return index;
}

const Slot &Description::slotOf(const Form &form, unsigned position) const {
  const Operand &operand = form.operands.of(tables.operands)[position];
  return form.slots.of(tables.slots)[std::min(operand.inputSlot, operand.outputSlot)];
}

bool Description::takesRegistersOf(const Form &wide, const Form &narrow) const {
  for (unsigned position = 0; position < std::min(wide.operands.count, narrow.operands.count); ++position)
    if (tables.operands[wide.operands.first + position].kind == Operand::Kind::Register &&
        tables.operands[narrow.operands.first + position].kind == Operand::Kind::Register &&
        (!registersOf(slotOf(wide, position)).includes(registersOf(slotOf(narrow, position))) ||
         slotOf(wide, position).runPosition != slotOf(narrow, position).runPosition))
      return false;
  return true;
}

FeatureSet Description::withImplied(FeatureSet features) const {
  for (FeatureSet rest = features; rest != 0; rest &= rest - 1)
    features |= tables.features[std::countr_zero(rest)].implied;
  return features;
}

bool Description::arePossible(FeatureSet features) const {
  return (features & ~withAbsences(tables.features, withImplied(features))) == 0;
}

unsigned Description::shortestVectorBits(uint8_t registerClass) const {
  unsigned bits = 0;
  for (const LegalType &legal : tables.legalTypes)
    if (legal.registerClass == registerClass && legal.type.isVector() &&
        (bits == 0 || legal.type.bits() < bits))
      bits = legal.type.bits();
  return bits;
}

uint8_t Description::classOf(Type type) const {
  for (const LegalType &legal : tables.legalTypes)
    if (legal.type == type)
      return legal.registerClass;
  return noIndex;
}

Type Description::carrierIn(uint8_t registerClass, Type type) const {
  for (const LegalType &legal : tables.legalTypes)
    if (legal.type == type && !legal.otherType.isNone() && classOf(legal.otherType) == registerClass)
      return legal.otherType;
  return {};
}

bool Description::keepsExtended(Type type) const {
  return llvm::is_contained(boxedTypes, type) ||
         std::ranges::any_of(tables.legalTypes, [&](const LegalType &legal) {
           return legal.type == type && legal.isSignExtended;
         });
}

std::vector<Type> Description::typesOf(uint8_t registerClass) const {
  std::vector<Type> types;
  for (const LegalType &legal : tables.legalTypes)
    if (legal.registerClass == registerClass)
      types.push_back(legal.type);
  return types;
}

Bounds boundsOf(const ImmediateKind &kind, Type type) {
  const unsigned bits = std::min(type.elementBits(), 64U);
  if (kind.min < 0)
    return {std::max(kind.min, llvm::minIntN(bits)), std::min(kind.max, llvm::maxIntN(bits))};
  return {kind.min, std::min(kind.max, static_cast<int64_t>(llvm::maxUIntN(std::min(bits, 63U))))};
}

std::span<const ComputedNumber> computedNumbersOf(const Description &description, const ImmediateKind &kind,
                                                  Type type) {
  const std::span<const ComputedNumber> all = kind.computed.of(description.tables.computedNumbers);
  const Bounds bounds = boundsOf(kind, type);
  const auto first = std::ranges::lower_bound(all, bounds.min, {}, &ComputedNumber::number);
  return {first, std::ranges::upper_bound(first, all.end(), bounds.max, {}, &ComputedNumber::number)};
}

bool isKnownNumber(const Description &description, llvm::ArrayRef<DraftStep> steps, ExpressionRef argument) {
  if (argument->is(Expression::Kind::Step))
    return isKnownNumber(description, steps, steps[argument->index]);
  return (argument->is(Expression::Kind::Constant) && (!argument->type.isVector() || argument->element())) ||
         (argument->is(PatternNode::Kind::Immediate) &&
          description.tables.immediates[argument->detail].references == 0);
}

bool isKnownNumber(const Description &description, llvm::ArrayRef<DraftStep> steps, const DraftStep &step) {
  return step.type.isInteger() && step.type.element() != i1 && isGeneric(step.op) &&
         (has(step.op, OpInfo::IntegerArithmetic) || resizesInteger(step.op) ||
          (step.op == Op::Bitcast && !step.type.isVector())) &&
         !has(step.op, OpInfo::MayTrap) && llvm::all_of(step.arguments, [&](ExpressionRef argument) {
           return isKnownNumber(description, steps, argument);
         });
}

bool fitsImmediate(const Description &description, ExpressionRef value, const ImmediateKind &kind) {
  const Bounds room = boundsOf(kind, value->type);
  const unsigned bits = std::min(value->type.elementBits(), 64U);
  if (const std::optional<int64_t> element = value->element()) {
    const auto number = static_cast<int64_t>(kind.min < 0 ? *element : *element & llvm::maxUIntN(bits));
    return number >= room.min && number <= room.max &&
           holdsNumber(description.tables.computedNumbers, kind, number);
  }
  if (!value->is(PatternNode::Kind::Immediate))
    return false;
  const ImmediateKind &given = description.tables.immediates[value->detail];
  if (!given.computed.empty())
    return llvm::all_of(computedNumbersOf(description, given, value->type), [&](const ComputedNumber &each) {
      return holdsNumber(description.tables.computedNumbers, kind, each.number);
    });
  if (!kind.computed.empty())
    return false;
  const Bounds needed = boundsOf(given, value->type);
  const bool takesAll = static_cast<uint64_t>(room.max) - room.min == llvm::maxUIntN(bits);
  const bool takesReferences =
      value->type != description.pointer() || (given.references & ~kind.references) == 0;
  return (takesAll || (needed.min >= room.min && needed.max <= room.max)) &&
         given.multipleOf % kind.multipleOf == 0 &&
         (kind.multipleOf == 1 || given.isComplemented == kind.isComplemented) && takesReferences;
}

bool isComputedArgument(const Description &description, llvm::ArrayRef<DraftStep> steps,
                        ExpressionRef argument, const ImmediateKind &kind) {
  return argument->is(Expression::Kind::Step) ||
                 (argument->is(PatternNode::Kind::Immediate) && !fitsImmediate(description, argument, kind))
             ? isKnownNumber(description, steps, argument) && argument->type.elementBits() <= 64
             : false;
}

unsigned simplestCondition(const Description &description, uint64_t conditions) {
  std::pair best{~0U, 0U};
  for (; conditions != 0; conditions &= conditions - 1) {
    std::pair rank{0U, static_cast<unsigned>(std::countr_zero(conditions))};
    walk(description.semantics.conditions[rank.second], [&](ExpressionRef part) {
      rank.first += part->is(Expression::Kind::State) ? 1 : 0;
      return true;
    });
    best = std::min(best, rank);
  }
  return best.second;
}

} // namespace pleat::model

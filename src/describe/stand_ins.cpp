// Finds the forms that can stand in for another: its short forms, and those with another address mode.
//
//   add $d, $a, $b     may be   add.short $d, $b     if $a is $d, or with the inputs exchanged if $b is
//                      may be   move.short $d, $b    if $a is the zero register
//
// It tries each way to give the form's operands to the stand-in, and keeps those that pass the samples.
#include "describe/goals/goals.h"
#include "describe/samples.h"
#include "target/immediates.h"
#include "target/machine.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace pleat::model {
namespace {

/// The stand-in leaves the same results, and accesses the same memory, in every round.
bool standsInOnSamples(const Description &description, unsigned form, unsigned standIn,
                       const OperandMap &map) {
  const FormSemantics &meaning = description.semantics.forms[form],
                      &other = description.semantics.forms[standIn];
  for (unsigned round = 0; round < roundsFor(other) / 3; ++round) {
    Run actual(description, other, round), wanted = actual;
    wanted.operands.clear();
    for (const auto &[operand, to] : llvm::zip(meaning.operands, map)) {
      const Type type = operand.isRegister() ? operand.wholeRegister : operand.type;
      wanted.operands.push_back(!operand.isInput ? Datum::undefined(type)
                                : to == noIndex  ? Datum::splat(type, 0)
                                                 : actual.operands[to]);
    }
    if (!actual.execute(description, other).refinesEffects(wanted.execute(description, meaning)) ||
        !llvm::all_of(actual.machine.loads,
                      [&](const SampledMachine::Access &load) {
                        return llvm::is_contained(wanted.machine.loads, load);
                      }) ||
        actual.machine.stores != wanted.machine.stores)
      return false;
    for (const auto &[operand, to, value] : llvm::zip(meaning.operands, map, wanted.operands))
      if (operand.isOutput && !actual.operands[to].refines(value))
        return false;
    for (const SampledMachine::Access &store : wanted.machine.stores)
      if (const Type type = Type::integer(8 * store.bytes);
          !actual.machine.load(type, store.address).refines(wanted.machine.load(type, store.address)))
        return false;
  }
  return true;
}

/// Whether the passes, which go by these facts, would treat the two forms alike.
bool haveSameFacts(const Description &description, const Form &form, const Form &standIn) {
  const auto writesEarly = [&](const Form &each) {
    return each.hasEarlyTie || std::ranges::count(each.slots.of(description.tables.slots),
                                                  Slot::Role::EarlyOutput, &Slot::role) != 0;
  };
  return ((form.properties ^ standIn.properties) & ~Form::KeepsUpperBits) == 0 &&
         form.reads == standIn.reads && form.writes == standIn.writes &&
         form.outputCount == standIn.outputCount && form.masking == standIn.masking &&
         (form.hasRuns || !standIn.hasRuns) && standIn.alignment <= form.alignment &&
         (writesEarly(form) || !writesEarly(standIn)) &&
         description.arePossible(form.features | standIn.features);
}

class ShortFormFinder {
public:
  ShortFormFinder(Description &description, unsigned form, unsigned shortForm)
      : description_(description), tables_(description.tables), form_(form), shortForm_(shortForm),
        operands_(description.semantics.forms[form].operands),
        shortOperands_(description.semantics.forms[shortForm].operands) {}

  /// Tries every place for the next operand.
  void run() {
    if (map_.size() == operands_.size())
      return judge();
    for (unsigned to = 0; to <= shortOperands_.size(); ++to) {
      const bool isZero = to == shortOperands_.size();
      if (isZero ? !mayBeZero(map_.size()) : !mayGoTo(map_.size(), to))
        continue;
      map_.push_back(isZero ? noIndex : to);
      run();
      map_.pop_back();
    }
  }

private:
  RegisterSet registersOf(unsigned form, unsigned position) const {
    const Slot &slot = description_.slotOf(tables_.forms[form], position);
    RegisterSet fixed;
    if (slot.fixed != Register::None)
      fixed.insert(slot.fixed);
    return fixed.empty() ? description_.registersOf(slot) : fixed;
  }

  bool mayBeZero(unsigned position) const {
    const OperandSemantics &operand = operands_[position];
    const Register zero = tables_.machines[0].zero;
    if (operand.kind == Operand::Kind::Immediate)
      return holdsNumber(tables_.computedNumbers, tables_.immediates[operand.detail], 0);
    return operand.isRegister() && !operand.isOutput && zero != Register::None &&
           registersOf(form_, position).contains(zero);
  }

  /// Two kinds that share only 0 say nothing about their forms.
  bool shareNumbers(const ImmediateKind &one, const ImmediateKind &other) const {
    const auto isShared = [&](int64_t number) {
      return number != 0 && holdsNumber(tables_.computedNumbers, one, number) &&
             holdsNumber(tables_.computedNumbers, other, number);
    };
    const int64_t unit = std::max(one.multipleOf, other.multipleOf);
    return llvm::any_of(std::array{unit, -unit, one.min, one.max, other.min, other.max}, isShared) ||
           llvm::any_of((one.computed.empty() ? other : one).computed.of(tables_.computedNumbers),
                        [&](const ComputedNumber &each) { return isShared(each.number); });
  }

  bool mayGoTo(unsigned position, unsigned to) const {
    const OperandSemantics &operand = operands_[position], &place = shortOperands_[to];
    if (operand.kind != place.kind || (operand.isInput && !place.isInput) ||
        (operand.isOutput && !place.isOutput))
      return false;
    switch (operand.kind) {
    case Operand::Kind::Register:
      return operand.wholeRegister == place.wholeRegister &&
             !(registersOf(form_, position) & registersOf(shortForm_, to)).empty();
    case Operand::Kind::Immediate:
      return operand.type == place.type &&
             shareNumbers(tables_.immediates[operand.detail], tables_.immediates[place.detail]);
    case Operand::Kind::Address: {
      const AddressMode &mode = tables_.addressModes[operand.detail],
                        &other = tables_.addressModes[place.detail];
      return operand.type.bits() == place.type.bits() &&
             (other.scales == 0 ||
              (mode.indexBits == other.indexBits && mode.hasSignedIndex == other.hasSignedIndex));
    }
    case Operand::Kind::Label:
      return tables_.immediates[place.detail].max < tables_.immediates[operand.detail].max;
    case Operand::Kind::Condition: break;
    }
    return true;
  }

  /// Each input and each output of the short form must come from exactly one of the form's.
  bool isOneToOne() const {
    for (const auto &[to, place] : llvm::enumerate(shortOperands_)) {
      unsigned inputs = 0, outputs = 0;
      for (const auto &[operand, goesTo] : llvm::zip(operands_, map_)) {
        inputs += goesTo == to && operand.isInput;
        outputs += goesTo == to && operand.isOutput;
      }
      if (inputs != unsigned{place.isInput} || outputs != unsigned{place.isOutput})
        return false;
    }
    return true;
  }

  void judge() {
    if (!isOneToOne() || !standsInOnSamples(description_, form_, shortForm_, map_) ||
        !admitStandIn(description_, "short form", form_, shortForm_, map_))
      return;
    ShortForm &entry = appendZeroed(tables_.shortForms);
    entry.form = Target::formOp(shortForm_);
    std::ranges::fill(entry.slots, noIndex);
    for (const auto &[operand, to] : llvm::zip(tables_.forms[form_].operands.of(tables_.operands), map_)) {
      if (to == noIndex)
        continue;
      const Operand &place = tables_.forms[shortForm_].operands.of(tables_.operands)[to];
      if (operand.outputSlot != noIndex)
        entry.slots[operand.outputSlot] = place.outputSlot;
      const unsigned inputs = operand.inputSlot == noIndex             ? 0
                              : operand.kind == Operand::Kind::Address ? addressSlotCount
                                                                       : 1;
      for (unsigned part = 0; part < inputs; ++part)
        entry.slots[operand.inputSlot + part] = place.inputSlot + part;
    }
  }

  Description &description_;
  TargetTables &tables_;
  unsigned form_, shortForm_;
  const std::vector<OperandSemantics> &operands_, &shortOperands_;
  OperandMap map_;
};

/// Whether the form is there for something that its semantics do not say, such as marking a branch's target.
bool hasUnspokenJob(const Description &description, unsigned index) {
  const Machine &machine = description.tables.machines[0];
  const Op op = Target::formOp(index);
  return llvm::is_contained(
             {machine.branchMark, machine.untrackedCall, machine.untrackedJump, machine.cleanRegisters},
             op) ||
         (description.semantics.forms[index].statements.empty() && op != machine.nop);
}

/// Of the sets that leave out most of a class, it is the one that the most slots of short forms have.
void findFavouredRegisters(Description &description) {
  TargetTables &tables = description.tables;
  std::vector<unsigned> counts(tables.registerSets.size());
  for (const Form &form : tables.forms)
    for (const Slot &slot : form.slots.of(tables.slots))
      if (form.isShort && slot.registerSet != noIndex)
        ++counts[slot.registerSet];
  for (RegisterClass &holder : tables.registerClasses) {
    unsigned most = 0;
    for (const auto &[set, count] : llvm::zip(tables.registerSets, counts))
      if (const RegisterSet usable = set & holder.allocatable;
          count > most && !usable.empty() && 2 * usable.size() <= holder.members.size()) {
        holder.favoured = usable;
        most = count;
      }
  }
}

} // namespace

void deriveShortForms(Description &description) {
  TargetTables &tables = description.tables;
  std::vector<std::pair<uint32_t, unsigned>> bySize;
  for (const auto &[index, form] : llvm::enumerate(tables.forms))
    if (form.isShort)
      bySize.emplace_back(form.encoding.count, index);
  llvm::sort(bySize);
  for (auto [index, form] : llvm::enumerate(tables.forms)) {
    if (form.isShort || form.isEncodedByHook || form.slots.count > ShortForm::maxSlots ||
        hasUnspokenJob(description, index))
      continue;
    const size_t first = tables.shortForms.size();
    for (const auto &[size, shortForm] : bySize)
      if (size < form.encoding.count && haveSameFacts(description, form, tables.forms[shortForm]))
        ShortFormFinder(description, index, shortForm).run();
    form.shortForms = rangeFrom(first, tables.shortForms);
  }
  findFavouredRegisters(description);
}

void deriveOtherModes(Description &description) {
  TargetTables &tables = description.tables;
  const std::vector<FormSemantics> &meanings = description.semantics.forms;
  std::map<uint8_t, std::vector<unsigned>> byMode;
  for (const auto &[index, meaning] : llvm::enumerate(meanings))
    for (const OperandSemantics &operand : meaning.operands)
      if (operand.kind == Operand::Kind::Address)
        byMode[operand.detail].push_back(index);
  const auto isAlike = [](OperandSemantics operand, const OperandSemantics &other) {
    if (operand.kind == Operand::Kind::Address)
      operand.detail = other.detail;
    return operand == other;
  };
  for (const auto &[mode, forms] : byMode)
    for (const unsigned index : forms) {
      Form &form = tables.forms[index];
      OperandMap same(form.operands.count);
      std::iota(same.begin(), same.end(), 0);
      const size_t first = tables.numbers.size();
      for (const auto &[otherMode, others] : byMode)
        for (const unsigned other : otherMode == mode ? llvm::ArrayRef<unsigned>() : llvm::ArrayRef(others))
          if (std::ranges::equal(meanings[index].operands, meanings[other].operands, isAlike) &&
              haveSameFacts(description, form, tables.forms[other]) &&
              description.takesRegistersOf(tables.forms[other], form) &&
              tables.forms[other].registers <= form.registers &&
              standsInOnSamples(description, index, other, same) &&
              admitStandIn(description, "address mode", index, other, same))
            tables.numbers.push_back(other);
      form.otherModes = rangeFrom(first, tables.numbers);
    }
}

} // namespace pleat::model

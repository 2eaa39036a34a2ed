#include "testing/cases.h"

#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::testing {

using llvm::APInt;
using namespace model;

namespace {

uint64_t placeInMemory(unsigned bytes, unsigned alignment, unsigned round, bool mayOverlapGuard) {
  const uint64_t last = (Harness::dataEnd - bytes) / alignment * alignment;
  if (mayOverlapGuard && CaseMaker::overlapsGuard(round))
    return last + alignment;
  return round % 4 == 0 ? last
         : round % 4 == 1
             ? Harness::data
             : Harness::data + uint64_t{alignment} * (round % 4 == 2 ? 1 : 0) + (alignment <= 8 ? 56 : 0);
}

/// The operands from which the form computes the addresses that it accesses.
llvm::SmallVector<unsigned, 2> addressingOperands(const FormSemantics &meaning) {
  llvm::SmallVector<unsigned, 2> positions;
  const auto note = [&](ExpressionRef address) {
    walk(address, [&](ExpressionRef part) {
      if (part->is(Expression::Kind::Operand) && !llvm::is_contained(positions, part->index))
        positions.push_back(part->index);
      return true;
    });
  };
  for (const Statement &statement : meaning.statements) {
    note(statement.address);
    walk(statement.value, [&](ExpressionRef part) {
      if (part->has(OpInfo::ReadsMemory))
        llvm::for_each(llvm::drop_begin(part->operands, part->is(Op::Load) ? 0 : 2), note);
      return true;
    });
  }
  return positions;
}

} // namespace

APInt SnapshotView::read(const Snapshot &bytes, uint64_t cell, unsigned bits, unsigned firstBit) const {
  const unsigned count = (firstBit + bits + 7) / 8;
  APInt whole(8 * count, 0);
  llvm::LoadIntFromMemory(whole, &bytes[harness_.positionOf(cell, count).value()], count);
  return whole.extractBits(bits, firstBit);
}

void SnapshotView::write(Snapshot &bytes, uint64_t cell, const APInt &bits, unsigned firstBit) const {
  const unsigned count = (firstBit + bits.getBitWidth() + 7) / 8;
  APInt whole = read(bytes, cell, 8 * count);
  whole.insertBits(bits, firstBit);
  llvm::StoreIntToMemory(whole, &bytes[*harness_.positionOf(cell, count)], count);
}

Datum SnapshotView::read(const Prediction &prediction, uint64_t cell, Type type, unsigned firstBit) const {
  Datum value(type, read(prediction.after, cell, type.bits(), firstBit));
  value.unspecified = read(prediction.unspecified, cell, type.bits(), firstBit);
  return value;
}

std::pair<uint64_t, unsigned> SnapshotView::cellOfState(unsigned state) const {
  for (auto [index, word] : llvm::enumerate(bed_.words))
    for (const auto &[held, bit] : word.fields)
      if (held == state)
        return {harness_.cellOfWord(index), bit};
  return {0, 0};
}

struct CaseMaker::Draft {
  const Form &form;
  const FormSemantics &meaning;
  unsigned round;
  Run run; ///< Its operands are the values wanted; for memory, the value there.
  Random random;
  RegisterSet taken = {};
  Case made = {};
};

Register CaseMaker::takeRegister(Draft &draft, const Slot &slot) const {
  // The later registers of a run must be free too.
  const auto isFree = [&](Register reg) {
    const Slot *member = &slot, *const end = description_.tables.slots.data() + draft.form.slots.end();
    do {
      if (!harness_.offers(reg) || draft.taken.contains(reg) || !target_.takes(*member, reg))
        return false;
      reg = target_.info(reg).next;
    } while (slot.runPosition != 0 && ++member != end && member->runPosition > 1);
    return true;
  };
  llvm::SmallVector<Register, 32> free;
  for (const Register reg :
       target_.registerClasses[slot.registerClass].allocationOrder.of(target_.registerLists))
    if (isFree(reg))
      free.push_back(reg);
  if (free.empty()) // It is the only reserved register that the harness sets.
    return target_.machine().stackPointer;
  const Register reg = free[draft.random.below(free.size())];
  draft.taken.insert(reg);
  return reg;
}

CaseMaker::Draft CaseMaker::start(unsigned form, unsigned round) const {
  const FormSemantics &meaning = description_.semantics.forms[form];
  Draft draft{target_.forms[form], meaning, round, Run(description_, meaning, round),
              Random(round << 16 | form)};
  draft.made.before = harness_.background();
  Instance &instance = draft.made.instance;
  instance.form = Target::formOp(form);
  for (const OperandSemantics &operand : meaning.operands)
    if (operand.fixed != Register::None)
      draft.taken.insert(operand.fixed);
  Random garbage(round);
  for (auto [operand, value] : llvm::zip(meaning.operands, draft.run.operands)) {
    instance.choices.push_back(0);
    if (operand.runPosition > 1) {
      const Register reg = target_.registers[instance.choices.end()[-2]].next;
      draft.taken.insert(reg);
      instance.choices.back() = static_cast<int64_t>(reg);
    } else if (operand.isRegister()) {
      instance.choices.back() = static_cast<int64_t>(
          operand.fixed != Register::None
              ? operand.fixed
              : takeRegister(draft, description_.slotOf(draft.form, instance.choices.size() - 1)));
    } else if (operand.kind == Operand::Kind::Address && !operand.type.isNone()) {
      value = draft.run.machine.load(operand.type, value.bits.getZExtValue());
    }
    if (!operand.isInput)
      value = garbage.bits(operand.wholeRegister);
  }
  const auto encodingAt = [&](unsigned position) {
    return target_.registers[instance.choices[position]].encoding;
  };
  if (draft.form.registers == Form::Registers::Ascending && encodingAt(0) > encodingAt(1))
    std::swap(instance.choices[0], instance.choices[1]);
  setState(draft);
  aimAccesses(draft);
  aimControl(draft);
  setOperands(draft);
  return draft;
}

/// Chooses the initial states. One with a usual value keeps that, unless the form uses the state or takes its
/// rounding mode from it. Exception flags are treated in the same way.
void CaseMaker::setState(Draft &draft) const {
  const Semantics &semantics = description_.semantics;
  StateSet reads = draft.form.reads;
  if (draft.meaning.usesFloats && draft.meaning.floatUnit != noIndex)
    reads |= StateSet{1} << semantics.floatUnits[draft.meaning.floatUnit].control;
  for (auto [index, word] : llvm::enumerate(bed_.words)) {
    const uint64_t cell = harness_.cellOfWord(index);
    const APInt other(64, word.values[(draft.round + draft.round / 4) % word.values.size()]);
    write(draft.made.before, cell, APInt(64, word.values[0]));
    for (const auto &[state, bit] : word.fields) {
      const StateSemantics &info = semantics.states[state];
      if (!info.usual && (semantics.floatStates >> state & 1) == 0)
        write(draft.made.before, cell, draft.run.machine.state(state).bits, bit);
      else if ((reads >> state & 1) != 0)
        write(draft.made.before, cell, other.extractBits(info.type.bits(), bit), bit);
      else if (const auto inputs = draft.meaning.arguments();
               (draft.form.writes >> state & 1) != 0 && inputs.size() == 1)
        draft.run.operands[inputs[0]].bits = other.zextOrTrunc(draft.run.operands[inputs[0]].type.bits());
    }
  }
}

/// Keeps the form's accesses inside the data. One of the registers that make up an address points there,
/// unless an address operand does, and the others hold small numbers.
void CaseMaker::aimAccesses(Draft &draft) const {
  const auto positions = addressingOperands(draft.meaning);
  const auto isScalar = [&](unsigned position) {
    return draft.meaning.operands[position].isRegister() && !draft.meaning.operands[position].type.isVector();
  };
  bool hasBase = draft.form.addressSlot != noIndex;
  for (const bool wantsScalars : {true, false})
    for (const unsigned position : positions) {
      const OperandSemantics &operand = draft.meaning.operands[position];
      if (!operand.isRegister() || isScalar(position) != wantsScalars)
        continue;
      const unsigned width = operand.type.elementBits();
      const uint64_t start = std::exchange(hasBase, true) ? 0 : Harness::data + Harness::windowBytes / 2;
      APInt &bits = draft.run.operands[position].bits;
      for (unsigned bit = 0; bit < operand.type.bits(); bit += width)
        bits.insertBits(start + bits.extractBitsAsZExtValue(3, bit) * (start != 0 ? 8 : 1), bit,
                        std::min(width, 64U));
      if (operand.needsExtension)
        bits = bits.trunc(width).sext(bits.getBitWidth());
    }
}

void CaseMaker::aimControl(Draft &draft) const {
  const Machine &machine = target_.machine();
  const APInt destination(machine.pointer.bits(), harness_.destination);
  const uint64_t top = harness_.stack + Harness::stackBytes / 2;
  write(draft.made.before, harness_.cellOf(machine.stackPointer), APInt(machine.pointer.bits(), top));
  for (const Statement &statement : draft.meaning.statements) {
    if (statement.kind == Statement::Kind::Return) {
      write(draft.made.before,
            machine.linkRegister != Register::None ? harness_.cellOf(machine.linkRegister) : top,
            destination);
    } else if (statement.kind == Statement::Kind::Jump || statement.kind == Statement::Kind::Call) {
      const ExpressionRef operand =
          statement.value->is(Op::Load) ? statement.value->operands[0] : statement.value;
      if (operand->is(Expression::Kind::Operand))
        draft.run.operands[operand->index].bits.insertBits(destination, 0);
    }
  }
}

/// Outputs come first, since one may share a fixed register with an input.
void CaseMaker::setOperands(Draft &draft) const {
  for (const bool wantsInputs : {false, true})
    for (auto [operand, value, choice] :
         llvm::zip(draft.meaning.operands, draft.run.operands, draft.made.instance.choices)) {
      if (operand.isRegister() && operand.isInput == wantsInputs)
        write(draft.made.before, harness_.cellOf(static_cast<Register>(choice)), value.bits);
      else if (operand.kind == Operand::Kind::Condition)
        choice = value.bits.getSExtValue();
      else if (operand.kind == Operand::Kind::Immediate)
        choice = target_.immediates[operand.detail].min < 0
                     ? value.lane(0).getSExtValue()
                     : static_cast<int64_t>(value.lane(0).getZExtValue());
    }
}

void CaseMaker::setAddress(Draft &draft, unsigned form, unsigned position, uint64_t address) const {
  const OperandSemantics &operand = description_.semantics.forms[form].operands[position];
  const AddressMode &mode = target_.addressModes[operand.detail];
  const Type pointer = description_.pointer();
  Instance &instance = draft.made.instance;
  const int64_t unit = std::max<int64_t>(
      mode.multipleOf, draft.random.below(2) == 0 ? 1 : std::bit_ceil(operand.type.bytes()));
  const int64_t displacement = (static_cast<int64_t>(draft.random.below(400)) - 200) * unit;
  if (draft.round % 3 != 0 && displacement >= mode.min && displacement <= mode.max)
    instance.displacement = static_cast<int32_t>(displacement);
  APInt base = APInt(64, address - instance.displacement).trunc(pointer.bits());
  const Slot *const slots = &description_.slotOf(target_.forms[form], position);
  instance.base = takeRegister(draft, slots[baseSlot]);
  unsigned scale = draft.random.below(8);
  while (mode.needsIndex && (mode.scales >> scale & 1) == 0)
    scale = (scale + 1) % 32;
  if ((mode.scales >> scale & 1) != 0) {
    instance.scaleLog2 = scale;
    instance.index = takeRegister(draft, slots[indexSlot]);
    base -=
        mode.indexIn(read(draft.made.before, harness_.cellOf(instance.index), pointer.bits()).getZExtValue())
        << scale;
  }
  write(draft.made.before, harness_.cellOf(instance.base), base);
  draft.made.address = address;
}

Case CaseMaker::forForm(unsigned form, unsigned round) const {
  Draft draft = start(form, round);
  const bool isIndexed = llvm::any_of(addressingOperands(draft.meaning), [&](unsigned position) {
    return draft.meaning.operands[position].isRegister();
  });
  for (auto [position, operand, value] : llvm::enumerate(draft.meaning.operands, draft.run.operands)) {
    if (operand.kind != Operand::Kind::Address)
      continue;
    const uint64_t address = isIndexed ? Harness::data + Harness::windowBytes / 4
                             : !operand.type.isNone()
                                 ? placeInMemory(operand.type.bytes(), draft.form.alignment, round, true)
                                 : value.bits.getZExtValue();
    setAddress(draft, form, position, address);
    if (!operand.type.isNone() && harness_.positionOf(address, operand.type.bytes()))
      write(draft.made.before, address, value.bits);
  }
  return std::move(draft.made);
}

std::pair<Case, Case> CaseMaker::forRow(const FoldRow &row, unsigned round) const {
  Draft draft = start(row.registerForm, round);
  const Instance plain = draft.made.instance;
  const uint64_t address = placeInMemory(row.bytes, row.alignment, round, row.unfolds);
  setAddress(draft, row.memoryForm, row.operand, address);
  if (harness_.positionOf(address, row.bytes) && row.kind != Fold::Kind::Store)
    write(draft.made.before, address, draft.run.operands[row.operand].bits.zextOrTrunc(8 * row.bytes));
  if (row.kind == Fold::Kind::Broadcast) {
    const APInt &bits = draft.run.operands[row.operand].bits;
    write(draft.made.before, harness_.cellOf(static_cast<Register>(plain.choices[row.operand])),
          APInt::getSplat(bits.getBitWidth(), bits.trunc(8 * row.bytes)));
  }
  draft.made.instance.form = Target::formOp(row.memoryForm);
  return {{plain, 0, draft.made.before}, draft.made};
}

} // namespace pleat::testing

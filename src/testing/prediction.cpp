// Runs a form's semantics on a snapshot, and so says what the harness should leave there.
#include "testing/cases.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::testing {

using llvm::APInt;
using namespace model;

namespace {

/// Whether the semantics compute on floats in lanes that they then drop, where a processor raises nothing.
bool dropsFloatLanes(const FormSemantics &meaning) {
  const auto isRegister = [&](ExpressionRef part) {
    return part->is(Expression::Kind::Operand) && meaning.operands[part->index].isRegister();
  };
  return llvm::any_of(meaning.statements, [&](const Statement &statement) {
    return (statement.guard && usesFloatEnvironment(statement.value)) ||
           contains(statement.value, [&](ExpressionRef part) {
             const bool isMasked = part->is(Op::Select) && !usesFloatEnvironment(part->operands[0]) &&
                                   contains(part->operands[0], isRegister);
             return (isMasked || part->is(Op::Shuffle)) && usesFloatEnvironment(part);
           });
  });
}

class Predictor final : public MachineState, SnapshotView {
public:
  Predictor(const Description &description, const FormSemantics &meaning, const Harness &harness,
            const TestBed &bed, const Case &tested)
      : SnapshotView(harness, bed), description_(description), machine_(description.tables.machines[0]),
        meaning_(meaning), case_(tested), result_{tested.before, Snapshot(tested.before.size())} {}

  Prediction run() && {
    // The rest of a state's word is whatever the processor keeps there.
    for (auto [index, word] : llvm::enumerate(bed_.words)) {
      forget(harness_.cellOfWord(index) - 8, 0, 128);
      for (const auto &[state, bit] : word.fields)
        write(result_.unspecified, harness_.cellOfWord(index),
              APInt(description_.semantics.states[state].type.bits(), 0), bit);
    }
    llvm::SmallVector<Datum, 4> operands;
    for (auto [operand, choice] : llvm::zip(meaning_.operands, case_.instance.choices))
      operands.push_back(valueOf(operand, choice));
    const Form &form = description_.tables.forms[formIndex(case_.instance.form)];
    keepsOpaqueLanesApart = form.masking != Form::Masking::None;
    underflowsLikeUnit = true;
    const Outcome outcome = execute(description_.semantics, meaning_, operands, *this);
    settleNaNs(description_.semantics, meaning_, operands);
    if (outcome.kind == Outcome::Kind::Traps)
      (meaning_.find(Statement::Kind::Trap) ? result_.traps : result_.isOpen) = true;
    result_.traps |= form.is(Form::Loads | Form::Stores) && case_.address % form.alignment != 0;
    for (auto [operand, choice, value] : llvm::zip(meaning_.operands, case_.instance.choices, operands))
      if (operand.isRegister())
        finishRegister(operand, static_cast<Register>(choice), value);
    followControl(outcome);
    forgetUndescribedFlags();
    if (case_.instance.form == machine_.cleanRegisters)
      forgetUpperParts();
    return std::move(result_);
  }

private:
  Datum valueOf(const OperandSemantics &operand, int64_t choice) const {
    switch (operand.kind) {
    case Operand::Kind::Register:
      return read(result_, harness_.cellOf(static_cast<Register>(choice)), operand.wholeRegister);
    case Operand::Kind::Immediate: return Datum::splat(operand.type, choice);
    case Operand::Kind::Condition: return Datum::splat(i32, choice);
    case Operand::Kind::Address: return Datum::splat(machine_.pointer, static_cast<int64_t>(case_.address));
    default: return Datum::splat(machine_.pointer, static_cast<int64_t>(harness_.destination));
    }
  }

  void set(uint64_t cell, const Datum &value, unsigned firstBit = 0) {
    write(result_.after, cell, value.bits, firstBit);
    write(result_.unspecified, cell, value.unspecified, firstBit);
  }

  void forget(uint64_t cell, unsigned firstBit, unsigned endBit) {
    if (firstBit < endBit)
      write(result_.unspecified, cell, APInt::getAllOnes(endBit - firstBit), firstBit);
  }

  void finishRegister(const OperandSemantics &operand, Register reg, const Datum &value) {
    const unsigned bits = 8 * harness_.bytesOf(reg);
    if (description_.tables.registerClasses[operand.registerClass].isStack)
      set(harness_.sentinelCell + Harness::sentinelRoom / 2,
          read(result_, harness_.sentinelCell, Type::integer(bits)));
    if (!operand.isOutput)
      return;
    set(harness_.cellOf(reg), value);
    forget(harness_.cellOf(reg), value.type.bits(), bits);
  }

  void raise(const FloatUnit &unit, uint8_t flags) override {
    Datum status = state(unit.status);
    (dropsFloatLanes(meaning_) ? status.unspecified : status.bits) |= unit.statusBitsFor(flags);
    if ((flags & FloatEnvironment::Unknown) != 0)
      status.unspecified.setAllBits();
    setState(unit.status, status);
  }

  /// A status register has more bits than the five exception flags, and an opaque function may raise any
  /// flag.
  void forgetUndescribedFlags() {
    for (const FloatUnit &unit : description_.semantics.floatUnits) {
      Datum status = state(unit.status);
      status.unspecified |=
          meaning_.find(Statement::Kind::Effect) ? ~uint64_t{0} : ~unit.statusBitsFor(UINT8_MAX);
      setState(unit.status, status);
    }
  }

  void forgetUpperParts() {
    for (size_t index = 0; index < description_.tables.registers.size(); ++index)
      if (const auto reg = static_cast<Register>(index); harness_.cellOf(reg) != 0)
        forget(harness_.cellOf(reg), 8 * machine_.cleanBytes, 8 * harness_.bytesOf(reg));
  }

  void followControl(const Outcome &outcome) {
    if (outcome.kind == Outcome::Kind::Continues || outcome.kind == Outcome::Kind::Traps)
      return;
    const Type pointer = machine_.pointer;
    const auto number = [&](uint64_t value) { return Datum::splat(pointer, static_cast<int64_t>(value)); };
    set(harness_.takenCell, number(Harness::origin));
    if (outcome.kind == Outcome::Kind::Jumps)
      return;
    const bool calls = outcome.kind == Outcome::Kind::Calls;
    if (machine_.linkRegister != Register::None) {
      if (calls)
        setReservedRegister(machine_.linkRegister, number(case_.returnAddress));
      return;
    }
    const uint64_t top = reservedRegister(machine_.stackPointer, pointer).bits.getZExtValue();
    setReservedRegister(machine_.stackPointer, number(calls ? top - pointer.bytes() : top + pointer.bytes()));
    if (calls)
      store(number(case_.returnAddress), top - pointer.bytes());
  }

  Datum state(unsigned index) override {
    const auto [cell, bit] = cellOfState(index);
    const StateSemantics &info = description_.semantics.states[index];
    if (cell != 0)
      return read(result_, cell, info.type, bit);
    return info.usual ? Datum::splat(info.type, *info.usual) : Datum::undefined(info.type);
  }

  void setState(unsigned index, const Datum &value) override {
    if (const auto [cell, bit] = cellOfState(index); cell != 0)
      set(cell, value, bit);
  }

  Datum reservedRegister(Register reg, Type type) override {
    if (reg == machine_.zero)
      return Datum::splat(type, 0);
    return harness_.cellOf(reg) != 0 ? read(result_, harness_.cellOf(reg), type) : Datum::undefined(type);
  }

  void setReservedRegister(Register reg, const Datum &value) override {
    if (harness_.cellOf(reg) != 0)
      set(harness_.cellOf(reg), value);
  }

  bool reaches(uint64_t address, unsigned bytes) {
    if (harness_.positionOf(address, bytes))
      return true;
    const bool isGuarded =
        Harness::data - 1 - address < Harness::page || address + bytes - 1 - Harness::dataEnd < Harness::page;
    // Processors differ in whether they load what no enabled lane needs.
    const Form &form = description_.tables.forms[formIndex(case_.instance.form)];
    const bool maySkip =
        form.masking != Form::Masking::None && form.is(Form::Loads) && !form.skipsDisabledLanes;
    (isGuarded && !maySkip ? result_.traps : result_.isOpen) = true;
    return false;
  }

  Datum load(Type type, uint64_t address) override {
    return reaches(address, type.bytes()) ? read(result_, address, type) : Datum::splat(type, 1);
  }

  void store(const Datum &value, uint64_t address) override {
    if (reaches(address, value.type.bytes()))
      set(address, value);
  }

  const Description &description_;
  const Machine &machine_;
  const FormSemantics &meaning_;
  const Case &case_;
  Prediction result_;
};

} // namespace

Prediction predict(const Description &description, const FormSemantics &meaning, const Harness &harness,
                   const TestBed &bed, const Case &tested) {
  return Predictor(description, meaning, harness, bed, tested).run();
}

} // namespace pleat::testing

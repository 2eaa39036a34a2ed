// Derives the facts that passes ask about a single form: which inputs commute, which bits of the result are
// zero, what the flags say about the result, and which branch is its inverse or reaches further.
#include "describe/goals/goals.h"
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;

/// The statement that sets the form's first output. Null if there is none, or if it is conditional.
const Statement *firstOutput(const FormSemantics &form) {
  const Statement *found = nullptr;
  for (const Statement &statement : form.statements)
    if (statement.kind == Statement::Kind::SetOperand && (!found || statement.index <= found->index))
      found = &statement;
  return found && !found->guard ? found : nullptr;
}

/// A number n such that the value is zero in bit n and all higher bits.
unsigned activeBits(const Description &description, const FormSemantics &form, ExpressionRef expression) {
  const auto of = [&](unsigned position) {
    return activeBits(description, form, expression->operands[position]);
  };
  const unsigned width = expression->type.bits();
  if (expression->is(Kind::Constant))
    return expression->bits.getActiveBits();
  if (expression->is(Kind::Operand) && form.operands[expression->index].kind == Operand::Kind::Immediate) {
    const ImmediateKind &kind = description.tables.immediates[form.operands[expression->index].detail];
    if (kind.min >= 0 && !expression->type.isVector())
      return std::min<unsigned>(width, std::bit_width(static_cast<uint64_t>(kind.max)));
  }
  if (!expression->is(Kind::Operation) || !expression->type.isScalarInteger())
    return width;
  switch (expression->op) {
  case Op::ZeroExtend:
  case Op::LShr: return of(0);
  case Op::Truncate: return std::min(width, of(0));
  case Op::And: return std::min(of(0), of(1));
  case Op::Or:
  case Op::Xor: return std::max(of(0), of(1));
  case Op::Select: return std::max(of(1), of(2));
  case Op::PopCount:
  case Op::LeadingZeros:
  case Op::TrailingZeros: return std::bit_width(width);
  default: return width;
  }
}

/// Recognizes the simple shapes that the peephole pass and the selector look for in the first output: a zero
/// extension, a zero, a sum, an increment.
void describeFirstOutput(const Description &description, const FormSemantics &meaning, Form &form) {
  const Statement *statement = firstOutput(meaning);
  if (!statement)
    return;
  const OperandSemantics &output = meaning.operands[statement->index];
  const ExpressionRef value = statement->value;
  const unsigned width = output.type.bits();
  unsigned active = activeBits(description, meaning, value);
  if (active < width && !admitZeroBits(description, description.indexOf(form), statement->index, active))
    active = width;
  const bool setsWhole = width == output.wholeRegister.bits() || output.upper == UpperBits::Zero ||
                         (output.upper == UpperBits::Sign && active < width);
  form.outputBits = output.wholeRegister.bits();
  if (setsWhole && active < output.wholeRegister.bits())
    form.zeroFrom = std::max(active, 1U);
  const auto isInput = [](ExpressionRef expression) {
    return (expression->is(Op::SignExtend) ? expression->operands[0] : expression)->is(Kind::Operand);
  };
  if ((value->is(Op::Add) || value->is(Op::Mul)) && value->type.isScalarInteger() && form.writes != 0 &&
      form.reads == 0 && (form.properties & ~Form::KeepsUpperBits) == 0 && meaning.arguments().size() == 2 &&
      value->operands[0]->is(Kind::Operand) && isInput(value->operands[1]) &&
      value->operands[0] != value->operands[1] &&
      (value->operands[1]->is(Kind::Operand) ||
       meaning.operands[value->operands[1]->operands[0]->index].kind == Operand::Kind::Immediate))
    form.arithmetic = value->op;
  if (form.outputCount != 1 || (form.properties & ~Form::KeepsUpperBits) != 0)
    return;

  const auto isOperand = [&](ExpressionRef expression, Operand::Kind kind) {
    return expression->is(Kind::Operand) && meaning.operands[expression->index].kind == kind;
  };
  const size_t inputs = meaning.arguments().size();
  ExpressionRef extended = value->is(Op::ZeroExtend) && !value->type.isVector() ? value->operands[0] : value;
  unsigned kept = extended->type.bits();
  if (extended->is(Op::And) && extended->operands[1]->is(Kind::Constant) &&
      extended->operands[1]->bits.isMask() && value == extended)
    kept = extended->operands[1]->bits.getActiveBits();
  if (extended->type.isScalarInteger() && (extended->is(Op::Truncate) || kept < extended->type.bits()))
    extended = extended->operands[0];
  if (form.zeroFrom != 0 && form.writes == 0 && inputs == 1 && isOperand(extended, Operand::Kind::Register) &&
      meaning.operands[extended->index].registerClass == output.registerClass)
    form.zeroExtends = kept;
  form.zeroes = inputs == 0 && setsWhole && active == 0;
  if (value->is(Op::Add) && value->type.isScalarInteger() && inputs == 1 &&
      isOperand(value->operands[0], Operand::Kind::Register) && value->operands[1]->is(Kind::Constant) &&
      value->operands[1]->bits.abs().isOne())
    form.addsOne = static_cast<int8_t>(value->operands[1]->bits.getSExtValue());
  if (value->is(Op::Add) && value->type.isScalarInteger() && inputs == 2) {
    ExpressionRef addend = value->operands[1];
    if (addend->is(Op::SignExtend) && isOperand(addend->operands[0], Operand::Kind::Immediate) &&
        description.tables.immediates[meaning.operands[addend->operands[0]->index].detail].min < 0)
      addend = addend->operands[0];
    form.adds = isOperand(value->operands[0], Operand::Kind::Register) && addend != value->operands[0] &&
                (isOperand(addend, Operand::Kind::Register) || isOperand(addend, Operand::Kind::Immediate));
  }
}

/// Finds the conditions that, after the form has run, equal a comparison of its result with zero. A condition
/// counts only if the samples have made the comparison both true and false.
void findResultConditions(const Description &description, const FormSemantics &meaning, Form &form) {
  const Statement *statement = firstOutput(meaning);
  if (!statement || form.writes == 0 || form.outputCount != 1 ||
      (form.properties & ~Form::KeepsUpperBits) != 0 ||
      !meaning.operands[statement->index].type.isScalarInteger())
    return;
  struct Test {
    uint64_t conditions;
    bool isSeen[2] = {};
  };
  llvm::SmallVector<Test, 6> tests(form.resultConditions.size(),
                                   {llvm::maskTrailingOnes<uint64_t>(description.tables.conditions.size())});
  bool wasNegative = false;
  for (unsigned round = 0; round < sampleRounds; ++round) {
    Run run(description, meaning, round);
    if (llvm::any_of(llvm::zip(meaning.operands, run.operands), [](const auto &pair) {
          return std::get<0>(pair).kind == Operand::Kind::Immediate && std::get<1>(pair).bits.isZero();
        }))
      continue;
    // Otherwise a sum with a shifted operand is hardly ever zero.
    for (auto [operand, value] : llvm::zip(meaning.operands, run.operands))
      if (operand.isRegister() && round % 16 == 1)
        value.bits.clearAllBits();
    run.execute(description, meaning);
    const Datum result =
        run.operands[statement->index].reinterpreted(meaning.operands[statement->index].type);
    if (!result.isExact())
      return;
    const bool isZero = result.bits.isZero(), isNegative = result.bits.isNegative();
    wasNegative |= isNegative;
    const bool truths[resultTests.size()] = {
        isZero, !isZero, isNegative, !isNegative, !isZero && !isNegative, isZero || isNegative};
    for (auto [test, truth] : llvm::zip(tests, truths)) {
      test.isSeen[truth] = true;
      for (uint64_t rest = test.conditions; rest != 0; rest &= rest - 1)
        if (const Datum found = testCondition(description.semantics, std::countr_zero(rest), run.machine);
            !found.isExact() || found.bits.isZero() == truth)
          test.conditions &= ~(rest & -rest);
    }
  }
  // If no sample was negative, they cannot tell "positive" from "not zero".
  const bool showsSigns =
      wasNegative || activeBits(description, meaning, statement->value) < statement->value->type.bits();
  for (auto [test, op, condition] : llvm::zip(tests, resultTests, form.resultConditions)) {
    if (isSignedComparison(op) && !showsSigns)
      continue;
    while (condition == noIndex && test.conditions != 0 && test.isSeen[0] && test.isSeen[1]) {
      const unsigned simplest = simplestCondition(description, test.conditions);
      if (admitResultCondition(description, description.indexOf(form), statement->index, op, simplest))
        condition = simplest;
      test.conditions &= ~(uint64_t{1} << simplest);
    }
  }
}

/// Sets Form::comparison. It links a form that writes a result and state, like a subtraction, to a form that
/// writes only the same state, like a comparison.
void findComparisons(Description &description) {
  const std::vector<FormSemantics> &meanings = description.semantics.forms;
  const auto setsState = [](const Statement &statement) {
    return statement.kind == Statement::Kind::SetState;
  };
  const auto isAlike = [](const OperandSemantics &a, const OperandSemantics &b) {
    return a.kind == b.kind && a.type == b.type && a.detail == b.detail && a.isInput && b.isInput;
  };
  for (unsigned index = 0; index < description.formCount(); ++index) {
    const Form &comparison = description.tables.forms[index];
    if (comparison.writes == 0 || comparison.outputCount != 0 || comparison.reads != 0 ||
        comparison.properties != 0)
      continue;
    for (auto [form, meaning] : llvm::zip(description.tables.forms, meanings))
      if (form.outputCount == 1 && form.writes == comparison.writes &&
          description.takesRegistersOf(comparison, form) &&
          std::ranges::equal(meaning.operands, meanings[index].operands, isAlike) &&
          llvm::equal(llvm::make_filter_range(meaning.statements, setsState), meanings[index].statements))
        form.comparison = Target::formOp(index);
  }
}

bool commutes(const Description &description, const FormSemantics &form, unsigned first, unsigned second) {
  const auto isSpecified = [](const Datum &value) { return !value.unspecified.isAllOnes(); };
  bool isShown = form.find(Statement::Kind::Jump) || form.find(Statement::Kind::Effect) ||
                 form.find(Statement::Kind::Trap);
  for (unsigned round = 0; round < roundsFor(form); ++round) {
    Run straight(description, form, round);
    // The magnitude of a difference commutes only when rounding is symmetric.
    if (form.usesFloats && form.floatUnit != noIndex) {
      const FloatUnit &unit = description.semantics.floatUnits[form.floatUnit];
      const StateSemantics &control = description.semantics.states[unit.control];
      const auto rounding = static_cast<llvm::RoundingMode>(round % roundingModeCount);
      straight.machine.setState(
          unit.control,
          Datum::splat(control.type, static_cast<int64_t>(unit.withRounding(*control.usual, rounding))));
    }
    Run crossed = straight;
    std::swap(crossed.operands[first], crossed.operands[second]);
    if (!crossed.execute(description, form).refinesEffects(straight.execute(description, form)))
      return false;
    // Compare only the operand's own type. Trial ensures that no rule relies on the bits above it.
    for (auto [operand, actual, wanted] : llvm::zip(form.operands, crossed.operands, straight.operands))
      if (operand.isOutput && !actual.reinterpreted(operand.type).refines(wanted.reinterpreted(operand.type)))
        return false;
    // Samples on which it gives nothing are no evidence.
    for (auto [operand, wanted] : llvm::zip(form.operands, straight.operands))
      isShown |= operand.isOutput && isSpecified(wanted.reinterpreted(operand.type));
    for (const SampledMachine::Write &write : straight.machine.states)
      isShown |= isSpecified(write.value);
  }
  return isShown;
}

void findCommutingSlots(const Description &description, const FormSemantics &meaning, Form &form) {
  if (form.is(Form::Stores | Form::Loads))
    return;
  const auto operands = form.operands.of(description.tables.operands);
  for (const unsigned second : meaning.arguments()) {
    for (const unsigned first : meaning.arguments()) {
      const OperandSemantics &a = meaning.operands[first], &b = meaning.operands[second];
      if (first < second && a.isRegister() && b.isRegister() && a.registerClass == b.registerClass &&
          a.type == b.type &&
          description.slotOf(form, first).registerSet == description.slotOf(form, second).registerSet &&
          commutes(description, meaning, first, second) &&
          admitCommuting(description, description.indexOf(form), first, second)) {
        form.commutes[0] = operands[first].inputSlot;
        form.commutes[1] = operands[second].inputSlot;
        return;
      }
    }
  }
}

/// A masked form commutes in the same operands as its plain form, unless one of them also supplies the
/// disabled lanes.
void inheritCommutingSlots(const Description &description, const Form &origin, Form &form) {
  const auto before = origin.operands.of(description.tables.operands),
             after = form.operands.of(description.tables.operands);
  if (origin.commutes[0] == noIndex)
    return;
  const auto operandAt = [&](uint8_t slot) -> const Operand & {
    return after[std::ranges::find(before, slot, &Operand::inputSlot) - before.begin()];
  };
  const Operand &first = operandAt(origin.commutes[0]), &second = operandAt(origin.commutes[1]);
  if (form.masking == Form::Masking::Merging && (first.outputSlot != noIndex || second.outputSlot != noIndex))
    return;
  if (!admitCommuting(description, description.indexOf(form), &first - after.data(), &second - after.data()))
    return;
  form.commutes[0] = first.inputSlot;
  form.commutes[1] = second.inputSlot;
}

bool branchOppositely(const Description &description, const FormSemantics &a, const FormSemantics &b) {
  if (a.operands != b.operands || a.statements.size() != 1 || b.statements.size() != 1 ||
      a.statements[0].value != b.statements[0].value)
    return false;
  for (unsigned round = 0; round < sampleRounds; ++round) {
    Run first(description, a, round);
    Run second = first;
    if (first.execute(description, a).outcome.kind == second.execute(description, b).outcome.kind)
      return false;
  }
  return true;
}

bool differOnlyInReach(const FormSemantics &a, const FormSemantics &b) {
  return a.statements == b.statements &&
         std::ranges::equal(a.operands, b.operands, [](const OperandSemantics &x, const OperandSemantics &y) {
           return x == y || (x.kind == Operand::Kind::Label && y.kind == Operand::Kind::Label);
         });
}

ImmediateKind labelOf(const Description &description, const FormSemantics &form) {
  for (const OperandSemantics &operand : form.operands)
    if (operand.kind == Operand::Kind::Label)
      return description.tables.immediates[operand.detail];
  return {};
}

/// Sets Form::inverse and Form::longer, for a form that has a label.
void relateBranches(Description &description, unsigned index) {
  const std::vector<FormSemantics> &meanings = description.semantics.forms;
  Form &form = description.tables.forms[index];
  const ImmediateKind own = labelOf(description, meanings[index]);
  for (unsigned other = 0; other < description.formCount(); ++other) {
    const Form &candidate = description.tables.forms[other];
    if (candidate.labelSlot == noIndex || (candidate.features & ~form.features) != 0 ||
        !description.takesRegistersOf(candidate, form))
      continue;
    if (form.is(Form::Branches) && candidate.is(Form::Branches) && form.conditionSlot == noIndex &&
        form.inverse == noForm && branchOppositely(description, meanings[index], meanings[other]) &&
        admitInverseBranch(description, index, other))
      form.inverse = Target::formOp(other);
    const ImmediateKind label = labelOf(description, meanings[other]);
    if (differOnlyInReach(meanings[index], meanings[other]) && (own.references & ~label.references) == 0 &&
        label.max > own.max &&
        (form.longer == noForm || label.max < labelOf(description, meanings[formIndex(form.longer)]).max))
      form.longer = Target::formOp(other);
  }
}

/// Two conditions are inverses if they disagree in every state.
void findInverseConditions(Description &description) {
  std::vector<std::vector<bool>> truths(description.tables.conditions.size());
  for (unsigned round = 0; round < 2 * sampleRounds; ++round) {
    SampledMachine machine(description.semantics, round);
    for (unsigned condition = 0; condition < truths.size(); ++condition)
      truths[condition].push_back(!testCondition(description.semantics, condition, machine).bits.isZero());
  }
  for (auto [index, condition, truth] : llvm::enumerate(description.tables.conditions, truths)) {
    std::vector<bool> opposite = truth;
    opposite.flip();
    for (unsigned other = 0; other < truths.size() && condition.inverse == noIndex; ++other)
      if (truths[other] == opposite && admitInverseCondition(description, index, other))
        condition.inverse = other;
  }
}

void summarizeForms(Description &description) {
  TargetTables &tables = description.tables;
  Machine &machine = tables.machines[0];
  machine.zeroingForms.first = tables.numbers.size();
  for (uint32_t index = 0; index < tables.forms.size(); ++index) {
    const Form &form = tables.forms[index];
    machine.hasSlots |= form.is(Form::HasDelaySlot | Form::HasForbiddenSlot);
    // A register of zeros is no boxed zero, so in such a class one zero cannot stand in for another.
    const auto isInClass = [&](Type boxed) {
      return description.classOf(boxed) == tables.slots[form.slots.first].registerClass;
    };
    if (form.zeroes && form.slots.count == 1 && llvm::none_of(description.boxedTypes, isInClass))
      tables.numbers.push_back(index);
  }
  machine.zeroingForms.count = tables.numbers.size() - machine.zeroingForms.first;
}

} // namespace

void deriveFormFacts(Description &description) {
  findInverseConditions(description);
  findComparisons(description);
  for (unsigned index = 0; index < description.formCount(); ++index) {
    Form &form = description.tables.forms[index];
    describeFirstOutput(description, description.semantics.forms[index], form);
    form.resultConditions.fill(noIndex);
    findResultConditions(description, description.semantics.forms[index], form);
    if (isMaskedOrBroadcast(form))
      inheritCommutingSlots(description, description.tables.forms[description.semantics.forms[index].origin],
                            form);
    else
      findCommutingSlots(description, description.semantics.forms[index], form);
    if (form.registers >= Form::Registers::Distinct) {
      Run run(description, description.semantics.forms[index], 0);
      run.operands[1] = run.operands[0];
      form.branchesIfSame =
          run.execute(description, description.semantics.forms[index]).outcome.kind == Outcome::Kind::Jumps;
    }
    if (form.labelSlot != noIndex)
      relateBranches(description, index);
  }
  summarizeForms(description);
}

} // namespace pleat::model

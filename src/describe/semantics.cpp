#include "describe/semantics.h"

#include "describe/accesses.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;

/// Simulates an opaque function by a hash: equal arguments give equal results, and different ones almost
/// never do.
Datum digest(ExpressionRef function, Type type, llvm::ArrayRef<Datum> arguments) {
  uint64_t hash = function->index;
  const auto mix = [&](uint64_t word) {
    hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
    return hash ^= hash >> 29;
  };
  for (const Datum &argument : arguments) {
    if (!argument.isExact())
      return Datum::undefined(type);
    for (unsigned word = 0; word < argument.bits.getNumWords(); ++word)
      mix(argument.bits.getRawData()[word]);
  }
  llvm::SmallVector<uint64_t, 2> words(llvm::APInt::getNumWords(type.bits()));
  for (uint64_t &word : words)
    word = mix(0);
  return {type, llvm::APInt(type.bits(), words)};
}

Datum digestOfLanes(ExpressionRef function, llvm::ArrayRef<Datum> arguments) {
  const Type type = function->type;
  Datum result = Datum::splat(type, 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    llvm::SmallVector<Datum, 3> parts;
    for (const Datum &argument : arguments)
      parts.push_back(argument.type.lanes() == type.lanes() ? laneOf(argument, lane) : argument);
    const Datum part = digest(function, type.element(), parts);
    result.bits.insertBits(part.bits, lane * type.elementBits());
    result.unspecified.insertBits(part.unspecified, lane * type.elementBits());
  }
  return result;
}

void writeRegister(Datum &whole, const Datum &value, UpperBits upper) {
  const unsigned width = whole.type.bits();
  if (upper == UpperBits::Keep) {
    whole.bits.insertBits(value.bits, 0);
    whole.unspecified.insertBits(value.unspecified, 0);
  } else if (upper == UpperBits::Undefined) {
    whole = value.reinterpreted(whole.type);
  } else if (upper == UpperBits::Ones) {
    whole.bits = ~(~value.bits).zext(width);
    whole.unspecified = value.unspecified.zext(width);
  } else {
    const bool isSigned = upper == UpperBits::Sign;
    whole.bits = isSigned ? value.bits.sext(width) : value.bits.zext(width);
    whole.unspecified = isSigned ? value.unspecified.sext(width) : value.unspecified.zext(width);
  }
}

} // namespace

const Statement *FormSemantics::find(Statement::Kind kind) const {
  const auto found =
      llvm::find_if(statements, [&](const Statement &statement) { return statement.kind == kind; });
  return found == statements.end() ? nullptr : &*found;
}

llvm::SmallVector<unsigned, 4> FormSemantics::arguments() const {
  llvm::SmallVector<unsigned, 4> positions;
  for (unsigned position = 0; position < operands.size(); ++position)
    if (operands[position].isInput && operands[position].kind != Operand::Kind::Label)
      positions.push_back(position);
  return positions;
}

std::optional<Datum> evaluateExpression(ExpressionRef expression, MachineState &machine,
                                        llvm::function_ref<Datum(ExpressionRef)> valueOf) {
  switch (expression->kind) {
  case Kind::Constant: return Datum(expression->type, expression->bits);
  case Kind::Undefined: return Datum::undefined(expression->type);
  case Kind::State: return machine.state(expression->index);
  case Kind::Register:
    return machine.reservedRegister(static_cast<Register>(expression->index), expression->type);
  case Kind::Operation:
  case Kind::Opaque: break;
  default: return valueOf(expression);
  }
  llvm::SmallVector<Datum, 3> operands;
  for (const ExpressionRef operand : expression->operands) {
    std::optional<Datum> value = evaluateExpression(operand, machine, valueOf);
    if (!value)
      return std::nullopt;
    operands.push_back(std::move(*value));
  }
  if (expression->is(Kind::Opaque))
    return machine.keepsOpaqueLanesApart && expression->type.isVector()
               ? digestOfLanes(expression, operands)
               : digest(expression, expression->type.isNone() ? i64 : expression->type, operands);
  if (isSpecialAccess(expression))
    return evaluateAccess(expression->op, operands, machine);
  if (expression->op == Op::Trap ||
      ((expression->op == Op::Load || expression->op == Op::Store) && !operands.back().isExact()))
    return std::nullopt;
  switch (expression->op) {
  case Op::Load: return machine.load(expression->type, operands[0].bits.getLimitedValue());
  case Op::Store: machine.store(operands[0], operands[1].bits.getLimitedValue()); return operands[0];
  case Op::Branch: return operands[0];
  case Op::ThreadPointer: return Datum::undefined(expression->type);
  default: return evaluate(expression->op, expression->type, operands, expression->mask, &machine.floats);
  }
}

Datum testCondition(const Semantics &semantics, unsigned condition, MachineState &machine) {
  return evaluateExpression(semantics.conditions[condition], machine, nullptr).value_or(Datum::undefined(i1));
}

Datum extended(const Datum &value, Type whole) {
  Datum result = Datum::undefined(whole);
  writeRegister(result, value, extensionFor(value.type));
  return result;
}

bool isExtended(const Datum &whole, Type type) {
  if (extensionFor(type) == UpperBits::Ones)
    return (whole.unspecified | ~whole.bits).getActiveBits() <= type.bits();
  return whole.unspecified.getActiveBits() < type.bits() && whole.bits.isSignedIntN(type.bits());
}

static Outcome executeStatements(const FormSemantics &form, llvm::MutableArrayRef<Datum> operands,
                                 MachineState &machine, StateSet wanted,
                                 llvm::function_ref<Datum(ExpressionRef)> valueOf) {
  const Outcome trap{Outcome::Kind::Traps};

  // All statements read the machine as it was, so nothing is written until all have been evaluated.
  struct Action {
    const Statement *statement;
    Datum value;
    uint64_t address = 0;
  };
  llvm::SmallVector<Action, 8> actions;
  for (const Statement &statement : form.statements) {
    if (statement.kind == Statement::Kind::SetState && (wanted >> statement.index & 1) == 0)
      continue;
    if (statement.guard && statement.guard->type.isVector()) {
      const std::optional<Datum> mask = evaluateExpression(statement.guard, machine, valueOf),
                                 value = evaluateExpression(statement.value, machine, valueOf);
      std::optional<Datum> addresses = evaluateExpression(statement.address, machine, valueOf);
      if (statement.isInBank && mask && value && addresses) {
        addresses = bankAddresses(value->type, *addresses);
        if (isWholeRow(*mask, *addresses)) {
          actions.push_back({&statement, *value, addresses->bits.getZExtValue()});
          continue;
        }
      }
      if (!mask || !value || !addresses ||
          !forEnabledLanes(value->type, *mask, *addresses, [&](unsigned lane, uint64_t address) {
            actions.push_back({&statement, laneOf(*value, lane), address});
          }))
        return trap;
      continue;
    }
    if (statement.guard) {
      const std::optional<Datum> guard = evaluateExpression(statement.guard, machine, valueOf);
      if (!guard || !guard->isExact())
        return trap;
      if (guard->bits.isZero())
        continue;
    }
    std::optional<Datum> value =
        statement.value ? evaluateExpression(statement.value, machine, valueOf) : Datum();
    if (!value || statement.kind == Statement::Kind::Trap)
      return trap;
    actions.push_back({&statement, std::move(*value)});
    if (statement.address) {
      const std::optional<Datum> address = evaluateExpression(statement.address, machine, valueOf);
      if (!address || !address->isExact())
        return trap;
      actions.back().address = address->bits.getLimitedValue();
    }
  }

  Outcome outcome;
  for (const auto &[statement, value, address] : actions) {
    const unsigned index = statement->index;
    switch (statement->kind) {
    case Statement::Kind::SetOperand:
      writeRegister(operands[index], value, form.operands[index].upper);
      operands[index].unspecified.setBitsFrom(
          std::min(form.operands[index].wholeRegister.bits(), operands[index].type.bits()));
      break;
    case Statement::Kind::SetState: machine.setState(index, value.reinterpreted(value.type)); break;
    case Statement::Kind::SetRegister:
      machine.setReservedRegister(static_cast<Register>(index), value);
      break;
    case Statement::Kind::Store: machine.store(value, address); break;
    case Statement::Kind::Effect: outcome.effects.push_back(value); break;
    case Statement::Kind::Return: outcome.kind = Outcome::Kind::Returns; break;
    default:
      outcome.kind = statement->kind == Statement::Kind::Call ? Outcome::Kind::Calls : Outcome::Kind::Jumps;
      outcome.destination = value;
    }
  }
  return outcome;
}

static uint8_t raisedBy(ExpressionRef cause, MachineState &machine,
                        llvm::function_ref<Datum(ExpressionRef)> valueOf) {
  llvm::SmallVector<Datum, 3> operands;
  for (const ExpressionRef operand : cause->operands)
    operands.push_back(
        evaluateExpression(operand, machine, valueOf).value_or(Datum::undefined(operand->type)));
  FloatEnvironment environment{machine.floats.rounding, 0, machine.floats.isTinyBeforeRounding};
  evaluate(cause->op, cause->type, operands, {}, &environment);
  return environment.raised;
}

Outcome execute(const Semantics &semantics, const FormSemantics &form, llvm::MutableArrayRef<Datum> operands,
                MachineState &machine, StateSet wanted) {
  const auto valueOf = [&](ExpressionRef operand) {
    const Datum &value = operands[operand->index];
    if (form.operands[operand->index].kind == Operand::Kind::Condition)
      return testCondition(semantics, value.bits.getZExtValue(), machine);
    if (form.operands[operand->index].needsExtension && !isExtended(value, operand->type))
      return Datum::undefined(operand->type);
    return value.reinterpreted(operand->type);
  };
  if (!form.usesFloats)
    return executeStatements(form, operands, machine, wanted, valueOf);

  const FloatUnit *unit = form.floatUnit == noIndex ? nullptr : &semantics.floatUnits[form.floatUnit];
  const FloatEnvironment outer = std::exchange(machine.floats, {});
  if (unit) {
    machine.floats.rounding = unit->roundingIn(machine.state(unit->control).bits.getZExtValue());
    machine.floats.isTinyBeforeRounding = machine.underflowsLikeUnit && unit->isTinyBeforeRounding;
  }
  FloatEnvironment caused;
  for (const ExpressionRef cause : form.causes)
    caused.raised |= raisedBy(cause, machine, valueOf);
  // Compute every state, wanted or not: a comparison raises its exceptions even if its outcome is unused.
  Outcome outcome = executeStatements(form, operands, machine, ~StateSet{0}, valueOf);
  const uint8_t raised = (form.causes.empty() ? machine.floats : caused).raisedIf(form.signals);
  machine.floats = outer;
  if (unit && raised != 0)
    machine.raise(*unit, raised);
  return outcome;
}

void settleNaNs(const Semantics &semantics, const FormSemantics &form,
                llvm::MutableArrayRef<Datum> operands) {
  if (form.floatUnit == noIndex || !semantics.floatUnits[form.floatUnit].hasOneNaN)
    return;
  for (auto [operand, value] : llvm::zip(form.operands, operands)) {
    if (!operand.isOutput || !operand.type.isFloat())
      continue;
    const llvm::APInt nan = llvm::APFloat::getQNaN(floatSemanticsOf(operand.type)).bitcastToAPInt();
    const unsigned width = nan.getBitWidth();
    for (unsigned first = 0; first < operand.type.bits(); first += width) {
      if (value.unspecified.extractBits(width, first) != ~nan ||
          !nan.isSubsetOf(value.bits.extractBits(width, first)))
        continue;
      value.bits.insertBits(nan, first);
      value.unspecified.clearBits(first, first + width);
    }
  }
}

} // namespace pleat::model

// Follows semantics.cpp and accesses.cpp, on terms.
#include "describe/accesses.h"
#include "describe/goals/symbolic_machine.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using prove::SymbolicLane;

Symbolic written(const Symbolic &old, const Symbolic &value, const OperandSemantics &operand) {
  const unsigned width = old.type.bits(), size = value.type.bits();
  const Formula bits = value.bits(), unspecified = value.unspecified();
  SymbolicLane lane = SymbolicLane::exact(bits.zext(width));
  lane.unspecified = unspecified.zext(width);
  if (operand.upper == UpperBits::Sign) {
    lane.bits = bits.sext(width);
    lane.unspecified = unspecified.sext(width);
  } else if (operand.upper == UpperBits::Ones) {
    lane.bits = ~(~bits).zext(width);
  } else if (operand.upper != UpperBits::Zero && size < width) {
    const Symbolic above =
        operand.upper == UpperBits::Keep ? old : Symbolic::undefined(old.terms(), old.type);
    lane.bits = prove::concat({bits, above.bits().extract(width - size, size)});
    lane.unspecified = prove::concat({unspecified, above.unspecified().extract(width - size, size)});
  }
  return Symbolic{old.type, {lane}}.reinterpreted(operand.wholeRegister).reinterpreted(old.type);
}

} // namespace

Symbolic SymbolicMachine::compute(Op op, Type type, llvm::ArrayRef<Symbolic> operands,
                                  llvm::ArrayRef<int32_t> mask) {
  prove::SymbolicFloats own{floats.rounding};
  prove::Evaluation result = prove::evaluate(op, type, operands, mask, &own);
  for (const Formula trap : result.traps)
    trapIf(trap);
  for (const Formula flags : own.raised)
    if (const Formula raised = when_.choose(flags, flags.number(0));
        !raised.isZero() && !llvm::is_contained(floats.raised, raised))
      floats.raised.push_back(raised);
  return std::move(result.value);
}

Symbolic SymbolicMachine::applyOpaque(ExpressionRef function, llvm::ArrayRef<Symbolic> arguments) const {
  const auto apply = [&](Type type, llvm::ArrayRef<Symbolic> values) {
    Formula areExact = terms().truth(true);
    TermList bits;
    for (const Symbolic &value : values) {
      areExact &= value.isExact();
      bits.push_back(value.bits());
    }
    return choose(areExact, Symbolic::fromBits(type, terms().apply(function->index, type.bits(), bits)),
                  Symbolic::undefined(terms(), type));
  };
  const Type type = function->type.isNone() ? i64 : function->type;
  if (!keepsOpaqueLanesApart || !type.isVector())
    return apply(type, arguments);
  Symbolic result{type};
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const auto parts = llvm::map_to_vector<3>(arguments, [&](const Symbolic &argument) {
      return argument.type.lanes() == type.lanes() ? argument.lane(lane) : argument;
    });
    result.lanes.push_back(apply(type.element(), parts).lanes[0]);
  }
  return result;
}

/// `addresses` is a vector, or else the address of the first lane. In the bank a vector has rows' numbers.
std::vector<SymbolicMachine::Access>
SymbolicMachine::placesOfLanes(Type type, const Symbolic &mask, const Symbolic &addresses, bool isInBank) {
  const bool isAdjacent = !addresses.type.isVector();
  std::vector<Access> places;
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const SymbolicLane &given = addresses.lanes[isAdjacent ? 0 : lane];
    const Formula isEnabled = mask.lanes[lane].bits.sign();
    trapIf(mask.lanes[lane].unspecified.sign() | (isEnabled & ~given.isExact()));
    Access place = !isInBank ? placeAt(given.bits, type)
                   : isAdjacent
                       ? rowAt(given.bits, type)
                       : Access{Space::Bank, given.bits.zext(64) * terms().constant(64, type.bytes())};
    place.bytes = type.element().bytes();
    if (isAdjacent || isInBank)
      place.address = place.address + place.address.number(int64_t{lane} * place.bytes);
    place.when = when_ & isEnabled;
    places.push_back(place);
  }
  return places;
}

Symbolic SymbolicMachine::accessLanes(Op op, llvm::ArrayRef<Symbolic> operands) {
  Symbolic value = operands[0], addresses = operands[2];
  if (op == Op::Gather || op == Op::Scatter) {
    const Type type = operands[3].type.withElement(addresses.type);
    const Symbolic indices =
        compute(operands[5].bits().isZero() ? Op::ZeroExtend : Op::SignExtend, type, {operands[3]});
    const Symbolic offsets = compute(Op::Mul, type, {indices, compute(Op::Splat, type, {operands[4]})});
    addresses = compute(Op::Add, type, {compute(Op::Splat, type, {addresses}), offsets});
  }
  const std::vector<Access> places = placesOfLanes(value.type, operands[1], addresses, isBankAccess(op));
  for (const auto &[lane, place] : llvm::enumerate(places)) {
    if (has(op, OpInfo::Stores))
      store(value.lane(lane), place);
    else
      value.lanes[lane] = choose(operands[1].lanes[lane].bits.sign(),
                                 load(place, value.type.element()).lanes[0], value.lanes[lane]);
  }
  return value;
}

Symbolic SymbolicMachine::accessAtomically(Op op, llvm::ArrayRef<Symbolic> operands) {
  const Symbolic &value = operands[0];
  trapIf(~operands.back().isExact());
  const Access place = placeAt(operands.back().bits(), value.type);
  Symbolic old = load(place, value.type);
  if (const std::optional<Op> combination = combinationOf(op))
    store(compute(*combination, value.type, {old, value}), place);
  else
    store(op == Op::CompareAndSwap ? choose(old.bits().eq(operands[1].bits()), value, old) : value, place);
  return old;
}

Symbolic SymbolicMachine::evaluate(ExpressionRef expression, Leaves valueOf) {
  const Type type = expression->type;
  switch (expression->kind) {
  case Kind::Constant: return Symbolic::of(terms(), Datum(type, expression->bits));
  case Kind::Undefined: return Symbolic::undefined(terms(), type);
  case Kind::State: return state(expression->index);
  case Kind::Register: return reservedRegister(static_cast<Register>(expression->index), type);
  case Kind::Operation:
  case Kind::Opaque: break;
  default: return valueOf(expression);
  }
  const auto operands = llvm::map_to_vector<3>(
      expression->operands, [&](ExpressionRef operand) { return evaluate(operand, valueOf); });
  const Op op = expression->op;
  if (expression->is(Kind::Opaque))
    return applyOpaque(expression, operands);
  if (isSpecialAccess(expression))
    return isMaskedAccess(op) ? accessLanes(op, operands) : accessAtomically(op, operands);
  if (op == Op::Load || op == Op::Store)
    trapIf(~operands.back().isExact());
  switch (op) {
  case Op::Trap: trapIf(terms().truth(true)); return {};
  case Op::Load: return load(placeAt(operands[0].bits(), type), type);
  case Op::Store: store(operands[0], placeAt(operands[1].bits(), operands[0].type)); return operands[0];
  case Op::Branch: return operands[0];
  case Op::ThreadPointer: return Symbolic::undefined(terms(), type);
  default: return compute(op, type, operands, expression->mask);
  }
}

Symbolic SymbolicMachine::testCondition(Formula index) {
  const std::vector<ExpressionRef> &tests = description_->semantics.conditions;
  if (index.isConstant())
    return evaluate(tests[index->bits.getZExtValue()], nullptr);
  Symbolic result = evaluate(tests[0], nullptr);
  for (unsigned other = 1; other < tests.size(); ++other)
    result = choose(index.eq(other), evaluate(tests[other], nullptr), result);
  return result;
}

void SymbolicMachine::executeStatements(const FormSemantics &form, llvm::MutableArrayRef<Symbolic> operands,
                                        Leaves valueOf) {
  // All statements read the machine as it was, so nothing is written until all have been evaluated.
  struct Action {
    const Statement *statement;
    Formula when;
    Symbolic value;
    Access place = {};
  };
  std::vector<Action> actions;
  for (const Statement &statement : form.statements) {
    const Symbolic guard =
        statement.guard ? evaluate(statement.guard, valueOf) : Symbolic::fromBits(i1, when_);
    if (guard.type.isVector()) {
      const Symbolic value = evaluate(statement.value, valueOf),
                     addresses = evaluate(statement.address, valueOf);
      const std::vector<Access> places = placesOfLanes(value.type, guard, addresses, statement.isInBank);
      for (const auto &[lane, place] : llvm::enumerate(places))
        actions.push_back({&statement, place.when, value.lane(lane), place});
      continue;
    }
    trapIf(~guard.isExact());
    const llvm::SaveAndRestore guarded(when_, guard.bits().any());
    Action action{&statement, when_, statement.value ? evaluate(statement.value, valueOf) : Symbolic()};
    if (statement.address) {
      const Symbolic address = evaluate(statement.address, valueOf);
      trapIf(~address.isExact());
      action.place = placeAt(address.bits(), action.value.type);
    }
    if (statement.kind == Statement::Kind::Trap)
      trapIf(when_);
    else
      actions.push_back(std::move(action));
  }

  jumps = calls = returns = terms().truth(false);
  destination = {};
  for (const auto &[statement, when, value, place] : actions) {
    const unsigned index = statement->index;
    switch (statement->kind) {
    case Statement::Kind::SetOperand:
      operands[index] = choose(when, written(operands[index], value, form.operands[index]), operands[index]);
      break;
    case Statement::Kind::SetState: {
      Symbolic next = value.reinterpreted(value.type);
      next = when.isAllOnes() ? next : choose(when, next, state(index));
      states[index] = next;
      break;
    }
    case Statement::Kind::SetRegister: {
      const Symbolic next = choose(when, value, reservedRegister(static_cast<Register>(index), value.type));
      registers[index] = next;
      break;
    }
    case Statement::Kind::Store: store(value, place); break;
    case Statement::Kind::Effect: effects.push_back({when, value}); break;
    default:
      jumps &= ~when, calls &= ~when, returns &= ~when;
      (statement->kind == Statement::Kind::Return ? returns
       : statement->kind == Statement::Kind::Call ? calls
                                                  : jumps) |= when;
      if (statement->value)
        destination = destination.type == value.type ? choose(when, value, destination) : value;
    }
  }
}

void SymbolicMachine::execute(const FormSemantics &form, llvm::MutableArrayRef<Symbolic> operands) {
  const auto valueOf = [&](ExpressionRef operand) {
    const Symbolic &given = operands[operand->index];
    if (form.operands[operand->index].kind == Operand::Kind::Condition)
      return testCondition(given.bits());
    Symbolic value = given.reinterpreted(operand->type);
    if (!form.operands[operand->index].needsExtension)
      return value;
    return choose(isExtended(given, operand->type), value, Symbolic::undefined(terms(), operand->type));
  };
  if (!form.usesFloats)
    return executeStatements(form, operands, valueOf);

  const FloatUnit *unit =
      form.floatUnit == noIndex ? nullptr : &description_->semantics.floatUnits[form.floatUnit];
  prove::SymbolicFloats outer = std::exchange(floats, prove::SymbolicFloats::nearest(terms()));
  if (unit)
    floats.rounding = roundingIn(*unit);
  prove::SymbolicFloats caused{floats.rounding};
  for (const ExpressionRef cause : form.causes) {
    const auto inputs = llvm::map_to_vector<3>(cause->operands,
                                               [&](ExpressionRef input) { return evaluate(input, valueOf); });
    prove::evaluate(cause->op, cause->type, inputs, {}, &caused);
  }
  executeStatements(form, operands, valueOf);
  for (const Formula flags : (form.causes.empty() ? floats : caused).raisedIf(form.signals))
    if (unit)
      outer.raised.push_back(
          unit->isStandard ? flags
                           : flags.any().choose(flags.number(FloatEnvironment::Unknown), flags.number(0)));
  floats = std::move(outer);
}

} // namespace pleat::model

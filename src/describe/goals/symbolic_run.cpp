#include "describe/goals/symbolic_run.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {

/// Any multiple of 2 to the power of `zeros`.
static Formula anyMultiple(prove::Terms &terms, unsigned width, unsigned zeros) {
  if (zeros == 0 || zeros >= width)
    return zeros == 0 ? terms.variable(width) : terms.constant(width, 0);
  return prove::concat({terms.constant(zeros, 0), terms.variable(width - zeros)});
}

Formula isHeldBy(const Description &description, const ImmediateKind &kind, Formula number) {
  if (!kind.computed.empty()) {
    Formula isListed = number.terms().truth(false);
    for (const ComputedNumber &each : computedNumbersOf(description, kind, i64))
      isListed |= number.eq(number.number(each.number));
    return isListed;
  }
  const Formula isInRange = ~number.slt(number.number(kind.min)) & ~number.number(kind.max).slt(number);
  return kind.multipleOf <= 1 ? isInRange
                              : isInRange & (kind.isComplemented ? ~number : number)
                                                .divide(prove::TermKind::SRem, number.number(kind.multipleOf))
                                                .eq(0);
}

Symbolic anyImmediate(Goal &goal, const Description &description, std::string name, const ImmediateKind &kind,
                      Type type) {
  // It gets only as many unknown bits as it needs, so that the simplifier sees its range.
  const auto [min, max] = boundsOf(kind, type);
  const auto bitsFor = [&](int64_t bound) {
    const llvm::APInt wide(64, bound);
    return std::max(1U, min < 0 ? wide.getSignificantBits() : wide.getActiveBits());
  };
  const Formula multiple = anyMultiple(goal.terms, std::max(bitsFor(min), bitsFor(max)),
                                       std::countr_zero<uint64_t>(kind.multipleOf));
  const Formula few = kind.isComplemented ? ~multiple : multiple;
  const Formula number = min < 0 ? few.sext(64) : few.zext(64);
  if (min != (min < 0 ? llvm::minIntN(few.width()) : 0))
    goal.assume(~number.slt(number.number(min)));
  if (static_cast<uint64_t>(max) != llvm::maxUIntN(few.width() - (min < 0 ? 1 : 0)))
    goal.assume(~number.number(max).slt(number));
  if (!std::has_single_bit<uint64_t>(kind.multipleOf))
    goal.assume(number.divide(prove::TermKind::SRem, number.number(kind.multipleOf)).eq(0));
  if (!kind.computed.empty())
    goal.assume(isHeldBy(description, kind, number));
  Symbolic value{type};
  value.lanes.assign(type.lanes(), prove::SymbolicLane::exact(number.sext(type.elementBits())));
  return goal.show(std::move(name), value);
}

Symbolic anyAddress(Goal &goal, std::string name, Type pointer, unsigned alignment) {
  const Formula address = anyMultiple(goal.terms, pointer.bits(), llvm::Log2_32(std::max(alignment, 1U)));
  return goal.show(std::move(name), Symbolic::fromBits(pointer, address));
}

Symbolic anyCondition(Goal &goal, const Description &description) {
  const auto last = static_cast<int64_t>(description.semantics.conditions.size()) - 1;
  return anyImmediate(goal, description, "the Condition's number", {0, last, 1}, i32);
}

Symbolic inRegister(const Symbolic &value, Type whole) {
  if (value.type.bits() >= whole.bits())
    return value.reinterpreted(whole);
  const Formula garbage = value.terms().variable(whole.bits() - value.type.bits());
  return {whole,
          {{prove::concat({value.bits(), garbage}), value.unspecified().zext(whole.bits()),
            value.terms().truth(false)}}};
}

SymbolicRun::SymbolicRun(const Description &description, Goal &goal, unsigned index,
                         llvm::function_ref<Symbolic(unsigned)> given)
    : machine(description, goal, description.semantics.forms[index].usesFloats) {
  const Form &form = description.tables.forms[index];
  for (const auto &[operand, record] : llvm::zip(description.semantics.forms[index].operands,
                                                 form.operands.of(description.tables.operands))) {
    const std::string name = "$" + std::string(description.text(record.name));
    Symbolic value = given && operand.isInput ? given(operands.size()) : Symbolic();
    if (!value.lanes.empty())
      goal.show(name, value);
    else if (operand.isRegister())
      value = operand.isInput ? goal.input(name, operand.type)
                              : Symbolic::undefined(goal.terms, operand.wholeRegister);
    else if (operand.kind == Operand::Kind::Immediate)
      value =
          anyImmediate(goal, description, name, description.tables.immediates[operand.detail], operand.type);
    else if (operand.kind == Operand::Kind::Condition)
      value = anyCondition(goal, description);
    else
      value = anyAddress(goal, name, description.pointer(), form.alignment);
    if (operand.kind == Operand::Kind::Address && !operand.type.isNone())
      machine.preset(goal.input("the memory at " + name, operand.type),
                     machine.placeAt(value.bits(), operand.type));
    if (operand.isRegister() && operand.isInput)
      value = operand.needsExtension ? extended(value, operand.wholeRegister)
                                     : inRegister(value, operand.wholeRegister);
    operands.push_back(std::move(value));
  }
}

void requireSameEffects(const Description &description, Goal &goal, const SymbolicMachine &actual,
                        const SymbolicMachine &wanted) {

  const Formula differ = actual.trapped() ^ wanted.trapped();
  goal.forbid({differ}, "only one of them traps");
  goal.assume(differ | ~wanted.trapped()); // Assumptions hold for every fault, so this must allow that one.
  goal.forbid({actual.jumps ^ wanted.jumps, actual.calls ^ wanted.calls, actual.returns ^ wanted.returns},
              "only one of them jumps");
  const auto require = [&](const Symbolic &ours, const Symbolic &theirs, const std::string &what,
                           Formula when = {}) {
    if (ours.type != theirs.type)
      goal.forbid({goal.terms.truth(true)}, "they differ in " + what, when);
    else if (!ours.lanes.empty())
      goal.requireRefinement(ours, theirs, what + " should be", "it is", when);
  };
  require(actual.destination, wanted.destination, "the destination", wanted.jumps | wanted.calls);
  goal.forbid({goal.terms.truth(actual.effects.size() != wanted.effects.size())},
              "their opaque effects differ");
  for (const auto &[ours, theirs] : llvm::zip(actual.effects, wanted.effects)) {
    goal.forbid({ours.when ^ theirs.when}, "only one of them has an opaque effect");
    require(ours.digest, theirs.digest, "an opaque effect", theirs.when);
  }
  for (const SymbolicMachine *writer : {&actual, &wanted}) {
    for (const unsigned index : llvm::make_first_range(writer->states))
      require(actual.state(index), wanted.state(index), description.semantics.states[index].name);
    for (const auto &[index, value] : writer->registers)
      require(actual.reservedRegister(static_cast<Register>(index), value.type),
              wanted.reservedRegister(static_cast<Register>(index), value.type), "a reserved register");
  }
  TermList areKnown;
  for (const Formula flags : wanted.floats.raised)
    areKnown.push_back((flags & flags.number(FloatEnvironment::Unknown)).eq(0));
  goal.requireSameFlags(actual.floats.raised, wanted.floats.raised, areKnown);
}

void requireWithin(Goal &goal, llvm::ArrayRef<SymbolicMachine::Access> accesses,
                   llvm::ArrayRef<SymbolicMachine::Access> allowed, std::string cause) {
  TermList strays;
  for (const SymbolicMachine::Access &access : accesses) {
    if (llvm::is_contained(allowed, access))
      continue;
    const SymbolicMachine::Access scratch{SymbolicMachine::Space::Scratch, access.address.number(0),
                                          scratchBytes, goal.terms.truth(true)};
    Formula isCovered = scratch.covers(access);
    for (const SymbolicMachine::Access &each : allowed)
      isCovered |= each.covers(access);
    strays.push_back(access.when & ~isCovered);
  }
  goal.forbid(strays, std::move(cause));
}

void requireSameMemory(Goal &goal, const SymbolicMachine &actual, const SymbolicMachine &wanted,
                       const std::string &subject, const std::string &model) {
  const std::vector<SymbolicMachine::Access> places = placesOf(wanted.stores);
  requireWithin(goal, actual.loads, wanted.loads, subject + " reads other memory");
  requireWithin(goal, placesOf(actual.stores), places, subject + " writes other memory");
  for (const SymbolicMachine::Access &place : places) {
    const Type type = Type::integer(8 * place.bytes);
    goal.requireRefinement(actual.contents(place, type), wanted.contents(place, type), model + " stores",
                           subject + " stores", place.when);
  }
}

std::vector<SymbolicMachine::Access> placesOf(llvm::ArrayRef<SymbolicMachine::Write> writes) {
  std::vector<SymbolicMachine::Access> places;
  for (const SymbolicMachine::Write &write : writes)
    places.push_back(write.place);
  return places;
}

} // namespace pleat::model

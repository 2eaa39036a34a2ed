// States the roles of forms, their variants, and the facts about single forms and conditions.
#include "describe/goals/goals.h"
#include "describe/goals/keys.h"
#include "describe/goals/symbolic_run.h"

#include <numeric>

namespace pleat::model {
namespace {

constexpr llvm::StringRef factKind = "form fact";

/// A claim about forms. Its name is theirs, with `words` after the first. The words and `numbers` complete
/// its key.
prove::Claim claimAbout(const Description &description, llvm::StringRef kind, const Claims::Forms &forms,
                        const std::string &words, llvm::ArrayRef<uint64_t> numbers,
                        std::function<void(Goal &)> state) {
  prove::Key key = keyOf(description, words, forms);
  for (const uint64_t number : numbers)
    key.add(number);
  const auto name = [&description, forms, words] {
    return description.nameOf(forms[0]) + " " + words +
           (forms.size() > 1 ? " " + description.nameOf(forms[1]) : "");
  };
  return {kind, key.value(), name, std::move(state)};
}

bool admit(const Description &description, llvm::StringRef kind, const Claims::Forms &forms,
           const std::string &words, llvm::ArrayRef<uint64_t> numbers, std::function<void(Goal &)> state) {
  return description.claims.admit(claimAbout(description, kind, forms, words, numbers, std::move(state)),
                                  forms);
}

/// The other form, with its operands taken from these positions, refines the form.
void stateReordering(const Description &description, unsigned form, unsigned other,
                     llvm::ArrayRef<uint8_t> sources, Goal &goal) {
  const FormSemantics &meaning = description.semantics.forms[form];
  SymbolicRun straight(description, goal, form), crossed = straight;
  for (const auto &[operand, source] : llvm::zip(crossed.operands, sources))
    operand = straight.operands[source];
  requireSameEffects(description, goal, crossed.execute(description.semantics.forms[other]).machine,
                     straight.execute(meaning).machine);
  // Only each operand's own type counts. No rule may rely on the bits above it.
  for (const auto &[operand, actual, wanted] :
       llvm::zip(meaning.operands, crossed.operands, straight.operands))
    if (operand.isOutput)
      goal.requireRefinement(actual.reinterpreted(operand.type), wanted.reinterpreted(operand.type),
                             "the one order gives", "the other gives");
}

void requireSameAccesses(Goal &goal, const SymbolicMachine &actual, const SymbolicMachine &wanted) {
  requireWithin(goal, actual.loads, wanted.loads, "the stand-in reads other memory");
  requireWithin(goal, placesOf(actual.stores), placesOf(wanted.stores), "the stand-in writes other memory");
  for (const SymbolicMachine::Write &write : wanted.stores) {
    const Type type = Type::integer(8 * write.place.bytes);
    goal.requireRefinement(actual.contents(write.place, type), wanted.contents(write.place, type),
                           "the form stores", "its stand-in stores");
  }
}

void stateStandIn(const Description &description, unsigned form, unsigned standIn, const OperandMap &map,
                  Goal &goal) {
  const FormSemantics &meaning = description.semantics.forms[form],
                      &other = description.semantics.forms[standIn];
  SymbolicRun actual(description, goal, standIn);
  // The form may not keep a value extended where its stand-in relies on that.
  for (auto [operand, value] : llvm::zip(other.operands, actual.operands))
    if (operand.isRegister() && operand.isInput && operand.needsExtension)
      value = goal.input("the whole register", operand.wholeRegister);
  SymbolicRun wanted = actual;
  wanted.operands.clear();
  for (const auto &[operand, to] : llvm::zip(meaning.operands, map)) {
    const Type type = operand.isRegister() ? operand.wholeRegister : operand.type;
    wanted.operands.push_back(!operand.isInput ? Symbolic::undefined(goal.terms, type)
                              : to == noIndex  ? Symbolic::of(goal.terms, Datum::splat(type, 0))
                                               : actual.operands[to]);
  }
  requireSameEffects(description, goal, actual.execute(other).machine, wanted.execute(meaning).machine);
  for (const auto &[operand, to, value] : llvm::zip(meaning.operands, map, wanted.operands))
    if (operand.isOutput)
      goal.requireRefinement(actual.operands[to], value, "the form gives", "its stand-in gives");
  requireSameAccesses(goal, actual.machine, wanted.machine);
}

void stateTwin(const Description &description, unsigned form, unsigned twin, Goal &goal) {
  const FormSemantics &meaning = description.semantics.forms[form],
                      &other = description.semantics.forms[twin];
  SymbolicRun wanted(description, goal, form), actual = wanted;
  for (auto [ours, theirs, value] : llvm::zip(meaning.operands, other.operands, actual.operands))
    if (ours.registerClass != theirs.registerClass)
      value = ours.isInput ? inRegister(value.reinterpreted(ours.type), theirs.wholeRegister)
                           : Symbolic::undefined(goal.terms, theirs.wholeRegister);
  requireSameEffects(description, goal, actual.execute(other).machine, wanted.execute(meaning).machine);
  for (unsigned position = 0; position < meaning.operands.size(); ++position)
    if (const Type type = comparedInTwin(description, form, twin, position);
        meaning.operands[position].isOutput)
      goal.requireRefinement(actual.operands[position].reinterpreted(type),
                             wanted.operands[position].reinterpreted(type), "the form gives",
                             "its twin gives");
  requireSameAccesses(goal, actual.machine, wanted.machine);
}

Symbolic conditionNumbered(SymbolicMachine &machine, Goal &goal, unsigned condition) {
  return machine.testCondition(goal.terms.constant(32, condition));
}

} // namespace

bool admitTransfer(const Description &description, unsigned form, unsigned to, Type type) {
  const std::string words = "transfers " + std::to_string(type.bits()) + " bits";
  return admit(description, "role", {form}, words, {to}, [&description, form, to, type](Goal &goal) {
    const FormSemantics &meaning = description.semantics.forms[form];
    SymbolicRun run(description, goal, form);
    std::vector<SymbolicMachine::Access> places;
    const auto contents = [&](unsigned position) {
      const Symbolic &operand = run.operands[position];
      if (meaning.operands[position].isRegister())
        return operand.reinterpreted(type);
      const Type accessed = meaning.operands[position].type;
      places.push_back(description.tables.forms[form].is(Form::UsesBank)
                           ? run.machine.rowAt(operand.bits(), accessed)
                           : run.machine.placeAt(operand.bits(), accessed));
      return run.machine.contents(places.back(), type);
    };
    const Symbolic before = contents(1 - to);
    run.execute(meaning);
    goal.forbid(run.machine.traps, "it traps");
    goal.requireRefinement(contents(to), before, "it is given", "it gives");
    requireWithin(goal, run.machine.loads, places, "it reads beyond its operand");
    requireWithin(goal, placesOf(run.machine.stores), places, "it writes beyond its operand");
  });
}

bool admitStackMove(const Description &description, unsigned form, bool pushes) {
  const Register stackPointer = description.tables.machines[0].stackPointer;
  const auto state = [&description, form, pushes, stackPointer](Goal &goal) {
    const FormSemantics &meaning = description.semantics.forms[form];
    const Type pointer = description.pointer(), whole = meaning.operands[0].wholeRegister;
    SymbolicRun run(description, goal, form);
    const Symbolic before = run.machine.reservedRegister(stackPointer, whole);
    const Symbolic after = run.execute(meaning).machine.reservedRegister(stackPointer, whole);
    const Formula low = (pushes ? after : before).bits(), high = (pushes ? before : after).bits();
    goal.forbid(run.machine.traps, "it traps");
    goal.forbid({~after.isExact(), (high - low).ne(low.number(pointer.bytes()))},
                "it moves the stack pointer by another distance");
    const Symbolic onStack = run.machine.contents(run.machine.placeAt(low, pointer), pointer);
    const Symbolic held = run.operands[0].reinterpreted(pointer);
    goal.requireRefinement(pushes ? onStack : held, pushes ? held : onStack, "it is given", "it gives");
  };
  return admit(description, "role", {form}, pushes ? "pushes" : "pops", {static_cast<uint64_t>(stackPointer)},
               state);
}

bool admitVariant(const Description &description, unsigned form, unsigned other,
                  std::array<uint8_t, 3> sources) {
  std::string words = "with its operands as ";
  for (const uint8_t source : sources)
    words += std::to_string(source + 1);
  return admit(description, "variant", {form, other}, words + " is", {},
               [&description, form, other, sources](Goal &goal) {
                 stateReordering(description, form, other, sources, goal);
               });
}

bool admitStandIn(const Description &description, llvm::StringRef kind, unsigned form, unsigned standIn,
                  const OperandMap &map) {
  std::string words = map.empty() ? "" : "with its operands at ";
  for (const uint8_t to : map)
    words += to == noIndex ? "z" : std::to_string(to + 1);
  return admit(description, kind, {form, standIn}, words + (map.empty() ? "may be" : " may be"), {},
               [&description, form, standIn, map](Goal &goal) {
                 stateStandIn(description, form, standIn, map, goal);
               });
}

bool admitTwin(const Description &description, unsigned form, unsigned twin) {
  llvm::SmallVector<uint64_t, 8> numbers;
  for (const auto [position, operand] : llvm::enumerate(description.semantics.forms[form].operands))
    numbers.append(
        {operand.registerClass == description.semantics.forms[twin].operands[position].registerClass ? 0U
                                                                                                     : 1U,
         comparedInTwin(description, form, twin, position).raw()});
  return admit(description, "twin", {form, twin}, "in another class may be", numbers,
               [&description, form, twin](Goal &goal) { stateTwin(description, form, twin, goal); });
}

bool admitCommuting(const Description &description, unsigned form, unsigned first, unsigned second) {
  return admit(description, factKind, {form}, "commutes", {first, second},
               [&description, form, first, second](Goal &goal) {
                 std::vector<uint8_t> sources(description.semantics.forms[form].operands.size());
                 std::iota(sources.begin(), sources.end(), 0);
                 std::swap(sources[first], sources[second]);
                 stateReordering(description, form, form, sources, goal);
               });
}

bool admitZeroBits(const Description &description, unsigned form, unsigned output, unsigned from) {
  return admit(description, factKind, {form}, "is zero from bit " + std::to_string(from), {output},
               [&description, form, output, from](Goal &goal) {
                 const FormSemantics &meaning = description.semantics.forms[form];
                 SymbolicRun run(description, goal, form);
                 goal.assumeNone(run.execute(meaning).machine.traps);
                 const Symbolic result = run.operands[output].reinterpreted(meaning.operands[output].type);
                 const Formula possible = result.bits() | result.unspecified();
                 goal.forbid({possible.extract(possible.width() - from, from).any()},
                             "a higher bit may be set");
               });
}

bool admitResultCondition(const Description &description, unsigned form, unsigned output, Op test,
                          unsigned condition) {
  const auto state = [&description, form, output, test, condition](Goal &goal) {
    const FormSemantics &meaning = description.semantics.forms[form];
    SymbolicRun run(description, goal, form);
    for (const auto &[operand, value] : llvm::zip(meaning.operands, run.operands))
      if (operand.kind == Operand::Kind::Immediate)
        goal.assume(value.bits().any());
    goal.assumeNone(run.execute(meaning).machine.traps);
    const Type type = meaning.operands[output].type;
    const Symbolic result = run.operands[output].reinterpreted(type);
    goal.forbid({~result.isExact()}, "its result is unspecified");
    goal.requireRefinement(
        conditionNumbered(run.machine, goal, condition),
        prove::evaluate(test, i1, {result, Symbolic::of(goal.terms, Datum::splat(type, 0))}).value,
        "the test gives", "the Condition gives");
  };
  return admit(description, factKind, {form},
               "answers " + std::string(infoOf(test).spelling) + " of its result and 0",
               {output, digestOf(description, description.semantics.conditions[condition])}, state);
}

bool admitReadBits(const Description &description, unsigned form, unsigned input, unsigned bits,
                   unsigned resultBits) {
  const auto state = [&description, form, input, bits, resultBits](Goal &goal) {
    const FormSemantics &meaning = description.semantics.forms[form];
    SymbolicRun first(description, goal, form), second = first;
    second.operands[input] = inRegister(first.operands[input].reinterpreted(Type::integer(bits)),
                                        meaning.operands[input].wholeRegister);
    requireSameEffects(description, goal, second.execute(meaning).machine, first.execute(meaning).machine);
    requireSameMemory(goal, second.machine, first.machine, "with other upper bits it", "it");
    for (const auto &[operand, actual, wanted] : llvm::zip(meaning.operands, second.operands, first.operands))
      if (const Type type = resultBits != 0 ? Type::integer(resultBits) : wanted.type; operand.isOutput)
        goal.requireRefinement(actual.reinterpreted(type), wanted.reinterpreted(type), "it gives",
                               "with other upper bits");
  };
  return admit(description, factKind, {form},
               "needs " + std::to_string(bits) + " bits of operand " + std::to_string(input + 1) +
                   (resultBits != 0 ? " for as many of its result" : ""),
               {}, state);
}

bool admitWholeForm(const Description &description, unsigned form, unsigned other, unsigned bits) {
  return admit(description, factKind, {form, other}, "gives the low " + std::to_string(bits) + " bits of", {},
               [&description, form, other, bits](Goal &goal) {
                 const FormSemantics &meaning = description.semantics.forms[form];
                 const unsigned output = meaning.statements[0].index;
                 SymbolicRun first(description, goal, form), second = first;
                 goal.requireRefinement(
                     second.execute(description.semantics.forms[other])
                         .operands[output]
                         .reinterpreted(Type::integer(bits)),
                     first.execute(meaning).operands[output].reinterpreted(Type::integer(bits)),
                     "the one gives", "the other gives");
               });
}

bool admitInverseBranch(const Description &description, unsigned form, unsigned other) {
  return admit(description, factKind, {form, other}, "is the inverse of", {},
               [&description, form, other](Goal &goal) {
                 SymbolicRun first(description, goal, form), second = first;
                 first.execute(description.semantics.forms[form]);
                 second.execute(description.semantics.forms[other]);
                 goal.assumeNone(first.machine.traps);
                 goal.forbid(second.machine.traps, "the inverse traps");
                 goal.forbid({first.machine.jumps.eq(second.machine.jumps)}, "both go the same way");
               });
}

bool admitInverseCondition(const Description &description, unsigned condition, unsigned other) {
  prove::Key key = keyOf(description, "inverse conditions", {});
  for (const unsigned index : {condition, other})
    key.add(digestOf(description, description.semantics.conditions[index]));
  const auto name = [&description, condition, other] {
    const auto nameOf = [&](unsigned index) {
      return std::string(description.text(description.tables.conditions[index].name));
    };
    return "the Condition " + nameOf(condition) + " is the inverse of " + nameOf(other);
  };
  const auto state = [&description, condition, other](Goal &goal) {
    SymbolicMachine machine(description, goal, false);
    const Symbolic a = conditionNumbered(machine, goal, condition),
                   b = conditionNumbered(machine, goal, other);
    goal.forbid({a.isExact() & (~b.isExact() | a.bits().eq(b.bits()))}, "both give the same");
  };
  return description.claims.admit({factKind, key.value(), name, state}, {});
}

prove::Claim claimOfSameRegisters(const Description &description, unsigned form) {
  const bool branches = description.tables.forms[form].branchesIfSame;
  return claimAbout(description, factKind, {form},
                    branches ? "branches on equal values" : "goes on for equal values", {},
                    [&description, form, branches](Goal &goal) {
                      SymbolicRun run(description, goal, form);
                      run.operands[1] = run.operands[0];
                      const Formula jumps = run.execute(description.semantics.forms[form]).machine.jumps;
                      goal.forbid({branches ? ~jumps : jumps}, branches ? "it goes on" : "it branches");
                    });
}

} // namespace pleat::model

#include "validate/refinement.h"

#include "validate/interpreter.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace pleat::validate {
namespace {

using prove::Goal;
using prove::Symbolic;
using prove::SymbolicLane;
using prove::Term;

bool contains(const Snapshot &code, Op op) {
  return llvm::any_of(code.steps, [&](const Snapshot::Step &step) { return step.op == op; });
}

/// Any value, except that the explicit integer bit of an 80-bit float agrees with the exponent.
Symbolic anyValue(prove::Terms &terms, Type type) {
  Symbolic value = Symbolic::variable(terms, type);
  if (type.element() == Type::floating(80))
    for (SymbolicLane &lane : value.lanes)
      lane.bits = prove::concat(
          {lane.bits.extract(63, 0), lane.bits.extract(15, 64).any(), lane.bits.extract(16, 64)});
  return value;
}

/// Outside strict code, an operation that gives a NaN may hand on a signalling one without making it quiet.
void quietNaNs(Symbolic &actual, const Symbolic &wanted) {
  const Type element = actual.type.element();
  const llvm::APInt quiet = llvm::APFloat::getQNaN(floatSemanticsOf(element)).bitcastToAPInt();
  for (auto [index, lane, asked] : llvm::enumerate(actual.lanes, wanted.lanes)) {
    if (asked.unspecified.isZero() || lane.bits == asked.bits)
      continue;
    const Symbolic bits = Symbolic::fromBits(element, lane.bits);
    const Term isNaN = prove::evaluate(Op::FUnordered, i1, {bits, bits}).value.bits();
    lane.bits = (isNaN & ~asked.isExact()).choose(lane.bits | actual.terms().constant(quiet), lane.bits);
  }
}

/// If a result just extends the first one, it is enough that it extends what the pass has made of that.
void reuseFirstResult(const Snapshot &before, const Symbolic &actual, std::vector<Symbolic> &wanted) {
  const auto &positions = before.blocks[before.inputBlock].successors[0].arguments;
  for (auto [position, result] : llvm::zip(positions, wanted))
    if (const Snapshot::Step &step = before.steps[position];
        isOneOf(step.op, {Op::ZeroExtend, Op::SignExtend}) && step.operands[0] == positions[0]) {
      const Symbolic extended = prove::evaluate(step.op, step.type, actual).value;
      for (auto [lane, known] : llvm::zip(result.lanes, extended.lanes))
        lane.bits = known.bits;
    }
}

void requireSameMemory(Goal &goal, const SymbolicMemory &actual, const SymbolicMemory &wanted) {
  for (const auto &[bytes, wantedBytes] : llvm::zip(actual.objects, wanted.objects)) {
    Symbolic contents{i8.withLanes(bytes.size())}, wantedContents = contents;
    prove::TermList strays;
    for (const auto &[byte, asked] : llvm::zip(bytes, wantedBytes)) {
      contents.lanes.push_back(byte.value);
      wantedContents.lanes.push_back(asked.value);
      strays.append({byte.isWritten & ~asked.isWritten, byte.isRead & ~asked.isRead & ~asked.isWritten});
    }
    goal.forbid(strays, "the pass's code touches a byte that the original does not");
    goal.requireRefinement(contents, wantedContents, "the original leaves", "the pass's code leaves");
  }
}

} // namespace

bool fusesVectorOfHalves(const Snapshot &code) {
  return code.isStrict && llvm::any_of(code.steps, [](const Snapshot::Step &step) {
           return step.op == Op::FusedMulAdd && step.type.isVector() && step.type.elementBits() == 16;
         });
}

void stateRefinement(const Translation &code, Goal &goal) {
  const auto &[before, after, carriers] = code;
  // There are many of these claims, and what the solver does not decide soon it seldom decides at all.
  goal.effort = 2'000'000;
  std::vector<Symbolic> inputs, carried, contents;
  for (const Snapshot::Step &input : before.inputs()) {
    inputs.push_back(goal.show(nameOfInput(inputs.size()), anyValue(goal.terms, input.type)));
    if (carriers)
      carriers->spread(inputs.back(), carried);
  }
  for (const Snapshot::Object &object : before.objects)
    contents.push_back(goal.input("$memory", i8.withLanes(object.size)));
  const Term rounding =
      before.isStrict ? goal.input("rounding", Type::integer(prove::SymbolicFloats::roundingBits)).bits()
                      : prove::SymbolicFloats::nearest(goal.terms).rounding;
  const auto run = [&](const Snapshot &version, Reading reading, llvm::ArrayRef<Symbolic> arguments) {
    return interpret(version, reading, arguments, SymbolicMemory(goal.terms, version, contents), rounding);
  };
  Outcome wanted = run(before, Reading::Wanted, inputs);
  const Outcome actual =
      carriers ? run(after, Reading::Legal, carried) : run(after, Reading::Generic, inputs);
  std::optional<Outcome> unfused;
  if (contains(before, Op::FMulAdd))
    unfused = run(before, Reading::WantedUnfused, inputs);

  goal.assumeNone(wanted.traps);
  goal.forbid(actual.traps, "the pass's code traps, or strays outside its memory");
  llvm::ArrayRef<Symbolic> leaves = actual.results;
  for (auto [index, asked] : llvm::enumerate(wanted.results)) {
    Symbolic result = carriers ? carriers->gather(asked.type, leaves) : leaves.consume_front();
    if (index == 0)
      reuseFirstResult(before, result, wanted.results);
    const auto differencesFrom = [&](const Symbolic &allowed) {
      Symbolic relaxed = result;
      if (result.type.isFloat() && !before.isStrict)
        quietNaNs(relaxed, allowed);
      return relaxed.differences(allowed);
    };
    prove::TermList cases = differencesFrom(asked);
    if (unfused)
      for (auto [differs, alsoDiffers] : llvm::zip(cases, differencesFrom(unfused->results[index])))
        differs &= alsoDiffers;
    goal.faults.push_back({cases, {{"the original gives", asked}, {"but the pass's code gives", result}}});
  }
  requireSameMemory(goal, actual.memory, wanted.memory);
  if (!fusesVectorOfHalves(before) &&
      llvm::any_of(inputs, [](const Symbolic &input) { return input.type.isVector(); }))
    return goal.requireSameFlags(actual.raised, wanted.raised);
  // With one lane, it is cheaper to ask about all the flags at once.
  const auto unionOf = [&](llvm::ArrayRef<Term> raised) {
    const Term none = goal.terms.constant(prove::SymbolicFloats::flagBits, 0);
    Term all = std::accumulate(raised.begin(), raised.end(), none, std::bit_or());
    // All that is unknown about a fused operation is whether it raises invalid.
    if (contains(before, Op::FusedMulAdd))
      all = (all & all.number(FloatEnvironment::Invalid))
                .any()
                .choose(all & ~all.number(FloatEnvironment::Unknown), all);
    return Symbolic::fromBits(Type::integer(all.width()), all);
  };
  goal.requireRefinement(unionOf(actual.raised), unionOf(wanted.raised), "the original raises the flags",
                         "the pass's code raises");
}

} // namespace pleat::validate

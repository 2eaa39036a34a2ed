// States where the bytes of a permutation, a packing or a lookup go.
#include "describe/goals/goals.h"
#include "describe/goals/keys.h"
#include "describe/goals/symbolic_run.h"

namespace pleat::model {
namespace {

using prove::SymbolicLane;

Type vectorOf(unsigned laneBytes, unsigned bytes) {
  return Type::integer(8 * laneBytes).withLanes(bytes / laneBytes);
}

/// Runs the form on these registers, and requires that it gives `wanted`.
void requireResult(const Description &description, Goal &goal, Op op, llvm::ArrayRef<Symbolic> registers,
                   int32_t immediate, const Symbolic &wanted) {
  const FormSemantics &form = description.semantics.forms[formIndex(op)];
  const Symbolic *next = registers.begin();
  SymbolicRun run(description, goal, formIndex(op), [&](unsigned position) {
    const OperandSemantics &operand = form.operands[position];
    return operand.isRegister() ? *next++ : Symbolic::of(goal.terms, Datum::splat(operand.type, immediate));
  });
  goal.forbid(run.execute(form).machine.traps, "it traps");
  goal.requireRefinement(run.operands[form.statements[0].index], wanted, "it should give", "it gives");
}

/// The signed number, or the nearest to it that is the extension of its lower half.
Formula clamped(Formula number, bool isSigned) {
  const unsigned half = number.width() / 2;
  const Formula most =
      number.terms().constant(llvm::APInt::getLowBitsSet(2 * half, isSigned ? half - 1 : half));
  const Formula least = isSigned ? ~most : number.number(0);
  return number.slt(least).choose(least, most.slt(number).choose(most, number));
}

void statePermutation(const Description &description, const Permutation &permutation,
                      llvm::ArrayRef<uint32_t> sources, Goal &goal) {
  const unsigned size = sources.size(), half = permutation.packedBytes;
  std::vector<Symbolic> registers;
  TermList bytes;
  while (registers.size() < permutation.inputs) {
    Symbolic &input =
        registers.emplace_back(Symbolic::variable(goal.terms, vectorOf(std::max(2 * half, 1U), size)));
    for (SymbolicLane &lane : input.lanes) {
      const unsigned width = lane.bits.width();
      if (half != 0 && !permutation.saturates)
        lane.bits = permutation.packsSigned ? lane.bits.sext(width / 2).sext(width)
                                            : lane.bits.zext(width / 2).zext(width);
      const Formula moved = permutation.saturates ? clamped(lane.bits, permutation.packsSigned) : lane.bits;
      for (unsigned bit = 0; bit < width; bit += 8)
        bytes.push_back(moved.extract(8, bit));
    }
  }
  Symbolic wanted{vectorOf(1, size)};
  for (const uint32_t source : sources)
    wanted.lanes.push_back(
        SymbolicLane::exact(source == Permutation::zeroByte ? bytes[0].number(0) : bytes[source]));
  requireResult(description, goal, permutation.form, registers, permutation.immediate, wanted);
}

void stateLookup(const Description &description, const LaneLookup &lookup, Goal &goal) {
  const Type type = vectorOf(lookup.laneBytes, lookup.bytes);
  const unsigned choices = lookup.blockBytes / lookup.laneBytes, width = type.elementBits();
  const Symbolic table = Symbolic::variable(goal.terms, type);
  Symbolic indices{type}, wanted{type};
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const Formula picked = goal.terms.variable(llvm::Log2_32_Ceil(choices)).zext(width),
                  zero = picked.number(0);
    if (!std::has_single_bit(choices))
      goal.assume(picked.ult(picked.number(choices)));
    const Formula isCleared = lookup.clears ? goal.terms.variable(1) : goal.terms.truth(false);
    const Symbolic block{
        type.withLanes(choices),
        llvm::to_vector<1>(llvm::ArrayRef(table.lanes).slice(lane - lane % choices, choices))};
    const Symbolic found =
        prove::evaluate(Op::ExtractLane, type.element(), {block, Symbolic::fromBits(type.element(), picked)})
            .value;
    indices.lanes.push_back(
        SymbolicLane::exact(isCleared.choose(~zero, picked * picked.number(1 << lookup.indexShift))));
    wanted.lanes.push_back(SymbolicLane::exact(isCleared.choose(zero, found.bits())));
  }
  requireResult(description, goal, lookup.form,
                {lookup.indicesFirst ? indices : table, lookup.indicesFirst ? table : indices}, 0, wanted);
}

} // namespace

prove::Claim claimOfPermutation(const Description &description, const Permutation &permutation,
                                llvm::ArrayRef<uint32_t> sources) {
  prove::Key key = keyOf(description, "permutation", {formIndex(permutation.form)});
  key.add(permutation.immediate).add(permutation.packedBytes);
  key.add(permutation.packsSigned ? 1 : 0).add(permutation.saturates ? 1 : 0);
  for (const uint32_t source : sources)
    key.add(source);
  const auto name = [&description, permutation] {
    return description.nameOf(formIndex(permutation.form)) +
           (permutation.hasImmediate ? " " + std::to_string(permutation.immediate) : "") +
           (permutation.packedBytes == 0 ? ""
            : permutation.saturates      ? " saturates"
                                         : " packs");
  };
  return {"permutation", key.value(), name, [&description, permutation, all = sources.vec()](Goal &goal) {
            statePermutation(description, permutation, all, goal);
          }};
}

bool admitLookup(const Description &description, const LaneLookup &lookup) {
  const unsigned form = formIndex(lookup.form);
  prove::Key key = keyOf(description, "lookup", {form});
  key.add(lookup.laneBytes).add(lookup.indexShift).add(lookup.blockBytes);
  key.add(lookup.indicesFirst ? 1 : 0).add(lookup.clears ? 1 : 0);
  const auto name = [&description, form, lookup] {
    return description.nameOf(form) + (lookup.clears ? " looks lanes up, or clears them" : " looks lanes up");
  };
  return description.claims.admit(
      {"permutation", key.value(), name,
       [&description, lookup](Goal &goal) { stateLookup(description, lookup, goal); }},
      {form});
}

} // namespace pleat::model

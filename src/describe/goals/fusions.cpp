// States that a fused form does what its two parts do in turn, and what a step of a carry chain does.
#include "describe/goals/goals.h"
#include "describe/goals/keys.h"
#include "describe/goals/symbolic_run.h"

namespace pleat::model {
namespace {

/// `run` holds the operands of the fused form, as if each were a register of its own.
void runPart(const Description &description, const Fusion::Part &part, Goal &goal, SymbolicRun &run) {
  const FormSemantics &meaning = description.semantics.forms[formIndex(part.form)];
  const auto number = [&](Type type) { return Symbolic::of(goal.terms, Datum::splat(type, part.number)); };
  llvm::SmallVector<Symbolic, 4> operands;
  for (const auto &[operand, place] : llvm::zip(meaning.operands, part.places)) {
    Symbolic value = place == noIndex ? number(operand.type) : run.operands[place];
    if (const Type pointer = description.pointer(); operand.kind == Operand::Kind::Address)
      value = prove::evaluate(Op::Add, pointer, {value.reinterpreted(pointer), number(pointer)}).value;
    else if (operand.kind == Operand::Kind::Immediate && part.negates)
      value = Symbolic::fromBits(value.type, -value.bits());
    else if (!operand.isInput)
      value = Symbolic::undefined(goal.terms, operand.wholeRegister);
    operands.push_back(std::move(value));
  }
  run.machine.execute(meaning, operands);
  for (const auto &[operand, place, value] : llvm::zip(meaning.operands, part.places, operands))
    if (operand.isOutput)
      run.operands[place] = value;
}

void stateFusion(const Description &description, const Fusion &fusion, Goal &goal) {
  const FormSemantics &meaning = description.semantics.forms[formIndex(fusion.form)];
  SymbolicRun fused(description, goal, formIndex(fusion.form)), apart = fused;
  for (const Fusion::Part &part : fusion.parts)
    runPart(description, part, goal, apart);
  requireSameEffects(description, goal, fused.execute(meaning).machine, apart.machine);
  for (const auto &[operand, actual, wanted] : llvm::zip(meaning.operands, fused.operands, apart.operands))
    if (operand.isOutput)
      goal.requireRefinement(actual, wanted, "the two forms give", "the fused form gives");
  requireSameMemory(goal, fused.machine, apart.machine, "the fused form", "the pair of forms");
}

void stateCarryStep(const Description &description, const CarryStep &step, Goal &goal) {
  const FormSemantics &meaning = description.semantics.forms[formIndex(step.form)];
  const Type word = description.pointer();
  const unsigned bits = word.bits();
  SymbolicRun run(description, goal, formIndex(step.form));
  const auto answerTo = [&](unsigned condition) {
    return run.machine.testCondition(goal.terms.constant(32, condition));
  };
  const Formula left = run.operands[meaning.arguments()[0]].bits().zext(bits),
                right = run.operands[meaning.arguments()[1]].bits().zext(bits);
  const Formula taken = step.takes == noIndex ? goal.terms.truth(false) : answerTo(step.takes).bits();
  const bool adds = step.operation == Op::Add;
  const Formula result = adds ? left + right + taken.zext(bits) : left - right - taken.zext(bits);
  run.execute(meaning);
  if (const Statement *output = meaning.find(Statement::Kind::SetOperand))
    goal.requireRefinement(run.operands[output->index].reinterpreted(word), Symbolic::fromBits(word, result),
                           "the word should be", "it is");
  const auto require = [&](uint8_t condition, Formula truth, const char *words) {
    if (condition != noIndex)
      goal.requireRefinement(answerTo(condition), Symbolic::fromBits(i1, truth), words,
                             "the Condition gives");
  };
  // The carry that it takes counts only where the two words leave the outcome open.
  const Formula passesOn = taken & (adds ? (left + right).eq(-1) : left.eq(right));
  require(step.gives, (adds ? (left + right).ult(left) : left.ult(right)) | passesOn, "the carry should be");
  require(step.signedLess, left.slt(right) | passesOn, "the signed comparison gives");
}

} // namespace

prove::Claim claimOfFusion(const Description &description, const Fusion &fusion) {
  const unsigned first = formIndex(fusion.parts[0].form), second = formIndex(fusion.parts[1].form);
  prove::Key key = keyOf(description, "fusion", {first, second, formIndex(fusion.form)});
  for (const Fusion::Part &part : fusion.parts) {
    key.add(static_cast<uint64_t>(part.number)).add(static_cast<uint64_t>(part.negates));
    for (const uint8_t place : part.places)
      key.add(place);
  }
  return {"fusion", key.value(),
          [&description, first, second, fusion] {
            return description.nameOf(first) + "; " + description.nameOf(second) + " -> " +
                   description.nameOf(formIndex(fusion.form));
          },
          [&description, fusion](Goal &goal) { stateFusion(description, fusion, goal); }};
}

prove::Claim claimOfCarryStep(const Description &description, const CarryStep &step) {
  const bool adds = step.operation == Op::Add;
  prove::Key key = keyOf(description, adds ? "adds a word" : "subtracts a word", {formIndex(step.form)});
  for (const uint8_t condition : {step.takes, step.gives, step.signedLess})
    key.add(condition == noIndex ? 0 : digestOf(description, description.semantics.conditions[condition]));
  return {"carry step", key.value(),
          [&description, step, adds] {
            return description.nameOf(formIndex(step.form)) + (adds ? " adds" : " subtracts") + " a word";
          },
          [&description, step](Goal &goal) { stateCarryStep(description, step, goal); }};
}

} // namespace pleat::model

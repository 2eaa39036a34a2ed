// States that one form of a pair in the fold table can stand for the other. It demands what FoldJudge checks
// on samples, of masked and broadcasting forms too.
#include "describe/goals/goals.h"
#include "describe/goals/keys.h"
#include "describe/goals/symbolic_run.h"

namespace pleat::model {
namespace {

void stateFold(const Description &description, const FoldEntry &entry, bool unfolds, Goal &goal) {
  const FormSemantics &plainForm = description.semantics.forms[entry.registerForm],
                      &memoryForm = description.semantics.forms[entry.memoryForm];
  const Form &record = description.tables.forms[entry.memoryForm];
  const OperandSemantics &operand = plainForm.operands[entry.operand];
  const Type type = memoryForm.operands[entry.operand].type;
  SymbolicRun plain(description, goal, entry.registerForm, [&](unsigned position) {
    if (position != entry.operand || entry.kind != Fold::Kind::Broadcast)
      return Symbolic();
    return prove::evaluate(Op::Splat, type.withLanes(record.broadcastLanes),
                           {Symbolic::variable(goal.terms, type)})
        .value;
  });
  plain.machine.keepsOpaqueLanesApart = record.skipsDisabledLanes;
  SymbolicRun folded = plain;
  const Symbolic address = anyAddress(goal, "the address", description.pointer(), record.alignment);
  const SymbolicMachine::Access whole = folded.machine.placeAt(address.bits(), type);
  folded.machine.preset(std::exchange(folded.operands[entry.operand], address).reinterpreted(type), whole);
  plain.execute(plainForm);
  folded.execute(memoryForm);

  requireSameEffects(description, goal, (unfolds ? plain : folded).machine,
                     (unfolds ? folded : plain).machine);
  const std::vector<SymbolicMachine::Access> stores = placesOf(folded.machine.stores);
  requireWithin(goal, folded.machine.loads, whole, "the memory form reads beyond its operand");
  requireWithin(goal, stores, whole, "the memory form writes beyond its operand");
  if (unfolds && operand.isInput)
    requireWithin(goal, whole, folded.machine.loads,
                  "the memory form does not always read all of its operand");
  if (unfolds && operand.isOutput)
    requireWithin(goal, whole, stores, "the memory form does not always write all of its operand");
  for (const auto &[position, output] : llvm::enumerate(plainForm.operands)) {
    if (!output.isOutput)
      continue;
    Symbolic inRegister = plain.operands[position], inMemory = folded.operands[position];
    Type lanes = output.type;
    if (position == entry.operand) {
      if (const unsigned size = type.bits(); size < lanes.bits())
        goal.forbid({inRegister.bits().extract(lanes.bits() - size, size).any()},
                    "the memory form stores only part of the result");
      inRegister = inRegister.reinterpreted(type);
      inMemory = folded.machine.contents(whole, type);
    } else if (inRegister.type.bits() % lanes.elementBits() ==
               0) { // Lane by lane, so that one proof serves all.
      lanes = lanes.withLanes(inRegister.type.bits() / lanes.elementBits());
      inRegister = inRegister.reinterpreted(lanes);
    }
    inMemory = inMemory.reinterpreted(inRegister.type);
    if (unfolds)
      goal.requireRefinement(inRegister, inMemory, "the memory form gives", "the register form gives");
    else
      goal.requireRefinement(inMemory, inRegister, "the register form gives", "the memory form gives");
  }
}

} // namespace

prove::Claim claimOfFold(const Description &description, const FoldEntry &entry, bool unfolds) {
  const llvm::StringRef kind = unfolds ? "unfold" : "fold";
  prove::Key key = keyOf(description, kind, {entry.registerForm, entry.memoryForm});
  return {kind, key.add(entry.operand).add(static_cast<uint64_t>(entry.kind)).value(),
          [&description, entry, unfolds] {
            return description.nameOf(unfolds ? entry.memoryForm : entry.registerForm) + " -> " +
                   description.nameOf(unfolds ? entry.registerForm : entry.memoryForm);
          },
          [&description, entry, unfolds](Goal &goal) { stateFold(description, entry, unfolds, goal); }};
}

bool admitFold(const Description &description, FoldEntry &entry) {
  const Claims::Forms forms{entry.registerForm, entry.memoryForm};
  entry.folds = entry.folds && description.claims.admit(claimOfFold(description, entry, false), forms);
  entry.unfolds = entry.unfolds && description.claims.admit(claimOfFold(description, entry, true), forms);
  return entry.folds || entry.unfolds;
}

} // namespace pleat::model

#include "describe/describe.h"

#include "describe/derivation.h"
#include "describe/goals/goals.h"
#include "describe/read_code.h"
#include "describe/rewrite_draft.h"
#include "describe/source.h"
#include "ir/error.h"

namespace pleat {
namespace {

using namespace model;

/// Checks that the target has the instructions that every function needs, whatever it computes: copies,
/// spills, a jump and a return.
void checkRoles(Source &source, const Description &description) {
  const TargetTables &tables = description.tables;
  for (const Record *record : source.enumerate("RegisterClass")) {
    const RegisterClass &holder = tables.registerClasses[source.indexOf(*record)];
    for (const Transfer &transfer : holder.transfers.of(tables.transfers)) {
      const char *missing = transfer.load == noForm                      ? "loads"
                            : transfer.store == noForm                   ? "stores"
                            : transfer.move == noForm && !holder.isStack ? "copies"
                                                                         : nullptr;
      for (const Op op : {transfer.load, transfer.store, transfer.move})
        if (const Form *form = op == noForm ? nullptr : &tables.forms[formIndex(op)];
            form && description.arePossible(transfer.features | holder.extraFeatures) &&
            llvm::any_of(form->slots.of(tables.slots), [&](const Slot &slot) {
              return slot.registerClass == source.indexOf(*record) &&
                     !description.registersOf(slot).includes(holder.allocatable);
            }))
          source.fail(*record, llvm::Twine(description.text(form->name)) +
                                   " copies or spills its registers, so set its takesExtraRegisters");
      if (missing)
        source.fail(*record, llvm::Twine("no instruction just ") + missing + " " +
                                 llvm::Twine(transfer.bytes) +
                                 " bytes of its registers; add one, or change spillTypes");
      if (tables.forms[formIndex(transfer.load)].is(Form::UsesBank) !=
          tables.forms[formIndex(transfer.store)].is(Form::UsesBank))
        source.fail(*record,
                    "its cheapest load and store are in different memories; add the one that the bank lacks");
    }
  }
  const Machine &machine = tables.machines[0];
  const Record &record = source.machine();
  if (machine.stackPointerCopy == noForm)
    source.fail(record,
                "no instruction just copies to and from the stackPointer; add one whose operands take it");
  if (machine.jump == noForm)
    source.fail(record, "no instruction just jumps to a Label; add one whose semantics are [(jump $target)]");
  if (machine.ret == noForm)
    source.fail(record, "no instruction just returns; add one whose semantics are [(ret)]");
}

/// Checks what later passes assume of an instruction with AscendingRegisters, a delay slot or a forbidden
/// slot.
void checkRestrictions(Source &source, const Description &description) {
  for (const Record *record : source.enumerate("Instruction")) {
    for (const Form &form : source.forms.at(record).of(description.tables.forms)) {
      if (form.registers == Form::Registers::Ascending && (form.commutes[0] != 0 || form.commutes[1] != 1))
        source.fail(*record,
                    "AscendingRegisters may exchange its first two operands, but they do not commute");
      if (const unsigned index = description.indexOf(form); form.registers >= Form::Registers::Distinct)
        description.claims.require(
            claimOfSameRegisters(description, index),
            [&source, record](const std::string &cause) {
              source.fail(*record,
                          "its registers must differ, so it must do the same for all equal values, but " +
                              cause);
            },
            {index});
      if (form.is(Form::HasDelaySlot | Form::HasForbiddenSlot) &&
          description.tables.machines[0].nop == noForm)
        source.fail(*record, "no instruction can fill its slot; add one with no operands and no semantics");
    }
  }
}

void runStagesThroughFolds(Source &source, Description &description) {
  readMachine(source, description);
  readReferenceValues(source, description);
  readAssemblySyntax(source, description);
  readForms(source, description);
  readNamedInstructions(source, description);
  readSplitReferences(source, description);
  readHazards(source, description);
  checkEncodings(source, description);
  deriveFormFacts(description);
  deriveReadBits(description);
  deriveRoles(description);
  checkRoles(source, description);
  checkRestrictions(source, description);
  deriveOtherModes(description);
  deriveFolds(description);
}

void addShortFormsAndCode(Source &source, Description &description) {
  const unsigned selectable = description.formCount();
  readShortForms(source, description);
  if (description.formCount() != selectable) {
    checkEncodings(source, description);
    deriveShortForms(description);
    readSplitReferences(source, description); // It numbers the assembly forms after all the others.
  }
  readMachineCode(source, description);
}

void runStagesWithoutRules(Source &source, Description &description) {
  runStagesThroughFolds(source, description);
  addShortFormsAndCode(source, description);
}

void runAllStages(Source &source, Description &description) {
  runStagesThroughFolds(source, description);
  deriveFusions(description);
  deriveCarrySteps(description);
  deriveVariants(description);
  deriveTwins(description);
  deriveViews(description);
  deriveAccessViews(description);
  deriveConditionRules(description);
  derivePermutations(description);
  deriveSignCollectors(description);
  derivePairLookups(description);
  deriveInterleavedAccesses(description);
  readRules(source, description);
  buildRuleTables(description);
  readRewrites(source, description);
  addShortFormsAndCode(source, description);
}

using Stages = void (*)(Source &, Description &);

/// Each round but the last refutes some claim, which no later round makes again.
void runUntilProved(Stages stages, Source &source, Description &description,
                    const std::shared_ptr<Ledger> &ledger, const ProofProgress &progress) {
  do {
    description = {.claims = Claims(ledger)};
    stages(source, description);
  } while (!description.claims.decide(progress));
}

void runChecked(Stages stages, Source &source, Description &description) {
  runUntilProved(stages, source, description, std::make_shared<Ledger>(source.files().front()), nullptr);
  description.claims.checkRequired();
}

} // namespace

void model::deriveThroughFolds(Source &source, Description &description) {
  runChecked(runStagesWithoutRules, source, description);
}

void model::derive(Source &source, Description &description) {
  runChecked(runAllStages, source, description);
}

void model::deriveAndProve(Source &source, Description &description, const std::shared_ptr<Ledger> &ledger,
                           const ProofProgress &progress) {
  runUntilProved(runAllStages, source, description, ledger, progress);
}

TargetTables describe(const std::string &path, const std::vector<std::string> &includeDirectories,
                      std::vector<std::string> *filesRead) {
  Source source(path, includeDirectories);
  Description description;
  derive(source, description);
  if (filesRead)
    *filesRead = source.files();
  return std::move(description.tables);
}

model::Semantics describeSemantics(const Target &target, const std::string &path,
                                   const std::vector<std::string> &includeDirectories) {
  Source source(path, includeDirectories);
  Description description;
  readMachine(source, description);
  readReferenceValues(source, description);
  readForms(source, description);
  readShortForms(source, description);
  const auto isSame = [&](const Form &read, const Form &known) {
    return description.text(read.name) == target.text(known.name) &&
           read.operands.count == known.operands.count;
  };
  if (!llvm::equal(description.tables.forms, target.forms, isSame) ||
      description.tables.references.size() != target.references.size())
    throw CompileError("'" + path +
                       "' has changed since its target was built; rebuild, or use --target-file");
  return std::move(description.semantics);
}

} // namespace pleat

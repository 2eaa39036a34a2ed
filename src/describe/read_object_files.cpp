// Reads what a description says about object files: references to symbols, linker relaxation, and the
// sections and flags that every file has.
#include "describe/source.h"

#include <llvm/ADT/StringSwitch.h>

namespace pleat::model {
namespace {

using llvm::StringRef;

void readFixedSection(const Source &source, Description &description, const Record &record) {
  FixedSection &section = appendZeroed(description.tables.fixedSections);
  section.name = description.addText(source.string(record, "name"));
  section.type = source.number(record, "type", 0, UINT32_MAX);
  section.flags = source.number(record, "flags", 0, UINT32_MAX);
  section.alignment = source.powerOfTwo(record, "alignment");
  section.bytes = appendAll(description.tables.numbers, source.numbers(record, "bytes"));
  section.features = source.set(record, "neededFeatures");
}

void readFeatureTrace(const Source &source, Description &description, const Record &record) {
  using Kind = FeatureTrace::Kind;
  FeatureTrace &trace = appendZeroed(description.tables.featureTraces);
  trace.features = source.set(record, "features");
  trace.unless = source.set(record, "unless");
  trace.kind = llvm::StringSwitch<Kind>(source.string(record, "kind"))
                   .Case("Flags", Kind::Flags)
                   .Case("Number", Kind::Number)
                   .Case("Text", Kind::Text)
                   .Default(Kind::Directive);
  trace.tag = source.number(record, "tag");
  trace.number = source.number(record, "number", 0, UINT32_MAX);
  trace.text = description.addText(source.string(record, "text"));
  trace.directive = description.addText(source.string(record, "directive"));
  if ((trace.kind == Kind::Number || trace.kind == Kind::Text) &&
      description.tables.attributeSections.empty())
    source.fail(record, "no section holds the attribute; define an AttributeSection");
  if (const Machine &machine = description.tables.machines[0];
      !trace.directive.empty() && (machine.pushOptions.empty() || machine.popOptions.empty()))
    source.fail(record,
                "its directive would outlast a function; set the Machine's pushOptions and popOptions");
}

void readLinkerRelaxation(const Source &source, Description &description, const Record &record) {
  const Machine &machine = description.tables.machines[0];
  for (const auto *types : {machine.addingRelocations, machine.subtractingRelocations})
    if (llvm::is_contained(std::span(types, 3), 0) || !description.tables.addendFields.empty())
      source.fail(record, "the linker must compute distances of 1, 2 and 4 bytes; set the Machine's "
                          "addingRelocations and subtractingRelocations, and no addendFields");
  LinkerRelaxation &relaxation = appendZeroed(description.tables.linkerRelaxations);
  relaxation.features = FeatureSet{1} << source.indexOf(source.child(record, "feature"));
  relaxation.mark = source.number(record, "mark", 1);
  relaxation.padding = source.number(record, "padding", 1);
}

/// Whether the form has just an output for a pointer, and an immediate that may be this reference.
bool loadsReference(const Description &description, const Form &form, unsigned reference) {
  const TargetTables &tables = description.tables;
  const auto operands = form.operands.of(tables.operands);
  const auto hasReference = [&](const Operand &operand) {
    return operand.kind == Operand::Kind::Immediate &&
           (tables.immediates[operand.detail].references >> reference & 1) != 0;
  };
  return operands.size() == 2 && form.slots.count == 2 && form.outputCount == 1 && form.features == 0 &&
         tables.slots[form.slots.first].registerClass == description.classOf(description.pointer()) &&
         llvm::any_of(operands, hasReference);
}

} // namespace

void readReferences(Source &source, Description &description) {
  TargetTables &tables = description.tables;
  for (const Record *record : source.enumerate("Reference", 32)) {
    const StringRef syntax = source.string(*record, "syntax");
    if (!syntax.contains("$symbol"))
      source.fail(*record, "the syntax of a reference must contain $symbol");
    Reference &reference = appendZeroed(tables.references);
    reference.name = description.addText(record->getName());
    reference.prefix = description.addText(syntax.split("$symbol").first);
    reference.suffix = description.addText(syntax.split("$symbol").second);
    reference.relocation = source.number(*record, "relocation");
    reference.isRelative = source.flag(*record, "isRelative");
    reference.takesOffset = source.flag(*record, "takesOffset");
    reference.namesOwnPlace = source.flag(*record, "namesOwnPlace");
    reference.namesHighPart = source.flag(*record, "namesHighPart");
    reference.isRelaxable = source.flag(*record, "isRelaxable");
    reference.variants = appendAll(tables.numbers, source.numbers(*record, "relocationVariants"));
    reference.laterRelocations = appendAll(tables.numbers, source.numbers(*record, "laterRelocations"));
    if (reference.laterRelocations.count % 2 != 0)
      source.fail(*record, "laterRelocations lists pairs of an offset and a relocation");
  }
}

void readObjectFileRecords(Source &source, Description &description) {
  for (const Record *record : source.enumerate("FixedSection"))
    readFixedSection(source, description, *record);
  for (const Record *record : source.enumerate("AttributeSection", 1)) {
    AttributeSection &section = appendZeroed(description.tables.attributeSections);
    section.name = description.addText(source.string(*record, "name"));
    section.vendor = description.addText(source.string(*record, "vendor"));
    section.directive = description.addText(source.string(*record, "directive"));
    section.type = source.number(*record, "type", 0, UINT32_MAX);
  }
  for (const Record *record : source.enumerate("FeatureTrace"))
    readFeatureTrace(source, description, *record);
  for (const Record *record : source.enumerate("LinkerRelaxation", 1))
    readLinkerRelaxation(source, description, *record);
}

void readSplitReferences(Source &source, Description &description) {
  TargetTables &tables = description.tables;
  Machine &machine = tables.machines[0];
  for (const Record *record : source.enumerate("Reference")) {
    if (!record->isSubClassOf("SplitReference"))
      continue;
    const Record &high = source.child(*record, "high"), &low = source.child(*record, "low");
    if (high.isSubClassOf("SplitReference") || low.isSubClassOf("SplitReference"))
      source.fail(*record, "its parts cannot be split again; use plain references");
    const ReferenceSet bit = ReferenceSet{1} << source.indexOf(*record);
    machine.splitReferences |= bit;
    Reference &reference = tables.references[source.indexOf(*record)];
    reference.high = source.indexOf(high);
    reference.low = source.indexOf(low);
    const auto forms = llvm::concat<const Form>(tables.forms, tables.assemblyForms);
    const auto found = llvm::find_if(
        forms, [&](const Form &form) { return loadsReference(description, form, reference.high); });
    if (found == forms.end())
      source.fail(*record, "no instruction puts " + high.getName() +
                               " in a register; add one with just an output and an immediate that lists it");
    reference.highForm = std::distance(forms.begin(), found);
    for (const AddressMode &mode : tables.addressModes) {
      if ((mode.withRegisters & bit) != 0)
        source.fail(*record,
                    "it is a whole address; list it in an AddressMode's `alone`, not in a displacement");
      if ((mode.alone & bit) != 0 && machine.scratch == Register::None)
        source.fail(*record,
                    "a store needs a register for the high part; give the Machine a scratchRegister");
    }
  }
}

} // namespace pleat::model

#include "describe/unused.h"

#include "describe/patterns.h"
#include "describe/source.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Support/Path.h>

#include <set>

namespace pleat::model {
namespace {

using llvm::StringRef;
using Messages = std::vector<std::string>;

//===--- Forms ---===//

/// The forms that the tables name, and those that a pass may put in the place of one.
llvm::SetVector<Op> reachableForms(const TargetTables &tables) {
  llvm::SetVector<Op> reached;
  const auto reach = [&](std::initializer_list<Op> ops) {
    for (const Op op : ops)
      if (!isGeneric(op))
        reached.insert(op);
  };
  const auto reachListed = [&](Range indices) {
    for (const uint32_t index : indices.of(tables.numbers))
      reach({Target::formOp(index)});
  };
  const Machine &machine = tables.machines[0];
  reach({machine.jump, machine.indirectJump, machine.call, machine.indirectCall, machine.ret,
         machine.constantCall, machine.stackPointerCopy, machine.push, machine.pop, machine.nop,
         machine.cleanRegisters, machine.branchMark, machine.untrackedCall, machine.untrackedJump,
         machine.jumpMark});
  for (const ReturnSigning &signing : tables.returnSignings)
    reach({signing.sign, signing.authenticate});
  reachListed(machine.zeroingForms);
  for (const Step &step : tables.steps)
    reach({step.op});
  for (const Transfer &transfer : tables.transfers)
    reach({transfer.move, transfer.load, transfer.store});
  for (const LegalType &legal : tables.legalTypes)
    reach({legal.loadAddress});
  for (const auto [index, reference] : llvm::enumerate(tables.references))
    if ((machine.splitReferences >> index & 1) != 0 && reference.highForm < tables.forms.size())
      reach({Target::formOp(reference.highForm)});
  for (const CarryStep &step : tables.carrySteps)
    reach({step.form});
  for (const Permutation &permutation : tables.permutations)
    reach({permutation.form});
  for (const LaneLookup &lookup : tables.laneLookups)
    reach({lookup.form});
  for (size_t next = 0; next < reached.size(); ++next) {
    const Form &form = tables.forms[formIndex(reached[next])];
    reach({form.comparison, form.inverse, form.longer, form.merging, form.zeroing});
    for (const Fold &fold : form.folds.of(tables.folds))
      reach({fold.form});
    for (const uint32_t index : form.fusions.of(tables.numbers))
      reach({tables.fusions[index].form});
    for (const Variant &variant : form.variants.of(tables.variants))
      reach({variant.form});
    for (const ShortForm &shorter : form.shortForms.of(tables.shortForms))
      reach({shorter.form});
    reachListed(form.otherModes);
    for (const ShortForm &entry : form.shortForms.of(tables.shortForms))
      reach({entry.form});
    reachListed(form.otherModes);
  }
  return reached;
}

//===--- Rules ---===//

const char *whyNeverApplied(const Description &description, const DraftRule &rule) {
  FeatureSet features = rule.features;
  for (const DraftStep &step : rule.steps)
    features |= isGeneric(step.op) ? 0 : description.tables.forms[formIndex(step.op)].features;
  if (!description.arePossible(features))
    return "no function can have all its features";
  if (rule.kind == RuleKind::Selection && !rule.pattern->has(OpInfo::Masked) &&
      !canOccur(description, rule.pattern))
    return "legalized code never has the types or the shape of its pattern";
  return nullptr;
}

/// One line of a description may make many rules, in a loop or a class. It is in use if any of them is.
void findUnusedRules(const Source &source, const Description &description, Messages &messages) {
  std::multiset<uint64_t> kept(description.ruleClaims.begin(), description.ruleClaims.end());
  llvm::MapVector<const char *, std::pair<const Record *, const char *>> lines;
  for (const DraftRule &rule : description.rules) {
    if (!rule.record)
      continue;
    const char *why = whyNeverApplied(description, rule);
    if (!kept.extract(rule.claim))
      why = "another rule, written or derived, matches all that it does and costs no more";
    auto &line = lines.try_emplace(rule.record->getLoc()[0].getPointer(), rule.record, why).first->second;
    line.second = why ? line.second : nullptr;
  }
  for (const auto &[record, why] : llvm::make_second_range(lines))
    if (why)
      messages.push_back(source.located(*record, llvm::Twine("the rule is never used: ") + why));
}

void findUnknownIntrinsics(const Source &source, const Description &description, Messages &messages) {
  llvm::StringSet<> unknown;
  for (const DraftIntrinsic &intrinsic : description.intrinsics)
    if (!intrinsic.access &&
        llvm::Intrinsic::lookupIntrinsicID(intrinsic.name) == llvm::Intrinsic::not_intrinsic)
      unknown.insert(intrinsic.name);
  llvm::MapVector<const char *, std::pair<const Record *, std::vector<StringRef>>> lines;
  for (const Record *record : source.all()) {
    const bool isIntrinsic = record->isSubClassOf("Intrinsic");
    if (!isIntrinsic && !record->isSubClassOf("Instruction"))
      continue;
    if (const StringRef name = source.string(*record, isIntrinsic ? "name" : "intrinsic");
        unknown.erase(name))
      lines.try_emplace(record->getLoc()[0].getPointer(), record, 0).first->second.second.push_back(name);
  }
  for (const auto &[record, names] : llvm::make_second_range(lines))
    messages.push_back(
        source.located(*record, "the intrinsic is never used: LLVM has no " + llvm::join(names, ", ")));
}

void findHiddenPassingRules(Source &source, Messages &messages) {
  for (const Record *convention : source.children(source.machine(), "conventions")) {
    for (const StringRef field : {"parameters", "results"}) {
      std::set<uint32_t> taken;
      for (const auto [index, rule] : llvm::enumerate(source.children(*convention, field))) {
        const bool takesAll =
            llvm::none_of(std::array{"namedOnly", "markedOnly", "fallsThrough", "padsWithOnes"},
                          [&](StringRef flag) { return source.flag(*rule, flag); });
        bool isReached = !rule->isValueUnset("promotedTo");
        for (const Record *type : source.children(*rule, "types")) {
          isReached |= !taken.contains(source.typeOf(*type).raw());
          if (takesAll)
            taken.insert(source.typeOf(*type).raw());
        }
        if (!isReached)
          messages.push_back(
              source.located(*convention, "rule " + llvm::Twine(index) + " of its " + field +
                                              " is never used: earlier ones take all its types"));
      }
    }
  }
}

//===--- Records that nothing names ---===//

/// A record of one of these classes has an effect only where another record names it.
constexpr struct {
  StringRef className, why;
} parts[] = {
    {"Operand", "no instruction or rule has it"},
    {"AddressMode", "no operand has it"},
    {"Reference", "no SymbolAccess has it, so only assembly can name it"},
    {"Feature", "nothing needs it"},
    {"State", "no instruction reads or writes it"},
    {"FloatUnit", "no instruction has it as its floatUnit"},
    {"Opaque", "no instruction applies it"},
    {"Masking", "no instruction lists it"},
    {"Pass", "no Convention in use lists it"},
    {"UndefinedPassing", "no Convention in use lists it"},
    {"Convention", "the Machine does not list it"},
    {"Bank", "the Machine does not have it"},
    {"AddendField", "the Machine does not list it"},
    {"StateWord", "the TestBed does not list it"},
};

/// The fields that only allow a record, or switch it on, and so give it no use.
bool onlyMentions(const Record &record, StringRef field) {
  return record.isSubClassOf("Processor") || record.isSubClassOf("StateWord") ||
         llvm::is_contained({"references", "alone", "commonFeatures", "implies", "excludes"}, field);
}

void forEachRecordIn(const llvm::Init *value, llvm::function_ref<void(const Record *)> visit) {
  if (const Record *record = recordOf(value))
    return visit(record);
  if (const auto *list = llvm::dyn_cast<llvm::ListInit>(value)) {
    for (const llvm::Init *element : *list)
      forEachRecordIn(element, visit);
  } else if (const auto *dag = llvm::dyn_cast<llvm::DagInit>(value)) {
    forEachRecordIn(dag->getOperator(), visit);
    for (const llvm::Init *argument : dag->getArgs())
      forEachRecordIn(argument, visit);
  }
}

void findUnnamedParts(const Source &source, Messages &messages) {
  const auto partOf = [](const Record *record) {
    return llvm::find_if(parts, [&](const auto &part) { return record->isSubClassOf(part.className); });
  };
  const Records all = source.all();
  llvm::SetVector<const Record *> used;
  llvm::DenseMap<const Record *, Records> switches; // For each feature, those that turn it on or off.
  for (const Record *record : all) {
    const bool isFeature = record->isSubClassOf("Feature");
    if (partOf(record) == std::end(parts) || record->isSubClassOf("NamedAbi") ||
        (isFeature && source.number(*record, "vectorBits") != 0))
      used.insert(record);
    for (const StringRef field : {"implies", "excludes"})
      for (const Record *other : isFeature ? source.children(*record, field) : Records())
        switches[other].push_back(record);
  }
  for (size_t next = 0; next < used.size(); ++next) {
    const Record *record = used[next];
    used.insert_range(switches.lookup(record));
    for (const llvm::RecordVal &field : record->getValues())
      if (!onlyMentions(*record, field.getName()))
        forEachRecordIn(field.getValue(), [&](const Record *named) { used.insert(named); });
  }
  for (const Record *record : all) {
    const StringRef file = source.fileOf(*record);
    const bool isInLibrary = llvm::sys::path::filename(llvm::sys::path::parent_path(file)) == "pleat-classes";
    // Any other record without a name is a value in some expression.
    const bool isWritten = !record->isAnonymous() || record->isSubClassOf("Feature");
    if (!used.contains(record) && isWritten && !isInLibrary)
      messages.push_back(source.located(*record, "the " + partOf(record)->className +
                                                     " is never used: " + partOf(record)->why));
  }
}

} // namespace

std::vector<std::string> findUnselected(Source &source, const Description &description) {
  const llvm::SetVector<Op> reached = reachableForms(description.tables);
  // The name of each form starts with its instruction's, even that of a special case.
  llvm::StringSet<> selected;
  for (const Op op : reached)
    selected.insert(StringRef(description.nameOf(formIndex(op))).split('.').first);
  Messages instructions, forms;
  for (const Record *instruction : source.enumerate("Instruction")) {
    const Range own = source.forms.at(instruction);
    Messages left;
    for (unsigned index = own.first; index < own.end(); ++index)
      if (!reached.contains(Target::formOp(index)) && !isMaskedOrBroadcast(description.tables.forms[index]))
        left.push_back(description.nameOf(index));
    if (!left.empty() && !selected.contains(instruction->getName().split('.').first))
      instructions.push_back(instruction->getName().str());
    else if (own.count > 1)
      llvm::append_range(forms, left);
  }
  llvm::append_range(instructions, forms);
  return instructions;
}

std::vector<std::string> findUnusedRecords(Source &source, const Description &description) {
  Messages messages;
  findUnusedRules(source, description, messages);
  findUnknownIntrinsics(source, description, messages);
  findHiddenPassingRules(source, messages);
  findUnnamedParts(source, messages);
  return messages;
}

} // namespace pleat::model

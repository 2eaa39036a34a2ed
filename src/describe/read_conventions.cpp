// Reads the Machine's calling conventions.
#include "describe/accesses.h"
#include "describe/source.h"

namespace pleat::model {
namespace {

using llvm::StringRef;

/// Says why the rule's registers cannot hold one of its types, or returns nothing. This does not stop the
/// description from loading, since its other rules may serve a whole program.
Text findMistake(const Source &source, Description &description, const Record &record,
                 const PassingRule &rule) {
  const TargetTables &tables = description.tables;
  for (const Register reg : rule.registers.of(tables.registerLists))
    for (const Type type : rule.types.of(tables.types)) {
      const Type held = !rule.promotedTo.isNone() ? rule.promotedTo
                        : !rule.carrier.isNone()  ? rule.carrier
                                                  : type;
      const RegisterInfo &info = tables.registers[static_cast<unsigned>(reg)];
      if (description.isLegal(held) && description.classOf(held) != info.registerClass)
        return description.addText(source.located(
            record,
            "a Pass puts " + held.name() + " in " +
                std::string(description.text(tables.texts[info.names.first])) +
                ", which is not of the class that holds it; give the Pass a carrier, or other registers"));
    }
  return {};
}

Range readPassing(const Source &source, Description &description, const Record &convention, StringRef field) {
  TargetTables &tables = description.tables;
  const size_t firstRule = tables.passingRules.size();
  for (const Record *record : source.children(convention, field)) {
    PassingRule &rule = appendZeroed(tables.passingRules);
    const size_t firstType = tables.types.size(), firstRegister = tables.registerLists.size();
    for (const Record *type : source.children(*record, "types"))
      tables.types.push_back(source.typeOf(*type));
    rule.types = rangeFrom(firstType, tables.types);
    for (const Record *reg : source.children(*record, "registers")) {
      tables.registerLists.push_back(source.registerOf(*reg));
      for (const Type type : rule.types.of(tables.types))
        if (description.classOf(type) == noIndex && (type.isVector() || !type.isFloat()))
          source.fail(
              convention,
              "it passes " + type.name() +
                  ", which no register class holds; add the type to a class, or leave it out of the Pass");
    }
    rule.registers = rangeFrom(firstRegister, tables.registerLists);
    rule.counter = source.number(*record, "counter", 0, PassingRule::maxCounters - 1);
    rule.namedOnly = source.flag(*record, "namedOnly");
    rule.markedOnly = source.flag(*record, "markedOnly");
    const auto optionalType = [&](StringRef name) {
      return record->isValueUnset(name) ? Type() : source.type(*record, name);
    };
    rule.saveType = optionalType("saveType");
    rule.carrier = optionalType("carrier");
    if (!rule.carrier.isNone() && (rule.carrier.isVector() || !description.isLegal(rule.carrier)))
      source.fail(convention, "a carrier must be a scalar that a register class holds");
    rule.promotedTo = optionalType("promotedTo");
    if (!rule.promotedTo.isNone() && (!llvm::is_contained(rule.types.of(tables.types), rule.promotedTo) ||
                                      !llvm::all_of(rule.types.of(tables.types), [&](Type type) {
                                        return type.isFloat() && !type.isVector() &&
                                               type.bits() <= rule.promotedTo.bits();
                                      })))
      source.fail(convention, "a Pass with promotedTo takes only scalar floats, of which that is the widest");
    rule.fallsThrough = source.flag(*record, "fallsThrough");
    if (rule.fallsThrough && field != "parameters")
      source.fail(convention, "only a Pass for parameters can fall through");
    rule.padsWithOnes = source.flag(*record, "padsWithOnes");
    rule.splitsArrays = source.flag(*record, "splitsArrays");
    rule.slotBytes = record->isValueUnset("slotBytes") ? source.number(convention, "stackSlotBytes", 1)
                                                       : source.powerOfTwo(*record, "slotBytes");
    rule.mistake = findMistake(source, description, convention, rule);
  }
  return rangeFrom(firstRule, tables.passingRules);
}

void summarizeRules(const TargetTables &tables, Convention &convention) {
  convention.hasCarriers = convention.packsVectors;
  convention.maxUnchangedValues = UINT32_MAX;
  for (const PassingRule &rule : convention.parameterRules.of(tables.passingRules)) {
    convention.hasCarriers |= !rule.carrier.isNone();
    convention.padsWithOnes |= rule.padsWithOnes;
    if (rule.fallsThrough)
      convention.maxUnchangedValues = std::min(convention.maxUnchangedValues, rule.registers.count);
  }
  for (const PassingRule &rule : convention.resultRules.of(tables.passingRules))
    convention.carriesResults |= !rule.carrier.isNone();
}

/// Whether the two break every result into the same parts, and put those in the same registers. The parameter
/// rules matter too, since they choose the carriers.
bool returnAlike(const TargetTables &tables, const Records &records, size_t one, size_t other) {
  const auto isShared = [&](StringRef field) {
    return records[one]->getValueInit(field) == records[other]->getValueInit(field);
  };
  const auto carrying = [&](size_t index, Type type) {
    for (const PassingRule &rule : tables.conventions[index].parameterRules.of(tables.passingRules))
      if (llvm::is_contained(rule.types.of(tables.types), type))
        return std::tuple(true, rule.carrier, rule.padsWithOnes);
    return std::tuple(false, Type(), false);
  };
  constexpr StringRef fields[] = {"results",       "maxResultParts", "extendedBits",   "packsVectors",
                                  "widenedLanes",  "integerLanes",   "splitsIntegers", "returnsResultPointer",
                                  "promotesLanes", "extendsBooleans"};
  return llvm::all_of(fields, isShared) &&
         llvm::all_of(tables.types, [&](Type type) { return carrying(one, type) == carrying(other, type); });
}

void readConvention(const Source &source, Description &description, const Record &record) {
  TargetTables &tables = description.tables;
  Convention &convention = appendZeroed(tables.conventions);
  convention.names = description.addTexts(source.strings(record, "names"));
  convention.features = source.set(record, "features");
  convention.parameterRules = readPassing(source, description, record, "parameters");
  convention.resultRules = readPassing(source, description, record, "results");
  const int64_t lastRule = std::max<int64_t>(convention.parameterRules.count, 1) - 1;
  const size_t firstField = tables.vaListFields.size();
  for (const Record *field : source.children(record, "vaList")) {
    static constexpr StringRef kinds[] = {"RegisterOffset", "StackArguments",    "SaveArea",
                                          "NextArgument",   "SavedRegistersEnd", "OffsetFromSavedEnd"};
    const StringRef *kind = llvm::find(kinds, source.string(*field, "kind"));
    if (kind == std::end(kinds))
      source.fail(*field, "there is no such kind of va_list field");
    VaListField &added = tables.vaListFields.emplace_back(static_cast<VaListField::Kind>(kind - kinds),
                                                          source.number(*field, "rule", 0, lastRule));
    // The registers that are saved last adjoin the arguments on the stack.
    for (const auto [index, rule] : llvm::enumerate(convention.parameterRules.of(tables.passingRules)))
      if (added.kind == VaListField::Kind::NextArgument && !rule.saveType.isNone())
        added.rule = index;
  }
  convention.vaList = rangeFrom(firstField, tables.vaListFields);
  for (const Record *reg : source.children(record, "preserved"))
    convention.preserved.insert(source.registerOf(*reg));
  for (const Record *reg : source.children(record, "alsoSaved"))
    convention.alsoSaved.insert(source.registerOf(*reg));
  convention.chainRegister = source.optionalRegister(record, "chainRegister");
  convention.resultPointerRegister = source.optionalRegister(record, "resultPointerRegister");
  convention.preservedBytes = source.number(record, "preservedBytes");
  convention.calleeRegister = source.optionalRegister(record, "calleeRegister");
  const size_t firstUndefined = tables.undefinedPassings.size(), firstType = tables.types.size();
  for (const Record *undefined : source.children(record, "undefinedPassings"))
    for (const Record *type : source.children(*undefined, "types")) {
      UndefinedPassing &entry = appendZeroed(tables.undefinedPassings);
      entry.type = source.typeOf(*type);
      entry.features = source.set(*undefined, "features");
      entry.unless = source.set(*undefined, "unless");
      entry.sparesScalars = source.flag(*undefined, "sparesScalars");
    }
  convention.undefined = rangeFrom(firstUndefined, tables.undefinedPassings);
  for (const Record *type : source.children(record, "widenedLanes"))
    tables.types.push_back(source.typeOf(*type));
  convention.widenedLanes = rangeFrom(firstType, tables.types);
  for (const Record *type : source.children(record, "integerLanes"))
    tables.types.push_back(source.typeOf(*type));
  convention.integerLanes = rangeFrom(convention.widenedLanes.end(), tables.types);
  convention.packsVectors = source.flag(record, "packsVectors");
  convention.stackSlotBytes = source.number(record, "stackSlotBytes", 1);
  convention.extendedBits = source.number(record, "extendedBits");
  convention.splitsIntegers = source.flag(record, "splitsIntegers");
  convention.splitsMemoryArguments = source.flag(record, "splitsMemoryArguments");
  convention.copiesMemoryArguments = source.flag(record, "copiesMemoryArguments");
  if (convention.splitsMemoryArguments && convention.copiesMemoryArguments)
    source.fail(record, "a byval argument is either split or copied; clear one of the two fields");
  convention.alignsPairs = source.flag(record, "alignsPairs");
  convention.packsNamedPairs = source.flag(record, "packsNamedPairs");
  convention.keepsArraysWhole = source.flag(record, "keepsArraysWhole");
  convention.alignsAllWords = source.flag(record, "alignsAllWords");
  if (convention.alignsAllWords && !convention.alignsPairs)
    source.fail(record, "alignsAllWords needs alignsPairs; set that too");
  convention.promotesLanes = source.flag(record, "promotesLanes");
  convention.extendsBooleans = source.flag(record, "extendsBooleans");
  summarizeRules(tables, convention);
  const auto limit = [&](StringRef field) {
    return record.isValueUnset(field) ? UINT32_MAX : source.number(record, field, 1);
  };
  convention.maxArgumentParts = limit("maxArgumentParts");
  convention.maxResultParts = limit("maxResultParts");
  convention.returnsResultPointer = source.flag(record, "returnsResultPointer");
  convention.countRegister = source.optionalRegister(record, "countRegister");
  convention.countedRule = source.number(record, "countedRule", 0, lastRule);
  convention.symbolFlags = source.number(record, "symbolFlags", 0, UINT8_MAX);
  convention.symbolDirective = description.addText(source.string(record, "symbolDirective"));
  if (convention.symbolFlags % 4 != 0 || (convention.symbolFlags == 0) != convention.symbolDirective.empty())
    source.fail(record,
                "symbolFlags need a symbolDirective, and must leave the two bits of the visibility clear");
}

void readAtomicHelper(const Source &source, Description &description, const Record &record) {
  AtomicHelper &helper = appendZeroed(description.tables.atomicHelpers);
  const std::optional<Op> op = operationSpelled(source.child(record, "operation").getName());
  helper.type = source.type(record, "type");
  if (!op || !isAtomicAccess(*op) || !helper.type.isScalarInteger())
    source.fail(record,
                "a helper does an atomic operation, such as atomicadd or cmpswap, on a scalar integer");
  helper.op = *op;
  helper.name = description.addText(source.string(record, "name"));
  helper.features = source.set(record, "features");
  helper.unless = source.set(record, "unless");
  helper.ordering = source.orderingOf(record);
  helper.takesComplement = source.flag(record, "takesComplement");
}

} // namespace

void readConventions(Source &source, Description &description) {
  const Record &machine = source.machine();
  const Records records = source.children(machine, "conventions");
  for (const auto [index, record] : llvm::enumerate(records)) {
    readConvention(source, description, *record);
    uint8_t &alike = description.tables.conventions.back().returnsLike;
    while (!returnAlike(description.tables, records, alike, index))
      ++alike;
  }
  if (description.tables.conventions.empty() || description.tables.conventions.size() > 8)
    source.fail(machine, "a Machine has from 1 to 8 conventions");
  for (const Record *record : source.enumerate("AtomicHelperFunction"))
    readAtomicHelper(source, description, *record);
}

} // namespace pleat::model

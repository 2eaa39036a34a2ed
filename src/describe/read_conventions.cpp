// Reads the Machine's calling conventions.
#include "describe/source.h"

namespace pleat::model {
namespace {

using llvm::StringRef;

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
  }
  return rangeFrom(firstRule, tables.passingRules);
}

void readConvention(const Source &source, Description &description, const Record &record) {
  TargetTables &tables = description.tables;
  Convention &convention = appendZeroed(tables.conventions);
  convention.names = description.addTexts(source.strings(record, "names"));
  convention.parameterRules = readPassing(source, description, record, "parameters");
  convention.resultRules = readPassing(source, description, record, "results");
  const int64_t lastRule = std::max<int64_t>(convention.parameterRules.count, 1) - 1;
  const size_t firstField = tables.vaListFields.size();
  for (const Record *field : source.children(record, "vaList")) {
    static constexpr StringRef kinds[] = {"RegisterOffset", "StackArguments", "SaveArea", "NextArgument"};
    const StringRef *kind = llvm::find(kinds, source.string(*field, "kind"));
    if (kind == std::end(kinds))
      source.fail(*field, "there is no such kind of va_list field");
    tables.vaListFields.push_back({static_cast<VaListField::Kind>(kind - kinds),
                                   static_cast<uint8_t>(source.number(*field, "rule", 0, lastRule))});
  }
  convention.vaList = rangeFrom(firstField, tables.vaListFields);
  for (const Record *reg : source.children(record, "preserved"))
    convention.preserved.insert(source.registerOf(*reg));
  for (const Record *reg : source.children(record, "alsoSaved"))
    convention.alsoSaved.insert(source.registerOf(*reg));
  convention.chainRegister = source.optionalRegister(record, "chainRegister");
  convention.preservedBytes = source.number(record, "preservedBytes");
  convention.calleeRegister = source.optionalRegister(record, "calleeRegister");
  const size_t firstUndefined = tables.undefinedPassings.size(), firstType = tables.types.size();
  for (const Record *undefined : source.children(record, "undefinedPassings"))
    for (const Record *type : source.children(*undefined, "types")) {
      UndefinedPassing &entry = appendZeroed(tables.undefinedPassings);
      entry.type = source.typeOf(*type);
      entry.features = source.set(*undefined, "features");
      entry.unless = source.set(*undefined, "unless");
    }
  convention.undefined = rangeFrom(firstUndefined, tables.undefinedPassings);
  for (const Record *type : source.children(record, "widenedLanes"))
    tables.types.push_back(source.typeOf(*type));
  convention.widenedLanes = rangeFrom(firstType, tables.types);
  convention.packsVectors = source.flag(record, "packsVectors");
  convention.hasCarriers =
      convention.packsVectors || llvm::any_of(convention.parameterRules.of(tables.passingRules),
                                              [](const PassingRule &rule) { return !rule.carrier.isNone(); });
  convention.stackSlotBytes = source.number(record, "stackSlotBytes", 1);
  convention.extendedBits = source.number(record, "extendedBits");
  convention.splitsIntegers = source.flag(record, "splitsIntegers");
  convention.splitsMemoryArguments = source.flag(record, "splitsMemoryArguments");
  convention.returnsResultPointer = source.flag(record, "returnsResultPointer");
  convention.countRegister = source.optionalRegister(record, "countRegister");
  convention.countedRule = source.number(record, "countedRule", 0, lastRule);
}

} // namespace

void readConventions(Source &source, Description &description) {
  const Record &machine = source.machine();
  for (const Record *convention : source.children(machine, "conventions"))
    readConvention(source, description, *convention);
  if (description.tables.conventions.empty() || description.tables.conventions.size() > 8)
    source.fail(machine, "a Machine has from 1 to 8 conventions");
}

} // namespace pleat::model

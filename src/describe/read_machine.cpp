// Reads all of a description but its instructions and rules.
#include "describe/read_expression.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat::model {
namespace {

using llvm::StringRef;
using llvm::Twine;

class MachineReader {
public:
  MachineReader(Source &source, Description &description)
      : source_(source), description_(description), tables_(description.tables) {}

  void run() {
    const Record &machine = *source_.enumerate("Machine", 1)[0];
    readFeatures(machine);
    readRegisters();
    readReferences();
    readAddressModes();
    readMachine(machine);
    readFixedSections();
    readState();
    readBankAndMask(machine);
    for (const Record *convention : source_.children(machine, "conventions"))
      readConvention(*convention);
    if (tables_.conventions.empty() || tables_.conventions.size() > 8)
      source_.fail(machine, "a Machine has from 1 to 8 conventions");
  }

private:
  Text text(const Record &record, StringRef field) {
    return description_.addText(source_.string(record, field));
  }

  Range texts(const Record &record, StringRef field) {
    return description_.addTexts(source_.strings(record, field));
  }

  Register registerOf(const Record &record) const { return static_cast<Register>(source_.indexOf(record)); }

  uint8_t alignmentLog2(const Record &record, StringRef field) const {
    const int64_t alignment = source_.number(record, field, 1);
    if (!llvm::isPowerOf2_64(alignment))
      source_.fail(record, "'" + field + "' must be a power of two");
    return llvm::Log2_64(alignment);
  }

  FeatureSet withImplied(const Record &record, StringRef field) const {
    FeatureSet features = 0;
    for (const Record *feature : source_.children(record, field))
      features |= tables_.features[source_.indexOf(*feature)].implied;
    return features;
  }

  void readFeatures(const Record &machine) {
    for (const Record *record : source_.enumerate("Feature", 64)) {
      Feature &feature = appendZeroed(tables_.features);
      feature.name = text(*record, "name");
      feature.implied = FeatureSet{1} << source_.indexOf(*record) | withImplied(*record, "implies");
      feature.unless = source_.set(*record, "unless");
      feature.vectorBits = source_.number(*record, "vectorBits");
    }
    Records processors = source_.enumerate("Processor");
    const Record *preferred = machine.getValueAsOptionalDef("defaultProcessor");
    if (const auto found = llvm::find(processors, preferred); found != processors.end())
      std::rotate(processors.begin(), found, found + 1);
    for (const Record *record : processors) {
      Processor &processor = appendZeroed(tables_.processors);
      processor.name = text(*record, "name");
      processor.features = withAbsences(tables_.features, withImplied(*record, "features"));
    }
    if (processors.empty())
      appendZeroed(tables_.processors).name = description_.addText("generic");
  }

  void readRegisters() {
    for (const Record *record : source_.enumerate("Register", RegisterSet::capacity)) {
      RegisterInfo &info = appendZeroed(tables_.registers);
      info.names = texts(*record, "names");
      info.encoding = source_.number(*record, "encoding", 0, UINT16_MAX);
      info.dwarfNumber = source_.number(*record, "dwarfNumber", -1, UINT16_MAX);
      info.registerClass = noIndex;
      if (info.names.empty())
        source_.fail(*record, "a register needs a name");
    }
    for (const Record *record : source_.enumerate("RegisterClass", noIndex))
      readClass(*record);
  }

  void readClass(const Record &record) {
    const uint8_t index = source_.indexOf(record);
    RegisterClass &holder = appendZeroed(tables_.registerClasses);
    holder.name = description_.addText(record.getName());
    holder.bits = source_.number(record, "width", 1, Type::maxElementBits);
    holder.isStack = source_.flag(record, "isStack");
    const size_t firstRegister = tables_.registerLists.size();
    for (const Record *member : source_.children(record, "registers")) {
      RegisterInfo &info = tables_.registers[source_.indexOf(*member)];
      if (info.registerClass != noIndex)
        source_.fail(record, member->getName() +
                                 " is in a class already; classes must be disjoint, so remove it from one");
      info.registerClass = index;
      holder.members.insert(registerOf(*member));
      if (!source_.flag(*member, "reserved"))
        tables_.registerLists.push_back(registerOf(*member));
    }
    holder.allocationOrder = rangeFrom(firstRegister, tables_.registerLists);
    for (const Record *extra : source_.children(record, "extraRegisters")) {
      tables_.registers[source_.indexOf(*extra)].registerClass = index;
      tables_.registerLists.push_back(registerOf(*extra));
    }
    holder.extraRegisters = rangeFrom(holder.allocationOrder.end(), tables_.registerLists);
    holder.extraFeatures = source_.set(record, "extraFeatures");

    std::vector<unsigned> spillSizes;
    for (const Record *type : source_.children(record, "spillTypes"))
      spillSizes.push_back(source_.typeOf(*type).bytes());
    llvm::sort(spillSizes);
    spillSizes.erase(llvm::unique(spillSizes), spillSizes.end());
    holder.transfers = {static_cast<uint32_t>(tables_.transfers.size()),
                        static_cast<uint32_t>(spillSizes.size())};
    for (const unsigned bytes : spillSizes) {
      Transfer &transfer = appendZeroed(tables_.transfers);
      transfer.bytes = bytes;
      transfer.features = withImplied(record, "features");
    }

    for (const Record *held : source_.children(record, "types")) {
      const Type type = source_.typeOf(*held);
      if (type == i1)
        source_.fail(record, "no register holds an i1; leave it out");
      if (description_.isLegal(type))
        source_.fail(record, type.name() +
                                 " is in a class already; a type has only one, so remove it from the other");
      if (type.bits() > holder.bits)
        source_.fail(record, type.name() + " does not fit in " + Twine(holder.bits) +
                                 " bits; widen the class, or leave the type out");
      if (spillSizes.empty() || spillSizes.back() < type.bytes())
        source_.fail(record, "no spill type is as wide as " + type.name() + "; add it to spillTypes");
      if (tables_.legalTypes.size() == noIndex - 1)
        source_.fail(record, "the classes hold too many types");
      LegalType &legal = appendZeroed(tables_.legalTypes);
      legal.type = type;
      legal.registerClass = index;
      legal.features =
          source_.set(record, "features") | (type.isVector() ? source_.set(record, "vectorFeatures") : 0);
      for (const Record *needs : source_.children(record, "typeFeatures"))
        if (llvm::is_contained(source_.children(*needs, "types"), held))
          legal.features |= source_.set(*needs, "features");
      legal.isSignExtended = llvm::is_contained(source_.children(record, "signExtendedTypes"), held);
      if (legal.isSignExtended && (!type.isScalarInteger() || spillSizes.front() * 8 < holder.bits))
        source_.fail(record, "only integers can be kept sign-extended, in a class that is spilled whole");
    }
  }

  void readReferences() {
    for (const Record *record : source_.enumerate("Reference", 32)) {
      const StringRef syntax = source_.string(*record, "syntax");
      if (!syntax.contains("$symbol"))
        source_.fail(*record, "the syntax of a reference must contain $symbol");
      Reference &reference = appendZeroed(tables_.references);
      reference.prefix = description_.addText(syntax.split("$symbol").first);
      reference.suffix = description_.addText(syntax.split("$symbol").second);
      reference.relocation = source_.number(*record, "relocation");
      reference.isRelative = source_.flag(*record, "isRelative");
      reference.takesOffset = source_.flag(*record, "takesOffset");
      reference.namesOwnPlace = source_.flag(*record, "namesOwnPlace");
      reference.laterRelocations = appendAll(tables_.numbers, source_.numbers(*record, "laterRelocations"));
      if (reference.laterRelocations.count % 2 != 0)
        source_.fail(*record, "laterRelocations lists pairs of an offset and a relocation");
    }
  }

  void readAddressModes() {
    for (const Record *record : source_.enumerate("AddressMode", noIndex)) {
      const ImmediateKind displacement = source_.immediateKind(source_.child(*record, "displacement"));
      AddressMode &mode = appendZeroed(tables_.addressModes);
      mode.min = static_cast<int32_t>(std::max<int64_t>(displacement.min, INT32_MIN));
      mode.max = static_cast<int32_t>(std::min<int64_t>(displacement.max, INT32_MAX));
      mode.multipleOf = displacement.multipleOf;
      for (const int64_t scale : source_.numbers(*record, "scales")) {
        if (scale > INT32_MAX || !llvm::isPowerOf2_64(scale))
          source_.fail(*record, "the scale " + Twine(scale) + " is not a power of two");
        mode.scales |= scale;
      }
      mode.needsBase = source_.flag(*record, "needsBase");
      mode.alone = source_.set(*record, "alone");
      mode.withRegisters = displacement.references;
    }
  }

  void readFixedSections() {
    for (const Record *record : source_.enumerate("FixedSection")) {
      FixedSection &section = appendZeroed(tables_.fixedSections);
      section.name = text(*record, "name");
      section.type = source_.number(*record, "type", 0, UINT32_MAX);
      section.flags = source_.number(*record, "flags", 0, UINT32_MAX);
      section.alignment = 1U << alignmentLog2(*record, "alignment");
      section.bytes = appendAll(tables_.numbers, source_.numbers(*record, "bytes"));
    }
  }

  void readState() {
    Semantics &semantics = description_.semantics;
    for (const Record *record : source_.enumerate("State", 32)) {
      semantics.states.push_back({source_.type(*record, "type"), std::nullopt, record->getName().str()});
      if (!record->isValueUnset("usual"))
        semantics.states.back().usual = source_.number(*record, "usual", INT64_MIN, INT64_MAX);
    }
    source_.enumerate("Opaque");
    for (const Record *record : source_.enumerate("Condition", 64)) {
      Condition &condition = appendZeroed(tables_.conditions);
      condition.name = text(*record, "name");
      condition.encoding = source_.number(*record, "encoding", 0, UINT8_MAX);
      condition.inverse = noIndex;
      semantics.conditions.push_back(
          ExpressionReader(source_, description_, *record).readAs({&source_.dag(*record, "test")}, i1));
    }
  }

  void readBankAndMask(const Record &record) {
    Machine &machine = tables_.machines[0];
    if (const Record *mask = record.getValueAsOptionalDef("laneMask")) {
      if (description_.semantics.states[source_.indexOf(*mask)].usual != -1)
        source_.fail(*mask, "all lanes are on outside a rule; give the laneMask 'let usual = -1'");
      machine.laneMask = StateSet{1} << source_.indexOf(*mask);
    }
    const Record *bank = record.getValueAsOptionalDef("bank");
    if (!bank)
      return;
    const Type row = machine.bank.row = source_.type(*bank, "row");
    if (!row.isVector() || row.element() != i16 || !description_.isLegal(row) ||
        !std::has_single_bit(row.lanes()))
      source_.fail(record,
                   "a row of the bank must be 2^n lanes of i16, in a type that a register class holds");
    machine.bank.name = text(*bank, "name");
    machine.bank.addressSpace = source_.number(*bank, "addressSpace", 1);
    machine.bank.rows = source_.number(*bank, "rows", 1, 1 << 15);
    machine.bank.stackPointer = registerOf(source_.child(*bank, "stackPointer"));
    if (!source_.flag(source_.child(*bank, "stackPointer"), "reserved"))
      source_.fail(record, "the allocator would use the bank's stackPointer; give it 'let reserved = true'");
  }

  Range readPassing(const Record &convention, StringRef field) {
    const size_t firstRule = tables_.passingRules.size();
    for (const Record *record : source_.children(convention, field)) {
      PassingRule &rule = appendZeroed(tables_.passingRules);
      const size_t firstType = tables_.types.size(), firstRegister = tables_.registerLists.size();
      for (const Record *type : source_.children(*record, "types"))
        tables_.types.push_back(source_.typeOf(*type));
      rule.types = rangeFrom(firstType, tables_.types);
      for (const Record *reg : source_.children(*record, "registers")) {
        tables_.registerLists.push_back(registerOf(*reg));
        for (const Type type : rule.types.of(tables_.types))
          if (description_.classOf(type) == noIndex && (type.isVector() || !type.isFloat()))
            source_.fail(
                convention,
                "it passes " + type.name() +
                    ", which no register class holds; add the type to a class, or leave it out of the Pass");
      }
      rule.registers = rangeFrom(firstRegister, tables_.registerLists);
      rule.counter = source_.number(*record, "counter", 0, 7);
      rule.namedOnly = source_.flag(*record, "namedOnly");
      rule.markedOnly = source_.flag(*record, "markedOnly");
      rule.saveType = record->isValueUnset("saveType") ? Type() : source_.type(*record, "saveType");
      rule.carrier = record->isValueUnset("carrier") ? Type() : source_.type(*record, "carrier");
      if (!rule.carrier.isNone() && (rule.carrier.isVector() || !description_.isLegal(rule.carrier)))
        source_.fail(convention, "a carrier must be a scalar that a register class holds");
    }
    return rangeFrom(firstRule, tables_.passingRules);
  }

  void readConvention(const Record &record) {
    Convention &convention = appendZeroed(tables_.conventions);
    convention.names = texts(record, "names");
    convention.parameterRules = readPassing(record, "parameters");
    convention.resultRules = readPassing(record, "results");
    const int64_t lastRule = std::max<int64_t>(convention.parameterRules.count, 1) - 1;
    const size_t firstField = tables_.vaListFields.size();
    for (const Record *field : source_.children(record, "vaList")) {
      static constexpr StringRef kinds[] = {"RegisterOffset", "StackArguments", "SaveArea", "NextArgument"};
      const StringRef *kind = llvm::find(kinds, source_.string(*field, "kind"));
      if (kind == std::end(kinds))
        source_.fail(*field, "there is no such kind of va_list field");
      tables_.vaListFields.push_back({static_cast<VaListField::Kind>(kind - kinds),
                                      static_cast<uint8_t>(source_.number(*field, "rule", 0, lastRule))});
    }
    convention.vaList = rangeFrom(firstField, tables_.vaListFields);
    for (const Record *reg : source_.children(record, "preserved"))
      convention.preserved.insert(registerOf(*reg));
    for (const Record *reg : source_.children(record, "alsoSaved"))
      convention.alsoSaved.insert(registerOf(*reg));
    convention.chainRegister = source_.optionalRegister(record, "chainRegister");
    convention.preservedBytes = source_.number(record, "preservedBytes");
    convention.calleeRegister = source_.optionalRegister(record, "calleeRegister");
    convention.hasCarriers = llvm::any_of(convention.parameterRules.of(tables_.passingRules),
                                          [](const PassingRule &rule) { return !rule.carrier.isNone(); });
    convention.stackSlotBytes = source_.number(record, "stackSlotBytes", 1);
    convention.extendedBits = source_.number(record, "extendedBits");
    convention.splitsIntegers = source_.flag(record, "splitsIntegers");
    convention.returnsResultPointer = source_.flag(record, "returnsResultPointer");
    convention.countRegister = source_.optionalRegister(record, "countRegister");
    convention.countedRule = source_.number(record, "countedRule", 0, lastRule);
  }

  void readRelocations(const Record &record, StringRef field, uint32_t (&relocations)[4]) const {
    const std::vector<int64_t> numbers = source_.numbers(record, field);
    if (numbers.size() != std::size(relocations))
      source_.fail(record, "'" + field + "' lists four relocations: for 1, 2, 4 and 8 bytes");
    llvm::copy(numbers, relocations);
  }

  void checkDataLayout(const Record &record, Type pointer) const {
    StringRef bits = "64"; // LLVM's default.
    for (StringRef part : llvm::split(source_.string(record, "dataLayout"), '-')) {
      if (part == "E")
        source_.fail(record, "only little-endian machines are supported; start the dataLayout with \"e\"");
      if (part.consume_front("p:") || part.consume_front("p0:"))
        bits = part.split(':').first;
    }
    if (const std::string wanted = std::to_string(pointer.bits()); bits != wanted)
      source_.fail(record, "pointers are " + pointer.name() + ", but have " + bits +
                               " bits in the dataLayout; say \"p:" + wanted + ":" + wanted + "\" there");
  }

  void readMachine(const Record &record) {
    Machine &machine = appendZeroed(tables_.machines);
    machine.name = text(record, "name");
    machine.architectures = texts(record, "architectures");
    machine.sharedArchitectures = texts(record, "sharedArchitectures");
    machine.dataLayout = text(record, "dataLayout");
    machine.hooks = text(record, "hooks");
    machine.addressSyntax = text(record, "addressSyntax");
    machine.commentPrefix = text(record, "commentPrefix");
    machine.assemblyHeader = text(record, "assemblyHeader");
    machine.pointer = source_.type(record, "pointer");
    if (!machine.pointer.isScalarInteger() || machine.pointer.bits() > 64 ||
        !description_.isLegal(machine.pointer))
      source_.fail(record,
                   "the pointer type must be an integer of up to 64 bits that a register class holds");
    checkDataLayout(record, machine.pointer);
    machine.elfMachine = source_.number(record, "elfMachine", 0, UINT16_MAX);
    machine.elfFlags = source_.number(record, "elfFlags", 0, UINT32_MAX);
    machine.hasCompoundRelocations = source_.flag(record, "hasCompoundRelocations");
    machine.threadOffsetSyntax = description_.addText(source_.string(record, "threadOffsetSyntax"));
    machine.threadOffsetRelocation = source_.number(record, "threadOffsetRelocation");
    machine.threadOffsetBias = source_.number(record, "threadOffsetBias");
    readRelocations(record, "absoluteRelocations", machine.absoluteRelocations);
    readRelocations(record, "relativeRelocations", machine.relativeRelocations);
    machine.functionAlignmentLog2 = alignmentLog2(record, "functionAlignment");
    machine.arrayAlignmentLog2 = alignmentLog2(record, "arrayAlignment");
    machine.loopAlignmentLog2 = alignmentLog2(record, "loopAlignment");
    machine.callReference = source_.indexOf(source_.child(record, "callReference"));
    machine.assemblesRelativeUnwinding = source_.flag(record, "assemblesRelativeUnwinding");
    machine.libraryConvertsHalves = source_.flag(record, "libraryConvertsHalves");
    machine.allowsUnalignedAccess = source_.flag(record, "allowsUnalignedAccess");
    machine.ordersAccesses = source_.flag(record, "ordersAccesses");
    machine.stackPointer = registerOf(source_.child(record, "stackPointer"));
    for (const StringRef field : {"stackPointer", "scratchRegister"})
      if (!record.isValueUnset(field) && !source_.flag(source_.child(record, field), "reserved"))
        source_.fail(record, "the allocator would use its " + field + "; give " +
                                 source_.child(record, field).getName() + " 'let reserved = true'");
    machine.framePointer = registerOf(source_.child(record, "framePointer"));
    machine.basePointer = source_.optionalRegister(record, "basePointer");
    machine.linkRegister = source_.optionalRegister(record, "linkRegister");
    machine.scratch = source_.optionalRegister(record, "scratchRegister");
    machine.exceptionRegisters[0] = source_.optionalRegister(record, "exceptionRegister");
    machine.exceptionRegisters[1] = source_.optionalRegister(record, "exceptionSelectorRegister");
    machine.stackGuardOffset = source_.number(record, "stackGuardOffset", -1, INT32_MAX);
    machine.zero = source_.optionalRegister(record, "zeroRegister");
    if (machine.zero != Register::None && !source_.flag(source_.child(record, "zeroRegister"), "reserved"))
      source_.fail(record, "the zero register must be reserved");
    machine.returnAddressDwarfNumber = source_.number(record, "returnAddressDwarfNumber", 0, UINT16_MAX);
    machine.stackAlignment = 1U << alignmentLog2(record, "stackAlignment");
    machine.redZoneBytes = source_.number(record, "redZoneBytes");
    machine.windowBytes = source_.number(record, "windowBytes");
    machine.hasLibrary = source_.flag(record, "hasLibrary");
    machine.takesNarrowPointers = source_.flag(record, "takesNarrowPointers");
    for (const Record *field : source_.children(record, "addendFields")) {
      const auto number = [&](StringRef name, int64_t min, int64_t max) {
        return static_cast<uint32_t>(source_.number(*field, name, min, max));
      };
      tables_.addendFields.push_back({number("relocation", 1, INT32_MAX), number("offset", 0, 31),
                                      number("bytes", 1, 8), number("unit", 1, INT32_MAX)});
    }
    machine.protectionProperty = source_.number(record, "protectionProperty", 0, UINT32_MAX);
    const size_t firstByte = tables_.numbers.size();
    llvm::append_range(tables_.numbers, source_.numbers(record, "trampoline"));
    machine.trampoline = rangeFrom(firstByte, tables_.numbers);
    const int64_t lastOffset =
        std::max<int64_t>(0, int64_t{machine.trampoline.count} - machine.pointer.bytes());
    machine.trampolineFunctionOffset = source_.number(record, "trampolineFunctionOffset", 0, lastOffset);
    machine.trampolineChainOffset = source_.number(record, "trampolineChainOffset", 0, lastOffset);
  }

  Source &source_;
  Description &description_;
  TargetTables &tables_;
};

} // namespace

void readMachine(Source &source, Description &description) { MachineReader(source, description).run(); }

void readHazards(Source &source, Description &description) {
  TargetTables &tables = description.tables;
  for (const Record *record : source.enumerate("Hazard")) {
    for (const Record *instruction : source.children(*record, "instructions")) {
      const Range forms = source.forms.at(instruction);
      for (unsigned index = forms.first; index < forms.end(); ++index) {
        Hazard &hazard = appendZeroed(tables.hazards);
        hazard.form = Target::formOp(index);
        hazard.states = source.set(*record, "states");
        const auto operands = tables.forms[index].operands.of(tables.operands);
        for (const StringRef name : source.strings(*record, "operands")) {
          const auto found = llvm::find_if(operands, [&](const Operand &operand) {
            return name == StringRef(description.text(operand.name));
          });
          if (found == operands.end() || found->inputSlot >= 32)
            source.fail(*record,
                        instruction->getName() + " has no input $" + name + "; name one that it has");
          hazard.slots |= 1U << found->inputSlot;
        }
      }
    }
  }
}

void readBranchMark(Source &source, Description &description) {
  const Record &machine = *source.enumerate("Machine").front();
  if (machine.isValueUnset("branchMark"))
    return;
  const Range forms = source.forms.lookup(&source.child(machine, "branchMark"));
  if (forms.count != 1 || !description.tables.forms[forms.first].operands.empty())
    source.fail(machine, "the branchMark must be an instruction without operands");
  description.tables.machines[0].branchMark = Target::formOp(forms.first);
}

} // namespace pleat::model

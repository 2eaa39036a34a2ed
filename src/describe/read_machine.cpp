// Reads the Machine record, and the features and address modes that go with it.
#include "describe/source.h"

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
    const Record &machine = source_.machine();
    readFeatures(machine);
    readRegisters(source_, description_);
    for (const Record *reg : source_.enumerate("Register"))
      for (const Record *feature : source_.children(*reg, "reservedBy"))
        tables_.features[source_.indexOf(*feature)].reserved.insert(source_.registerOf(*reg));
    readReferences(source_, description_);
    readMachine(machine);
    readAddressModes(machine);
    readObjectFileRecords(source_, description_);
    readState(source_, description_);
    readBankAndMask(machine);
    readConventions(source_, description_);
    for (const Convention &convention : tables_.conventions)
      if (const Machine &read = tables_.machines[0];
          read.allocatesLinkRegister && convention.preserved.contains(read.linkRegister))
        source_.fail(machine, "a call overwrites its linkRegister; remove that from the preserved registers");
    readSettings(source_, description_);
  }

private:
  Text text(const Record &record, StringRef field) {
    return description_.addText(source_.string(record, field));
  }

  Range texts(const Record &record, StringRef field) {
    return description_.addTexts(source_.strings(record, field));
  }

  uint8_t alignmentLog2(const Record &record, StringRef field) const {
    return llvm::Log2_32(source_.powerOfTwo(record, field));
  }

  FeatureSet withImplied(const Record &record, StringRef field) const {
    return description_.withImplied(source_.set(record, field));
  }

  void readFeatures(const Record &machine) {
    for (const Record *record : source_.enumerate("Feature", 64)) {
      Feature &feature = appendZeroed(tables_.features);
      feature.name = text(*record, "name");
      feature.implied = FeatureSet{1} << source_.indexOf(*record) | withImplied(*record, "implies");
      feature.unless = source_.set(*record, "unless");
      feature.excluded = source_.set(*record, "excludes");
      feature.vectorBits = source_.number(*record, "vectorBits");
      feature.isAbi = record->isSubClassOf("NamedAbi");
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

  /// A part of an address that its syntax leaves out would silently vanish from the assembly.
  void readAddressSyntax(const Record &machine, const Record &record, AddressMode &mode) {
    StringRef syntax = source_.string(record, "syntax");
    const StringRef shared = source_.string(machine, "addressSyntax");
    if (syntax.empty() && shared.empty() && mode.scales != 0)
      syntax = "$displacement($base,$index,$scale)";
    mode.syntax = description_.addText(syntax);
    if (syntax.empty() && (shared.empty() || !source_.string(machine, "hooks").empty()))
      return;
    const Record &owner = syntax.empty() ? machine : record;
    llvm::SmallVector<StringRef, 8> names;
    for (const StringRef piece : llvm::drop_begin(llvm::split(syntax.empty() ? shared : syntax, '$')))
      names.push_back(piece.ltrim('{').take_while(llvm::isAlpha));
    const auto mentions = [&](StringRef name) { return llvm::is_contained(names, name); };
    const char *missing = !mentions("base")                        ? "base"
                          : mode.scales != 0 && !mentions("index") ? "index"
                          : std::popcount(mode.scales) > 1 && !mentions("scale") && !mentions("shift")
                              ? "scale"
                          : (mode.min != mode.max || mode.withRegisters != 0) && !mentions("displacement") &&
                                  !mentions("addend")
                              ? "displacement"
                              : nullptr;
    if (missing)
      source_.fail(owner, "an address of " + record.getName() + " would be printed without its " + missing +
                              "; give that mode a syntax with $" + missing);
  }

  void readAddressModes(const Record &machine) {
    for (const Record *record : source_.enumerate("AddressMode", noIndex)) {
      const ImmediateKind displacement = source_.immediateKind(source_.child(*record, "displacement"));
      if (!source_.child(*record, "displacement").isValueUnset("decoding"))
        source_.fail(*record, "a displacement cannot have a decoding; use multipleOf");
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
      mode.needsIndex = source_.flag(*record, "needsIndex");
      mode.indexBits = source_.number(*record, "indexBits", 0, tables_.machines[0].pointer.bits() - 1);
      mode.hasSignedIndex = source_.flag(*record, "hasSignedIndex");
      mode.indexName = source_.number(*record, "indexName", 0, UINT8_MAX);
      if (mode.scales == 0 && (mode.needsIndex || mode.indexBits != 0))
        source_.fail(*record, "it describes an index, but has none; list its scales");
      for (const Register reg : tables_.registerClasses[description_.classOf(description_.pointer())].members)
        if (mode.indexName >= tables_.registers[static_cast<unsigned>(reg)].names.count)
          source_.fail(*record, "not every register has a name number " + Twine(unsigned{mode.indexName}) +
                                    "; give each that many names");
      readAddressSyntax(machine, *record, mode);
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
    machine.bank.stackPointer = source_.registerOf(source_.child(*bank, "stackPointer"));
    if (!source_.flag(source_.child(*bank, "stackPointer"), "reserved"))
      source_.fail(record, "the allocator would use the bank's stackPointer; give it 'let reserved = true'");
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
    const StringRef addressSyntax = source_.string(record, "addressSyntax");
    machine.addressSyntax =
        description_.addText(addressSyntax.empty() ? "$displacement($base)" : addressSyntax);
    machine.assemblerShortens = source_.flag(record, "assemblerShortens");
    machine.commentPrefix = text(record, "commentPrefix");
    machine.assemblyHeader = text(record, "assemblyHeader");
    machine.positionIndependentHeader = text(record, "positionIndependentHeader");
    machine.pushOptions = text(record, "pushOptions");
    machine.popOptions = text(record, "popOptions");
    machine.pointer = source_.type(record, "pointer");
    if (!machine.pointer.isScalarInteger() || machine.pointer.bits() > 64 ||
        !description_.isLegal(machine.pointer))
      source_.fail(record,
                   "the pointer type must be an integer of up to 64 bits that a register class holds");
    checkDataLayout(record, machine.pointer);
    machine.elfMachine = source_.number(record, "elfMachine", 0, UINT16_MAX);
    machine.elfFlags = source_.number(record, "elfFlags", 0, UINT32_MAX);
    machine.hasCompoundRelocations = source_.flag(record, "hasCompoundRelocations");
    machine.threadOffsetSyntax = text(record, "threadOffsetSyntax");
    machine.threadOffsetRelocation = source_.number(record, "threadOffsetRelocation");
    machine.threadOffsetBias = source_.number(record, "threadOffsetBias");
    readRelocations(record, "absoluteRelocations", machine.absoluteRelocations);
    readRelocations(record, "relativeRelocations", machine.relativeRelocations);
    readRelocations(record, "addingRelocations", machine.addingRelocations);
    readRelocations(record, "subtractingRelocations", machine.subtractingRelocations);
    machine.unrelaxedRelocations =
        appendAll(tables_.numbers, source_.numbers(record, "unrelaxedRelocations"));
    if (machine.unrelaxedRelocations.count % 2 != 0)
      source_.fail(record, "unrelaxedRelocations lists pairs of relocations");
    machine.functionAlignmentLog2 = alignmentLog2(record, "functionAlignment");
    machine.arrayAlignmentLog2 = alignmentLog2(record, "arrayAlignment");
    machine.leastTableCases = source_.number(record, "leastTableCases", 2, UINT8_MAX);
    machine.loopAlignmentLog2 = alignmentLog2(record, "loopAlignment");
    machine.callReference = source_.indexOf(source_.child(record, "callReference"));
    machine.staticCodeIsDirect = source_.flag(record, "staticCodeIsDirect");
    machine.assemblesRelativeUnwinding = source_.flag(record, "assemblesRelativeUnwinding");
    machine.libraryConvertsHalves = source_.flag(record, "libraryConvertsHalves");
    machine.longDoubleIsQuad = source_.flag(record, "longDoubleIsQuad");
    machine.allowsUnalignedAccess = source_.flag(record, "allowsUnalignedAccess");
    machine.alignedAccessFeatures = source_.set(record, "alignedAccessFeatures");
    machine.linuxCacheFlusher = text(record, "linuxCacheFlusher");
    machine.ordersAccesses = source_.flag(record, "ordersAccesses");
    machine.stackPointer = source_.registerOf(source_.child(record, "stackPointer"));
    for (const StringRef field : {"stackPointer", "scratchRegister"})
      if (!record.isValueUnset(field) && !source_.flag(source_.child(record, field), "reserved"))
        source_.fail(record, "the allocator would use its " + field + "; give " +
                                 source_.child(record, field).getName() + " 'let reserved = true'");
    for (const StringRef field :
         {"stackPointer", "framePointer", "basePointer", "linkRegister", "scratchRegister"})
      if (const Record *reg = record.getValueAsOptionalDef(field);
          reg && tables_.registers[source_.indexOf(*reg)].registerClass == noIndex)
        source_.fail(record, "its " + field + " is in no register class; add " + reg->getName() + " to one");
    machine.framePointer = source_.registerOf(source_.child(record, "framePointer"));
    machine.basePointer = source_.optionalRegister(record, "basePointer");
    machine.linkRegister = source_.optionalRegister(record, "linkRegister");
    machine.allocatesLinkRegister = source_.flag(record, "allocatesLinkRegister");
    if (machine.allocatesLinkRegister && (machine.linkRegister == Register::None ||
                                          source_.flag(source_.child(record, "linkRegister"), "reserved")))
      source_.fail(record, "allocatesLinkRegister needs a linkRegister that is not reserved");
    machine.scratch = source_.optionalRegister(record, "scratchRegister");
    machine.exceptionRegisters[0] = source_.optionalRegister(record, "exceptionRegister");
    machine.exceptionRegisters[1] = source_.optionalRegister(record, "exceptionSelectorRegister");
    machine.stackGuardOffset = source_.number(record, "stackGuardOffset", -1, INT32_MAX);
    machine.zero = source_.optionalRegister(record, "zeroRegister");
    if (machine.zero != Register::None && !source_.flag(source_.child(record, "zeroRegister"), "reserved"))
      source_.fail(record, "the zero register must be reserved");
    machine.returnAddressDwarfNumber = source_.number(record, "returnAddressDwarfNumber", 0, UINT16_MAX);
    machine.stackAlignment = source_.powerOfTwo(record, "stackAlignment");
    machine.redZoneBytes = source_.number(record, "redZoneBytes");
    machine.hasFrameRecord =
        machine.linkRegister == Register::None || !record.isValueUnset("frameRecordOffset");
    if (!record.isValueUnset("frameRecordOffset")) {
      if (machine.linkRegister == Register::None)
        source_.fail(record, "where a call pushes the return address, the frame record lies at the frame "
                             "pointer; remove frameRecordOffset");
      machine.frameRecordOffset = static_cast<int32_t>(
          source_.number(record, "frameRecordOffset", -2 * int64_t{machine.pointer.bytes()}, 0));
    }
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
    machine.protectionFlags = texts(record, "protectionFlags");
    if (machine.protectionFlags.count > 32)
      source_.fail(record, "the protectionProperty has only 32 bits; shorten protectionFlags");
    machine.tailCallRegister = source_.optionalRegister(record, "tailCallRegister");
    machine.signingToggleOpcode = source_.number(record, "signingToggleOpcode", 0, UINT8_MAX);
    machine.signingToggleDirective = text(record, "signingToggleDirective");
    machine.maxUnprobedBytes = source_.number(record, "maxUnprobedBytes", 0, stackProbeBytes);
    machine.codeSymbol = text(record, "codeSymbol");
    machine.dataSymbol = text(record, "dataSymbol");
    if (machine.codeSymbol.empty() != machine.dataSymbol.empty())
      source_.fail(record, "codeSymbol and dataSymbol go together; set both or neither");
    machine.flushesTrampolines = source_.flag(record, "flushesTrampolines");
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

void readNamedInstructions(Source &source, Description &description) {
  const Record &record = source.machine();
  const auto formNamedBy = [&](const Record &owner, StringRef field) {
    const Range forms = source.forms.at(&source.child(owner, field));
    if (forms.count != 1 || !description.tables.forms[forms.first].operands.empty())
      source.fail(owner, "the " + field + " must be an instruction without operands, and not isAssemblyOnly");
    return Target::formOp(forms.first);
  };
  Machine &machine = description.tables.machines[0];
  if (!record.isValueUnset("branchMark"))
    machine.branchMark = formNamedBy(record, "branchMark");
  machine.jumpMark = record.isValueUnset("jumpMark") ? machine.branchMark : formNamedBy(record, "jumpMark");
  for (const Record *each : source.enumerate("ReturnSigning", noIndex)) {
    if (machine.linkRegister == Register::None || machine.signingToggleOpcode == 0 ||
        machine.signingToggleDirective.empty())
      source.fail(*each,
                  "give the Machine a linkRegister, a signingToggleOpcode and a signingToggleDirective");
    ReturnSigning &signing = appendZeroed(description.tables.returnSignings);
    signing.key = description.addText(source.string(*each, "key"));
    signing.sign = formNamedBy(*each, "sign");
    signing.authenticate = formNamedBy(*each, "authenticate");
    signing.augmentation = description.addText(source.string(*each, "augmentation"));
    signing.directive = description.addText(source.string(*each, "directive"));
  }
  const auto goesToRegister = [&](StringRef field, Form::Property kind) {
    if (record.isValueUnset(field))
      return noForm;
    const Range forms = source.forms.at(&source.child(record, field));
    const Form *form = forms.count == 1 ? &description.tables.forms[forms.first] : nullptr;
    if (!form || !form->is(kind) || form->operands.count != 1 ||
        description.tables.operands[form->operands.first].kind != Operand::Kind::Register)
      source.fail(record, "the " + field + " must go to the address in its one operand, a register");
    return Target::formOp(forms.first);
  };
  machine.untrackedCall = goesToRegister("untrackedCall", Form::Calls);
  machine.untrackedJump = goesToRegister("untrackedJump", Form::Jumps);
  if (!record.isValueUnset("cleanRegisters")) {
    machine.cleanRegisters = formNamedBy(record, "cleanRegisters");
    machine.cleanBytes = source.number(record, "cleanBytes", 1, UINT16_MAX);
  }
}

} // namespace pleat::model

// Expands each instruction into forms, and lays out their operands, syntax and slots.
#include "describe/bound_forms.h"
#include "describe/masking.h"
#include "target/machine.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat::model {
namespace {

using llvm::StringRef;
using llvm::Twine;

/// How a masked, broadcasting or bound form is generated from `form`, another form of the same instruction.
struct FormOrigin {
  unsigned form = 0;
  bool broadcasts = false;
  const Record *masking = nullptr; ///< If set, the last operand is its mask.
  const BoundForm *bound = nullptr;
};

class FormReader {
public:
  FormReader(const Source &source, Description &description, const Record &instruction,
             llvm::ArrayRef<OperandChoice> choices, EncodingReader &encodings, const FormOrigin &origin = {})
      : source_(source), description_(description), tables_(description.tables), instruction_(instruction),
        choices_(choices), origin_(origin), encodings_(encodings), form_(appendZeroed(tables_.forms)),
        semantics_(description.semantics.forms.emplace_back()),
        draft_{source, description, instruction, choices, form_, semantics_} {}

  void run() {
    std::string name = instruction_.getName().str();
    form_.features = source_.set(instruction_, "features");
    form_.cost = source_.number(instruction_, "cost", 0, 10000);
    semantics_.largestPattern = source_.number(instruction_, "largestPattern", 1, 64);
    form_.alignment = 1;
    form_.isShort = source_.flag(instruction_, "isShortForm");
    for (const OperandChoice &choice : choices_) {
      name += origin_.broadcasts && isAddress(*choice.record) ? ".b" : choice.suffix;
      semantics_.operands.push_back(readOperand(choice));
    }
    form_.name = description_.addText(origin_.bound ? origin_.bound->name(description_) : name);
    const StringRef suffix = origin_.masking ? source_.string(*origin_.masking, "suffix") : "";
    checkSyntax(suffix);

    if (origin_.bound)
      semantics_.statements = origin_.bound->statements;
    else if (origin_.masking || origin_.broadcasts)
      deriveStatements();
    else
      readStatements(draft_);
    form_.syntax = description_.addText(withBroadcast(readSyntax()) + suffix.str());
    semantics_.extraCycles = origin_.bound ? nullptr : readExtraCycles(draft_);
    findUses(draft_);
    layOutSlots();
    readRuns();
    readRegisterSets();
    origin_.bound ? origin_.bound->encode(draft_) : encodings_.read(draft_);
    readRestrictions();
  }

private:
  OperandSemantics readOperand(const OperandChoice &choice) {
    const Record &record = *choice.record;
    if (record.isSubClassOf("RegisterOperand"))
      return readRegisterOperand(record);
    if (isAddress(record)) {
      const bool isMemory = record.isSubClassOf("Memory");
      if (isMemory)
        form_.alignment = source_.powerOfTwo(record, "alignment", 1 << 15);
      return {Operand::Kind::Address, isMemory ? source_.type(record, "type") : Type(),
              static_cast<uint8_t>(source_.indexOf(source_.child(record, "mode")))};
    }
    if (record.getName() == "ConditionOperand") {
      if (tables_.conditions.empty())
        draft_.fail("it has a ConditionOperand, but the description has no Condition; define one");
      return {Operand::Kind::Condition, i1};
    }
    const bool isLabel = record.isSubClassOf("Label");
    if (!isLabel && !record.isSubClassOf("Immediate"))
      draft_.fail(
          "$" + choice.name +
          " is no kind of operand that Pleat knows; use a RegisterOperand, Immediate, Address, Memory or "
          "Label");
    ImmediateKind kind =
        readImmediate(source_, description_, isLabel ? source_.child(record, "distance") : record);
    if (isLabel && !kind.computed.empty())
      draft_.fail("the distance of a label cannot have a decoding; use multipleOf");
    if (isLabel) {
      kind.origin = source_.number(record, "origin", INT8_MIN, INT8_MAX);
      form_.labelRelocation = source_.number(record, "relocation", 0, UINT16_MAX);
      if (form_.labelRelocation == 0 && kind.references != 0)
        form_.labelRelocation = tables_.references[std::countr_zero(kind.references)].relocation;
      if (form_.labelRelocation == 0 && !tables_.linkerRelaxations.empty())
        draft_.fail("the linker may move the label $" + choice.name + "; give its Label a relocation");
    }
    kind.names = readNames(record, kind);
    if (!choice.suffix.empty()) // Alternatives share the stated cost, so add the field's size.
      form_.cost += (kind.bits + 7) / 8;
    return {isLabel ? Operand::Kind::Label : Operand::Kind::Immediate,
            isLabel ? description_.pointer() : source_.type(record, "type"), description_.addImmediate(kind)};
  }

  Range readNames(const Record &immediate, const ImmediateKind &kind) {
    if (!immediate.isSubClassOf("Immediate") || source_.strings(immediate, "names").empty())
      return {};
    const std::vector<StringRef> names = source_.strings(immediate, "names");
    if (kind.bits > 8 || names.size() != size_t{1} << kind.bits)
      source_.fail(immediate,
                   "it needs one name for each of its numbers, and at most 8 bits; or else no names");
    const auto isNamed = [&](Text text, StringRef name) {
      return name == StringRef(description_.text(text));
    };
    for (const ImmediateKind &known : tables_.immediates)
      if (std::ranges::equal(known.names.of(tables_.texts), names, isNamed))
        return known.names;
    return description_.addTexts(names);
  }

  OperandSemantics readRegisterOperand(const Record &record) {
    const Record &classRecord = source_.child(record, "registerClass");
    const RegisterClass &holder = tables_.registerClasses[source_.indexOf(classRecord)];
    OperandSemantics operand{Operand::Kind::Register, source_.type(record, "type")};
    operand.detail = source_.number(record, "nameIndex", 0, UINT8_MAX);
    operand.registerClass = source_.indexOf(classRecord);
    operand.wholeRegister = Type::integer(source_.number(record, "visibleBits", 1, holder.bits));
    operand.needsExtension = description_.keepsExtended(operand.type) &&
                             description_.classOf(operand.type) == operand.registerClass;
    operand.fixed = source_.optionalRegister(record, "fixed");
    const StringRef upper = source_.child(record, "upper").getName();
    operand.upper = upper == "KeepUpper"   ? UpperBits::Keep
                    : upper == "ZeroUpper" ? UpperBits::Zero
                    : upper == "SignUpper" ? UpperBits::Sign
                    : upper == "OnesUpper" ? UpperBits::Ones
                                           : UpperBits::Undefined;
    form_.features |= source_.set(classRecord, "features");
    if (operand.type.bits() > operand.wholeRegister.bits())
      source_.fail(record, operand.type.name() + " does not fit in a register of " + classRecord.getName() +
                               "; use a narrower type or a wider class");
    if (operand.fixed != Register::None && !holder.members.contains(operand.fixed))
      source_.fail(record, "the fixed register is not in " + classRecord.getName() +
                               "; take it from an operand of its own class");
    for (const Register member : holder.members)
      if (operand.detail >= tables_.registers[static_cast<unsigned>(member)].names.count &&
          (operand.fixed == Register::None || operand.fixed == member))
        source_.fail(record, "not every register of " + classRecord.getName() + " has a name number " +
                                 Twine(unsigned{operand.detail}) + "; give each that many names");
    return operand;
  }

  std::string readSyntax() const {
    std::string syntax = origin_.bound ? origin_.bound->syntax : source_.string(instruction_, "syntax").str();
    for (const OperandChoice &choice : choices_) {
      const std::string mark = "${" + choice.name.str() + ".suffix}";
      for (size_t position = syntax.rfind(mark); position != std::string::npos;
           position = position == 0 ? std::string::npos : syntax.rfind(mark, position - 1))
        syntax.replace(position, mark.size(), source_.string(*choice.record, "suffix"));
    }
    checkSyntax(syntax);
    return syntax;
  }

  void checkSyntax(StringRef rest) const {
    while (rest.contains('$')) {
      rest = rest.split('$').second;
      if (rest.consume_front("$"))
        continue;
      const bool isBraced = rest.consume_front("{");
      const StringRef name =
          rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
      draft_.operandNamed(name);
      if (isBraced && !rest.drop_front(name.size()).starts_with("}"))
        draft_.fail("in its syntax, ${" + name + " must end with } or .suffix}");
    }
  }

  //===--- Masks and broadcasts ---===//

  std::string withBroadcast(std::string syntax) const {
    if (form_.broadcastLanes == 0)
      return syntax;
    const OperandChoice *memory =
        llvm::find_if(choices_, [](const OperandChoice &each) { return isAddress(*each.record); });
    if (memory == choices_.end())
      draft_.fail("it broadcasts, so its vector must come from a Memory operand");
    const std::string address = "$" + memory->name.str();
    const size_t position = (syntax + ",").find(address + ",");
    if (position == std::string::npos)
      draft_.fail("it broadcasts, so a comma or the end of its syntax must follow " + address);
    const auto pieces = llvm::split(source_.string(instruction_, "broadcastSyntax"), "$lanes");
    syntax.insert(position + address.size(), llvm::join(pieces, std::to_string(form_.broadcastLanes)));
    checkSyntax(syntax);
    return syntax;
  }

  void deriveStatements() {
    Form &origin = tables_.forms[origin_.form];
    semantics_.origin = origin_.form;
    semantics_.statements = description_.semantics.forms[origin_.form].statements;
    semantics_.causes = description_.semantics.forms[origin_.form].causes;
    form_.features |= source_.set(instruction_, "maskingFeatures");
    form_.broadcastLanes = origin.broadcastLanes;
    if (origin_.broadcasts)
      form_.alignment = 1;
    if (!origin_.masking) {
      form_.broadcastLanes = broadcastLoad(description_.semantics.pool, semantics_);
      return;
    }
    const bool clears = source_.flag(*origin_.masking, "clears");
    form_.masking = clears ? Form::Masking::Zeroing : Form::Masking::Merging;
    (clears ? origin.zeroing : origin.merging) = Target::formOp(description_.formCount() - 1);
    if (const char *error = maskResult(description_.semantics.pool, semantics_, clears,
                                       source_.flag(instruction_, "skipsDisabledLanes"),
                                       description_.semantics.forms[origin_.form].usesFloats))
      draft_.fail(error);
    form_.skipsDisabledLanes = llvm::any_of(semantics_.statements, [](const Statement &statement) {
      return contains(statement.value, [](ExpressionRef part) { return part->is(Op::MaskedLoad); });
    });
  }

  //===--- Slots ---===//

  uint8_t addSlot(Slot::Role role, uint8_t registerClass = noIndex, Register fixed = Register::None,
                  uint8_t tie = noIndex) {
    tables_.slots.push_back({role, registerClass, fixed, tie});
    return form_.slots.count++;
  }

  void layOutSlots() {
    form_.slots.first = tables_.slots.size();
    form_.operands = {static_cast<uint32_t>(tables_.operands.size()), static_cast<uint32_t>(choices_.size())};
    form_.addressSlot = form_.conditionSlot = form_.labelSlot = form_.commutes[0] = form_.commutes[1] =
        noIndex;
    const std::vector<StringRef> early = origin_.bound && semantics_.statements.empty()
                                             ? std::vector<StringRef>()
                                             : source_.strings(instruction_, "earlyOutputs");
    for (const StringRef name : early)
      draft_.operandNamed(name);
    for (auto [choice, meaning] : llvm::zip(choices_, semantics_.operands)) {
      Operand &operand = appendZeroed(tables_.operands);
      operand.name = description_.addText(choice.name);
      const Type carrier = description_.carrierIn(meaning.registerClass, meaning.type);
      operand.type = carrier.isNone() ? meaning.type : carrier;
      operand.kind = meaning.kind;
      operand.detail = meaning.detail;
      operand.inputSlot = operand.outputSlot = noIndex;
      if (!meaning.isOutput)
        continue;
      const Slot::Role role = meaning.isInput                          ? Slot::Role::TiedOutput
                              : llvm::is_contained(early, choice.name) ? Slot::Role::EarlyOutput
                                                                       : Slot::Role::Output;
      operand.outputSlot = addSlot(role, meaning.registerClass, meaning.fixed);
      form_.hasEarlyTie |= meaning.isInput && llvm::is_contained(early, choice.name);
      if (operand.outputSlot == 0 && !meaning.isInput && meaning.upper == UpperBits::Keep &&
          meaning.type.bits() < meaning.wholeRegister.bits())
        form_.properties |= Form::KeepsUpperBits;
    }
    form_.outputCount = form_.slots.count;
    for (unsigned position = 0; position < choices_.size(); ++position)
      if (semantics_.operands[position].isInput)
        addInputSlots(tables_.operands[form_.operands.first + position], semantics_.operands[position]);
  }

  void addInputSlots(Operand &operand, const OperandSemantics &meaning) {
    switch (meaning.kind) {
    case Operand::Kind::Register:
      operand.inputSlot = addSlot(meaning.isOutput ? Slot::Role::TiedInput : Slot::Role::Input,
                                  meaning.registerClass, meaning.fixed, operand.outputSlot);
      if (meaning.isOutput)
        tables_.slots[form_.slots.first + operand.outputSlot].tie = operand.inputSlot;
      break;
    case Operand::Kind::Address:
      form_.addressSlot = operand.inputSlot = form_.slots.count;
      for (unsigned part = 0; part < anchorSlot; ++part)
        addSlot(Slot::Role::Input, description_.classOf(description_.pointer()));
      addSlot(Slot::Role::Other);
      break;
    case Operand::Kind::Condition:
      form_.conditionSlot = operand.inputSlot = addSlot(Slot::Role::Other);
      break;
    case Operand::Kind::Label: form_.labelSlot = operand.inputSlot = addSlot(Slot::Role::Other); break;
    case Operand::Kind::Immediate: operand.inputSlot = addSlot(Slot::Role::Other); break;
    }
  }

  void readRuns() {
    for (unsigned position = 0; position < choices_.size(); ++position) {
      OperandSemantics &member = semantics_.operands[position];
      if (!member.isRegister() || !source_.flag(*choices_[position].record, "followsPrevious"))
        continue;
      OperandSemantics &previous = semantics_.operands[position == 0 ? 0 : position - 1];
      if (position == 0 || previous.registerClass != member.registerClass ||
          previous.isInput != member.isInput || previous.isOutput != member.isOutput)
        draft_.fail("$" + choices_[position].name +
                    " continues a run, so the operand before it must be a register of its class, and the "
                    "semantics must read both or neither, and set both or neither");
      if (member.fixed != Register::None || previous.fixed != Register::None || form_.isShort ||
          tables_.registerClasses[member.registerClass].isStack)
        draft_.fail("a run cannot have a fixed register, or be in a short form or on a register stack");
      previous.runPosition = std::max<uint8_t>(previous.runPosition, 1);
      member.runPosition = previous.runPosition + 1;
      form_.hasRuns = true;
    }
    for (auto [operand, meaning] : llvm::zip(form_.operands.of(tables_.operands), semantics_.operands))
      for (const uint8_t slot : {operand.outputSlot, operand.inputSlot})
        if (slot != noIndex)
          tables_.slots[form_.slots.first + slot].runPosition = meaning.runPosition;
  }

  /// Gives the slot the registers that the record's field lists, or else all of its class that the form can
  /// name.
  void restrict(unsigned slotIndex, const Record &record, StringRef field) {
    Slot &slot = tables_.slots[form_.slots.first + slotIndex];
    RegisterClass &holder = tables_.registerClasses[slot.registerClass];
    RegisterSet registers;
    for (const Record *listed : source_.children(record, field)) {
      if (tables_.registers[source_.indexOf(*listed)].registerClass != slot.registerClass)
        source_.fail(record, listed->getName() + " is not in " + description_.text(holder.name) +
                                 "; remove it from " + field);
      registers.insert(source_.registerOf(*listed));
    }
    const bool isSelectable = !form_.isShort && !source_.flag(instruction_, "isAssemblyOnly");
    if (registers.empty())
      registers = source_.flag(instruction_, "takesExtraRegisters") ? holder.members | holder.allocatable
                                                                    : holder.members;
    else if (slot.fixed != Register::None)
      source_.fail(record, "it has both a fixed register and " + field + "; keep one");
    else if (isSelectable && (registers & holder.allocatable).empty())
      draft_.fail("an operand takes only reserved registers, so it can hold no value; name the register in "
                  "the semantics instead");
    if (registers != holder.members)
      slot.registerSet = description_.addRegisterSet(registers);
    if (isSelectable && slot.runPosition == 0) // A value is moved into a run, from any register.
      holder.unrestricted = holder.unrestricted & registers;
  }

  void readRegisterSets() {
    for (auto [choice, operand] : llvm::zip(choices_, form_.operands.of(tables_.operands))) {
      if (operand.kind == Operand::Kind::Address) {
        const Record &mode = source_.child(*choice.record, "mode");
        restrict(operand.inputSlot + baseSlot, mode, "baseRegisters");
        restrict(operand.inputSlot + indexSlot, mode, "indexRegisters");
      }
      for (const uint8_t slot : {operand.outputSlot, operand.inputSlot})
        if (operand.kind == Operand::Kind::Register && slot != noIndex)
          restrict(slot, *choice.record, "onlyRegisters");
    }
  }

  void readRestrictions() {
    form_.relocationVariant = source_.number(instruction_, "relocationVariant", 0, UINT8_MAX);
    for (const Reference &reference : tables_.references)
      if (!reference.variants.empty() && reference.variants.count < form_.relocationVariant)
        draft_.fail(Twine(description_.text(reference.name)) +
                    " has no relocation for its relocationVariant; extend its relocationVariants");
    form_.properties |= (source_.flag(instruction_, "hasDelaySlot") ? Form::HasDelaySlot : 0) |
                        (source_.flag(instruction_, "hasForbiddenSlot") ? Form::HasForbiddenSlot : 0);
    form_.registers = static_cast<Form::Registers>(
        source_.number(source_.child(instruction_, "registerRule"), "level", 0, 3));
    const auto &operands = semantics_.operands;
    if (form_.registers >= Form::Registers::Distinct &&
        !(form_.is(Form::Branches) && form_.outputCount == 0 && operands.size() >= 2 &&
          operands[0].isRegister() && operands[1].isRegister()))
      draft_.fail("only a branch whose first two operands are registers can ask that they differ");
  }

  const Source &source_;
  Description &description_;
  TargetTables &tables_;
  const Record &instruction_;
  llvm::ArrayRef<OperandChoice> choices_;
  FormOrigin origin_;
  EncodingReader &encodings_;
  Form &form_;
  FormSemantics &semantics_;
  const FormDraft draft_;
};

void readMaskedForms(const Source &source, Description &description, const Record &instruction,
                     std::vector<OperandChoice> choices, EncodingReader &encodings, bool broadcasts) {
  const unsigned origin = description.formCount() - 1;
  const bool stores = description.tables.forms[origin].is(Form::Stores);
  choices.push_back({"enabled"});
  for (const Record *masking : source.children(instruction, "maskings")) {
    const bool clears = source.flag(*masking, "clears");
    choices.back() = {"enabled", &source.child(*masking, "mask"), clears ? ".kz" : ".k"};
    if (!clears || !stores)
      FormReader(source, description, instruction, choices, encodings, {origin, broadcasts, masking}).run();
  }
}

/// Reads the plain form for these choices, and then its masked and broadcasting forms.
void readFormsFor(const Source &source, Description &description, const Record &instruction,
                  const std::vector<OperandChoice> &choices, EncodingReader &encodings) {
  const unsigned origin = description.formCount();
  FormReader(source, description, instruction, choices, encodings).run();
  readMaskedForms(source, description, instruction, choices, encodings, false);
  if (source.flag(instruction, "broadcasts") && loadsVector(description.semantics.forms[origin])) {
    FormReader(source, description, instruction, choices, encodings, {origin, true}).run();
    readMaskedForms(source, description, instruction, choices, encodings, true);
  }
}

/// A form as the description states it: with no mask, no broadcast and no bound operand.
struct PlainForm {
  const Record *instruction;
  std::vector<OperandChoice> choices;
  unsigned index;
};

void moveToAssemblyForms(Description &description, size_t first) {
  appendAll(description.tables.assemblyForms, std::span(description.tables.forms).subspan(first));
  description.tables.forms.resize(first);
  description.semantics.forms.resize(first);
}

/// A special case would escape a Hazard that names its instruction, so those have none.
void readSpecialCases(Source &source, Description &description, std::vector<PlainForm> plainForms,
                      const AliasReader &aliases, EncodingReader &encodings) {
  llvm::DenseSet<const Record *> hazardous;
  for (const Record *hazard : source.enumerate("Hazard"))
    hazardous.insert_range(source.children(*hazard, "instructions"));
  SpecialCaseFinder finder(description);
  // The instructions that have aliases go first, since those are the special cases that the manual means.
  std::ranges::sort(plainForms, {}, [&](const PlainForm &form) {
    return std::pair(!aliases.hasAliases(*form.instruction), form.index);
  });
  for (const auto &[instruction, choices, index] : plainForms) {
    if (hazardous.contains(instruction))
      continue;
    for (const BoundOperands &operands : finder.find(index)) {
      BoundForm bound{
          description.tables.forms[index],
          choices,
          operands,
          {},
          withBoundOperands(description.semantics.pool, description.semantics.forms[index], operands)
              .statements};
      bound.syntax = aliases.syntaxFor(*instruction, bound);
      FormReader(source, description, *instruction, bound.remaining(), encodings, {.bound = &bound}).run();
    }
  }
}

} // namespace

void readForms(Source &source, Description &description) {
  source.enumerate("Opaque"); // Semantics refer to these by index.
  EncodingReader encodings(source, /*readsShortForms=*/false);
  const AliasReader aliases(source, description);
  std::vector<PlainForm> plainForms;
  for (const Record *instruction : source.enumerate("Instruction")) {
    const size_t first = description.formCount();
    if (isShortInstruction(source, *instruction)) {
      source.forms[instruction] = {};
      continue;
    }
    const bool isAssemblyOnly = source.flag(*instruction, "isAssemblyOnly");
    for (const std::vector<OperandChoice> &choices : operandChoicesOf(source, *instruction)) {
      const unsigned plain = description.formCount();
      readFormsFor(source, description, *instruction, choices, encodings);
      const size_t firstAlias = description.formCount();
      for (const BoundForm &alias : aliases.aliasesOf(*instruction, description.tables.forms[plain], choices))
        FormReader(source, description, *instruction, alias.remaining(), encodings, {.bound = &alias}).run();
      moveToAssemblyForms(description, firstAlias);
      if (!isAssemblyOnly)
        plainForms.push_back({instruction, choices, plain});
    }
    if (isAssemblyOnly)
      moveToAssemblyForms(description, first);
    if (description.formCount() + genericOpCount > UINT16_MAX)
      source.fail(*instruction,
                  "a description may have at most " + Twine(UINT16_MAX - genericOpCount) + " forms");
    source.forms[instruction] = rangeFrom(first, description.tables.forms);
  }
  readSpecialCases(source, description, std::move(plainForms), aliases, encodings);
  encodings.finish();
}

void readShortForms(Source &source, Description &description) {
  description.digests.reset(); // They are known by the addresses of forms, which are about to move.
  EncodingReader encodings(source, /*readsShortForms=*/true);
  for (const Record *instruction : source.enumerate("Instruction")) {
    if (!isShortInstruction(source, *instruction))
      continue;
    const size_t first = description.formCount();
    for (const std::vector<OperandChoice> &choices : operandChoicesOf(source, *instruction)) {
      FormReader(source, description, *instruction, choices, encodings).run();
      const Form &form = description.tables.forms.back();
      if (form.encoding.empty() || form.isEncodedByHook)
        source.fail(*instruction,
                    "a short form is known by the size of its encoding; define 'bits<N> encoding'");
      if (form.registers != Form::Registers::Any)
        source.fail(*instruction,
                    "a short form has no registerRule; list the registers of its operands instead");
      if (form.slots.count > ShortForm::maxSlots || description.formCount() + genericOpCount > UINT16_MAX)
        source.fail(*instruction,
                    "it has too many operands for a short form, or the description too many forms");
    }
    source.forms[instruction] = rangeFrom(first, description.tables.forms);
  }
  encodings.finish();
}

} // namespace pleat::model

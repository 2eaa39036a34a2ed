// Reads each form of an instruction: types its semantics, and lays out its operands, slots and encoding.
#include "describe/masking.h"
#include "describe/operand_choices.h"
#include "describe/read_expression.h"
#include "target/machine.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace pleat::model {
namespace {

using llvm::DagInit;
using llvm::StringRef;
using llvm::Twine;
using Kind = Expression::Kind;

constexpr unsigned loadCost = 30, storeCost = 10;

/// The Encoding records that no form has taken yet, by the form's name.
using Encodings = std::map<std::string, const Record *>;

/// How a form is made from another of the same instruction.
struct Derivation {
  unsigned origin = 0;
  bool broadcasts = false;
  const Record *masking = nullptr; ///< Its mask is the last choice.
};

class FormReader : ExpressionReader {
public:
  FormReader(const Source &source, Description &description, const Record &instruction,
             llvm::ArrayRef<Choice> choices, Encodings &encodings, const Derivation &derivation = {})
      : ExpressionReader(source, description, instruction), tables_(description.tables), choices_(choices),
        derivation_(derivation), encodings_(encodings), form_(appendZeroed(tables_.forms)),
        semantics_(description.semantics.forms.emplace_back()) {}

  void run() {
    std::string name = owner_.getName().str();
    form_.features = source_.set(owner_, "features");
    form_.cost = source_.number(owner_, "cost", 0, 10000);
    form_.alignment = 1;
    for (const Choice &choice : choices_) {
      name += derivation_.broadcasts && isAddress(*choice.record) ? ".b" : choice.suffix;
      semantics_.operands.push_back(readOperand(choice));
    }
    form_.name = description_.addText(name);
    const StringRef suffix = derivation_.masking ? source_.string(*derivation_.masking, "suffix") : "";
    checkSyntax(suffix);

    if (derivation_.masking || derivation_.broadcasts)
      deriveStatements();
    else
      for (const DagInit *statement : source_.dags(owner_, "semantics"))
        readStatement(*statement, nullptr);
    form_.syntax = description_.addText(withBroadcast(readSyntax()) + suffix.str());
    if (!owner_.isValueUnset("extraCycles"))
      semantics_.extraCycles = read({&source_.dag(owner_, "extraCycles")}, i32);
    findUses();
    findFloatEffects();
    layOutSlots();
    readEncoding(name);
    readRestrictions();
  }

private:
  OperandSemantics readOperand(const Choice &choice) {
    const Record &record = *choice.record;
    if (record.isSubClassOf("RegisterOperand"))
      return readRegisterOperand(record);
    if (isAddress(record)) {
      const bool isMemory = record.isSubClassOf("Memory");
      if (isMemory)
        form_.alignment = source_.number(record, "alignment", 1, 1 << 15);
      return {Operand::Kind::Address, isMemory ? source_.type(record, "type") : Type(),
              static_cast<uint8_t>(source_.indexOf(source_.child(record, "mode")))};
    }
    if (record.getName() == "ConditionOperand") {
      if (tables_.conditions.empty())
        fail("it has a ConditionOperand, but the description has no Condition; define one");
      return {Operand::Kind::Condition, i1};
    }
    const bool isLabel = record.isSubClassOf("Label");
    if (!isLabel && !record.isSubClassOf("Immediate"))
      fail("$" + choice.name +
           " is no kind of operand that Pleat knows; use a RegisterOperand, Immediate, Address, Memory or "
           "Label");
    ImmediateKind kind = source_.immediateKind(isLabel ? source_.child(record, "distance") : record);
    if (isLabel)
      kind.origin = source_.number(record, "origin", INT8_MIN, INT8_MAX);
    kind.names = readNames(record, kind);
    if (!choice.suffix.empty()) // Alternatives share one stated cost, but a longer field is dearer.
      form_.cost += (kind.bits + 7) / 8;
    return {isLabel ? Operand::Kind::Label : Operand::Kind::Immediate,
            isLabel ? description_.pointer() : source_.type(record, "type"), description_.addImmediate(kind)};
  }

  Range readNames(const Record &immediate, const ImmediateKind &kind) {
    if (!immediate.isSubClassOf("Immediate") || source_.strings(immediate, "names").empty())
      return {};
    const std::vector<StringRef> names = source_.strings(immediate, "names");
    if (kind.bits > 8 || names.size() != size_t{1} << kind.bits)
      source_.fail(immediate, "it needs one name for each of its numbers, or none");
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
    operand.needsExtension = description_.keepsSignExtended(operand.type) &&
                             description_.classOf(operand.type) == operand.registerClass;
    operand.fixed = source_.optionalRegister(record, "fixed");
    const StringRef upper = source_.child(record, "upper").getName();
    operand.upper = upper == "KeepUpper"   ? UpperBits::Keep
                    : upper == "ZeroUpper" ? UpperBits::Zero
                    : upper == "SignUpper" ? UpperBits::Sign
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

  std::optional<unsigned> findOperand(StringRef name) const {
    for (unsigned position = 0; position < choices_.size(); ++position)
      if (choices_[position].name == name)
        return position;
    return std::nullopt;
  }

  unsigned operandNamed(StringRef name) const {
    const std::optional<unsigned> position = findOperand(name);
    if (!position)
      fail("there is no operand $" + name + "; add it to (ops ...)");
    return *position;
  }

  std::string readSyntax() const {
    std::string syntax = source_.string(owner_, "syntax").str();
    for (const Choice &choice : choices_) {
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
      rest.consume_front("{");
      operandNamed(rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; }));
    }
  }

  //===--- Semantics ---===//

  Term addressOf(unsigned position) { return pool_.leaf(Kind::Operand, description_.pointer(), position); }

  Term readName(Argument argument) override {
    const unsigned position = operandNamed(argument.name);
    const Type type = semantics_.operands[position].type;
    if (choices_[position].record->isSubClassOf("Memory"))
      return pool_.operation(Op::Load, type, {addressOf(position)});
    return isAddress(*choices_[position].record) ? addressOf(position)
                                                 : pool_.leaf(Kind::Operand, type, position);
  }

  Term readOther(const Record &record, const DagInit *dag, Type hint) override {
    if (!dag && record.isSubClassOf("Register")) {
      if (!source_.flag(record, "reserved"))
        fail("semantics may name only reserved registers; make " + record.getName() +
             " a FixedRegister operand");
      const uint8_t holder = tables_.registers[source_.indexOf(record)].registerClass;
      const Type type =
          holder == noIndex ? description_.pointer() : Type::integer(tables_.registerClasses[holder].bits);
      return pool_.leaf(Kind::Register, type, source_.indexOf(record));
    }
    if (dag && record.getName() == "raising")
      return readRaising(*dag, hint);
    if (!dag || !record.isSubClassOf("Opaque"))
      return ExpressionReader::readOther(record, dag, hint);
    Expression call{Kind::Opaque, record.isValueUnset("type") ? Type() : source_.type(record, "type"),
                    source_.indexOf(record)};
    for (const Argument argument : argumentsOf(*dag))
      call.operands.push_back(read(argument));
    return pool_.intern(std::move(call));
  }

  Term readRaising(const DagInit &dag, Type hint) {
    const Arguments arguments = argumentsOf(dag);
    if (arguments.size() < 2)
      fail("write (raising value, causes...)");
    for (const Argument argument : llvm::drop_begin(arguments)) {
      const Term cause = read(argument);
      if (!cause->is(Kind::Operation) || !usesFloatEnvironment(cause->op))
        fail("a cause in " + dag.getAsString() + " can raise nothing; give a floating-point operation");
      if (!llvm::is_contained(semantics_.causes, cause))
        semantics_.causes.push_back(cause);
    }
    return read(arguments[0], hint);
  }

  Statement readSet(const DagInit &dag) {
    if (dag.getNumArgs() > 2)
      fail(dag.getAsString() + " has " + Twine(dag.getNumArgs() - 1) +
           " places for one result; give each place its own (set place, value)");
    const Arguments arguments = expectArguments(dag, 2);
    const Term place = read(arguments[0]);
    const Term value = readAs(arguments[1], place->type);
    if (place->is(Op::Load))
      return {Statement::Kind::Store, 0, value, place->operands[0]};
    if (place->is(Kind::State))
      return {Statement::Kind::SetState, place->index, value};
    if (place->is(Kind::Register))
      return {Statement::Kind::SetRegister, place->index, value};
    if (!place->is(Kind::Operand) || !semantics_.operands[place->index].isRegister())
      fail(dag.getAsString() + " sets something that is not a register, memory or a State; set one of those");
    return {Statement::Kind::SetOperand, place->index, value};
  }

  void readStatement(const DagInit &dag, Term guard) {
    const Record &record = operatorOf(dag);
    const StringRef verb = record.getName();
    if (verb == "when") {
      const Arguments arguments = expectArguments(dag, 2);
      const Term condition = readAs(arguments[0], i1);
      const auto *inner = llvm::dyn_cast<DagInit>(arguments[1].value);
      if (!inner)
        fail(dag.getAsString() + " must end with a statement; write (when condition, (set ...)) or the like");
      return readStatement(*inner, guard ? pool_.operation(Op::And, i1, {guard, condition}) : condition);
    }
    Statement statement{};
    if (verb == "set") {
      statement = readSet(dag);
    } else if (verb == "store") {
      const Term store = read({&dag});
      statement = {Statement::Kind::Store, 0, store->operands[0], store->operands[1]};
    } else if (verb == "scatter" || verb == "maskedstore" || verb == "bankstore") {
      if (guard)
        fail(dag.getAsString() + " cannot be under (when ...); put the condition in its mask");
      expectArguments(dag, 3);
      const Terms &operands = read({&dag})->operands;
      statement = {Statement::Kind::Store, 0, operands[0], operands[verb == "scatter" ? 3 : 2]};
      statement.isInBank = verb == "bankstore";
      guard = operands[1];
    } else if (verb == "jump" || verb == "call") {
      statement = {verb == "jump" ? Statement::Kind::Jump : Statement::Kind::Call, 0,
                   readAs(expectArguments(dag, 1)[0], description_.pointer())};
    } else if (verb == "ret" || verb == "trap") {
      expectArguments(dag, 0);
      statement = {verb == "ret" ? Statement::Kind::Return : Statement::Kind::Trap};
    } else if (record.isSubClassOf("Opaque")) {
      statement = {Statement::Kind::Effect, 0, read({&dag})};
      semantics_.isFence |= verb == "fence";
      semantics_.isAtomic |= verb == "atomic";
    } else {
      fail(dag.getAsString() + " is not a statement; say where the value goes with (set ...)");
    }
    statement.guard = guard;
    semantics_.statements.push_back(statement);
  }

  std::string withBroadcast(std::string syntax) const {
    if (form_.broadcastLanes == 0)
      return syntax;
    const std::string address =
        "$" + llvm::find_if(choices_, [](const Choice &each) { return isAddress(*each.record); })->name.str();
    const size_t place = (syntax + ",").find(address + ",");
    if (place == std::string::npos)
      fail("it broadcasts, so a comma or the end of its syntax must follow " + address);
    const auto [before, after] = source_.string(owner_, "broadcastSyntax").split("$lanes");
    return syntax.insert(place + address.size(),
                         (before + Twine(unsigned{form_.broadcastLanes}) + after).str());
  }

  void deriveStatements() {
    Form &origin = tables_.forms[derivation_.origin];
    semantics_.origin = derivation_.origin;
    semantics_.statements = description_.semantics.forms[derivation_.origin].statements;
    semantics_.causes = description_.semantics.forms[derivation_.origin].causes;
    form_.features |= source_.set(owner_, "maskingFeatures");
    form_.broadcastLanes = origin.broadcastLanes;
    if (derivation_.broadcasts)
      form_.alignment = 1;
    if (!derivation_.masking) {
      form_.broadcastLanes = broadcastLoad(pool_, semantics_);
      return;
    }
    const bool clears = source_.flag(*derivation_.masking, "clears");
    form_.masking = clears ? Form::Masking::Zeroing : Form::Masking::Merging;
    (clears ? origin.zeroing : origin.merging) = Target::formOp(description_.formCount() - 1);
    if (const char *fault = maskResult(pool_, semantics_, clears, source_.flag(owner_, "skipsDisabledLanes"),
                                       description_.semantics.forms[derivation_.origin].usesFloats))
      fail(fault);
    form_.skipsDisabledLanes = llvm::any_of(semantics_.statements, [](const Statement &statement) {
      return contains(statement.value, [](Term part) { return part->is(Op::MaskedLoad); });
    });
  }

  //===--- What the semantics use ---===//

  void noteAccess(Term address, Type type) {
    if (address->is(Kind::Operand) && semantics_.operands[address->index].kind == Operand::Kind::Address)
      semantics_.operands[address->index].type = type;
  }

  void noteReads(Term term, std::vector<bool> &isRead) {
    walk(term, [&](Term part) {
      if (part->has(OpInfo::Stores) || part->is(Op::Branch) || part->is(Op::Trap))
        fail(Twine(infoOf(part->op).spelling) + " gives no value");
      if (part->is(Kind::State))
        form_.reads |= StateSet{1} << part->index;
      if (part->is(Kind::Operand)) {
        isRead[part->index] = true;
        if (semantics_.operands[part->index].kind == Operand::Kind::Condition)
          for (const Term test : description_.semantics.conditions)
            noteReads(test, isRead);
      }
      if (part->is(Op::Load)) {
        form_.properties |= Form::Loads;
        noteAccess(part->operands[0], part->type);
      } else if (part->is(Op::MaskedLoad) || part->is(Op::Gather) || part->is(Op::BankLoad)) {
        form_.properties |= Form::Loads | (part->is(Op::BankLoad) ? Form::UsesBank : 0);
        noteAccess(part->operands[2], part->type);
      } else if (part->has(OpInfo::MayTrap)) {
        form_.properties |= Form::MayTrap;
      }
      return true;
    });
  }

  /// To leave a State as it was, in one arm of a select, is not to read it.
  void noteStateValue(Term value, unsigned state, std::vector<bool> &isRead) {
    if (value->is(Op::Select)) {
      noteReads(value->operands[0], isRead);
      noteStateValue(value->operands[1], state, isRead);
      noteStateValue(value->operands[2], state, isRead);
    } else if (!value->is(Kind::State) || value->index != state) {
      noteReads(value, isRead);
    }
  }

  void findUses() {
    std::vector<bool> isRead(choices_.size());
    for (const Statement &statement : semantics_.statements) {
      noteReads(statement.guard, isRead);
      noteReads(statement.address, isRead);
      if (statement.kind == Statement::Kind::SetState)
        noteStateValue(statement.value, statement.index, isRead);
      else
        noteReads(statement.value, isRead);
      switch (statement.kind) {
      case Statement::Kind::SetOperand:
        if (semantics_.operands[statement.index].isOutput && !statement.guard)
          fail("$" + choices_[statement.index].name + " is set twice; combine the two values with select");
        semantics_.operands[statement.index].isOutput = true;
        isRead[statement.index] = isRead[statement.index] || statement.guard;
        break;
      case Statement::Kind::SetState: form_.writes |= StateSet{1} << statement.index; break;
      case Statement::Kind::Store:
        form_.properties |= Form::Stores | (statement.isInBank ? Form::UsesBank : 0);
        noteAccess(statement.address, statement.value->type);
        break;
      case Statement::Kind::Call: form_.properties |= Form::Calls; break;
      case Statement::Kind::Jump:
      case Statement::Kind::Return: form_.properties |= statement.guard ? Form::Branches : Form::Jumps; break;
      case Statement::Kind::Trap:
        form_.properties |= Form::MayTrap | (statement.guard ? 0 : Form::HasEffects);
        break;
      default: form_.properties |= Form::HasEffects;
      }
    }
    for (unsigned position = 0; position < choices_.size(); ++position)
      semantics_.operands[position].isInput = isRead[position] || !semantics_.operands[position].isOutput;
    if (!form_.is(Form::UsesBank))
      form_.cost += (form_.is(Form::Loads) ? loadCost : 0) + (form_.is(Form::Stores) ? storeCost : 0);
  }

  /// Only to access a unit's states by name is an effect: plain code may ignore the mode and the flags.
  void findFloatEffects() {
    semantics_.usesFloats =
        !semantics_.causes.empty() || llvm::any_of(semantics_.statements, [](const Statement &statement) {
          return usesFloatEnvironment(statement.value) || usesFloatEnvironment(statement.guard);
        });
    semantics_.signals = source_.flag(owner_, "signals");
    if (!owner_.isValueUnset("floatUnit"))
      semantics_.floatUnit = source_.indexOf(source_.child(owner_, "floatUnit"));
    if (!semantics_.usesFloats && ((form_.reads | form_.writes) & description_.semantics.floatStates) != 0)
      form_.properties |= Form::HasEffects;
  }

  //===--- Tables ---===//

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
    const std::vector<StringRef> early = source_.strings(owner_, "earlyOutputs");
    for (const StringRef name : early)
      operandNamed(name);
    for (auto [choice, meaning] : llvm::zip(choices_, semantics_.operands)) {
      Operand &operand = appendZeroed(tables_.operands);
      operand.name = description_.addText(choice.name);
      operand.type = meaning.type;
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

  void readRestrictions() {
    form_.takesExtraRegisters = source_.flag(owner_, "takesExtraRegisters");
    form_.properties |= (source_.flag(owner_, "hasDelaySlot") ? Form::HasDelaySlot : 0) |
                        (source_.flag(owner_, "hasForbiddenSlot") ? Form::HasForbiddenSlot : 0);
    form_.registers =
        static_cast<Form::Registers>(source_.number(source_.child(owner_, "registerRule"), "level", 0, 3));
    const auto &operands = semantics_.operands;
    if (form_.registers >= Form::Registers::Distinct &&
        !(form_.is(Form::Branches) && form_.outputCount == 0 && operands.size() >= 2 &&
          operands[0].isRegister() && operands[1].isRegister()))
      fail("only a branch whose first two operands are registers can ask that they differ");
  }

  Field fieldFor(const llvm::Init *bit, unsigned instructionBit) const {
    const auto *ofVariable = llvm::dyn_cast<llvm::VarBitInit>(bit);
    const auto *variable = llvm::dyn_cast<llvm::VarInit>(ofVariable ? ofVariable->getBitVar() : bit);
    if (!variable)
      fail("bit " + Twine(instructionBit) +
           " of the encoding is neither 0, 1 nor part of an operand; set it, or start from 'bits<N> encoding "
           "= 0'");
    StringRef name = variable->getName();
    const Field::Part part = findOperand(name)                    ? Field::Part::Whole
                             : name.consume_back("_base")         ? Field::Part::Base
                             : name.consume_back("_index")        ? Field::Part::Index
                             : name.consume_back("_displacement") ? Field::Part::Displacement
                                                                  : Field::Part::Whole;
    const unsigned operand = operandNamed(name);
    if ((semantics_.operands[operand].kind == Operand::Kind::Address) == (part == Field::Part::Whole))
      fail("only an address has the fields " + name + "_base, " + name + "_index and " + name +
           "_displacement, and it has no others");
    return {static_cast<uint8_t>(operand), part,
            static_cast<uint8_t>(ofVariable ? ofVariable->getBitNum() : 0),
            static_cast<uint8_t>(instructionBit), 1};
  }

  void readEncoding(const std::string &name) {
    const llvm::RecordVal *field = owner_.getValue("encoding");
    if (const auto apart = encodings_.extract(name)) {
      if (field)
        source_.fail(*apart.mapped(), name + " has an encoding already; delete one");
      field = apart.mapped()->getValue("encoding");
      if (!field)
        source_.fail(*apart.mapped(), "it has no field 'bits<N> encoding'; define one");
    }
    const auto *bits = field ? llvm::dyn_cast<llvm::BitsInit>(field->getValue()) : nullptr;
    if (!bits) {
      form_.encoding = appendAll(tables_.numbers, source_.numbers(owner_, "hookEncoding"));
      return;
    }
    if (bits->getNumBits() % 8 != 0 || bits->getNumBits() > 256)
      fail("the encoding must be a whole number of bytes, at most 32");
    std::vector<uint32_t> bytes(bits->getNumBits() / 8);
    std::vector<Field> fields;
    for (unsigned position = 0; position < bits->getNumBits(); ++position) {
      if (const auto *fixed = llvm::dyn_cast<llvm::BitInit>(bits->getBit(position))) {
        bytes[position / 8] |= (fixed->getValue() ? 1U : 0U) << position % 8;
        continue;
      }
      const Field next = fieldFor(bits->getBit(position), position);
      Field *last = fields.empty() ? nullptr : &fields.back();
      if (last && last->operand == next.operand && last->part == next.part &&
          last->operandBit + last->width == next.operandBit &&
          last->instructionBit + last->width == next.instructionBit)
        ++last->width;
      else
        fields.push_back(next);
    }
    form_.encoding = appendAll(tables_.numbers, bytes);
    form_.fields = appendAll(tables_.fields, fields);
  }

  TargetTables &tables_;
  llvm::ArrayRef<Choice> choices_;
  Derivation derivation_;
  Encodings &encodings_;
  Form &form_;
  FormSemantics &semantics_;
};

void readMaskedForms(Source &source, Description &description, const Record &instruction,
                     std::vector<Choice> choices, Encodings &encodings, bool broadcasts) {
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

/// The form for these choices, and all that are made from it.
void readFormsFor(Source &source, Description &description, const Record &instruction,
                  const std::vector<Choice> &choices, Encodings &encodings) {
  const unsigned origin = description.formCount();
  FormReader(source, description, instruction, choices, encodings).run();
  readMaskedForms(source, description, instruction, choices, encodings, false);
  if (source.flag(instruction, "broadcasts") && loadsVector(description.semantics.forms[origin])) {
    FormReader(source, description, instruction, choices, encodings, {origin, true}).run();
    readMaskedForms(source, description, instruction, choices, encodings, true);
  }
}

} // namespace

void readForms(Source &source, Description &description) {
  readFloatUnits(source, description);
  Encodings encodings;
  for (const Record *record : source.enumerate("Encoding"))
    if (const StringRef name = source.string(*record, "form"); !encodings.emplace(name, record).second)
      source.fail(*record, name + " has an encoding already; delete one");
  for (const Record *instruction : source.enumerate("Instruction")) {
    const size_t first = description.formCount();
    for (const std::vector<Choice> &choices : operandChoicesOf(source, *instruction))
      readFormsFor(source, description, *instruction, choices, encodings);
    if (source.flag(*instruction, "isAssemblyOnly")) {
      appendAll(description.tables.assemblyForms, std::span(description.tables.forms).subspan(first));
      description.tables.forms.resize(first);
      description.semantics.forms.resize(first);
    }
    if (description.formCount() + genericOpCount > UINT16_MAX)
      source.fail(*instruction, "the description has too many forms");
    source.forms[instruction] = rangeFrom(first, description.tables.forms);
  }
  for (const auto &[name, record] : encodings)
    source.fail(*record,
                "there is no form " + name + "; `pleat-target explain` lists an instruction's forms");
  const Record &machine = *source.enumerate("Machine")[0];
  if (const Record *cleaner = machine.getValueAsOptionalDef("cleanRegisters")) {
    const unsigned form = source.forms.at(cleaner).first;
    if (!description.tables.forms[form].operands.empty())
      source.fail(machine, "'cleanRegisters' must be an instruction without operands");
    description.tables.machines[0].cleanRegisters = Target::formOp(form);
    description.tables.machines[0].cleanBytes = source.number(machine, "cleanBytes", 1, UINT16_MAX);
  }
}

} // namespace pleat::model

#include "emit/assembler/instruction_parser.h"

#include "emit/assembly_names.h"
#include "ir/error.h"
#include "ir/evaluate.h"
#include "target/immediates.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::StringRef;

constexpr size_t maxRegisterName = 12;

std::pair<StringRef, StringRef> splitMnemonic(StringRef text) {
  const StringRef mnemonic = text.take_until(llvm::isSpace);
  return {mnemonic, text.drop_front(mnemonic.size())};
}

/// An instruction that is written as a formula, such as "$sum += $term", has an empty mnemonic.
std::pair<StringRef, StringRef> splitSyntax(const Target &target, const Form &form) {
  const StringRef syntax = target.text(form.syntax);
  const bool isFormula = !form.operands.empty() && syntax.take_while(llvm::isAlpha).empty();
  return isFormula ? std::pair(StringRef(), syntax) : splitMnemonic(syntax);
}

/// Takes the $name or ${name} that the syntax starts with; empty if it starts with a plain character.
StringRef takePlaceholder(StringRef &syntax) {
  if (!syntax.consume_front("$") || syntax.starts_with("$"))
    return {};
  const bool hasBraces = syntax.consume_front("{");
  const StringRef name =
      syntax.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
  syntax = syntax.drop_front(name.size() + hasBraces);
  return name;
}

} // namespace

/// One attempt to read the operands as those of one form.
class InstructionParser::Match {
public:
  Match(InstructionParser &parser, const Candidate &candidate, StringRef operands, Scope &scope)
      : parser_(parser), target_(parser.target_), form_(*candidate.form), cursor_(operands), scope_(scope) {
    parsed_.form = &form_;
    for (const Slot &slot : form_.slots.of(target_.slots))
      parsed_.slots.push_back(slot.fixed == Register::None ? Value() : Value::of(slot.fixed));
    if (candidate.condition != noIndex)
      parsed_.slots[form_.conditionSlot] = Value::literal(candidate.condition);
  }

  std::optional<ParsedInstruction> run() {
    const auto operands = form_.operands.of(target_.operands);
    const Operand *latest = nullptr;
    for (StringRef syntax = splitSyntax(target_, form_).second; !(syntax = syntax.ltrim()).empty();) {
      if (const std::string_view name = takePlaceholder(syntax); !name.empty()) {
        // An underscore may join several numbers into one word.
        const StringRef beyond = syntax.starts_with("_") ? cursor_.rest.substr(cursor_.rest.find('_')) : "";
        cursor_.rest = cursor_.rest.drop_back(beyond.size());
        latest =
            &*std::ranges::find(operands, name, [&](const Operand &each) { return target_.text(each.name); });
        if (!read(*latest) || (!beyond.empty() && !cursor_.atEnd()))
          return {};
        if (!beyond.empty())
          cursor_.rest = beyond;
      } else if (!readRange(latest, syntax) && !readLiteral(syntax)) {
        return {};
      }
    }
    if (form_.hasRuns && !completeRuns())
      return {};
    const bool isComplete = std::ranges::all_of(operands, [&](const Operand &operand) {
      return operand.kind == Operand::Kind::Address || parsed_.slots[Instruction::slotOf(operand)];
    });
    return cursor_.atEnd() && isComplete && obeysRegisterRule() ? std::optional(std::move(parsed_))
                                                                : std::nullopt;
  }

private:
  unsigned runPositionOf(const Operand &operand) const {
    return target_.slots[form_.slots.first + Instruction::slotOf(operand)].runPosition;
  }

  /// A run may be written as its first and last register, with a hyphen in place of the first comma. This
  /// then skips the syntax up to the last register.
  bool readRange(const Operand *first, StringRef &syntax) {
    if (!first || runPositionOf(*first) != 1 || !syntax.starts_with(",") || !cursor_.take("-"))
      return false;
    const Operand *last = first, *const end = target_.operands.data() + form_.operands.end();
    while (last + 1 != end && runPositionOf(last[1]) > 1)
      ++last;
    for (StringRef rest = syntax; !rest.empty(); rest = syntax = syntax.drop_front())
      if (std::string_view(takePlaceholder(rest)) == target_.text(last->name))
        break;
    return true;
  }

  /// Fills in the registers that a range has left out. False if those of a run are not consecutive.
  bool completeRuns() {
    for (const auto [index, slot] : llvm::enumerate(form_.slots.of(target_.slots))) {
      if (slot.runPosition <= 1 || !parsed_.slots[index - 1])
        continue;
      const Value next = Value::of(target_.info(parsed_.slots[index - 1].asRegister()).next);
      if (const Value written = std::exchange(parsed_.slots[index], next); written && written != next)
        return false;
    }
    return true;
  }

  bool readLiteral(StringRef &syntax) {
    Cursor wanted(syntax);
    if (const std::optional<NamedRegister> expected = parser_.readRegister(wanted)) {
      const std::optional<NamedRegister> found = parser_.readRegister(cursor_);
      syntax = wanted.rest;
      return found && found->reg == expected->reg && found->whichName == expected->whichName;
    }
    const StringRef character = syntax.take_front();
    syntax = syntax.drop_front();
    return cursor_.take(character) || character == "#";
  }

  bool read(const Operand &operand) {
    switch (operand.kind) {
    case Operand::Kind::Register: return readRegister(operand);
    case Operand::Kind::Immediate: return readImmediate(operand);
    case Operand::Kind::Address: return readAddress(operand);
    case Operand::Kind::Label: return readLabel(operand);
    case Operand::Kind::Condition: break;
    }
    std::string name = cursor_.word().lower();
    for (const Spelling &spelling : target_.spellings)
      if (spelling.kind == Spelling::Kind::Condition && target_.text(spelling.written) == name)
        name = target_.text(spelling.meant);
    const auto found = std::ranges::find(target_.conditions, std::string_view(name),
                                         [&](const Condition &each) { return target_.text(each.name); });
    parsed_.slots[operand.inputSlot] = Value::literal(found - target_.conditions.begin());
    return found != target_.conditions.end();
  }

  bool readRegister(const Operand &operand) {
    const std::optional<NamedRegister> found = parser_.readRegister(cursor_);
    if (!found || found->whichName != operand.detail)
      return false;
    if (const uint8_t holder = target_.info(found->reg).registerClass; holder != noIndex) {
      const RegisterClass &registers = target_.registerClasses[holder];
      const bool isFormsMask =
          form_.masking != Form::Masking::None && &operand == &form_.operands.of(target_.operands).back();
      if (!target_.registersOf(target_.slots[form_.slots.first + Instruction::slotOf(operand)])
               .contains(found->reg) ||
          (isFormsMask &&
           !llvm::is_contained(registers.allocationOrder.of(target_.registerLists), found->reg)))
        return false;
    }
    return std::ranges::all_of(std::array{operand.inputSlot, operand.outputSlot}, [&](uint8_t slot) {
      if (slot == noIndex)
        return true;
      const Value before = std::exchange(parsed_.slots[slot], Value::of(found->reg));
      const uint8_t holder = target_.info(found->reg).registerClass;
      return (!before || before == parsed_.slots[slot]) &&
             (holder == noIndex ? found->whichName != 0
                                : holder == target_.slots[form_.slots.first + slot].registerClass);
    });
  }

  /// Reads an expression, which may be inside a reference with a prefix, as in "%hi(name + 4)".
  std::optional<Sum> readSum() {
    cursor_.take("#");
    for (const Reference &reference : target_.references) {
      Cursor inside = cursor_;
      if (reference.prefix.empty() || !inside.take(target_.text(reference.prefix)))
        continue;
      std::optional<Sum> sum = inside.expression(scope_);
      const bool takesNumber = reference.takesOffset && !reference.isRelative && !reference.namesHighPart;
      if (!sum || (sum->isNumber() && !takesNumber) || !inside.take(target_.text(reference.suffix)))
        return {};
      sum->decoration = decorationOf(reference);
      cursor_ = inside;
      return sum;
    }
    return cursor_.expression(scope_);
  }

  std::string decorationOf(const Reference &reference) const {
    return StringRef(target_.text(reference.prefix)).upper() +
           StringRef(target_.text(reference.suffix)).upper();
  }

  template <class Predicate>
  const Reference *findReference(ReferenceSet set, Predicate accepts) const {
    for (const auto [index, reference] : llvm::enumerate(target_.references))
      if (((set & ~target_.machine().splitReferences) >> index & 1) != 0 &&
          reference.laterRelocations.empty() && accepts(reference))
        return &reference;
    return nullptr;
  }

  /// Text that spells out a reference may have any, if the operand lists none like it. But where references
  /// are split, each half belongs to the fields of certain instructions.
  ReferenceSet spelledOut(ReferenceSet listed) const {
    return target_.machine().splitReferences != 0 ? listed : ~0U;
  }

  /// The references that may be a displacement beside a base.
  ReferenceSet displacementsOf(const AddressMode &mode) const {
    ReferenceSet set = mode.withRegisters;
    for (const auto [index, reference] : llvm::enumerate(target_.references))
      if (((mode.alone & target_.machine().splitReferences) >> index & 1) != 0)
        set |= ReferenceSet{1} << reference.low;
    return set;
  }

  void addSymbolic(unsigned slot, Sum sum, const Reference *reference) {
    parsed_.slots[slot] = parser_.constants_.create(Op::Reference, Type(), {}, 0,
                                                    reference ? reference - target_.references.data() : 0);
    parsed_.symbolics.push_back({static_cast<uint8_t>(slot), std::move(sum), reference});
  }

  bool readNamedImmediate(const Operand &operand, const ImmediateKind &kind) {
    const auto names = kind.names.of(target_.texts);
    const auto longest = std::ranges::max_element(
        names, {}, [&](Text name) { return Cursor(cursor_).take(target_.text(name)) ? name.count + 1 : 0; });
    parsed_.slots[operand.inputSlot] = parser_.constants_.create(
        Op::Constant, operand.type, {}, kind.min + (longest - names.begin()) * kind.multipleOf);
    return cursor_.take(target_.text(*longest));
  }

  /// A number in decimal, which the type must hold exactly.
  bool readFloatImmediate(const Operand &operand, const ImmediateKind &kind) {
    const llvm::StringRef digits = cursor_.rest.take_while(
        [](char letter) { return llvm::StringRef("0123456789+-.eE").contains(letter); });
    llvm::APFloat value(floatSemanticsOf(operand.type));
    const auto status =
        llvm::expectedToOptional(value.convertFromString(digits, llvm::APFloat::rmTowardZero));
    if (status != llvm::APFloat::opOK || operand.type.elementBits() > 64)
      return false;
    cursor_.skip(digits.size());
    const Value constant =
        parser_.constants_.create(Op::Constant, operand.type, {}, value.bitcastToAPInt().getSExtValue());
    parsed_.slots[operand.inputSlot] = constant;
    return immediateFor(target_, kind, parser_.constants_[constant]).has_value();
  }

  bool readImmediate(const Operand &operand) {
    if (const ImmediateKind &kind = target_.immediates[operand.detail]; !kind.names.empty())
      return readNamedImmediate(operand, kind);
    if (!cursor_.take(parser_.hooks_.immediatePrefix))
      return false;
    if (const ImmediateKind &kind = target_.immediates[operand.detail];
        operand.type.isFloat() && !kind.printsField && !cursor_.rest.starts_with_insensitive("0x"))
      return readFloatImmediate(operand, kind);
    std::optional<Sum> sum = readSum();
    if (!sum)
      return false;
    const ImmediateKind &kind = target_.immediates[operand.detail];
    if (const auto named = parser_.numbers_.find(StringRef(sum->plus).lower());
        named != parser_.numbers_.end() && kind.references == 0)
      sum = Sum{named->second + sum->number, {}, sum->minus, sum->decoration};
    if (!sum->isNumber() || !sum->decoration.empty()) {
      const Reference *reference =
          findReference(sum->decoration.empty() ? kind.references : spelledOut(kind.references),
                        [&](const Reference &each) {
                          return decorationOf(each) == sum->decoration &&
                                 (!each.isRelative || !each.prefix.empty() || kind.bits == 0);
                        });
      // An encoder hook may report the immediate as whole bytes, which a relocation for data can fill.
      const bool isPlainField =
          form_.isEncodedByHook && !target_.references.empty() && kind.bits == operand.type.bits();
      if ((!reference && !(isPlainField && sum->decoration.empty())) ||
          !parser_.current_.allowsSymbolAsImmediate)
        return false;
      addSymbolic(operand.inputSlot, *sum, reference);
      return true;
    }
    const auto hook = parser_.hooks_.readImmediate;
    int64_t number = hook ? hook(kind, sum->number) : sum->number;
    if (kind.printsField) {
      const std::optional<int64_t> meant = numberForField(target_, kind, number);
      if (!meant)
        return false;
      number = *meant;
    }
    // A field that is as wide as its type may be written with or without a sign, and so may a computed
    // number.
    if (const unsigned bits = operand.type.elementBits();
        (kind.bits == bits || !kind.computed.empty()) && kind.multipleOf <= 1 &&
        (llvm::isIntN(bits, number) || llvm::isUIntN(bits, number)))
      number = kind.min < 0 ? llvm::SignExtend64(number, bits)
                            : static_cast<int64_t>(number & llvm::maskTrailingOnes<uint64_t>(bits));
    const Value before = std::exchange(parsed_.slots[operand.inputSlot],
                                       parser_.constants_.create(Op::Constant, operand.type, {}, number));
    return holdsNumber(target_.computedNumbers, kind, number) &&
           (!before || parser_.constants_.isConstant(before, number));
  }

  bool readLabel(const Operand &operand) {
    std::optional<Sum> sum = readSum();
    if (!sum || sum->plus.empty() || !sum->minus.empty())
      return false;
    addSymbolic(operand.inputSlot, *sum, nullptr);
    return sum->decoration.empty() || sum->decoration == "@PLT" ||
           sum->decoration == decorationOf(target_.references[target_.machine().callReference]);
  }

  struct AddressParts {
    std::optional<NamedRegister> base, index;
    bool isRelative = false;
    int64_t scale = 1;
    std::optional<Sum> displacement;
  };

  /// Follows the syntax. Any part may be missing, and a lone displacement needs no brackets.
  std::optional<AddressParts> readAddressParts(Text whole) {
    AddressParts parts;
    bool isOpen = false;
    for (StringRef syntax = target_.text(whole); !(syntax = syntax.ltrim()).empty();) {
      const StringRef name = takePlaceholder(syntax);
      if (name == "displacement" || name == "addend") {
        // A register's name in brackets is no expression.
        if (Cursor ahead = cursor_; !ahead.take("(") || !parser_.readRegister(ahead))
          parts.displacement = readSum();
      } else if (name == "scale") {
        const Sum scale = cursor_.expression(scope_).value_or(Sum{1});
        parts.scale = scale.isNumber() ? scale.number : 0;
      } else if (name == "shift") {
        const Sum shift = cursor_.expression(scope_).value_or(Sum{0});
        parts.scale = shift.isNumber() && llvm::isUInt<4>(shift.number) ? 1 << shift.number : 0;
      } else if (name == "index") {
        parts.index = parser_.readRegister(cursor_);
      } else if (name == "base") {
        const StringRef programCounter = target_.text(target_.assemblySyntax().programCounter);
        parts.isRelative = !programCounter.empty() && cursor_.take(programCounter);
        parts.base = parser_.readRegister(cursor_);
      } else if (syntax.consume_front("#")) {
        cursor_.take("#");
      } else if (cursor_.take(syntax.take_front())) {
        isOpen = true;
        syntax = syntax.drop_front();
      } else if (isOpen && syntax.size() > 1) {
        syntax = syntax.take_back();
      } else {
        return !isOpen && parts.displacement ? std::optional(parts) : std::nullopt;
      }
    }
    return parts;
  }

  bool placeAddressRegister(unsigned slot, const std::optional<NamedRegister> &named,
                            unsigned usualName = 0) {
    if (!named)
      return true;
    parsed_.slots[slot] = Value::of(named->reg);
    parsed_.hasNarrowAddress = named->whichName != usualName;
    return target_.takes(target_.slots[form_.slots.first + slot], named->reg) &&
           (named->whichName == usualName ||
            (named->whichName == 1 && !target_.assemblySyntax().narrowAddressPrefix.empty()));
  }

  bool readAddress(const Operand &operand) {
    const AddressMode &mode = target_.addressModes[operand.detail];
    const Cursor start = cursor_;
    std::optional<AddressParts> parts =
        readAddressParts(mode.syntax.empty() ? target_.machine().addressSyntax : mode.syntax);
    if (!mode.syntax.empty() && mode.scales != 0 && (!parts || !parts->index)) {
      cursor_ = start;
      parts = mode.needsIndex ? std::nullopt : readAddressParts(target_.machine().addressSyntax);
    }
    const unsigned stated = parser_.current_.accessedBytes;
    if (!parts || (stated != 0 && !operand.type.isNone() && operand.type.bytes() != stated) ||
        !placeAddressRegister(form_.addressSlot + baseSlot, parts->base) ||
        !placeAddressRegister(form_.addressSlot + indexSlot, parts->index, mode.indexName))
      return false;
    const auto scale = static_cast<uint64_t>(parts->scale);
    if (!parts->index ? mode.needsIndex
                      : (!std::has_single_bit(scale) || (mode.scales & scale) == 0 ||
                         parts->index->reg == target_.machine().stackPointer ||
                         (parts->base && mode.indexName == 0 &&
                          parts->base->whichName != parts->index->whichName && !isIndexedByVector())))
      return false;
    const Sum sum = parts->displacement.value_or(Sum());
    const bool isAlone = !parts->base && !parts->index;
    const bool isNumber = sum.isNumber() && sum.decoration.empty();
    int64_t number = sum.number;
    if (parsed_.hasNarrowAddress && llvm::isUInt<32>(number))
      number = static_cast<int32_t>(number);
    parsed_.node.immediate =
        Node::pack(parts->index ? std::countr_zero(scale) : 0, isNumber ? static_cast<int32_t>(number) : 0);
    if (isNumber)
      return !parts->isRelative && (parts->base || !mode.needsBase) && number >= mode.min &&
             number <= mode.max && number % std::max<int64_t>(mode.multipleOf, 1) == 0;
    // An encoder may reach a symbol that stands alone relative to the program counter. That would be wrong
    // for an offset in a segment, and for a difference of symbols.
    if (parts->isRelative ? !isAlone
                          : isAlone && sum.decoration.empty() && (parser_.hasSegment_ || !sum.minus.empty()))
      return false;
    const ReferenceSet allowed = isAlone ? mode.alone : displacementsOf(mode);
    const Reference *reference =
        findReference(sum.decoration.empty() ? allowed : spelledOut(allowed), [&](const Reference &each) {
          return each.isRelative == parts->isRelative && decorationOf(each) == sum.decoration;
        });
    addSymbolic(form_.addressSlot + anchorSlot, sum, reference);
    return reference != nullptr;
  }

  bool isIndexedByVector() const {
    const Slot *slots = &target_.slots[form_.slots.first + form_.addressSlot];
    return slots[baseSlot].registerClass != slots[indexSlot].registerClass;
  }

  bool obeysRegisterRule() {
    auto &slots = parsed_.slots;
    if (form_.registers >= Form::Registers::Ascending &&
        target_.info(slots[0].asRegister()).encoding > target_.info(slots[1].asRegister()).encoding)
      std::swap(slots[0], slots[1]);
    return (form_.registers < Form::Registers::Distinct || slots[0] != slots[1]) &&
           (form_.registers < Form::Registers::Nonzero ||
            !llvm::is_contained(std::span(slots).subspan(form_.outputCount),
                                Value::of(target_.machine().zero)));
  }

  InstructionParser &parser_;
  const Target &target_;
  const Form &form_;
  Cursor cursor_;
  Scope &scope_;
  ParsedInstruction parsed_;
};

InstructionParser::InstructionParser(const Target &target) : target_(target), hooks_(hooksOf(target)) {
  for (const auto [index, info] : llvm::enumerate(target.registers))
    for (const auto [whichName, name] : llvm::enumerate(info.names.of(target.texts)))
      registers_.insert_or_assign(
          StringRef(target.text(name)).lower(),
          NamedRegister{static_cast<Register>(index), static_cast<uint8_t>(whichName)});
  for (const Spelling &spelling : target.spellings)
    if (spelling.kind == Spelling::Kind::Register)
      registers_.try_emplace(target.text(spelling.written), registers_.lookup(target.text(spelling.meant)));
    else if (int64_t number = 0;
             spelling.kind == Spelling::Kind::Number && llvm::to_integer(target.text(spelling.meant), number))
      numbers_[StringRef(target.text(spelling.written)).lower()] = number;
  for (const auto &forms : {target.forms, target.assemblyForms})
    for (const Form &form : forms)
      addForm(form);
}

void InstructionParser::addForm(const Form &form) {
  const StringRef mnemonic = splitSyntax(target_, form).first;
  if (!mnemonic.contains('$'))
    return mnemonics_[mnemonic].push_back({&form, noIndex});
  const auto addWith = [&](Text spelled, uint8_t condition) {
    std::string text;
    expandSyntax(mnemonic, text, [&](std::string_view) { text += target_.text(spelled); });
    mnemonics_[text].push_back({&form, condition});
  };
  for (size_t index = 0; index < target_.conditions.size() && form.conditionSlot != noIndex; ++index) {
    const Text name = target_.conditions[index].name;
    addWith(name, index);
    for (const Spelling &spelling : target_.spellings)
      if (spelling.kind == Spelling::Kind::Condition && target_.text(spelling.meant) == target_.text(name))
        addWith(spelling.written, index);
  }
}

std::optional<InstructionParser::NamedRegister> InstructionParser::readRegister(Cursor &cursor) const {
  const std::string text = cursor.rest.take_front(maxRegisterName + 1).lower();
  for (size_t length = std::min(text.size(), maxRegisterName); length > 0; --length) {
    if (llvm::isAlnum(text[length]))
      continue;
    if (const auto found = registers_.find(StringRef(text).take_front(length)); found != registers_.end()) {
      cursor.skip(length);
      return found->second;
    }
  }
  return {};
}

std::optional<ParsedInstruction> InstructionParser::parseAs(StringRef mnemonic, StringRef operands,
                                                            Scope &scope) {
  if (const auto found = mnemonics_.find(mnemonic); found != mnemonics_.end())
    for (const Candidate &candidate : found->second)
      if (std::optional<ParsedInstruction> parsed = Match(*this, candidate, operands, scope).run())
        return parsed;
  return {};
}

std::optional<ParsedInstruction> InstructionParser::parseOne(StringRef text, Scope &scope) {
  const auto [written, operands] = splitMnemonic(text.trim());
  std::vector<std::string> mnemonics{written.lower()};
  for (const Spelling &spelling : target_.spellings)
    if (spelling.kind == Spelling::Kind::Mnemonic && target_.text(spelling.written) == mnemonics[0])
      mnemonics.emplace_back(target_.text(spelling.meant));
  for (const std::string &mnemonic : mnemonics)
    if (std::optional<ParsedInstruction> parsed = parseAs(mnemonic, operands, scope))
      return parsed;

  const auto suffixes = target_.assemblySyntax().suffixes.of(target_.texts);
  std::optional<ParsedInstruction> only;
  for (const std::string &mnemonic : mnemonics) {
    for (const Text suffix : suffixes)
      if (auto parsed = parseAs(mnemonic + std::string(target_.text(suffix)), operands, scope);
          parsed && std::exchange(only, parsed))
        throw CompileError("the size of the operands is in doubt");
    if (only)
      return only;
  }
  const uint8_t general = target_.registerClassOf(target_.machine().pointer);
  for (size_t index = 0; index < suffixes.size(); ++index) {
    StringRef bare = mnemonics[0];
    if (bare.consume_back(target_.text(suffixes[index])) && (only = parseAs(bare, operands, scope)))
      for (const Operand &operand : only->form->operands.of(target_.operands))
        if (operand.kind == Operand::Kind::Register && operand.detail == index &&
            target_.slots[only->form->slots.first + Instruction::slotOf(operand)].registerClass == general)
          return only;
  }
  return parseAs("", text, scope);
}

std::vector<ParsedInstruction> InstructionParser::parse(StringRef original, bool isInOtherDialect,
                                                        Scope &scope) {
  if (isInOtherDialect && !hooks_.fromOtherDialect)
    throw CompileError("the target has no hook that reads this dialect");
  current_ =
      isInOtherDialect ? hooks_.fromOtherDialect(target_, original) : Hooks::Translation{original.str()};
  std::string &text = current_.text;
  const AssemblySyntax &syntax = target_.assemblySyntax();
  const auto prefixes = syntax.prefixes.of(target_.texts);
  std::vector<ParsedInstruction> sequence;
  const auto add = [&](StringRef part) {
    std::optional<ParsedInstruction> parsed = parseOne(part, scope);
    if (parsed)
      sequence.push_back(std::move(*parsed));
    return parsed.has_value();
  };
  hasSegment_ = false;
  if (add(text) && !sequence.back().hasNarrowAddress)
    return sequence;
  sequence.clear();
  for (const Text each : prefixes)
    if (const StringRef prefix = target_.text(each); prefix.ends_with(":"))
      if (const size_t at = StringRef(text).find_insensitive(prefix); at != StringRef::npos) {
        hasSegment_ = add(prefix);
        text.erase(at, prefix.size());
      }
  StringRef rest = StringRef(text).trim();
  while (!add(rest)) {
    const auto [first, others] = splitMnemonic(rest);
    if (std::ranges::none_of(
            prefixes, [&, word = first](Text each) { return word.equals_insensitive(target_.text(each)); }) ||
        !add(first))
      throw CompileError("no instruction of the target's description fits");
    rest = others.ltrim();
  }
  if (sequence.back().hasNarrowAddress && add(target_.text(syntax.narrowAddressPrefix)))
    std::swap(sequence.back(), sequence.end()[-2]);
  return sequence;
}

Instruction InstructionParser::view(const ParsedInstruction &parsed) const {
  Instruction instruction(target_, constants_, parsed.node, *parsed.form);
  instruction.slots = parsed.slots.data();
  return instruction;
}

} // namespace pleat

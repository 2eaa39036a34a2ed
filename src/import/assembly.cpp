// The part of FunctionImporter that handles inline assembly: it settles each operand's constraint, and gives
// the values in registers legal types.
//
// A statement has one exit. The labels of an asm goto lie in its epilogue, where each notes its number for a
// Switch that follows.
#include "import/function_importer.h"

#include "ir/error.h"
#include "target/machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::InlineAsm;
using llvm::StringRef;

constexpr size_t maxSlots = 250;

std::string replaced(std::string_view text, std::string_view name, const std::string &replacement) {
  std::string result(text);
  if (const size_t at = result.find(name); at != std::string::npos)
    result.replace(at, name.size(), replacement);
  return result;
}

/// A constraint's name for a register lacks the sigil that assembly has.
Register findRegister(const Target &target, StringRef name) {
  const auto bare = [](StringRef text) { return text.drop_until(llvm::isAlnum); };
  for (const Spelling &spelling : target.spellings)
    if (spelling.kind == Spelling::Kind::Register && bare(target.text(spelling.written)) == bare(name)) {
      name = target.text(spelling.meant);
      break;
    }
  for (size_t index = 0; index < target.registers.size(); ++index)
    for (const Text text : target.registers[index].names.of(target.texts))
      if (bare(target.text(text)).equals_insensitive(bare(name)))
        return static_cast<Register>(index);
  return Register::None;
}

} // namespace

class FunctionImporter::AssemblyImporter {
public:
  AssemblyImporter(FunctionImporter &importer, const Term &call, const InlineAsm &source)
      : importer_(importer), target_(importer.target_), builder_(importer.builder_), call_(call),
        source_(source), constraints_(source_.ParseConstraints()),
        pointerClass_(target_.registerClassOf(importer.pointer_)) {}

  void clobberAll() {
    for (const RegisterClass &registers : target_.registerClasses)
      clobbered_ = clobbered_ | registers.members;
    clobbered_.erase(target_.machine().framePointer);
  }

  /// Returns the number of the successor to take, if there is a choice.
  Value run() {
    assembly_.text = source_.getAsmString();
    assembly_.isInOtherDialect = source_.getDialect() != InlineAsm::AD_ATT;
    assembly_.mayCall = source_.isAlignStack() && !importer_.source_->hasFnAttribute(llvm::Attribute::Naked);
    listOperands();
    chooseAlternative();
    fixRegisters();
    const unsigned exitSlot = addExits();
    for (Item &item : items_)
      if (item.info->Type == InlineAsm::isOutput && item.kind == Kind::Register)
        addOutput(item);
    addClobbers();
    operands_.push_back(builder_.function().undefined(importer_.pointer_));
    for (Item &item : items_)
      addInput(item);
    addStackDiscards();
    if (assembly_.slots.size() > maxSlots || assembly_.operands.size() > maxSlots)
      refuse("inline assembly with so many operands");
    const Values results = addStatement();
    deliver(results);
    return exitSlot == noIndex ? Value() : results[exitSlot];
  }

private:
  enum class Kind : uint8_t { None, Register, Memory, Address, Immediate, Tied, Label };

  struct Item {
    InlineAsm::ConstraintInfo *info;
    const Term *argument = nullptr;
    llvm::Type *type = nullptr; ///< Of the value, which an indirect operand's argument points to.
    Kind kind = Kind::None;
    const Constraint *constraint = nullptr;
    uint8_t registerClass = noIndex;
    Register fixed = Register::None;
    Type held = {}; ///< As what the register holds the value.
    unsigned tie = 0;
    LinkerValue constant = {};
    Value address = {};
  };

  void listOperands() {
    unsigned arguments = 0, results = 0;
    for (InlineAsm::ConstraintInfo &info : constraints_) {
      if (info.Type == InlineAsm::isClobber)
        continue;
      Item &item = items_.emplace_back(Item{&info});
      if (info.hasArg()) {
        item.argument = &call_.operand(arguments);
        item.type = info.isIndirect ? call_.attributes.getParamElementType(arguments) : item.argument->type;
        ++arguments;
      } else if (info.Type == InlineAsm::isOutput) {
        item.type = call_.type->isStructTy() ? call_.type->getStructElementType(results++) : call_.type;
      }
    }
    assembly_.operands.resize(items_.size());
  }

  //===--- Constraints ---===//

  void chooseAlternative() {
    size_t count = 1;
    for (const Item &item : items_)
      count = std::max(count, item.info->multipleAlternatives.size());
    const Item *failed = nullptr;
    for (unsigned alternative = 0; alternative < count; ++alternative) {
      const auto found = std::ranges::find_if(items_, [&](Item &item) {
        item.info->selectAlternative(alternative);
        return !choose(item);
      });
      if (found == items_.end())
        return;
      failed = &*found;
    }
    throw CompileError("inline assembly: operand " + std::to_string(failed - items_.data()) + ", of type " +
                       textOf(*failed->type) + ", cannot meet the constraint '" +
                       llvm::join(failed->info->Codes, "") + "'");
  }

  /// A number is best, then a register; a symbol needs one of those in most code models.
  bool choose(Item &item) {
    item = {item.info, item.argument, item.type};
    const auto any = [&](Kind kind, auto accepts) {
      if (item.kind == Kind::None && std::ranges::any_of(item.info->Codes, accepts))
        item.kind = kind;
    };
    const auto among = [](std::initializer_list<StringRef> codes) {
      return [list = std::vector(codes)](StringRef code) { return llvm::is_contained(list, code); };
    };
    if (item.info->Type == InlineAsm::isLabel)
      item.kind = Kind::Label;
    any(Kind::Tied, [&](StringRef code) { return !code.getAsInteger(10, item.tie); });
    any(Kind::Immediate, [&](StringRef code) { return takesNumber(item, code); });
    if (item.info->isIndirect && item.info->Type == InlineAsm::isInput)
      any(Kind::Memory, among({"m", "o", "V", "g", "X"}));
    if (takesSymbol(item))
      any(Kind::Immediate, among({"X"}));
    any(Kind::Register, [&](StringRef code) { return takesRegister(item, code); });
    if (takesSymbol(item))
      any(Kind::Immediate, among({"i", "s", "Ws"}));
    any(Kind::Address, among({"p"}));
    any(Kind::Memory, [&](StringRef code) {
      // A target's own codes for memory are narrower kinds of address, which a bare register always is.
      return among({"m", "o", "V", "g", "X"})(code) ||
             (item.info->isIndirect && code != "r" && !constraintFor(code));
    });
    return item.kind != Kind::None;
  }

  const Constraint *constraintFor(StringRef code) const {
    const auto found = std::ranges::find(target_.constraints, std::string_view(code),
                                         [&](const Constraint &each) { return target_.text(each.code); });
    return found == target_.constraints.end() ? nullptr : &*found;
  }

  bool takesNumber(Item &item, StringRef code) const {
    if (!item.argument || item.info->isIndirect)
      return false;
    const Term &term = *item.argument;
    if (!term.isNumber() && !term.as<llvm::ConstantPointerNull>())
      return false;
    const Constraint *range = constraintFor(code);
    const unsigned bits = term.isNumber() ? term.type->getIntegerBitWidth() : 64;
    const bool isUnsigned = bits == 1 || (range && range->min >= 0 && bits < 64);
    item.constant.addend = isUnsigned ? static_cast<int64_t>(term.unsignedNumber()) : term.number;
    if (!range)
      return code == "i" || code == "n" || code == "g" || code == "X";
    return range->registerClass == noIndex && item.constant.addend >= range->min &&
           item.constant.addend <= range->max;
  }

  bool takesSymbol(Item &item) const {
    const llvm::Constant *constant = item.argument ? item.argument->constant() : nullptr;
    if (item.kind != Kind::None || !constant || item.info->isIndirect || !item.type->isIntOrPtrTy())
      return false;
    const std::optional<LinkerValue> value = importer_.globals_.evaluate(*constant);
    if (value && !value->base)
      item.constant = *value;
    return value && !value->base;
  }

  bool takesRegister(Item &item, StringRef code) const {
    if (item.type->isAggregateType() && !(item.info->isIndirect && item.type->isSized()))
      return false;
    const Type type = valueTypeOf(item);
    item.fixed = Register::None;
    item.constraint = constraintFor(code);
    if (item.constraint) {
      item.registerClass = item.constraint->registerClass;
    } else if (code.starts_with("{")) {
      item.fixed = findRegister(target_, code.drop_back());
      item.registerClass = item.fixed == Register::None ? noIndex : target_.info(item.fixed).registerClass;
    } else if (code == "X" && !type.isNone() && target_.typeIndex(type) != noIndex) {
      item.registerClass = target_.registerClassOf(type);
    } else {
      item.registerClass = code == "r" || code == "g" || code == "X" ? pointerClass_ : noIndex;
    }
    item.held = type.isNone() ? type
                              : holderOf(item.constraint && !item.constraint->epilogue.empty() ? i8 : type,
                                         item.registerClass);
    return !item.held.isNone();
  }

  /// An aggregate in memory goes into a register as an integer, if it is small enough.
  Type valueTypeOf(const Item &item) const {
    if (!item.type->isAggregateType())
      return importer_.types_.convert(item.type);
    const uint64_t bytes = importer_.types_.strideOf(item.type);
    return std::has_single_bit(bytes) && bytes <= importer_.pointer_.bytes() ? Type::integer(8 * bytes)
                                                                             : Type();
  }

  /// The type itself if the class holds it, else the narrowest that has room; void if none has.
  Type holderOf(Type type, unsigned registerClass) const {
    Type best;
    for (const LegalType &legal : target_.legalTypes) {
      if (legal.registerClass != registerClass ||
          (legal.features & ~builder_.function().attributes.features) != 0)
        continue;
      if (legal.type == type)
        return type;
      if (legal.type.bits() >= type.bits() && (best.isNone() || legal.type.bits() < best.bits()))
        best = legal.type;
    }
    return best;
  }

  /// A constraint that lists registers gets the first that nothing else has.
  void fixRegisters() {
    for (const InlineAsm::ConstraintInfo &info : constraints_)
      if (info.Type == InlineAsm::isClobber)
        if (const Register reg = findRegister(target_, StringRef(info.Codes[0]).drop_back());
            reg != Register::None)
          clobbered_.insert(reg);
    const auto choicesOf = [&](const Item &item) {
      return item.kind == Kind::Register && item.constraint
                 ? item.constraint->registers.of(target_.registerLists)
                 : std::span<const Register>();
    };
    RegisterSet taken = clobbered_;
    for (Item &item : items_) {
      if (choicesOf(item).size() == 1)
        item.fixed = choicesOf(item).front();
      if (item.kind == Kind::Register && item.fixed != Register::None)
        taken.insert(item.fixed);
    }
    for (Item &item : items_) {
      if (choicesOf(item).size() < 2)
        continue;
      const auto free =
          std::ranges::find_if(choicesOf(item), [&](Register reg) { return !taken.contains(reg); });
      if (free == choicesOf(item).end())
        throw CompileError("inline assembly needs more registers than there are");
      taken.insert(item.fixed = *free);
    }
  }

  //===--- Slots ---===//

  AssemblyOperand &operandOf(const Item &item) { return assembly_.operands[&item - items_.data()]; }
  bool isStack(unsigned registerClass) const { return target_.registerClasses[registerClass].isStack; }

  uint8_t addSlot(Slot::Role role, uint8_t registerClass, Register fixed = Register::None,
                  uint8_t tie = noIndex) {
    assembly_.slots.push_back({role, registerClass, fixed, tie});
    return static_cast<uint8_t>(assembly_.slots.size() - 1);
  }

  AssemblyOperand registerOperand(uint8_t slot, Type type) const {
    const auto named = std::ranges::find(target_.constraints, assembly_.slots[slot].registerClass,
                                         &Constraint::registerClass);
    AssemblyOperand operand{AssemblyOperand::Kind::Register, slot};
    uint32_t best = ~0U;
    if (named != target_.constraints.end())
      for (const auto [index, bits] : llvm::enumerate(named->nameWidths.of(target_.numbers)))
        if (bits >= type.bits() && bits < best) {
          best = bits;
          operand.whichName = index;
        }
    return operand;
  }

  std::string nameOf(const AssemblyOperand &operand) {
    assembly_.operands.push_back(operand);
    return "${" + std::to_string(assembly_.operands.size() - 1) + "}";
  }

  /// Label 0 is the end of the epilogue's exits.
  unsigned addExits() {
    const auto count = std::ranges::count(items_, Kind::Label, &Item::kind);
    if (count == 0)
      return noIndex;
    const std::string_view exit = target_.text(target_.assemblySyntax().labelExit);
    if (exit.empty())
      refuse("asm goto on this target");
    resultTypes_.push_back({i32, 0});
    const uint8_t slot = addSlot(Slot::Role::Output, target_.registerClassOf(i32));
    const auto label = [&](int64_t number) {
      return nameOf({.kind = AssemblyOperand::Kind::Label, .number = number});
    };
    const std::string end = label(0),
                      line = replaced(replaced(exit, "$result", nameOf(registerOperand(slot, i32))), "$label",
                                      end);
    int64_t number = 0;
    assembly_.epilogue = replaced(line, "$number", nameOf({})) + '\n';
    for (const Item &item : items_)
      if (item.kind == Kind::Label) {
        operandOf(item) = {.kind = AssemblyOperand::Kind::Label, .number = ++number};
        assembly_.epilogue +=
            label(number) + ":\t" + replaced(line, "$number", nameOf({.number = number})) + '\n';
      }
    assembly_.epilogue += end + ":\n";
    return slot;
  }

  /// Then no other input can be in it, however early it is written.
  bool isRead(Register reg) const {
    return reg != Register::None && std::ranges::any_of(items_, [&](const Item &item) {
             const Item &holder =
                 item.kind == Kind::Tied && item.tie < items_.size() ? items_[item.tie] : item;
             return item.info->Type == InlineAsm::isInput && holder.kind == Kind::Register &&
                    holder.fixed == reg;
           });
  }

  void addOutput(Item &item) {
    if (item.fixed != Register::None) {
      if (written_.contains(item.fixed))
        throw CompileError("inline assembly has two outputs in one register");
      written_.insert(item.fixed);
    }
    resultTypes_.push_back({item.held, 0});
    const bool isEarly = item.info->isEarlyClobber && !isStack(item.registerClass) && !isRead(item.fixed);
    const AssemblyOperand operand = registerOperand(
        addSlot(isEarly ? Slot::Role::EarlyOutput : Slot::Role::Output, item.registerClass, item.fixed),
        item.held);
    operandOf(item) = operand;
    if (item.constraint && !item.constraint->epilogue.empty())
      assembly_.epilogue +=
          replaced(target_.text(item.constraint->epilogue), "$result", nameOf(operand)) + '\n';
  }

  void addClobbers() {
    for (const Register reg : clobbered_ - written_) {
      assembly_.mayCall |= reg == target_.machine().linkRegister;
      const uint8_t registerClass = target_.info(reg).registerClass;
      if (registerClass == noIndex ||
          !llvm::is_contained(
              target_.registerClasses[registerClass].allocationOrder.of(target_.registerLists), reg))
        continue;
      if (const Type type = holderOf(i1, registerClass); !type.isNone() && !isStack(registerClass)) {
        resultTypes_.push_back({type, 0});
        addSlot(isRead(reg) ? Slot::Role::Output : Slot::Role::EarlyOutput, registerClass, reg);
      }
    }
  }

  Value convert(Value value, Type to, Op extension = Op::AnyExtend) {
    const Type from = importer_.typeOf(value);
    if (from == to)
      return value;
    // A register stack holds all floats in one format.
    const Type wider = from.bits() > to.bits() ? from : to;
    if (from.isFloat() && to.isFloat() && target_.typeIndex(wider) != noIndex &&
        isStack(target_.registerClassOf(wider)))
      return builder_.add(wider == to ? Op::FExtend : Op::FTruncate, to, {value});
    const auto cast = [&](Value operand, Type type) {
      return importer_.typeOf(operand) == type ? operand : builder_.add(Op::Bitcast, type, {operand});
    };
    if (from.bits() != to.bits())
      value = importer_.resize(cast(value, Type::integer(from.bits())), Type::integer(to.bits()), extension);
    return cast(value, to);
  }

  Value inputValueOf(const Item &item) {
    if (item.type->isAggregateType() && (!item.info->isIndirect || valueTypeOf(item).isNone()))
      refuse("an aggregate in a register of inline assembly");
    const Value value = importer_.valueOf(*item.argument);
    return item.info->isIndirect ? builder_.load(valueTypeOf(item), value, 1) : value;
  }

  void store(const Term &value, Value address) {
    Values parts;
    importer_.appendParts(value, parts);
    importer_.storeParts(value.type, parts, address, llvm::Align(), 0);
  }

  void addAddress(Item &item) {
    if (item.info->isIndirect || item.kind == Kind::Address) {
      item.address = convert(importer_.valueOf(*item.argument), importer_.pointer_, Op::ZeroExtend);
    } else {
      item.address = importer_.stackObject(importer_.types_.strideOf(item.type),
                                           importer_.types_.layout().getPrefTypeAlign(item.type));
      if (item.argument)
        store(*item.argument, item.address);
    }
    operands_.push_back(item.address);
    operandOf(item) = {AssemblyOperand::Kind::Address, addSlot(Slot::Role::Input, pointerClass_)};
    addSlot(Slot::Role::Input, pointerClass_);
    addSlot(Slot::Role::Other, noIndex);
  }

  void addRegisterInput(Item &item, Type held, uint8_t registerClass, Register fixed, uint8_t tie = noIndex) {
    if (fixed != Register::None) {
      if (read_.contains(fixed))
        throw CompileError("inline assembly has two inputs in one register");
      read_.insert(fixed);
    }
    operands_.push_back(convert(inputValueOf(item), held));
    const Type own = holderOf(valueTypeOf(item), registerClass);
    operandOf(item) = registerOperand(
        addSlot(tie == noIndex ? Slot::Role::Input : Slot::Role::TiedInput, registerClass, fixed, tie),
        own.isNone() ? held : own);
  }

  void addTiedInput(Item &item) {
    if (item.tie >= items_.size() || items_[item.tie].info->Type != InlineAsm::isOutput)
      throw CompileError("inline assembly ties an input to no output");
    const Item &output = items_[item.tie];
    if (output.kind != Kind::Register) {
      if (!item.info->isIndirect)
        store(*item.argument, output.address);
      else if (!output.argument || !areSame(*item.argument, *output.argument))
        refuse("inline assembly that ties two places in memory");
      operandOf(item) = operandOf(output);
      return;
    }
    if (output.fixed != Register::None)
      return addRegisterInput(item, widerOf(output, item), output.registerClass, output.fixed);
    const uint8_t slot = operandOf(output).slot;
    resultTypes_[slot].type = widerOf(output, item);
    addRegisterInput(item, resultTypes_[slot].type, output.registerClass, Register::None, slot);
    assembly_.slots[slot].role = Slot::Role::TiedOutput;
    assembly_.slots[slot].tie = operandOf(item).slot;
  }

  Type widerOf(const Item &output, const Item &input) const {
    const Type type = holderOf(valueTypeOf(input), output.registerClass);
    return type.bits() > output.held.bits() ? type : output.held;
  }

  void addInput(Item &item) {
    if (item.kind == Kind::Memory || item.kind == Kind::Address)
      addAddress(item);
    else if (item.kind == Kind::Tied)
      addTiedInput(item);
    else if (item.kind == Kind::Immediate)
      operandOf(item) = {.symbol = item.constant.symbol, .number = item.constant.addend};
    else if (item.kind == Kind::Register && item.info->Type == InlineAsm::isInput)
      addRegisterInput(item, item.held, item.registerClass, item.fixed);
  }

  /// The text pops only those inputs on a register stack that it overwrites or clobbers.
  void addStackDiscards() {
    for (const RegisterClass &registers : target_.registerClasses) {
      if (!registers.isStack)
        continue;
      for (const RegisterSet used : {read_ & registers.members, written_ & registers.members})
        if (!used.empty() && *used != *registers.members)
          refuse("inline assembly that skips the top of a register stack");
      const RegisterSet outputs = written_ & registers.members;
      const unsigned depth = outputs.empty() ? 0 : 1;
      for (RegisterSet left = (read_ & registers.members) - written_ - clobbered_; !left.empty(); ++left)
        assembly_.epilogue +=
            replaced(target_.text(target_.assemblySyntax().stackDiscard), "$number", std::to_string(depth)) +
            '\n';
    }
  }

  Values addStatement() {
    CallSite site{.assembly = builder_.function().assemblies.append(assembly_)};
    site.signature.parameters = importer_.addPassings({}, operands_.size() - 1);
    site.signature.results = importer_.addPassings({}, resultTypes_.size());
    Values results;
    importer_.addCall(site, operands_, resultTypes_, results);
    return results;
  }

  void deliver(const Values &results) {
    Values parts;
    for (const Item &item : items_) {
      if (item.info->Type != InlineAsm::isOutput)
        continue;
      if (item.kind != Kind::Register) {
        if (!item.info->isIndirect)
          importer_.loadParts(item.type, item.address, llvm::Align(), 0, parts);
        continue;
      }
      const Value value = convert(results[operandOf(item).slot], valueTypeOf(item), Op::ZeroExtend);
      if (item.info->isIndirect)
        builder_.store(value, importer_.valueOf(*item.argument), 1);
      else
        parts.push_back(value);
    }
    importer_.define(call_, parts);
  }

  FunctionImporter &importer_;
  const Target &target_;
  Builder &builder_;
  const Term &call_;
  const InlineAsm &source_;
  InlineAsm::ConstraintInfoVector constraints_;
  const uint8_t pointerClass_;
  std::vector<Item> items_;
  RegisterSet clobbered_, read_, written_;
  InlineAssembly assembly_;
  std::vector<TypeImporter::Part> resultTypes_; ///< By slot.
  Values operands_;
};

bool FunctionImporter::importAssemblyIntrinsic(const Term &call) {
  const std::string_view name = call.calleeName();
  const auto found = std::ranges::find(target_.assemblyIntrinsics, name, [&](const AssemblyIntrinsic &each) {
    return target_.text(each.name);
  });
  if (found == target_.assemblyIntrinsics.end())
    return false;
  const StringRef constraints = target_.text(found->constraints);
  if (llvm::Error error = InlineAsm::verify(call.functionType(), constraints))
    throw CompileError("the description of " + std::string(name) +
                       " does not fit it: " + llvm::toString(std::move(error)));
  AssemblyImporter importer(
      *this, call,
      *InlineAsm::get(call.functionType(), target_.text(found->text), constraints, true, found->usesStack));
  if (found->returnsTwice) {
    function().attributes.callsReturnsTwice = function().attributes.keepsFramePointer = true;
    importer.clobberAll();
  }
  importer.run();
  return true;
}

void FunctionImporter::importAssembly(const Term &call) {
  const auto *source = call.callee().as<InlineAsm>();
  if (!source)
    refuse("callbr of an intrinsic");
  const Value exit = AssemblyImporter(*this, call, *source).run();
  if (!call.isTerminator())
    return;
  const size_t firstCase = function().cases.size();
  for (unsigned index = 0; index < call.numbers.size(); ++index)
    if (const uint32_t successor = successorFor(call.numbers[index], call.block, index == 0 ? 4 : 1))
      function().cases.push_back({index, successor});
  finishEdges(call, false);
  addSwitch(exit, firstCase);
}

} // namespace pleat

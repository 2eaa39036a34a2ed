// The part of FunctionImporter that handles inline assembly: it gives each operand its slots, and the values
// in registers legal types.
//
// A statement has one exit. The labels of an asm goto lie in its epilogue, where each notes its number for a
// Switch that follows.
#include "import/assembly_constraints.h"
#include "import/function_importer.h"
#include "ir/error.h"
#include "target/machine.h"

#include <llvm/Support/Error.h>

#include <algorithm>
#include <llvm/Support/Regex.h>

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

} // namespace

class FunctionImporter::AssemblyImporter {
public:
  AssemblyImporter(FunctionImporter &importer, const Item &call, const InlineAsm &source)
      : importer_(importer), target_(importer.target_), builder_(importer.builder_), call_(call),
        source_(source), constraints_(target_, builder_.function().attributes.features, importer.types_,
                                      importer.globals_, call, source),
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
    // A naked function has no prologue to align the stack, or to save what is clobbered.
    const bool isNaked = importer_.source_->hasFnAttribute(llvm::Attribute::Naked);
    assembly_.mayCall = source_.isAlignStack() && !isNaked;
    assembly_.operands.resize(items_.size());
    const unsigned exitSlot = addExits();
    for (Constrained &item : items_)
      if (item.info->Type == InlineAsm::isOutput && item.kind == Kind::Register)
        addOutput(item);
    if (!isNaked)
      addClobbers();
    operands_.push_back(builder_.function().undefined(importer_.pointer_));
    for (Constrained &item : items_)
      addInput(item);
    addStackDiscards();
    if (assembly_.slots.size() > maxSlots || assembly_.operands.size() > maxSlots)
      refuse("inline assembly with so many operands");
    const Values results = addStatement();
    deliver(results);
    return exitSlot == noIndex ? Value() : results[exitSlot];
  }

private:
  using Kind = AssemblyConstraints::Kind;
  using Constrained = AssemblyConstraints::Constrained;

  AssemblyOperand &operandOf(const Constrained &item) { return assembly_.operands[&item - items_.data()]; }
  bool isStack(unsigned registerClass) const { return target_.registerClasses[registerClass].isStack; }

  uint8_t addSlot(Slot::Role role, uint8_t registerClass, Register fixed = Register::None,
                  uint8_t tie = noIndex) {
    assembly_.slots.push_back({role, registerClass, fixed, tie});
    return static_cast<uint8_t>(assembly_.slots.size() - 1);
  }

  AssemblyOperand registerOperand(uint8_t slot, Type type) const {
    AssemblyOperand operand{AssemblyOperand::Kind::Register, slot};
    uint32_t best = ~0U;
    for (const auto [index, bits] :
         llvm::enumerate(constraints_.nameWidthsOf(assembly_.slots[slot].registerClass)))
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
    const auto count = std::ranges::count(items_, Kind::Label, &Constrained::kind);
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
    for (const Constrained &item : items_)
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
    return reg != Register::None && std::ranges::any_of(items_, [&](const Constrained &item) {
             const Constrained &holder =
                 item.kind == Kind::Tied && item.tie < items_.size() ? items_[item.tie] : item;
             return item.info->Type == InlineAsm::isInput && holder.kind == Kind::Register &&
                    holder.fixed == reg;
           });
  }

  void addOutput(Constrained &item) {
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
      if (const Type type = constraints_.holderOf(i1, registerClass);
          !type.isNone() && !isStack(registerClass)) {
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

  Value inputValueOf(const Constrained &item) {
    if (item.type->isAggregateType() && (!item.info->isIndirect || constraints_.valueTypeOf(item).isNone()))
      refuse("an aggregate in a register of inline assembly");
    const Value value = importer_.valueOf(*item.argument);
    return item.info->isIndirect ? builder_.load(constraints_.valueTypeOf(item), value, 1) : value;
  }

  void store(const Item &value, Value address) {
    Values parts;
    importer_.appendParts(value, parts);
    importer_.storeParts(value.type, parts, address, llvm::Align(), 0);
  }

  void addAddress(Constrained &item) {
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

  void addRegisterInput(Constrained &item, Type held, uint8_t registerClass, Register fixed,
                        uint8_t tie = noIndex) {
    if (fixed != Register::None) {
      if (read_.contains(fixed))
        throw CompileError("inline assembly has two inputs in one register");
      read_.insert(fixed);
    }
    operands_.push_back(convert(inputValueOf(item), held));
    const Type own = constraints_.holderOf(constraints_.valueTypeOf(item), registerClass);
    operandOf(item) = registerOperand(
        addSlot(tie == noIndex ? Slot::Role::Input : Slot::Role::TiedInput, registerClass, fixed, tie),
        own.isNone() ? held : own);
  }

  void addTiedInput(Constrained &item) {
    if (item.tie >= items_.size() || items_[item.tie].info->Type != InlineAsm::isOutput)
      throw CompileError("inline assembly ties an input to no output");
    const Constrained &output = items_[item.tie];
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

  Type widerOf(const Constrained &output, const Constrained &input) const {
    const Type type = constraints_.holderOf(constraints_.valueTypeOf(input), output.registerClass);
    return type.bits() > output.held.bits() ? type : output.held;
  }

  /// A function as a memory operand with a bare modifier is a branch's target, not the place of a pointer.
  bool namesCallee(const Constrained &item) const {
    const llvm::StringRef text = source_.getAsmString();
    const std::string number = std::to_string(&item - items_.data());
    const auto isUsedWith = [&](const Modifier &modifier) {
      return modifier.kind == Modifier::Kind::Bare && text.contains("${" + number + ":" + modifier.letter);
    };
    if (!item.info->isIndirect || !item.argument->as<llvm::Function>() ||
        llvm::none_of(target_.modifiers, isUsedWith))
      return false;
    if (llvm::Regex("\\$\\{?" + number + "([^0-9:]|$)").match(text))
      refuse("inline assembly that both calls and reads a function");
    return true;
  }

  void addInput(Constrained &item) {
    if (item.kind == Kind::Memory && namesCallee(item))
      operandOf(item) = {.symbol = importer_.globals_.symbolOf(*item.argument->as<llvm::Function>())};
    else if (item.kind == Kind::Memory || item.kind == Kind::Address)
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
    for (const Constrained &item : items_) {
      if (item.info->Type != InlineAsm::isOutput)
        continue;
      if (item.kind != Kind::Register) {
        if (!item.info->isIndirect)
          importer_.loadParts(item.type, item.address, llvm::Align(), 0, parts);
        continue;
      }
      const Value value =
          convert(results[operandOf(item).slot], constraints_.valueTypeOf(item), Op::ZeroExtend);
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
  const Item &call_;
  const InlineAsm &source_;
  AssemblyConstraints constraints_;
  const uint8_t pointerClass_;
  std::vector<Constrained> &items_ = constraints_.items;
  RegisterSet clobbered_ = constraints_.clobbered, read_, written_;
  InlineAssembly assembly_;
  std::vector<TypeImporter::Part> resultTypes_; ///< By slot.
  Values operands_;
};

bool FunctionImporter::importAssemblyIntrinsic(const Item &call) {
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

void FunctionImporter::importAssembly(const Item &call) {
  const auto *source = call.callee().as<InlineAsm>();
  if (!source)
    refuse("callbr of an intrinsic");
  function().attributes.keepsCallsApart |= call.attributes.hasFnAttr(llvm::Attribute::NoMerge);
  const Value exit = AssemblyImporter(*this, call, *source).run();
  if (!call.isTerminator())
    return;
  // A jump to such an address would miss the epilogue.
  if (llvm::any_of(call.arguments(), [&](const Item *argument) {
        const auto *address = argument->as<llvm::BlockAddress>();
        return address &&
               llvm::is_contained(call.numbers.drop_front(), address->getBasicBlock()->getNumber());
      }))
    refuse("asm goto with the address of one of its labels as an operand");
  const size_t firstCase = function().cases.size();
  for (unsigned index = 0; index < call.numbers.size(); ++index)
    if (const uint32_t successor = successorFor(call.numbers[index], call.block, index == 0 ? 4 : 1))
      function().cases.push_back({index, successor});
  finishEdges(call, false);
  addSwitch(exit, firstCase);
}

} // namespace pleat

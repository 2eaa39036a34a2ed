#include "lower/assembly.h"

#include "lower/assembly_constraints.h"
#include "target/machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::InlineAsm;

constexpr size_t maxSlots = 250;

std::string replaced(std::string_view text, std::string_view name, const std::string &replacement) {
  std::string result(text);
  if (const size_t at = result.find(name); at != std::string::npos)
    result.replace(at, name.size(), replacement);
  return result;
}

/// How assembly writes the system register that an intrinsic names by a word, or by numbers and colons.
std::string systemRegisterText(const Target &target, llvm::StringRef name) {
  const auto isWord = [](llvm::StringRef part) {
    return !part.empty() && llvm::all_of(part, [](char each) { return llvm::isAlnum(each) || each == '_'; });
  };
  if (isWord(name))
    return name.str();
  std::string text(target.text(target.assemblySyntax().numberedRegister));
  const auto parts = llvm::to_vector(llvm::split(name, ':'));
  if (!llvm::all_of(parts, isWord) || std::cmp_not_equal(parts.size(), std::ranges::count(text, '$')))
    refuse("the global register variable '" + name + "'");
  for (const auto [index, part] : llvm::enumerate(parts))
    text = replaced(text, "$" + std::to_string(index), part.str());
  return text;
}

class StatementLowering {
public:
  StatementLowering(Lowering &code, const SourceAssembly &source, std::span<const Value> arguments)
      : code_(code), target_(code.target), source_(source), constraints_(code, source, arguments),
        pointerClass_(target_.registerClassOf(code.pointer)) {}

  void clobberAll() {
    for (const RegisterClass &registers : target_.registerClasses)
      clobbered_ = clobbered_ | registers.members;
    clobbered_.erase(target_.machine().framePointer);
  }

  /// Returns the values of the results.
  Values run() {
    assembly_.text = source_.text;
    assembly_.isInOtherDialect = source_.isInOtherDialect;
    // A naked function has no prologue to align the stack, or to save what is clobbered.
    const bool isNaked = code_.attributes().has("naked");
    assembly_.mayCall = source_.alignsStack && !isNaked;
    assembly_.operands.resize(operands_.size());
    const unsigned exitSlot = addExits();
    for (Operand &operand : operands_)
      if (operand.info->Type == InlineAsm::isOutput && operand.kind == Kind::Register)
        addOutput(operand);
    if (!isNaked)
      addClobbers();
    callOperands_.push_back(code_.function().undefined(code_.pointer));
    for (Operand &operand : operands_)
      addInput(operand);
    addStackDiscards();
    if (assembly_.slots.size() > maxSlots || assembly_.operands.size() > maxSlots)
      refuse("inline assembly with so many operands");
    const Values results = addStatement();
    Values delivered = deliver(results);
    if (exitSlot != noIndex)
      delivered.push_back(results[exitSlot]);
    return delivered;
  }

private:
  using Kind = AssemblyConstraints::Kind;
  using Operand = AssemblyConstraints::Operand;

  AssemblyOperand &entryOf(const Operand &operand) { return assembly_.operands[&operand - operands_.data()]; }
  bool isStack(unsigned registerClass) const { return target_.registerClasses[registerClass].isStack; }

  bool isKeptExtended(Type type) const {
    return target_.typeIndex(type) != noIndex && target_.keepsSignExtended(type);
  }

  uint8_t addSlot(Slot::Role role, uint8_t registerClass, Register fixed = Register::None,
                  uint8_t tie = noIndex) {
    assembly_.slots.push_back({role, registerClass, fixed, tie});
    return static_cast<uint8_t>(assembly_.slots.size() - 1);
  }

  AssemblyOperand registerOperand(uint8_t slot, Type type) const {
    AssemblyOperand named{AssemblyOperand::Kind::Register, slot};
    uint32_t best = ~0U;
    for (const auto [index, bits] :
         llvm::enumerate(constraints_.nameWidthsOf(assembly_.slots[slot].registerClass)))
      if (bits >= type.bits() && bits < best) {
        best = bits;
        named.whichName = index;
      }
    return named;
  }

  std::string nameOf(const AssemblyOperand &named) {
    assembly_.operands.push_back(named);
    return "${" + std::to_string(assembly_.operands.size() - 1) + "}";
  }

  /// For an asm goto: gives each label a stub in the epilogue that sets one more output to its number.
  /// Returns the slot of that output.
  unsigned addExits() {
    const auto count = std::ranges::count(operands_, Kind::Label, &Operand::kind);
    if (count == 0)
      return noIndex;
    const std::string_view exit = target_.text(target_.assemblySyntax().labelExit);
    if (exit.empty())
      refuse("asm goto on this target");
    resultTypes_.push_back(i32);
    const uint8_t slot = addSlot(Slot::Role::Output, target_.registerClassOf(i32));
    const auto label = [&](int64_t number) {
      return nameOf({.kind = AssemblyOperand::Kind::Label, .number = number});
    };
    const std::string end = label(0),
                      line = replaced(replaced(exit, "$result", nameOf(registerOperand(slot, i32))), "$label",
                                      end);
    int64_t number = 0;
    assembly_.epilogue = replaced(line, "$number", nameOf({})) + '\n';
    for (const Operand &operand : operands_)
      if (operand.kind == Kind::Label) {
        entryOf(operand) = {.kind = AssemblyOperand::Kind::Label, .number = ++number};
        assembly_.epilogue +=
            label(number) + ":\t" + replaced(line, "$number", nameOf({.number = number})) + '\n';
      }
    assembly_.epilogue += end + ":\n";
    return slot;
  }

  /// Whether an input is fixed to the register. If so, no other input can be in it, and an output there need
  /// not be early.
  bool isRead(Register reg) const {
    return reg != Register::None && std::ranges::any_of(operands_, [&](const Operand &operand) {
             const Operand &holder = operand.kind == Kind::Tied && operand.tie < operands_.size()
                                         ? operands_[operand.tie]
                                         : operand;
             return operand.info->Type == InlineAsm::isInput && holder.kind == Kind::Register &&
                    holder.fixed == reg;
           });
  }

  void addOutput(Operand &operand) {
    if (operand.fixed != Register::None) {
      if (written_.contains(operand.fixed))
        throw CompileError("inline assembly has two outputs in one register");
      written_.insert(operand.fixed);
    }
    // The text need not extend a narrow result, so the whole register is taken and truncated.
    const Type own = operand.held;
    if (isKeptExtended(own))
      operand.held = code_.pointer;
    resultTypes_.push_back(operand.held);
    const bool isEarly =
        operand.info->isEarlyClobber && !isStack(operand.registerClass) && !isRead(operand.fixed);
    const AssemblyOperand named = registerOperand(
        addSlot(isEarly ? Slot::Role::EarlyOutput : Slot::Role::Output, operand.registerClass, operand.fixed),
        own);
    entryOf(operand) = named;
    if (operand.constraint && !operand.constraint->epilogue.empty())
      assembly_.epilogue +=
          replaced(target_.text(operand.constraint->epilogue), "$result", nameOf(named)) + '\n';
  }

  void addClobbers() {
    for (const Register reg : clobbered_ - written_) {
      const uint8_t registerClass = target_.info(reg).registerClass;
      if (registerClass == noIndex ||
          !llvm::is_contained(
              target_.registerClasses[registerClass].allocationOrder.of(target_.registerLists), reg))
        continue;
      if (const Type type = constraints_.holderOf(i1, registerClass);
          !type.isNone() && !isStack(registerClass)) {
        resultTypes_.push_back(type);
        addSlot(isRead(reg) ? Slot::Role::Output : Slot::Role::EarlyOutput, registerClass, reg);
      }
    }
  }

  Value convert(Value value, Type to, Op extension = Op::AnyExtend) {
    const Type from = code_.typeOf(value);
    if (from == to)
      return value;
    // A register stack holds all floats in one format.
    const Type wider = from.bits() > to.bits() ? from : to;
    if (from.isFloat() && to.isFloat() && target_.typeIndex(wider) != noIndex &&
        isStack(target_.registerClassOf(wider)))
      return code_.add(wider == to ? Op::FExtend : Op::FTruncate, to, {value});
    if (from.bits() != to.bits())
      value =
          code_.resize(code_.bitcast(value, Type::integer(from.bits())), Type::integer(to.bits()), extension);
    return code_.bitcast(value, to);
  }

  Value inputValueOf(const Operand &operand) {
    if (operand.layout->isAggregate &&
        (!operand.info->isIndirect || constraints_.valueTypeOf(operand).isNone()))
      refuse("an aggregate in a register of inline assembly");
    const Value value = operand.argument.front();
    return operand.info->isIndirect ? code_.load(constraints_.valueTypeOf(operand), value, 1) : value;
  }

  void store(const Operand &operand, Value address) {
    code_.storeFields(code_.fieldsOf(*operand.layout), operand.argument, address, 1, {});
  }

  void addAddress(Operand &operand) {
    if (operand.info->isIndirect || operand.kind == Kind::Address) {
      if (!operand.info->isIndirect && (operand.layout->isAggregate || operand.argument.empty()))
        refuse("an address operand of inline assembly that is no address");
      operand.address = convert(operand.argument.front(), code_.pointer, Op::ZeroExtend);
    } else {
      operand.address = code_.stackObject(operand.layout->size, operand.layout->alignment);
      if (operand.info->hasArg())
        store(operand, operand.address);
    }
    callOperands_.push_back(operand.address);
    entryOf(operand) = {AssemblyOperand::Kind::Address, addSlot(Slot::Role::Input, pointerClass_)};
    entryOf(operand).isBare = (operand.kind == Kind::Memory && !operand.takesAnyAddress) ||
                              !target_.assemblySyntax().bareAddress.empty();
    addSlot(Slot::Role::Input, pointerClass_);
    addSlot(Slot::Role::Other, noIndex);
  }

  void addRegisterInput(Operand &operand, Type held, uint8_t registerClass, Register fixed,
                        uint8_t tie = noIndex) {
    if (fixed != Register::None) {
      if (read_.contains(fixed))
        throw CompileError("inline assembly has two inputs in one register");
      read_.insert(fixed);
    }
    Value value = inputValueOf(operand);
    // C's way to name the stack pointer or its like is a register variable that is never set. It must stay as
    // it is.
    if (code_.function()[value].op == Op::Undefined &&
        belongsToSystem(target_, code_.function().attributes.features, fixed))
      value = fixed == target_.machine().stackPointer
                  ? code_.add(Op::StackSave, code_.pointer, {})
                  : code_.add(Op::ReadRegister, code_.pointer, {}, static_cast<int64_t>(fixed));
    callOperands_.push_back(
        convert(value, held, isKeptExtended(code_.typeOf(value)) ? Op::SignExtend : Op::AnyExtend));
    const Type own = constraints_.holderOf(constraints_.valueTypeOf(operand), registerClass);
    entryOf(operand) = registerOperand(
        addSlot(tie == noIndex ? Slot::Role::Input : Slot::Role::TiedInput, registerClass, fixed, tie),
        own.isNone() ? held : own);
  }

  void addTiedInput(Operand &operand) {
    if (operand.tie >= operands_.size() || operands_[operand.tie].info->Type != InlineAsm::isOutput)
      throw CompileError("inline assembly ties an input to no output");
    const Operand &output = operands_[operand.tie];
    if (output.kind != Kind::Register) {
      if (!operand.info->isIndirect)
        store(operand, output.address);
      else if (!output.info->isIndirect ||
               !areAlike(code_.function(), operand.argument.front(), output.argument.front()))
        refuse("inline assembly that ties two places in memory");
      entryOf(operand) = entryOf(output);
      return;
    }
    if (output.fixed != Register::None)
      return addRegisterInput(operand, widerOf(output, operand), output.registerClass, output.fixed);
    const uint8_t slot = entryOf(output).slot;
    resultTypes_[slot] = widerOf(output, operand);
    addRegisterInput(operand, resultTypes_[slot], output.registerClass, Register::None, slot);
    assembly_.slots[slot].role = Slot::Role::TiedOutput;
    assembly_.slots[slot].tie = entryOf(operand).slot;
  }

  Type widerOf(const Operand &output, const Operand &input) const {
    const Type type = constraints_.holderOf(constraints_.valueTypeOf(input), output.registerClass);
    return type.bits() > output.held.bits() ? type : output.held;
  }

  /// In `call %P0` with a function as a memory operand, the operand is the callee itself, and not memory that
  /// holds its address.
  bool namesCallee(const Operand &operand) const {
    const llvm::StringRef text = source_.text;
    const std::string number = std::to_string(&operand - operands_.data());
    const auto isUsedWith = [&](const Modifier &modifier) {
      return modifier.kind == Modifier::Kind::Bare && text.contains("${" + number + ":" + modifier.letter);
    };
    if (!operand.info->isIndirect || !code_.namesFunction(operand.argument.front()) ||
        llvm::none_of(target_.modifiers, isUsedWith))
      return false;
    if (llvm::Regex("\\$\\{?" + number + "([^0-9:]|$)").match(text))
      refuse("inline assembly that both calls and reads a function");
    return true;
  }

  void addInput(Operand &operand) {
    if (operand.kind == Kind::Memory && namesCallee(operand))
      entryOf(operand) = {.symbol = code_.function()[operand.argument.front()].symbol()};
    else if (operand.kind == Kind::Memory || operand.kind == Kind::Address)
      addAddress(operand);
    else if (operand.kind == Kind::Tied)
      addTiedInput(operand);
    else if (operand.kind == Kind::Immediate)
      entryOf(operand) = {.symbol = operand.symbol, .number = operand.number};
    else if (operand.kind == Kind::Register && operand.info->Type == InlineAsm::isInput)
      addRegisterInput(operand, operand.held, operand.registerClass, operand.fixed);
  }

  /// The text pops only those inputs on a register stack that it overwrites or clobbers, so the epilogue pops
  /// the others.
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
    // The return address must be saved, as it is for a call.
    if (const Register link = target_.machine().linkRegister; link != Register::None)
      assembly_.mayCall |= (clobbered_ | read_ | written_).contains(link);
    CallSite site{.assembly = code_.function().assemblies.append(assembly_)};
    site.signature.parameters = code_.addPassings({}, callOperands_.size() - 1);
    site.signature.results = code_.addPassings({}, resultTypes_.size());
    return code_.addCall(site, callOperands_, resultTypes_);
  }

  Values deliver(const Values &results) {
    Values parts;
    for (const Operand &operand : operands_) {
      if (operand.info->Type != InlineAsm::isOutput)
        continue;
      if (operand.kind != Kind::Register) {
        if (!operand.info->isIndirect)
          code_.loadFields(code_.fieldsOf(*operand.layout), operand.address, 1, {}, parts);
        continue;
      }
      const Value value =
          convert(results[entryOf(operand).slot], constraints_.valueTypeOf(operand), Op::ZeroExtend);
      if (operand.info->isIndirect)
        code_.store(value, operand.argument.front(), 1);
      else
        parts.push_back(value);
    }
    return parts;
  }

  Lowering &code_;
  const Target &target_;
  const SourceAssembly &source_;
  AssemblyConstraints constraints_;
  const uint8_t pointerClass_;
  std::vector<Operand> &operands_ = constraints_.operands;
  RegisterSet clobbered_ = constraints_.clobbered, read_, written_;
  InlineAssembly assembly_;
  std::vector<Type> resultTypes_; ///< By slot.
  Values callOperands_;
};

/// A statement whose operands are the call's arguments and results.
SourceAssembly statementFor(Lowering &code, const IntrinsicCall &call, std::string_view text,
                            std::string_view constraints) {
  const auto layoutOf = [&](Type type) {
    std::vector<ValueField> &fields = code.function().source->fields;
    fields.push_back({type});
    return ValueLayout{
        type.bytes(), std::bit_ceil(type.bytes()), false, {static_cast<uint32_t>(fields.size() - 1), 1}};
  };
  SourceAssembly statement{std::string(text), std::string(constraints)};
  for (const Value argument : call.arguments)
    statement.arguments.push_back({layoutOf(code.typeOf(argument)), {.isAggregate = true}});
  for (const Type type : call.resultTypes)
    statement.outputs.push_back(layoutOf(type));
  return statement;
}

} // namespace

void lowerAssembly(Lowering &code, Value call) {
  Function &function = code.function();
  const SourceCall &source = code.sourceOf(call);
  function.attributes.keepsCallsApart |= source.has(SourceAttributes::NoMerge);
  code.replaceResults(call, StatementLowering(code, code.facts().assemblies[source.assembly],
                                              function.operands(call).subspan(1))
                                .run());
}

void putInRegister(Lowering &code, const IntrinsicCall &call, std::string_view name) {
  const SourceAssembly statement = statementFor(code, call, "", "{" + std::string(name) + "}");
  StatementLowering(code, statement, call.arguments).run();
}

IntrinsicResults applyAssemblyIntrinsic(Lowering &code, const IntrinsicCall &call) {
  const Target &target = code.target;
  const auto found = std::ranges::find(target.assemblyIntrinsics, call.source.intrinsic,
                                       [&](const AssemblyIntrinsic &each) { return target.text(each.name); });
  if (found == target.assemblyIntrinsics.end())
    return std::nullopt;
  SourceAssembly statement =
      statementFor(code, call, target.text(found->text), target.text(found->constraints));
  statement.alignsStack = found->usesStack;
  if (call.source.own->has("register"))
    statement.text = replaced(statement.text, "$register",
                              systemRegisterText(target, call.source.own->valueOf("register")));
  StatementLowering lowering(code, statement, call.arguments);
  if (found->returnsTwice) {
    code.function().attributes.callsReturnsTwice = code.function().attributes.keepsFramePointer = true;
    lowering.clobberAll();
  }
  return lowering.run();
}

} // namespace pleat

// The verifier of selected, allocated and laid-out code. machine.h says what such code looks like.
#include "target/machine.h"
#include "target/match.h"
#include "target/verifier.h"

#include <algorithm>

namespace pleat {
namespace {

class MachineVerifier final : public TargetVerifier {
public:
  using TargetVerifier::TargetVerifier;

  void run() {
    checkStructure();
    forEachBlock([&] {
      require(!isAllocated_ || function_[block_].parameters.empty(), "the block still has parameters");
      forEachInstruction([&](const Node &node) {
        checkInstruction(node_);
        checkPosition(node);
      });
      checkEnd();
    });
    if (!isAllocated_)
      checkValues();
  }

private:
  bool isFormThat(const Node &node, unsigned properties) const {
    return !isGeneric(node.op) && target_.form(node.op).is(properties);
  }
  bool hasFlag(const Node &node, uint16_t flag) const {
    return !isGeneric(node.op) && (node.flags & flag) != 0;
  }

  void checkPosition(const Node &node) const {
    const bool isGenericEnd = isGenericWith(node.op, OpInfo::Terminates);
    require(!isAllocated_ || !isOneOf(node.op, {Op::Entry, Op::Move}),
            "allocation leaves no such instruction");
    require(isAllocated_ || node.op != Op::Unwind, "there are no unwind directives before allocation");
    require(node.op != Op::Entry || step_ == 1, "it must open its block");
    if (isLaidOut_) {
      require(!isGenericEnd && node.op != Op::MoveStackAddress, "layout leaves no such instruction");
      return require(!hasFlag(node, MachineFlags::mayLand) ||
                         (node.block.index < function_.landings.size() &&
                          function_.landings[node.block].pad && function_.exceptions.personality),
                     "the call's block names no landing pad, or the function no personality");
    }
    const std::span<const Value> code = function_.code(block_);
    require((isGenericEnd || isFormThat(node, Form::Jumps | Form::Branches)) == (step_ == code.size()),
            "a terminator must end the block, and only that");
    require(!hasFlag(node, MachineFlags::mayLand) || is(code.back(), Op::Try), "no 'try' follows the call");
    require(node.op != Op::Try || isAllocated_ ||
                (step_ > 1 && hasFlag(function_[code[step_ - 2]], MachineFlags::mayLand)),
            "it must follow a call that may land");
  }

  void checkEnd() const {
    for (const Edge &edge : edges())
      checkArguments(edge);
    if (isLaidOut_)
      return;
    require(static_cast<bool>(node_), "the block is empty");
    const Node &node = function_[node_];
    const bool isIndirect = isFormThat(node, Form::Jumps) && !hasFlag(node, MachineFlags::leavesFunction);
    const size_t expected = node.op == Op::Try || isFormThat(node, Form::Branches) ? 2
                            : node.op == Op::Jump                                  ? 1
                                                                                   : 0;
    require(isIndirect ? !edges().empty() : edges().size() == expected, "wrong number of successors");
  }

  void checkArguments(const Edge &edge) const {
    const std::span<const Value> parameters = function_.parametersOf(edge.to),
                                 arguments = edge.arguments.of(function_.values);
    require(arguments.size() == parameters.size(), "an edge has the wrong number of arguments");
    for (size_t index = 0; index < arguments.size(); ++index)
      require(!arguments[index] || (arguments[index].isNode() &&
                                    classOfSource(arguments[index]) == classOf(parameters[index])),
              "an edge's argument is no value of its parameter's class");
  }

  void checkInstruction(Value instruction) const {
    const Node &node = function_[instruction];
    require(isMachineOperation(node.op), "it was not selected");
    const InlineAssembly *assembly =
        node.op == Op::Assembly ? &checkedAssembly(AssemblyId(node.index())) : nullptr;
    const std::span<const Value> values = function_.operands(instruction);
    const std::span<const Slot> slots = slotsOf(target_, function_, node);
    require(values.size() >= slots.size(), "a slot is missing");
    require(values.size() == slots.size() ||
                (!isAllocated_ && (node.op == Op::Entry || isFormThat(node, Form::Calls | Form::Jumps))),
            "it has too many operands");
    for (const Value value : values)
      if (exists(value) && isGenericWith(function_[value].op, OpInfo::Blockless))
        checkBlockless(function_[value]);
    checkPairs(node, values.subspan(slots.size()));
    if (assembly)
      checkAssemblySlots(*assembly, values);
    else if (!isGeneric(node.op))
      checkForm(node, slots, values);
    else if (node.op == Op::Move)
      require(classOf(values[0]) == classOf(values[1]), "it moves between register classes");
    else if (node.op == Op::MoveStackAddress)
      require(classOf(values[0]) == target_.registerClassOf(target_.machine().pointer) &&
                  is(values[1], Op::StackAddress),
              "it takes a stack object, and gives a pointer");
    else if (node.op == Op::Unwind)
      require(node.index() < target_.registers.size(), "there is no such register");
    if (!isAllocated_ && isRematerializable(node))
      require(outputCountOf(slots) != 0 && values[0] == instruction &&
                  std::ranges::none_of(values.subspan(1), [&](Value value) { return isInRegister(value); }),
              "only an instruction with one output and no input value is rematerializable");
  }

  void checkForm(const Node &node, std::span<const Slot> slots, std::span<const Value> values) const {
    const Form &form = target_.form(node.op);
    require(hasFeatures(form.features), "the function lacks a feature that it needs");
    require(!hasFlag(node, MachineFlags::leavesFunction) || form.is(Form::Jumps),
            "only a jump leaves the function");
    require(!hasFlag(node, MachineFlags::mayLand) || form.is(Form::Calls), "only a call may land");
    require(!hasFlag(node, MachineFlags::isPooled) || form.addressSlot != noIndex, "only a load is pooled");

    require(!form.isShort, "a short form appears only in the output");
    for (size_t slot = 0; slot < slots.size(); ++slot)
      if (values[slot].isRegister() &&
          static_cast<size_t>(values[slot].asRegister()) < target_.registers.size() &&
          slots[slot].role != Slot::Role::Other &&
          target_.info(values[slot].asRegister()).registerClass == slots[slot].registerClass)
        require(target_.registersOf(slots[slot]).contains(values[slot].asRegister()),
                "the form cannot name this register");
    if (form.hasRuns)
      checkRuns(slots, values);
    for (const Operand &operand : form.operands.of(target_.operands)) {
      const Value input = operand.inputSlot == noIndex ? Value() : values[operand.inputSlot];
      switch (operand.kind) {
      case Operand::Kind::Register:
        for (const uint8_t slot : {operand.inputSlot, operand.outputSlot})
          if (slot != noIndex)
            checkRegister(slots[slot], values[slot]);
        require(form.registers == Form::Registers::Any || input != Value::of(target_.machine().zero),
                "it cannot take the zero register");
        if (operand.outputSlot == noIndex)
          break;
        if (isAllocated_)
          require(!input || input == values[operand.outputSlot], "tied operands are in different registers");
        else
          require(values[operand.outputSlot].isNode() && !input.isRegister(),
                  "until allocation, an output and the input tied to it are values");
        require(std::ranges::count(values.first(form.outputCount), values[operand.outputSlot]) == 1,
                "two outputs are in one register");
        require(!isAllocated_ || !form.hasEarlyTie || !input || std::ranges::count(values, input) == 2,
                "an input is in a register that is written early");
        break;
      case Operand::Kind::Immediate: checkImmediate(target_.immediates[operand.detail], input); break;
      case Operand::Kind::Address:
        checkAddress(target_.addressModes[operand.detail], node, slots.subspan(operand.inputSlot),
                     values.subspan(operand.inputSlot));
        break;
      case Operand::Kind::Condition:
        require(input.isLiteral() && input.asLiteral() < target_.conditions.size(),
                "there is no such condition");
        break;
      case Operand::Kind::Label:
        if (is(input, Op::Reference))
          break;
        require(isLaidOut_ ? input.isLiteral() && isInUse(BlockId(input.asLiteral()))
                           : !input && form.is(Form::Branches),
                "a label is a reference or, from layout on, a block; until then a branch has '_'");
        break;
      }
    }
  }

  void checkRuns(std::span<const Slot> slots, std::span<const Value> values) const {
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot].runPosition == 0)
        continue;
      checkRegister(slots[slot], values[slot]);
      if (!isAllocated_)
        require(values[slot].isNode(), "until allocation, the operands of a run are values");
      else if (slots[slot].runPosition > 1)
        require(values[slot] == Value::of(target_.info(values[slot - 1].asRegister()).next),
                "the registers of a run are not consecutive");
    }
  }

  void checkAssemblySlots(const InlineAssembly &assembly, std::span<const Value> values) const {
    for (size_t slot = 0; slot < values.size(); ++slot) {
      const bool isInAddress = std::ranges::any_of(assembly.operands, [&](const AssemblyOperand &operand) {
        return operand.kind == AssemblyOperand::Kind::Address && slot - operand.slot < addressSlotCount;
      });
      if (assembly.slots[slot].role == Slot::Role::Other)
        require(!values[slot] || is(values[slot], Op::Reference) ||
                    (is(values[slot], Op::StackAddress) && !isLaidOut_),
                "the address cannot hold this operand");
      else if (values[slot] || !isInAddress)
        checkRegister(assembly.slots[slot], values[slot]);
    }
  }

  /// Whether the operand is a value that will get a register.
  bool isInRegister(Value value) const {
    return value.isNode() && !isGenericWith(function_[value].op, OpInfo::Blockless);
  }
  bool isUnplaced(Value value) const {
    return isInRegister(value) && !function_[value].block && isRematerializable(function_[value]);
  }

  bool isExtraRegister(Value value) const {
    return value.isRegister() &&
           std::ranges::any_of(target_.registerClasses, [&](const RegisterClass &registers) {
             return std::ranges::count(registers.extraRegisters.of(target_.registerLists),
                                       value.asRegister()) != 0;
           });
  }

  uint8_t classOf(Value value) const {
    if (value.isRegister()) {
      require(static_cast<size_t>(value.asRegister()) < target_.registers.size(),
              "there is no such register");
      const uint8_t registerClass = target_.info(value.asRegister()).registerClass;
      // Inline assembly may name a register that the allocator would not use.
      require(!isExtraRegister(value) || !function_.assemblies.empty() ||
                  hasFeatures(target_.registerClasses[registerClass].extraFeatures),
              "the function lacks the feature that has this register");
      return registerClass;
    }
    require(!isAllocated_ && exists(value), "an operand is not a register");
    const Node &node = function_[value];
    require(isMachineOperation(node.op) || isOneOf(node.op, {Op::Parameter, Op::Result}),
            "an operand was not selected");
    require(target_.typeIndex(node.type) != noIndex &&
                hasFeatures(target_.legalTypes[target_.typeIndex(node.type)].features),
            "an operand's type is not legal");
    return target_.registerClassOf(node.type);
  }

  /// For a value that the allocator moves into place, which may be an instruction in no block.
  uint8_t classOfSource(Value value) const {
    if (isUnplaced(value))
      checkInstruction(value);
    return classOf(value);
  }

  void checkRegister(const Slot &slot, Value value) const {
    require(classOf(value) == slot.registerClass, "a register is of the wrong class");
    if (value.isRegister() && slot.fixed != Register::None)
      require(value.asRegister() == slot.fixed, "an operand is not in its fixed register");
  }

  void checkPairs(const Node &node, std::span<const Value> pairs) const {
    require(pairs.size() % 2 == 0, "a register lacks its value");
    const size_t outputEnd = 2 * (node.flags & MachineFlags::outputPairMask);
    RegisterSet taken;
    for (size_t index = 0; index < pairs.size(); index += 2) {
      require(pairs[index].isRegister() && pairs[index + 1].isNode() &&
                  classOf(pairs[index]) == classOfSource(pairs[index + 1]),
              "a value must be passed in a register of its class");
      require(index < outputEnd || node.op != Op::Entry, "it has no inputs");
      taken = index == outputEnd ? RegisterSet() : taken;
      require(!taken.contains(pairs[index].asRegister()), "two values are passed in one register");
      taken.insert(pairs[index].asRegister());
    }
  }

  bool isAmong(Value reference, ReferenceSet references) const {
    return is(reference, Op::Reference) && (references >> function_[reference].flags & 1) != 0;
  }

  void checkImmediate(const ImmediateKind &kind, Value value) const {
    require(isAmong(value, kind.references) ||
                (is(value, Op::Constant) && immediateFor(target_, kind, function_[value])),
            "an immediate does not fit its field");
  }

  void checkAddress(const AddressMode &mode, const Node &node, std::span<const Slot> slots,
                    std::span<const Value> values) const {
    const Value base = values[baseSlot], index = values[indexSlot], anchor = values[anchorSlot];
    for (const unsigned slot : {baseSlot, indexSlot})
      if (values[slot])
        checkRegister(slots[slot], values[slot]);
    require(!index || ((mode.scales >> node.scaleLog2() & 1) != 0), "the address cannot have this scale");
    require(index != Value::of(target_.machine().stackPointer), "the stack pointer cannot be an index");
    if (is(anchor, Op::StackAddress))
      return require(!base && !isLaidOut_, "a stack object is left in the address, or has a base");
    if (anchor)
      return require(isAmong(anchor, base || index ? mode.withRegisters : mode.alone | mode.withRegisters),
                     "the address cannot hold this reference");
    require(base || !mode.needsBase, "the address needs a base");
    require(index || !mode.needsIndex, "the address needs an index");
    require(mode.holdsDisplacement(node.offset()), "the displacement does not fit its field");
  }

  /// Calls `visit(value, isOutput, isPassed)` for each operand of the current instruction that is a value.
  void forEachValue(const Node &node, auto visit) const {
    const std::span<const Slot> slots = slotsOf(target_, function_, node);
    const size_t outputs = outputCountOf(slots),
                 outputPairEnd = slots.size() + 2 * (node.flags & MachineFlags::outputPairMask);
    const std::span<const Value> values = function_.operands(node_);
    for (size_t index = 0; index < values.size(); ++index)
      if (const bool isPassed = index >= slots.size(); isInRegister(values[index]))
        visit(values[index], index < (isPassed ? outputPairEnd : outputs), isPassed);
  }

  /// Selected code is still in SSA form.
  void checkValues() {
    forEachBlock([&] {
      for (const Value parameter : function_.parametersOf(block_)) {
        classOf(parameter);
        define(parameter);
      }
      forEachInstruction([&](const Node &node) {
        forEachValue(node, [&](Value value, bool isOutput, bool) {
          if (isOutput)
            define(value);
        });
      });
    });
    analyzeFlow();
    forEachBlock([&] {
      checkBlockPosition();
      forEachInstruction([&](const Node &node) {
        forEachValue(node, [&](Value value, bool isOutput, bool isPassed) {
          if (!isOutput && !(isPassed && isUnplaced(value)))
            checkDominance(value);
        });
      });
      for (const Edge &edge : edges())
        for (const Value argument : edge.arguments.of(function_.values))
          if (argument && !isUnplaced(argument))
            checkDominance(argument);
    });
  }

  const bool isAllocated_ = function_.phase >= Phase::Allocated,
             isLaidOut_ = function_.phase == Phase::LaidOut;
};

} // namespace

void verifyMachineCode(const Function &function, const Module &module, const Target &target) {
  MachineVerifier(function, module, target).run();
}

} // namespace pleat

#include "target/verify.h"

#include "ir/error.h"
#include "ir/verify.h"
#include "target/machine.h"
#include "target/match.h"
#include "target/names.h"

namespace pleat {
namespace {

class MachineVerifier {
public:
  MachineVerifier(const Function &function, const Target &target)
      : function_(function), target_(target), isAllocated_(function.phase >= Phase::Allocated) {}

  void run() {
    for (const BlockId block : function_.order) {
      block_ = block;
      node_ = {};
      step_ = 0;
      checkEdges();
      for (const Value value : function_.code(block)) {
        node_ = value;
        ++step_;
        checkInstruction(function_[value]);
      }
    }
  }

private:
  void require(bool holds, const char *fault) const {
    if (holds)
      return;
    std::string place = "b" + std::to_string(block_.index);
    if (node_) {
      const Op op = function_[node_].op;
      place += ", instruction " + std::to_string(step_) + " (" +
               (isGeneric(op) ? std::string(infoOf(op).spelling) : DescribedNames(target_).formName(op)) +
               ")";
    }
    throw CompileError("invalid code in " + place + ": " + fault);
  }

  void checkEdges() const {
    require(!isAllocated_ || function_[block_].parameters.empty(), "the block still has parameters");
    if (isAllocated_)
      return;
    for (const EdgeId edge : function_.successors(block_)) {
      const std::span<const Value> parameters = function_.parametersOf(function_[edge].to),
                                   arguments = function_.arguments(edge);
      require(arguments.size() == parameters.size(), "an edge has the wrong number of arguments");
      for (size_t index = 0; index < arguments.size(); ++index)
        if (arguments[index])
          require(classOf(arguments[index]) == classOf(parameters[index]),
                  "an edge's argument is of the wrong class");
    }
  }

  void checkInstruction(const Node &node) const {
    const std::span<const Value> values = function_.operands(node_);
    const std::span<const Slot> slots = slotsOf(target_, function_, node);
    require(values.size() >= slots.size(), "a slot is missing");
    if (isGeneric(node.op)) {
      require(has(node.op, OpInfo::Pseudo) || node.op == Op::Jump || node.op == Op::Try ||
                  node.op == Op::Unreachable,
              "it was not selected");
      return checkPairs(values.subspan(slots.size()));
    }
    const Form &form = target_.form(node.op);
    require((form.features & ~function_.attributes.features) == 0,
            "the function lacks a feature that it needs");
    require(values.size() == slots.size() || form.is(Form::Calls | Form::Jumps), "it has too many operands");
    checkPairs(values.subspan(slots.size()));
    for (const Operand &operand : form.operands.of(target_.operands)) {
      const Value input = operand.inputSlot == noIndex ? Value() : values[operand.inputSlot];
      switch (operand.kind) {
      case Operand::Kind::Register:
        for (const uint8_t slot : {operand.inputSlot, operand.outputSlot})
          if (slot != noIndex)
            checkRegister(slots[slot], values[slot]);
        require(form.registers == Form::Registers::Any || input != Value::of(target_.machine().zero),
                "it cannot take the zero register");
        if (isAllocated_ && input && operand.outputSlot != noIndex)
          require(input == values[operand.outputSlot], "tied operands are in different registers");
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
        require(is(input, Op::Reference) ||
                    (input.isLiteral() && input.asLiteral() < function_.blocks.size()) ||
                    (!input && function_.phase != Phase::LaidOut),
                "a label is neither a block nor a reference");
        break;
      }
    }
  }

  bool is(Value value, Op op) const { return value.isNode() && function_[value].op == op; }

  uint8_t classOf(Value value) const {
    if (value.isRegister()) {
      require(static_cast<size_t>(value.asRegister()) < target_.registers.size(),
              "there is no such register");
      return target_.info(value.asRegister()).registerClass;
    }
    require(!isAllocated_ && value.isNode(), "an operand is not a register");
    const Node &node = function_[value];
    require(!isGeneric(node.op) || has(node.op, OpInfo::Pseudo) || node.op == Op::Parameter ||
                node.op == Op::Result || node.op == Op::Undefined,
            "an operand was not selected");
    require(target_.typeIndex(node.type) != noIndex, "an operand's type is not legal");
    return target_.registerClassOf(node.type);
  }

  void checkRegister(const Slot &slot, Value value) const {
    require(classOf(value) == slot.registerClass, "a register is of the wrong class");
    if (value.isRegister() && slot.fixed != Register::None)
      require(value.asRegister() == slot.fixed, "an operand is not in its fixed register");
  }

  void checkPairs(std::span<const Value> pairs) const {
    require(pairs.size() % 2 == 0, "a register lacks its value");
    for (size_t index = 0; index < pairs.size(); index += 2)
      require(pairs[index].isRegister() &&
                  (!pairs[index + 1] || classOf(pairs[index]) == classOf(pairs[index + 1])),
              "a value is passed in a register of another class");
  }

  bool isAmong(Value reference, ReferenceSet references) const {
    return is(reference, Op::Reference) && (references >> function_[reference].flags & 1) != 0;
  }

  void checkImmediate(const ImmediateKind &kind, Value value) const {
    require(isAmong(value, kind.references) ||
                (is(value, Op::Constant) && immediateFor(kind, function_[value])),
            "an immediate does not fit its field");
  }

  void checkAddress(const AddressMode &mode, const Node &node, std::span<const Slot> slots,
                    std::span<const Value> values) const {
    const Value base = values[baseSlot], index = values[indexSlot], anchor = values[anchorSlot];
    for (const unsigned slot : {baseSlot, indexSlot})
      if (values[slot])
        checkRegister(slots[slot], values[slot]);
    require(!index || ((mode.scales >> node.scaleLog2() & 1) != 0), "the address cannot have this scale");
    if (is(anchor, Op::StackAddress))
      return require(!base && function_.phase != Phase::LaidOut,
                     "a stack object is left in the address, or has a base");
    if (anchor)
      return require(isAmong(anchor, base || index ? mode.withRegisters : mode.alone | mode.withRegisters),
                     "the address cannot hold this reference");
    require(base || !mode.needsBase, "the address needs a base");
    require(node.offset() >= mode.min && node.offset() <= mode.max &&
                (mode.multipleOf <= 1 || node.offset() % static_cast<int64_t>(mode.multipleOf) == 0),
            "the displacement does not fit its field");
  }

  const Function &function_;
  const Target &target_;
  bool isAllocated_;
  BlockId block_; ///< These three say what is being checked.
  Value node_;
  uint32_t step_ = 0;
};

} // namespace

void verify(const Function &function, const Module &module, const Target &target) {
  if (function.phase <= Phase::Generic)
    verifyGeneric(function, module);
  else
    MachineVerifier(function, target).run();
}

} // namespace pleat

// The checks of generic code that need the target: addresses, and the operations that name its tables.
#include "target/instructions.h"
#include "target/verifier.h"

#include <algorithm>

namespace pleat {
namespace {

class GenericUseVerifier final : public TargetVerifier {
public:
  using TargetVerifier::TargetVerifier;

  void run() {
    forEachBlock([&] {
      forEachInstruction([&](const Node &node) { checkInstruction(node); });
      for (const Edge &edge : edges())
        checkAddresses(edge.arguments);
    });
  }

private:
  void checkAddresses(Range operands) const {
    for (const Value operand : operands.of(function_.values))
      if (isOneOf(function_[operand].op, {Op::Symbol, Op::Reference, Op::StackAddress}))
        require(function_.typeOf(operand) == target_.machine().pointer,
                "an address is not of the pointer's type");
  }

  void requirePointerAt(unsigned position) const {
    require(function_.typeOf(function_.operand(node_, position)) == target_.machine().pointer,
            "an address is not of the pointer's type");
  }

  void checkInstruction(const Node &node) const {
    checkAddresses(node.operands);
    if (isOneOf(node.op, {Op::StackAllocate, Op::StackSave, Op::ThreadPointer}))
      require(node.type == target_.machine().pointer, "an address is not of the pointer's type");
    if (isOneOf(node.op, {Op::ReadRegister, Op::Caught}))
      require(node.type.bits() <= target_.machine().pointer.bits(), "the value is wider than its register");
    if (has(node.op, OpInfo::Atomic) ||
        isOneOf(node.op, {Op::Load, Op::Store, Op::MaskedLoad, Op::MaskedStore}))
      return requirePointerAt(node.operands.count - 1);
    switch (node.op) {
    case Op::MemCopy:
    case Op::MemMove: requirePointerAt(1); [[fallthrough]];
    case Op::MemSet:
    case Op::IndirectJump:
    case Op::VariadicStart:
    case Op::StackAllocate:
    case Op::StackRestore: return requirePointerAt(0);
    case Op::Call: return checkCall(function_.calls[node.index()]);
    case Op::Intrinsic:
    case Op::IntrinsicWithEffects:
      return require(node.operands.count <= maxCaptures &&
                         hasFeatures(target_.rules[target_.intrinsics[node.immediate].rule].features),
                     "it has too many operands, or the function lacks a feature that it needs");
    case Op::OtherOutput: {
      const TargetIntrinsic &intrinsic = target_.intrinsics[function_[function_.operand(node_, 0)].immediate];
      return require(node.immediate > 0 && node.type == typeOfOutput(target_, intrinsic, node.immediate) &&
                         !node.type.isNone(),
                     "the intrinsic has no such output");
    }
    case Op::Permute: return checkVectorForm(node, target_.permutations[node.immediate].form);
    case Op::Lookup: return checkVectorForm(node, target_.laneLookups[node.immediate].form);
    case Op::Caught:
      return require(target_.machine().exceptionRegisters[node.offset()] != Register::None,
                     "the target has no exceptions");
    default: return;
    }
  }

  void checkVectorForm(const Node &node, Op form) const {
    require(node.type.isVector() && hasFeatures(target_.form(form).features),
            "it is not of vectors, or the function lacks a feature that it needs");
  }

  void checkCall(const CallSite &site) const {
    requirePointerAt(0);
    require(!site.landing || function_.phase == Phase::Imported || function_.exceptions.personality,
            "a call with a landing pad needs a personality");
    require(site.form == noForm || (!isGeneric(site.form) && target_.form(site.form).is(Form::Calls) &&
                                    site.signature.parameters.count == 1),
            "only a call with one argument can go through a form, and the form must call");
    if (!site.assembly)
      return;
    const InlineAssembly &assembly = checkedAssembly(site.assembly);
    const size_t outputs = outputCountOf(assembly.slots);
    std::vector<bool> isInAddress(assembly.slots.size());
    for (const AssemblyOperand &operand : assembly.operands)
      if (operand.kind == AssemblyOperand::Kind::Address)
        std::fill_n(isInAddress.begin() + operand.slot + 1, addressSlotCount - 1, true);
    require(site.results.count == outputs && site.signature.parameters.count + outputs ==
                                                 static_cast<size_t>(std::ranges::count(isInAddress, false)),
            "the operands and results do not match the assembly statement's slots");
  }
};

} // namespace

size_t outputCountOf(std::span<const Slot> slots) {
  return std::ranges::find_if(slots,
                              [](const Slot &slot) {
                                return slot.role == Slot::Role::Input || slot.role == Slot::Role::TiedInput ||
                                       slot.role == Slot::Role::Other;
                              }) -
         slots.begin();
}

bool isMachineOperation(Op op) {
  return !isGeneric(op) || has(op, OpInfo::Pseudo) || isOneOf(op, {Op::Jump, Op::Try, Op::Unreachable});
}

const InlineAssembly &TargetVerifier::checkedAssembly(AssemblyId id) const {
  using enum Slot::Role;
  require(id.index < function_.assemblies.size(), "there is no such assembly statement");
  const InlineAssembly &assembly = function_.assemblies[id];
  const std::span<const Slot> slots = assembly.slots;
  const size_t outputs = outputCountOf(slots);
  for (size_t index = 0; index < slots.size(); ++index) {
    const Slot &slot = slots[index];
    require(index < outputs || outputCountOf(slots.subspan(index)) == 0, "a statement's outputs come first");
    require(slot.role == Other || slot.registerClass != noIndex,
            "a statement's slot lacks its register class");
    require(slot.fixed == Register::None || target_.info(slot.fixed).registerClass == slot.registerClass,
            "a statement's slot asks for a register of another class");
    if (slot.role == TiedInput || slot.role == TiedOutput)
      require(slot.tie < slots.size() && slots[slot.tie].tie == index &&
                  slots[slot.tie].role == (slot.role == TiedInput ? TiedOutput : TiedInput),
              "a tied input and a tied output must name each other");
  }
  for (const AssemblyOperand &operand : assembly.operands) {
    if (operand.kind == AssemblyOperand::Kind::Register)
      require(operand.slot < slots.size() && slots[operand.slot].role != Other,
              "an operand's slot holds no register");
    if (operand.kind == AssemblyOperand::Kind::Address)
      require(operand.slot >= outputs && operand.slot + addressSlotCount <= slots.size() &&
                  slots[operand.slot + anchorSlot].role == Other,
              "an operand's slots hold no address");
  }
  return assembly;
}

void verify(const Function &function, const Module &module, const Target &target) {
  if (function.phase > Phase::Generic)
    return verifyMachineCode(function, module, target);
  verifyGeneric(function, module);
  GenericUseVerifier(function, module, target).run();
}

} // namespace pleat

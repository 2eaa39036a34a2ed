// How machine code, from selection on, uses a Node.
//
// An instruction's `op` is one of the target's forms, and it has one operand for each of the form's slots,
// the outputs first. Before allocation an output slot names the value being defined: the node itself, or a
// Result. From allocation on, register slots hold registers.
//
// An address takes three slots: the base register, the index register, and an anchor, which is a Reference
// or (until the frame is laid out) a StackAddress. Any may be none. The node's offset() is the displacement,
// to which the anchor's own offset adds, and its scaleLog2() is the logarithm of the scale. Its access() is
// the memory descriptor, which every pass keeps.
//
// Calls, tail calls, returns and Entry have more operands after their slots: pairs of a register and the
// value that is passed in it, outputs first. Allocation drops them.
//
// From allocation on, a pass that puts another node in an instruction's place says so with Function::replace.
// Only check/check.h needs that, to pair the final instructions with the selected ones.
//
// A few generic operations remain:
//  - Entry defines the parameters. Move copies between a value and a reserved register. Allocation removes
//  both.
//  - MoveStackAddress puts its second operand, a StackAddress, in its first. The frame pass replaces it.
//  - Jump, Try and Unreachable end their blocks until layout.
//  - Assembly stands for Function::assemblies at index(), which has its slots. It may overwrite any state.
//  - Unwind is a directive for the unwinder. The frame pass and layout add it.
#pragma once

#include "target/target.h"

namespace pleat {

inline constexpr unsigned baseSlot = 0, indexSlot = 1, anchorSlot = 2, addressSlotCount = 3;

/// The `flags` of a selected node.
struct MachineFlags {
  static constexpr uint16_t outputPairMask = 0x3f; ///< How many of its register and value pairs are outputs.
  static constexpr unsigned conventionShift = 6;   ///< A call keeps the index of its convention here.
  static constexpr uint16_t conventionMask = 0x7;
  static constexpr uint16_t leavesFunction = 1 << 13; ///< A return or a tail call.
  /// It has no register input and gives the same result anywhere, so it is repeated instead of being spilled.
  /// If it is in no block, its value has no live range, and is made wherever it is moved to.
  static constexpr uint16_t rematerializable = 1 << 9;
  /// It is rematerializable, and just loads all of its value from a constant that is aligned to its size.
  static constexpr uint16_t isPooled = 1 << 12;
  /// A call or a return with a value wider than Machine::cleanBytes in a register.
  static constexpr uint16_t passesWide = 1 << 14;
  static constexpr uint16_t mayLand = 1 << 15; ///< A call that has a landing pad. A Try follows it.
  static constexpr uint16_t isZero = 1 << 11;  ///< It makes the constant whose bits are all zero.
  /// A copy, spill or reload that the allocator added. Its type has the size of what it moves.
  static constexpr uint16_t isTransfer = 1 << 10;
};

/// Whether the node is a form with any of these MachineFlags.
inline bool isFormWith(const Node &node, unsigned flags) {
  return !isGeneric(node.op) && (node.flags & flags) != 0;
}
inline bool leavesFunction(const Node &node) { return isFormWith(node, MachineFlags::leavesFunction); }
/// Whether it is a copy between registers that the allocator added.
inline bool isCopy(const Node &node) {
  return isFormWith(node, MachineFlags::isTransfer) && node.operands.count == 2;
}
/// A tail call is a jump, and does not count.
inline bool isCall(const Target &target, const Node &node) {
  return !isGeneric(node.op) && target.form(node.op).is(Form::Calls);
}

inline bool isSplitReference(const Target &target, const Node &node) {
  return node.op == Op::Reference && (target.machine().splitReferences >> node.flags & 1) != 0;
}

/// Keeps the address's scale and memory descriptor.
inline void setDisplacement(Node &node, int32_t displacement) {
  node.immediate = Node::pack(node.index(), displacement);
}

/// The slots of a selected node, pseudo-instructions included.
inline std::span<const Slot> slotsOf(const Target &target, const Function &function, const Node &node) {
  static constexpr Slot output{Slot::Role::Output, noIndex, Register::None, noIndex};
  static constexpr Slot move[] = {output, {Slot::Role::Input, noIndex, Register::None, noIndex}};
  static constexpr Slot stackAddress[] = {output, {Slot::Role::Other, noIndex, Register::None, noIndex}};
  if (!isGeneric(node.op))
    return target.form(node.op).slots.of(target.slots);
  if (node.op == Op::Assembly)
    return function.assemblies[AssemblyId(node.index())].slots;
  if (node.op == Op::Move)
    return move;
  return node.op == Op::MoveStackAddress ? stackAddress : std::span<const Slot>();
}

/// The callee's convention, which says what a call overwrites. Null for any other instruction.
inline const Convention *calledConvention(const Target &target, const Node &node) {
  if (!isCall(target, node))
    return nullptr;
  return &target.conventions[node.flags >> MachineFlags::conventionShift & MachineFlags::conventionMask];
}

inline bool isRematerializable(const Node &node) {
  return (node.flags & MachineFlags::rematerializable) != 0 &&
         (!isGeneric(node.op) || node.op == Op::MoveStackAddress);
}

/// Whether the class's extra registers exist under these features.
inline bool hasExtraRegisters(const RegisterClass &registers, FeatureSet features) {
  return !registers.extraRegisters.empty() && (registers.extraFeatures & ~features) == 0;
}

/// The registers of the class that the allocator may give out under these features.
inline RegisterSet allocatableRegisters(const RegisterClass &registers, FeatureSet features) {
  return hasExtraRegisters(registers, features) ? registers.allocatable
                                                : registers.allocatable & registers.members;
}

/// The forms that copy, load and store `bytes` bytes of a register class.
inline const Transfer &transferFor(const Target &target, unsigned registerClass, unsigned bytes,
                                   FeatureSet features) {
  const Transfer *transfer = &target.transfers[target.registerClasses[registerClass].transfers.first];
  while (transfer->bytes < bytes || (transfer->features & ~features) != 0)
    ++transfer;
  return *transfer;
}

/// The forms that copy, load and store all that a register of the class can hold under these features.
inline const Transfer &widestTransfer(const Target &target, unsigned registerClass, FeatureSet features) {
  const Transfer *transfer = &target.transfers[target.registerClasses[registerClass].transfers.end() - 1];
  while ((transfer->features & ~features) != 0)
    --transfer;
  return *transfer;
}

/// The `flags` of an Unwind node, which holds from the next instruction on. Its index() is a Register.
enum class UnwindKind : uint8_t {
  FrameAddress,   ///< The canonical frame address is the register plus offset().
  FrameOffset,    ///< The canonical frame address is the same register as before plus offset().
  Saved,          ///< The caller's value of the register is at offset() from the canonical frame address.
  Restored,       ///< The register has the caller's value again.
  SigningToggled, ///< The return address has become signed, or plain again.
};

} // namespace pleat

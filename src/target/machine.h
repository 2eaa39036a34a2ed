// How selected code uses a Node.
//
// An instruction's `op` is a form, and its operands are the form's slots. Before allocation an output slot
// names the value being defined: the node itself, or a Result. From allocation on, register slots hold
// registers.
//
// An address takes three slots: the base register, the index register, and an anchor, which is a Reference
// or (until the frame is laid out) a StackAddress. Any may be none. The node's offset() is the displacement,
// to which the anchor's own offset adds, and its scaleLog2() is the logarithm of the scale. Its access()
// describes the memory.
//
// Calls, tail calls, returns and Entry have more operands after their slots: pairs of a register and the
// value that is in it, outputs first. Allocation drops them.
//
// Four generic operations remain. Entry defines the parameters. Move copies between a value and a reserved
// register, and MoveStackAddress computes its second operand; both have their output first. Jump and
// Unreachable stay as they are until layout, which also adds Unwind.
//
// Assembly stands for Function::assemblies at index(), which has its slots. It may overwrite any state.
#pragma once

#include "target/target.h"

namespace pleat {

inline constexpr unsigned baseSlot = 0, indexSlot = 1, anchorSlot = 2, addressSlotCount = 3;

/// The `flags` of a selected node.
struct MachineFlags {
  static constexpr uint16_t outputPairMask = 0x1f; ///< How many of its pairs are outputs.
  static constexpr unsigned conventionShift = 5;   ///< Of a call.
  static constexpr uint16_t conventionMask = 0x7;
  static constexpr uint16_t leavesFunction = 1 << 8; ///< A return or a tail call.
  /// It has no register input and gives the same result anywhere. If it is in no block, its value is never
  /// kept in a register: it is made afresh wherever it is moved to.
  static constexpr uint16_t rematerializable = 1 << 9;
  /// It is rematerializable, and just loads all of its value from a constant that is aligned to its size.
  static constexpr uint16_t isPooled = 1 << 12;
  /// A call or a return with a value wider than Machine::cleanBytes in a register.
  static constexpr uint16_t passesWide = 1 << 14;
  static constexpr uint16_t mayLand = 1 << 15; ///< A call just before a Try.
  static constexpr uint16_t isZero = 1 << 11;  ///< It makes the constant whose bits are all zero.
  /// A copy, spill or reload that the allocator added. Its type has the size of what it moves.
  static constexpr uint16_t isTransfer = 1 << 10;
};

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

/// The convention whose unpreserved registers the instruction overwrites, or null.
inline const Convention *calledConvention(const Target &target, const Node &node) {
  if (isGeneric(node.op) || !target.form(node.op).is(Form::Calls))
    return nullptr;
  return &target.conventions[node.flags >> MachineFlags::conventionShift & MachineFlags::conventionMask];
}

inline bool isRematerializable(const Node &node) {
  return (node.flags & MachineFlags::rematerializable) != 0 &&
         (!isGeneric(node.op) || node.op == Op::MoveStackAddress);
}

inline bool hasExtraRegisters(const RegisterClass &registers, FeatureSet features) {
  return !registers.extraRegisters.empty() && (registers.extraFeatures & ~features) == 0;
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
  FrameAddress, ///< The canonical frame address is the register plus offset().
  FrameOffset,  ///< It is the same register as before plus offset().
  Saved,        ///< The caller's value of the register is at offset() from it.
  Restored,     ///< The register has the caller's value again.
};

} // namespace pleat

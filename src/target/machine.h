// How selected code uses a Node.
//
// An instruction's `op` is a form, and its operands are the form's slots. Before allocation an output slot
// names the value being defined: the node itself, or a Result. From allocation on, register slots hold
// registers.
//
// An address takes three slots: the base register, the index register, and an anchor, which is a Reference
// or (until the frame is laid out) a StackAddress. Any may be none. The node's offset() is the displacement,
// to which the anchor's own offset adds, and its index() is the logarithm of the scale.
//
// Calls, tail calls, returns and Entry have more operands after their slots: pairs of a register and the
// value that is in it, outputs first. Allocation drops them.
//
// Four generic operations remain. Entry defines the parameters. Move copies between a value and a reserved
// register, and MoveStackAddress computes its second operand; both have their output first. Jump and
// Unreachable stay as they are until layout, which also adds Unwind.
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
};

/// The `flags` of an Unwind node, which holds from the next instruction on. Its index() is a Register.
enum class UnwindKind : uint8_t {
  FrameAddress, ///< The canonical frame address is the register plus offset().
  FrameOffset,  ///< It is the same register as before plus offset().
  Saved,        ///< The caller's value of the register is at offset() from it.
  Restored,     ///< The register has the caller's value again.
};

} // namespace pleat

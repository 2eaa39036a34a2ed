// The two versions of a function that the checker compares, and the words in which it reports a difference.
#pragma once

#include "check/fused_parts.h"

#include <llvm/ADT/Twine.h>

namespace pleat::check {

class FormRoles;

/// An instruction, by its position in a block.
struct Place {
  BlockId block;
  uint32_t position = 0;
  Value part = {}; ///< If set, only this part of a fused instruction is meant.
};

struct Versions {
  const Target &target;
  const Machine &machine;
  const FormRoles &roles;
  const Function &selected, &laidOut;
  const FusedParts &fusedParts;

  Value finalAt(Place place) const {
    return place.part ? place.part : laidOut.code(place.block)[place.position];
  }
  bool isFormThat(const Node &node, unsigned properties) const {
    return !isGeneric(node.op) && target.form(node.op).is(properties);
  }
  /// Whether the selected instruction gives the same result anywhere. The final code may make such a value as
  /// often as it likes, so the instruction is never paired.
  bool isConstant(const Node &node) const {
    return isRematerializable(node) ||
           (isFormWith(node, MachineFlags::isZero) && target.form(node.op).outputCount == 1 &&
            !isFormThat(node, Form::Jumps | Form::Branches | Form::Calls));
  }
  const RegisterClass &classOf(Register reg) const {
    return target.registerClasses[target.info(reg).registerClass];
  }
  /// Of the stack, or of the bank.
  bool isStackPointer(Register reg) const {
    return reg == machine.stackPointer ||
           (machine.bank.addressSpace != 0 && reg == machine.bank.stackPointer);
  }
  /// How many bytes of the frame a call has filled when the function starts.
  int64_t entryBytes() const {
    return machine.linkRegister == Register::None && machine.windowBytes == 0 ? machine.pointer.bytes() : 0;
  }

  std::string nameOf(Op op) const;
  std::string nameOf(Register reg) const;
  /// For the final code: "b2, instruction 3 (ADD)", or just "b2" for a place beyond its last instruction.
  std::string nameOf(Place place) const;
  /// "ADD of selected b2".
  std::string nameOfSelected(Value instruction) const;
  /// Throws CompileError. The place is in the final code, or has no block if the fault is in the whole frame.
  [[noreturn]] void fail(Place place, const llvm::Twine &fault) const;
};

/// " + 8", " - 8" or nothing.
inline std::string describeOffset(int64_t offset) {
  return offset == 0 ? "" : (offset > 0 ? " + " : " - ") + std::to_string(std::abs(offset));
}

/// The StackAddress among the instruction's operands, or null.
const Node *stackAddressIn(const Function &function, const Node &node);

/// The operands of a selected instruction that follow its slots: each register, and then its value.
struct PassedRegisters {
  std::span<const Value> outputs, inputs;

  PassedRegisters(const Versions &versions, const Node &node);
};

} // namespace pleat::check

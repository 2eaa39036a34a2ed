// Makes single instructions on registers, for the passes that follow allocation. The nodes are in no block.
#pragma once

#include "target/machine.h"

namespace pleat {

/// An address as an instruction holds it.
struct MachineAddress {
  Value base = {}, index = {}, anchor = {};
  int32_t displacement = 0;
};

/// The form's register outputs get `output`, its operands of other kinds get `inputs` in order, and its
/// address, if it has one, is `address`.
Value createInstruction(const Target &target, Function &function, Op form, Register output,
                        std::initializer_list<Value> inputs, const MachineAddress &address = {});

/// The form must have an address operand.
const AddressMode &addressModeOf(const Target &target, const Form &form);
inline const AddressMode &addressModeOf(const Target &target, Op form) {
  return addressModeOf(target, target.form(form));
}
/// Whether the address mode of the form can hold the displacement.
bool holdsDisplacement(const Target &target, Op form, int64_t displacement);
/// Whether the second form is the first, or does the same with another address mode.
bool isSameButForMode(const Target &target, Op form, Op other);
/// The form that copies between two registers: the transfer's, unless that cannot name the stack pointer.
Op copyFormFor(const Target &target, const Transfer &transfer, Register to, Register from);
/// The type of an output of the instruction that gives the intrinsic's result as its output 0. Void if there
/// is no such output.
Type typeOfOutput(const Target &target, const TargetIntrinsic &intrinsic, uint64_t slot);
/// The rule's step, if that is its only one, is a form, and takes just the pattern's leaves. Those must be
/// the root's operands, of these kinds; with no kinds, the root must be an Immediate leaf itself.
const Step *soleStepOf(const Target &target, const Rule &rule,
                       std::initializer_list<PatternNode::Kind> leaves);

} // namespace pleat

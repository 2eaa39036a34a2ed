// Makes single instructions on registers, for the passes that follow allocation. The nodes are in no block.
#pragma once

#include "target/machine.h"

#include <llvm/ADT/STLFunctionalExtras.h>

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
/// The first form that does the same with another address mode, has the features, and `suits`. Else noForm.
Op findOtherMode(const Target &target, Op form, FeatureSet features, llvm::function_ref<bool(Op)> suits);
/// The condition that answers resultTests[test] after the instruction, for a result of so many bits, which is
/// its first output or the memory that it updates. noIndex if there is none.
uint8_t conditionOnResult(const Target &target, const Function &function, Value instruction, size_t test,
                          unsigned bits);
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

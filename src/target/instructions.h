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
const AddressMode &addressModeOf(const Target &target, Op form);
/// Whether the address mode of the form can hold the displacement.
bool holdsDisplacement(const Target &target, Op form, int64_t displacement);

} // namespace pleat

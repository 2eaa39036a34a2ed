#pragma once

#include "ir/verify.h"
#include "target/target.h"

namespace pleat {

/// Checks a function of any phase, and throws InvalidCode for the first fault. From selection on, that
/// includes each instruction's operands against its form.
void verify(const Function &function, const Module &module, const Target &target);

/// How many of the slots are outputs. Those come first.
size_t outputCountOf(std::span<const Slot> slots);
/// Whether the operation may stand in selected code.
bool isMachineOperation(Op op);

} // namespace pleat

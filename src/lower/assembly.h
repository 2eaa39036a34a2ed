// Inline assembly: gives each operand its slots, and the values in registers legal types.
//
// A statement has one exit. The labels of an asm goto lie in its epilogue, where each notes its number for
// the Switch that follows.
#pragma once

#include "lower/intrinsics.h"

namespace pleat {

/// Replaces the Call.
void lowerAssembly(Lowering &code, Value call);
/// Leaves the call's one argument in the reserved register of that name, as the input of an empty statement.
void putInRegister(Lowering &code, const IntrinsicCall &call, std::string_view name);
/// For an intrinsic that the description defines by a statement.
IntrinsicResults applyAssemblyIntrinsic(Lowering &code, const IntrinsicCall &call);

} // namespace pleat

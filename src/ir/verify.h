#pragma once

#include "ir/error.h"
#include "ir/function.h"

namespace pleat {

/// What a verifier throws for the first fault that it finds.
class InvalidCode : public CompileError {
public:
  InvalidCode(const std::string &message, BlockId itsBlock, Value itsNode)
      : CompileError(message), block(itsBlock), node(itsNode) {}

  BlockId block; ///< None if the fault is in the function as a whole.
  Value node;    ///< None if it is in no one instruction.
};

/// Checks imported or generic code, as far as that needs no target: the shape of blocks and edges, operand
/// counts and types, and that definitions dominate their uses. It changes nothing, not even the order.
void verifyGeneric(const Function &function, const Module &module);

} // namespace pleat

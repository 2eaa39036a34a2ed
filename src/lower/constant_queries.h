// IsConstant and ObjectSize get their final answers here. Code that an answer rules out must go even without
// optimization, since it may be such as cannot be compiled or linked:
//
//     branch (isconstant %n), fast, slow    =>    jump slow
#pragma once

#include "lower/lowering.h"

namespace pleat {

Value answerConstantQuery(Function &function, Value query);
/// Turns each branch that the answers decide into a jump. Returns whether there was any.
bool removeRuledOutEdges(Function &function);

} // namespace pleat

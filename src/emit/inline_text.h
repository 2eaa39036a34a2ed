// Makes the text of an inline assembly statement, by filling in its operands:
//
//   "addl $2, ${0:k}" with the operands rax and 5   ->   addl $5, %eax
#pragma once

#include "emit/function_code.h"
#include "target/pass.h"

namespace pleat {

/// Returns whole lines, or nothing if the statement has no text. If it is in the target's other dialect,
/// directives switch to that and back. Adds the undefined symbols that its operands name to `code`.
std::string inlineTextOf(const Target &target, const Module &module, const CodeOptions &options,
                         const Function &function, Value statement, FunctionCode &code);

} // namespace pleat

// The text of an inline assembly statement, with its operands filled in.
#pragma once

#include "emit/function_code.h"
#include "target/pass.h"

namespace pleat {

/// Whole lines in the target's own dialect, or with directives that switch to the other and back. Empty if
/// the statement has no text. Adds the undefined symbols that its operands name to `code`.
std::string inlineTextOf(const Target &target, const Module &module, const CodeOptions &options,
                         const Function &function, Value statement, FunctionCode &code);

} // namespace pleat

#pragma once

#include <llvm/ADT/Twine.h>

#include <stdexcept>

namespace pleat {

/// A fault in the user's input, or a construct that Pleat does not support. The message names the cause;
/// the pipeline adds the name of the function being compiled.
class CompileError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// For a construct that Pleat does not support.
[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(const llvm::Twine &construct) {
  throw CompileError(("unsupported: " + construct).str());
}

} // namespace pleat

// The text form of a function, in any phase. parse.h reads it back while the code is generic.
#pragma once

#include "ir/function.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {

/// What only a target can name. This base class gives numbers; target/names.h gives a target's names.
class TargetNames {
public:
  virtual ~TargetNames() = default;
  virtual std::string formName(Op form) const;
  virtual std::string registerName(Register reg) const;
};

void print(const Function &function, const Module &module, const TargetNames &names, llvm::raw_ostream &out);

} // namespace pleat

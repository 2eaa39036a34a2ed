// Finds what a target cannot do, by compiling a small function for each operation and legal type.
#pragma once

#include "target/target.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {

/// Prints a line for each thing that fails or that needs a library, with the default processor's features.
void listGaps(const Target &target, llvm::raw_ostream &out);

} // namespace pleat

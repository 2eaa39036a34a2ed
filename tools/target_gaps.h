// Finds what a target cannot do, by compiling a small function for each operation and legal type.
#pragma once

#include "target/target.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {

/// Prints what fails, grouped by cause, and what needs a library. Each probe has the default processor's
/// features and those that its types need. The report names any other feature that would close a gap.
void listGaps(const Target &target, llvm::raw_ostream &out);

} // namespace pleat

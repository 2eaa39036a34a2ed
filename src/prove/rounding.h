// Floating-point conversions, sums and products, computed on their bits. Decision diagrams can then follow
// the tricks by which a conversion is made of others.
#pragma once

#include "prove/term.h"

namespace pleat::prove {

/// The same terms, with integer terms in place of each Rounded and Raised that converts a number.
TermList withConversionsOnBits(llvm::ArrayRef<Term> roots);
/// The same for each that adds or multiplies.
TermList withArithmeticOnBits(llvm::ArrayRef<Term> roots);

} // namespace pleat::prove

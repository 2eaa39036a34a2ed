// Sums, differences and comparisons of integers of several words, for a target that has carry steps. Each
// word of a result names all the words that it depends on, and the selector makes one chain of them.
//
//   %s: i128 = add %a, %b      ->      %s.low: i64 = add %a.low, %b.low
//                                      %s.high: i64 = sumword %a.low, %b.low, %a.high, %b.high
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Whether the target has chains for this type, which is too wide for a register.
bool hasCarryChain(const Legalizer &core, Type type);
/// For an Add or a Sub.
Value sumByChain(Legalizer &core, Value node);
/// For a comparison of integers other than Eq and Ne.
Value compareByChain(Legalizer &core, Value node);

} // namespace pleat::legalize

// Builds vectors from scalars: by a rule, by inserting lanes, by joining runs of lanes with permutations, or
// through the stack.
//
//   %v: v2f64 = buildvector %a, %b    %x: v2f64 = tovector %a
//                                     %y: v2f64 = tovector %b
//                                     %v: v2f64 = permute %x, %y
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Puts a scalar into lane 0 of a vector of any type.
Value legalizeScalarToVector(Legalizer &core, Value node);
/// Puts a scalar into every lane of a vector of any type.
Value legalizeSplat(Legalizer &core, Value node);
/// A vector of any type from one element for each lane.
Value buildVector(Legalizer &core, Type type, llvm::ArrayRef<Value> elements);
/// The same for a legal type.
Value buildLegalVector(Legalizer &core, Type type, llvm::ArrayRef<Value> elements);

} // namespace pleat::legalize

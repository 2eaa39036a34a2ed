// The intrinsics whose code depends on the target, which imported code has as calls by name:
//
//     %y = call intrinsic llvm.sin.f32(%x)    =>    %y = call @sinf(%x)
#pragma once

#include "lower/lowering.h"

namespace pleat {

/// A call of one, taken apart.
struct IntrinsicCall {
  const SourceCall &source;
  Values arguments;
  llvm::SmallVector<Type, 2> resultTypes;
  Range passings; ///< Of the arguments, in Function::passings.

  [[noreturn]] void refuse() const { pleat::refuse("intrinsic " + llvm::Twine(source.intrinsic)); }
};
/// The values of an intrinsic's results, or nothing, and no code, from a function that does not know the
/// intrinsic.
using IntrinsicResults = std::optional<Values>;

/// An intrinsic that `lower` knows on every target. Any other is up to the description.
struct IntrinsicFamily {
  std::string_view name;
  uint8_t argumentCount, resultCount;
  IntrinsicResults (*lower)(Lowering &code, const IntrinsicCall &call);
};

/// Replaces the Call.
void lowerIntrinsic(Lowering &code, Value call);

} // namespace pleat

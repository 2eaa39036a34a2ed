// Arguments, parameters and results become lists of legal values, broken up and extended as the calling
// convention's PassingShapes says. Results that do not fit the convention's registers already go through
// memory, except those of the library's functions.
//
//   call @f(%w, %b signext)           %x: i32 = sext %b
//       ; i128 and i8                 call @f(%w.low parts 2, %w.high, %x signext)
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

struct CallState {
  Range resultPassings;                   ///< Those of the function's results, before legalization.
  std::vector<Value> callsInTailPosition; ///< The calls that callInTailPosition gave, sorted.
  Value tailCall;                         ///< Set between a tail call and its Return.

  void clear() {
    callsInTailPosition.clear();
    tailCall = {};
  }
};

/// Appends the list to Function::passings.
Range addPassings(Legalizer &core, llvm::ArrayRef<Passing> passings);
/// Notes what the other entry points need to know of the function as it was. It comes before any rewriting.
void beginCalls(Legalizer &core);
/// Replaces the function's parameters by legal ones, and rebuilds the originals in the open block.
void legalizeParameters(Legalizer &core);
/// Places the call with legal arguments and results, and replaces its old Result nodes.
void legalizeCall(Legalizer &core, Value node);
/// Places the Return with legal operands.
void legalizeReturn(Legalizer &core, Value node);

} // namespace pleat::legalize

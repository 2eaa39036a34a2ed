// Floating-point operations as IEEE 754 has them: in any rounding mode, and with the exceptions that they
// raise.
#pragma once

#include "ir/operation.h"

#include <llvm/ADT/APFloat.h>

namespace pleat {

/// C's four rounding modes, which LLVM numbers from 0.
inline constexpr unsigned roundingModeCount = 4;

struct FloatEnvironment {
  enum Flag : uint8_t {
    Invalid = llvm::APFloat::opInvalidOp,
    DivideByZero = llvm::APFloat::opDivByZero,
    Overflow = llvm::APFloat::opOverflow,
    Underflow = llvm::APFloat::opUnderflow,
    Inexact = llvm::APFloat::opInexact,
    Unordered = 1 << 5, ///< A comparison met a NaN, which is Invalid if the comparison signals.
    Unknown = 1 << 6,   ///< Anything may have been raised.
  };
  static constexpr unsigned exceptionCount = 5;

  llvm::RoundingMode rounding = llvm::RoundingMode::NearestTiesToEven;
  uint8_t raised = 0;
  bool isTinyBeforeRounding = false; ///< IEEE 754 lets underflow be detected before rounding, or after.

  /// The exceptions raised, given whether the comparisons were signalling or quiet ones.
  uint8_t raisedIf(bool signals) const {
    return (raised & ~Unordered) | (signals && (raised & Unordered) != 0 ? Invalid : 0);
  }
};

/// An operation from floats to a float of the format `to`. Operands that it does not have are ignored.
llvm::APFloat computeRounded(Op op, const llvm::fltSemantics &to, const llvm::APFloat &a,
                             const llvm::APFloat &b, const llvm::APFloat &c, FloatEnvironment &environment);
llvm::APFloat convertRounded(const llvm::APInt &integer, bool isSigned, const llvm::fltSemantics &to,
                             FloatEnvironment &environment);

} // namespace pleat

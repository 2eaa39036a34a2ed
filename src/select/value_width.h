// Says whether an integer is known to fit fewer bits than its type has. A question walks back through a
// bounded number of definitions. At a loop's parameter it assumes the answer, and checks that each argument
// keeps it.
#pragma once

#include "ir/control_flow.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

class ValueWidths {
public:
  ValueWidths(const Function &function, const ControlFlow &flow) : function_(function), flow_(flow) {}

  void start() { promises_.clear(); }
  /// The calling convention guarantees that this parameter or result fits.
  void promise(Value value, unsigned bits, bool isSigned);
  /// Whether the value is the zero extension, or else the sign extension, of its low `bits` bits.
  bool fits(Value value, unsigned bits, bool isSigned);

private:
  struct Width {
    Value value;
    unsigned bits = 0;
    bool isSigned = false;

    bool implies(unsigned wanted, bool wantsSigned) const {
      return isSigned == wantsSigned ? bits <= wanted : wantsSigned && bits < wanted;
    }
  };

  bool holds(Value value, int bits, bool isSigned);
  bool holdsForParameter(Value parameter, unsigned bits, bool isSigned);
  bool holdsForShift(Value shift, int bits, bool isSigned);
  bool holdsIfUnsigned(Value value, int bits);

  const Function &function_;
  const ControlFlow &flow_;
  IdVector<Value, Width> promises_;
  llvm::SmallVector<Width, 8> assumed_;
  unsigned budget_ = 0;
};

/// The position of a block's parameter, or nothing for one of the function's own.
std::optional<unsigned> positionOfParameter(const Function &function, Value parameter);

} // namespace pleat

// Takes fused instructions apart again, by the fusion table. One that a pass has added then counts as the
// simple additions that it stands for:
//
//   store r1, r2, [sp - 16]!     is     sp = add sp, -16;  store r1, [sp];  store r2, [sp + 8]
#pragma once

#include "target/machine.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat::check {

/// The simple parts of each fused instruction, in order, by the instruction's id.
using FusedParts = llvm::DenseMap<uint32_t, llvm::SmallVector<Value, 3>>;

class Unfuser {
public:
  explicit Unfuser(const Target &target);

  /// Adds the parts to the function as nodes in no block, and leaves its code as it is.
  FusedParts addParts(Function &laidOut) const;

private:
  void split(Function &function, Value instruction, llvm::SmallVectorImpl<Value> &parts) const;
  Value createPart(Function &function, Value fused, const Fusion::Part &part) const;

  const Target &target_;
  llvm::DenseMap<unsigned, const Fusion *> byForm_; ///< Any one entry says all that a fused form does.
};

} // namespace pleat::check

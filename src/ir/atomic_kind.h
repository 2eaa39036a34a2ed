#pragma once

#include <cstdint>

namespace pleat {

/// What an AtomicUpdate does: the operations of LLVM's atomicrmw.
enum class AtomicKind : uint8_t {
  Swap,
  Add,
  Sub,
  And,
  Nand,
  Or,
  Xor,
  SMax,
  SMin,
  UMax,
  UMin,
  FAdd,
  FSub,
  FMaxNum,
  FMinNum,
  FMaximum,
  FMinimum,
  IncrementWrapping,
  DecrementWrapping,
  SubIfPossible,
  SubSaturate,
  Store, ///< Not LLVM's: an atomic store that no Store can do. A swap will serve.
};

} // namespace pleat

// The dynamic models of thread-local storage, as a call of __tls_get_addr or through a TLS descriptor.
//
//   %p: i64 = threadlocal @v          %p: i64 = call __tls_get_addr(@v)    ; @v as a dynamic symbol
//
// The description's symbol accesses say how to compute the argument. If one ends with an instruction that
// calls, that instruction is the whole sequence, as linkers that relax it require.
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

struct ThreadLocalState {
  Value moduleStorage; ///< The latest address of the module's thread-local variables, in the local-dynamic
                       ///< model.

  void clear() { moduleStorage = {}; }
};

/// The address of the node's variable in the current thread.
Value legalizeThreadLocal(Legalizer &core, Value node);

} // namespace pleat::legalize

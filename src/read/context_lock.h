// LLVM's context is not thread-safe, yet several threads read functions of one module at once. They may all
// look at types, constants and attributes that exist, because those never change. They take this lock around
// anything that creates such an object or fills one of LLVM's caches: `get` of a constant, a type or an
// attribute list, Constant::getAggregateElement and getSplatValue, constant folding, a walk over a global's
// uses, Type::isSized, and any question to the DataLayout that may involve a structure.
#pragma once

#include "ir/threads.h"

namespace pleat {

/// There is one for each LLVMContext. A thread that holds it may take it again.
using ContextLock = BriefMutex<std::recursive_mutex>;

} // namespace pleat

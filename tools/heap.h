// A compilation lasts milliseconds, and the page faults for fresh memory would take a large part of them.
#pragma once

#include <cstddef>

namespace pleat {

/// Sets up the C library's heap for a process that is short-lived and allocates much. Call it first in
/// `main`.
void prepareHeap();
/// Call it once the input is open. A huge function needs more than `prepareHeap` provides for.
void prepareHeapFor(size_t inputBytes);

} // namespace pleat

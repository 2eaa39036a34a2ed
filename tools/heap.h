// A compilation lasts milliseconds, and the page faults for fresh memory would take a large part of them.
#pragma once

namespace pleat {

/// Sets up the C library's heap for a process that is short-lived and allocates much. Call it first in
/// `main`.
void prepareHeap();
/// Call it first in any other thread, since each has a heap of its own.
void prepareThreadHeap();

} // namespace pleat

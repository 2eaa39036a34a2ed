#pragma once

namespace pleat {

/// Sets up the C library's heap for a process that is short-lived and allocates much. Call it first in
/// `main`.
void prepareHeap();

} // namespace pleat

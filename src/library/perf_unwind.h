// Unwind tables in the form that `perf report` needs for a recording with `--call-graph dwarf`.
#pragma once

#include "library/profiled_function.h"

namespace pleat {

/// Of the .eh_frame_hdr with which each table ends.
constexpr size_t perfUnwindHeaderSize = 20;

/// Gives each function an .eh_frame and an .eh_frame_hdr of its own, and lengthens the blocks of code to make
/// room for them. Call this after JITLink has cut up the unwind table, and before it allocates memory.
void addPerfUnwindTables(llvm::jitlink::LinkGraph &graph, llvm::MutableArrayRef<ProfiledFunction> functions);

} // namespace pleat

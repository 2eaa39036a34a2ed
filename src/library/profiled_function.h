// The functions of an object, as a profiler needs them.
#pragma once

#include <llvm/ExecutionEngine/JITLink/JITLink.h>

namespace pleat {

struct ProfiledFunction {
  std::string name;
  llvm::jitlink::Block *block; ///< Valid until the object is linked.
  uint64_t offset;             ///< In the block.
  uint64_t size;
  uint64_t address = 0;         ///< Known once the object is linked.
  std::string unwindTable = {}; ///< See perf_unwind.h.
};

/// Those of one block are together, in the order of their offsets. A function with aliases appears once.
std::vector<ProfiledFunction> findFunctions(llvm::jitlink::LinkGraph &graph);

} // namespace pleat

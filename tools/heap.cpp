// A compilation lasts milliseconds, and the page faults for fresh memory would take a large part of them.
#include "heap.h"

#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace pleat {

void prepareHeap() {
  constexpr int stepBytes = 256 << 20;
  constexpr uintptr_t hugePageBytes = 2 << 20;
  // What one pass or function frees serves the next, and is never returned to the system.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, stepBytes);
  // Make the heap grow by one step now. That only reserves addresses, which huge pages then back as they are
  // touched.
  const auto start = reinterpret_cast<uintptr_t>(sbrk(0));
  void *volatile block = std::malloc(hugePageBytes);
  std::free(block);
  const uintptr_t first = (start + hugePageBytes - 1) & ~(hugePageBytes - 1),
                  end = reinterpret_cast<uintptr_t>(sbrk(0));
  if (first < end)
    madvise(reinterpret_cast<void *>(first), end - first, MADV_HUGEPAGE);
}

} // namespace pleat

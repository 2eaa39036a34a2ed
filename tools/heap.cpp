#include "heap.h"

#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>

namespace pleat {
namespace {

/// Has huge pages back the next bytes that this thread allocates. The memory is only reserved until it is
/// touched.
void useHugePages(size_t bytes) {
  constexpr size_t hugePageBytes = size_t{2} << 20;
  // A heap grows at its end. The block is freed at once, so that later allocations are cut from the same
  // addresses.
  void *block = std::malloc(bytes);
  if (!block)
    return;
  const size_t unaligned = -reinterpret_cast<uintptr_t>(block) % hugePageBytes;
  const bool isGranted =
      madvise(static_cast<char *>(block) + unaligned, bytes - hugePageBytes, MADV_HUGEPAGE) == 0;
  std::free(block);
  // The stretch before the first huge page would need small ones, so it is taken out of use.
  [[maybe_unused]] static thread_local void *volatile skipped = nullptr;
  if (isGranted)
    skipped = std::malloc(unaligned);
}

} // namespace

void prepareHeap() {
  constexpr int stepBytes = 4 << 20;
  // What one pass or function frees serves the next, and is never returned to the system.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, stepBytes);
  useHugePages(size_t{256} << 20);
}

/// A thread's heap comes in pieces of 64 MB.
void prepareThreadHeap() { useHugePages(size_t{56} << 20); }

} // namespace pleat

#include "heap.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>

namespace pleat {
namespace {

constexpr size_t usualBytes = size_t{256} << 20;

/// Has huge pages back the next bytes that this thread allocates. The memory is only reserved until it is
/// touched. Returns how many bytes come before the first huge page.
size_t reserveHugePages(size_t bytes) {
  constexpr size_t hugePageBytes = size_t{2} << 20;
  // A heap grows at its end. The block is freed at once, so that later allocations are cut from the same
  // addresses.
  void *block = std::malloc(bytes);
  if (!block)
    return 0;
  const size_t unaligned = -reinterpret_cast<uintptr_t>(block) % hugePageBytes;
  const bool isGranted =
      madvise(static_cast<char *>(block) + unaligned, bytes - hugePageBytes, MADV_HUGEPAGE) == 0;
  std::free(block);
  return isGranted ? unaligned : 0;
}

/// The stretch before the first huge page would need small ones, so it is taken out of use.
void useHugePages(size_t bytes) {
  [[maybe_unused]] static thread_local void *volatile skipped = nullptr;
  if (const size_t unaligned = reserveHugePages(bytes); unaligned != 0)
    skipped = std::malloc(unaligned);
}

} // namespace

void prepareHeap() {
  constexpr int stepBytes = 4 << 20;
  // What one pass or function frees serves the next, and is never returned to the system.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, stepBytes);
  useHugePages(usualBytes);
}

void prepareHeapFor(size_t inputBytes) {
  constexpr size_t bytesPerInputByte = 80, mostBytes = size_t{2} << 30;
  if (const size_t bytes = std::min(inputBytes * bytesPerInputByte, mostBytes); bytes > usualBytes)
    reserveHugePages(bytes);
}

/// A thread's heap comes in pieces of 64 MB.
void prepareThreadHeap() { useHugePages(size_t{56} << 20); }

} // namespace pleat

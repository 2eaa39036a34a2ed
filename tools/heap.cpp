#include "heap.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>

namespace pleat {
namespace {

constexpr size_t usualBytes = size_t{256} << 20;

/// Has huge pages back the next bytes that are allocated, but for the first, which most compilations stay
/// within. There they would save a twentieth of the time, and add a third in a virtual machine that must
/// fetch each from its host. The memory is only reserved until it is touched.
void reserveHugePages(size_t bytes) {
  constexpr size_t hugePageBytes = size_t{2} << 20, smallPagedBytes = size_t{64} << 20;
  // A heap grows at its end. The block is freed at once, so that later allocations are cut from the same
  // addresses.
  void *block = std::malloc(bytes);
  if (!block)
    return;
  const size_t start = smallPagedBytes - reinterpret_cast<uintptr_t>(block) % hugePageBytes;
  madvise(static_cast<char *>(block) + start, bytes - start, MADV_HUGEPAGE);
  std::free(block);
}

} // namespace

void prepareHeap() {
  constexpr int stepBytes = 4 << 20;
  // What one pass or function frees serves the next, and is never returned to the system.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, stepBytes);
  reserveHugePages(usualBytes);
}

void prepareHeapFor(size_t inputBytes) {
  constexpr size_t bytesPerInputByte = 80, mostBytes = size_t{2} << 30;
  if (const size_t bytes = std::min(inputBytes * bytesPerInputByte, mostBytes); bytes > usualBytes)
    reserveHugePages(bytes);
}

} // namespace pleat

// The command's operator new. LLVM's reader allocates every instruction on its own, and the importer frees a
// function's worth at once, which is more than malloc's per-thread cache holds. Here each thread has an
// unbounded free list for each small size. Small blocks never return to the system.
#include <cstdlib>
#include <malloc.h>
#include <new>

namespace {

constexpr size_t granule = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
constexpr size_t sizeClassCount = 32;
constexpr size_t chunkBytes = size_t{64} << 10;
/// The word before a block holds its size in granules, that word included; 0 if it is malloc's.
constexpr size_t headerBytes = sizeof(size_t);

struct FreeBlock {
  FreeBlock *next;
};

struct Heap {
  FreeBlock *freeLists[sizeClassCount];
  char *next;
  size_t bytesLeft;
};
[[gnu::tls_model("local-exec")]] constinit thread_local Heap heap{};

size_t &headerOf(void *block) { return static_cast<size_t *>(block)[-1]; }

/// What one pass or function frees serves the next, without a page fault.
[[gnu::constructor]] void keepFreedMemory() {
  constexpr int stepBytes = 4 << 20;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, stepBytes);
}

/// Leaves room for a header before the result.
char *fromSystem(size_t bytes) {
  for (;;) {
    if (void *memory = bytes + granule > bytes ? std::malloc(bytes + granule) : nullptr)
      return static_cast<char *>(memory) + granule;
    const std::new_handler handler = std::get_new_handler();
    if (!handler)
      throw std::bad_alloc();
    handler();
  }
}

} // namespace

void *operator new(size_t bytes) {
  if (bytes > (sizeClassCount - 1) * granule - headerBytes) {
    char *block = fromSystem(bytes);
    headerOf(block) = 0;
    return block;
  }
  const size_t sizeClass = (bytes + headerBytes + granule - 1) / granule;
  if (FreeBlock *block = heap.freeLists[sizeClass]) {
    heap.freeLists[sizeClass] = block->next;
    return block;
  }
  if (heap.bytesLeft < sizeClass * granule) {
    heap.next = fromSystem(chunkBytes);
    heap.bytesLeft = chunkBytes;
  }
  char *block = heap.next;
  heap.next += sizeClass * granule;
  heap.bytesLeft -= sizeClass * granule;
  headerOf(block) = sizeClass;
  return block;
}

void operator delete(void *block) noexcept {
  if (!block)
    return;
  if (const size_t sizeClass = headerOf(block))
    heap.freeLists[sizeClass] = new (block) FreeBlock{heap.freeLists[sizeClass]};
  else
    std::free(static_cast<char *>(block) - granule);
}

void operator delete(void *block, size_t) noexcept { operator delete(block); }

// A symbol plus an offset is right even where the sum is below 0 or beyond 32 bits.
// RUN: for way in -O0 -O2 "-O2 -fno-integrated-as"; do for linker in bfd lld; do \
// RUN:   pleat-cc $way -fuse-ld=$linker -fno-pic -no-pie %s -o %t && %t && \
// RUN:   pleat-cc $way -fuse-ld=$linker -fPIE -pie %s -o %t && %t || exit 1; \
// RUN: done; done

char bytes[8] = {0, 1, 2, 3, 4, 5, 6, 7};
static char *volatile base = bytes;
static volatile long stored;

// The address as a value, as what is stored, as one side of a comparison, and as the base of a load.
#define TRY(offset)                                                                                          \
  do {                                                                                                       \
    volatile long distance = (offset), index = 5 - (offset);                                                 \
    const long expected = (long)base + distance;                                                             \
    stored = (long)bytes + (offset);                                                                         \
    if (stored != expected || same((long)bytes + (offset)) != expected ||                                    \
        same(expected) != (long)bytes + (offset) || ((char *)((long)bytes + (offset)))[index] != 5)          \
      return __LINE__;                                                                                       \
  } while (0)

__attribute__((noinline)) static long same(long value) {
  __asm__("" : "+r"(value));
  return value;
}

int main(void) {
  TRY(-1L);
  TRY(-0x500000L);
  TRY(-0xffffffL);
  TRY(-0x1000001L);
  TRY(-0x7fffffffL);
  TRY(-0x80000001L);
  TRY(0xffffffL);
  TRY(0x7fffffffL);
  TRY(0xffffffffL);
}

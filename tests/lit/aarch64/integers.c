// Integer code takes the instructions that an expert would choose, and computes what clang's build does.
// RUN: rm -rf %t && mkdir %t && cd %t && clang --target=aarch64-linux-gnu -O2 -emit-llvm -c %s -o ours.bc
// RUN: pleat ours.bc -o - | grep -P '^(\t[a-z]|[a-z]\w+:)' | FileCheck %s
// RUN: for checks in '' --verify-each; do \
// RUN:   pleat $checks -filetype=obj ours.bc && \
// RUN:   clang --target=aarch64-linux-gnu -O1 -DREFERENCE -fuse-ld=lld -static %s ours.o -o program && \
// RUN:   qemu-aarch64 program || exit 1; \
// RUN: done
#include <stdint.h>
#include <stdio.h>

typedef uint64_t Function(uint64_t x, uint64_t y, uint64_t z);

#ifdef REFERENCE
static const uint64_t values[] = {0,     1,          4,          5,          31,
                                  0x80,  0xff,       4096,       -1UL,       -5UL,
                                  -31UL, -4096UL,    0x7fffffff, 0x80000000, 0xf0,
                                  0x100, 0xffffffff, 1UL << 63,  ~0UL >> 1,  0x9e3779b97f4a7c15};
static int failures;

static void compare(const char *name, Function *ours, Function *reference) {
  enum { count = sizeof values / sizeof *values };
  for (unsigned n = 0; n < count * count * count; ++n) {
    const uint64_t x = values[n % count], y = values[n / count % count], z = values[n / count / count];
    if (ours(x, y, z) != reference(x, y, z) && failures++ < 10)
      printf("%s(%#lx, %#lx, %#lx) is wrong\n", name, x, y, z);
  }
}
int main(void) { return failures != 0; }

#define CASE(name, result)                                                                                   \
  Function name;                                                                                             \
  static uint64_t name##Reference(uint64_t x, uint64_t y, uint64_t z) { return (result); }                   \
  __attribute__((constructor)) static void name##Test(void) { compare(#name, name, name##Reference); }
#else
#define CASE(name, result)                                                                                   \
  uint64_t name(uint64_t x, uint64_t y, uint64_t z) { return (result); }
#endif

// CHECK-LABEL: amidOnes:
// CHECK-NEXT: movn x0, #4660, lsl #32
// CHECK-NEXT: ret
CASE(amidOnes, ~(0x1234UL << 32))

// CHECK-LABEL: wordAmidOnes:
// CHECK-NEXT: movn w0, #4660
// CHECK-NEXT: ret
CASE(wordAmidOnes, ~0x1234U)

// CHECK-LABEL: almostMask:
// CHECK-NEXT: orr x0, xzr
// CHECK-NEXT: movk x0, #4660
// CHECK-NEXT: ret
CASE(almostMask, 0x00ffffffffff1234)

// CHECK-LABEL: fourParts:
// CHECK-NEXT: mov
// CHECK-COUNT-3: movk
// CHECK-NEXT: ret
CASE(fourParts, 0x9e3779b97f4a7c15)

// CHECK-LABEL: mask:
// CHECK-NEXT: eor x0, x0, #
// CHECK-NEXT: ret
CASE(mask, x ^ 0x0ff00ff00ff00ff0)

// CHECK-LABEL: twoHalves:
// CHECK-NEXT: sub [[HIGH:x[0-9]+]], x0, #291, lsl #12
// CHECK-NEXT: sub x0, [[HIGH]], #1110
// CHECK-NEXT: ret
CASE(twoHalves, x - 0x123456)

// CHECK-LABEL: extended:
// CHECK-NEXT: add x0, x0, w1, sxtw #2
// CHECK-NEXT: ret
CASE(extended, x + (int64_t)(int32_t)y * 4)

// CHECK-LABEL: rotated:
// CHECK-NEXT: eor x0, x0, x1, ror #51
// CHECK-NEXT: ret
CASE(rotated, x ^ (y << 13 | y >> 51))

// CHECK-LABEL: field:
// CHECK-NEXT: ubfm x0, x0, #7, #17
// CHECK-NEXT: ret
CASE(field, x >> 7 & 0x7ff)

// CHECK-LABEL: signedField:
// CHECK-NEXT: sbfm x0, x0, #7, #17
// CHECK-NEXT: ret
CASE(signedField, (int64_t)(x << 46) >> 53)

// CHECK-LABEL: inserted:
// CHECK-NEXT: bfm x0, x1, #56, #4
// CHECK-NEXT: ret
CASE(inserted, (x & ~0x1f00UL) | (y << 8 & 0x1f00))

// CHECK-LABEL: joined:
// CHECK-NEXT: extr x0, x0, x1, #52
// CHECK-NEXT: ret
CASE(joined, x << 12 | y >> 52)

// CHECK-LABEL: incremented:
// CHECK-NEXT: cmn x0, #5
// CHECK-NEXT: csinc x0,
// CHECK-NEXT: ret
CASE(incremented, x == -5UL ? y + 1 : z)

// CHECK-LABEL: both:
// CHECK-NEXT: cmp
// CHECK-NEXT: ccmp
// CHECK-NEXT: cset
// CHECK-NEXT: ret
CASE(both, (x < y) & ((int64_t)z > 4))

// CHECK-LABEL: mixedChain:
// CHECK-NEXT: cmn
// CHECK-NEXT: ccm
// CHECK-NEXT: ccm
// CHECK-NEXT: csel
// CHECK-NEXT: ret
CASE(mixedChain, ((x == -31UL) & (y != 4)) | ((int64_t)y <= (int64_t)z) ? x : z)

// CHECK-LABEL: narrowChain:
// CHECK: ccmp
CASE(narrowChain, ((uint8_t)x < (uint8_t)y) | ((int16_t)z > (int16_t)x))

// CHECK-LABEL: narrowMask:
// CHECK-NEXT: tst w0, #240
CASE(narrowMask, (uint8_t)x & 0xf0 ? y : z)

static volatile uint8_t byte;
static __attribute__((noinline)) uint64_t twice(uint64_t x) { return byte = 2 * x; }

// CHECK-LABEL: oneBit:
// CHECK: tb{{n?}}z {{[wx]}}0, #40
CASE(oneBit, x >> 40 & 1 ? twice(y) : z)

// A plain load must not become one that acquires.
// CHECK-LABEL: loadedByte:
// CHECK: ldrb
CASE(loadedByte, ((const uint8_t *)"some text")[x & 7])

// Integers stay in the SIMD registers between the instructions that need them there.
// RUN: clang-22 --target=aarch64-linux-gnu -O2 -fno-unroll-loops -c -emit-llvm %s -o %t.bc
// RUN: pleat --verify-each %t.bc -o - | FileCheck %s --implicit-check-not mov
#include <arm_neon.h>

// CHECK-LABEL: converted:
// CHECK: ldr s0, [x0, x1, lsl #2]
// CHECK-NEXT: scvtf s0, s0
float converted(int *p, long index) { return p[index]; }

// CHECK-LABEL: truncated:
// CHECK: fcvtzs d0, d0
// CHECK-NEXT: str d0, [x0
void truncated(double x, long *p) { *p = x; }

// CHECK-LABEL: summed:
// CHECK: addv s0, v0.4s
// CHECK-NEXT: str s0, [x0
void summed(int32x4_t v, int *p) { *p = vaddvq_s32(v); }

// CHECK-LABEL: single:
// CHECK: sub d0, d0, d1
int64x1_t single(int64x1_t a, int64x1_t b) { return vsub_s64(a, b); }

// The sum crosses over before and after the loop, and not in it.
// CHECK-LABEL: saturated:
// CHECK: fmov [[SUM:d[0-9]+]], x0
// CHECK: sqadd [[SUM]], [[SUM]], d
// CHECK: {{b\.|cbnz}}
// CHECK: fmov x0, [[SUM]]
long saturated(long sum, long *p, long *end) {
  do
    sum = vqaddd_s64(sum, *p);
  while (++p != end);
  return sum;
}

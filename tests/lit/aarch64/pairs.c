// Paired and write-back accesses give what clang's code does, also where the pointers overlap.
// DEFINE: %{clang} = clang --target=aarch64-linux-gnu -O2 -fno-slp-vectorize -fno-strict-aliasing
// DEFINE: %{run} = %{clang} -static -fuse-ld=lld %t.o -o %t && qemu-aarch64 %t
// RUN: %{clang} -c %s -o %t.o && %{run} > %t.expected
// RUN: %{clang} -c -emit-llvm %s -o %t.bc
// RUN: pleat -filetype=obj %t.bc -o %t.o && %{run} | diff - %t.expected
// RUN: pleat -filetype=obj --verify-each --stress-allocator %t.bc -o %t.o && %{run} | diff - %t.expected
// RUN: pleat --verify-each %t.bc -o - | FileCheck %s
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
#define SCALAR _Pragma("clang loop vectorize(disable) unroll(disable)")

static _Alignas(16) unsigned char memory[512];
static volatile long sink;

#define KINDS(KIND) KIND(int, w) KIND(long, x) KIND(float, s) KIND(double, d) KIND(Quad, q)
typedef long Quad __attribute__((vector_size(16), aligned(4)));

#define DEFINE(Type, letter)                                                                                 \
  APART void exchange_##letter(Type *to, Type *from) {                                                       \
    Type first = from[1], second = from[2];                                                                  \
    to[0] = second, to[1] = first;                                                                           \
  }                                                                                                          \
  APART void in_turn_##letter(Type *to, Type *from) { to[0] = from[0], to[1] = from[1]; }                    \
  APART Type *walk_##letter(Type *to, Type *from, long count) {                                              \
    SCALAR do {                                                                                              \
      Type first = from[0], second = from[1];                                                                \
      from += 2, *--to = first, *--to = second;                                                              \
    }                                                                                                        \
    while (--count)                                                                                          \
      ;                                                                                                      \
    return to;                                                                                               \
  }
KINDS(DEFINE)
// CHECK-LABEL: exchange_w:
// CHECK:       ldp [[A:w[0-9]+]], [[B:w[0-9]+]], [x1, #4]
// CHECK-NEXT:  stp [[B]], [[A]], [x0
// CHECK-LABEL: in_turn_w:
// CHECK-NOT:   {{ldp|stp}}
// CHECK-LABEL: walk_w:
// CHECK:       ldp {{w.*}}, [x1], #8
// CHECK-NEXT:  stp {{w.*}}, [x0, #-8]!
// CHECK-LABEL: walk_x:
// CHECK:       ldp {{x.*}}, [x1], #16
// CHECK-LABEL: walk_q:
// CHECK:       stp {{q.*}}, [x0, #-32]!

// CHECK-LABEL: widened:
// CHECK:       ldpsw
APART long widened(int *p) { return (long)p[0] * 0x100000001 ^ p[1]; }

// CHECK-LABEL: devices:
// CHECK-NOT:   {{ldp|], #}}
// CHECK:       ret
APART long *devices(long *p) {
  sink = ((volatile long *)p)[0] + ((volatile long *)p)[1];
  sink = __atomic_load_n(p, __ATOMIC_RELAXED) + __atomic_load_n(p + 1, __ATOMIC_RELAXED);
  return p + 2;
}

// CHECK-LABEL: fenced:
// CHECK-NOT:   stp
// CHECK:       ret
APART void fenced(long *p, long x) {
  p[0] = x;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  p[1] = x + 1;
}

// CHECK-LABEL: copy:
// CHECK:       ldp q
// CHECK-NEXT:  stp q
APART void copy(void *to, void *from) { memmove(to, from, 32); }

// CHECK-LABEL: clear:
// CHECK:       stp xzr, xzr, [x0, #8]
APART void clear(long *p) { p[1] = p[2] = 0; }

// The counter goes, since each access steps a pointer of its own.
// CHECK-LABEL: scale:
// CHECK:       ldr {{w[0-9]+}}, [{{x[0-9]+}}], #4
// CHECK:       strh {{w[0-9]+}}, [{{x[0-9]+}}], #2
APART void scale(short *to, int *from, long count) {
  SCALAR for (long i = 0; i < count; ++i) to[i] = from[i] >> 3;
}

// CHECK-LABEL: total:
// CHECK-DAG:   stp x{{[1-7]}}, x{{[1-7]}}
// CHECK-DAG:   stp q{{[0-7]}}, q{{[0-7]}}
APART long total(int count, ...) {
  va_list list;
  va_start(list, count);
  long sum = 0;
  while (count--)
    sum = 3 * sum + va_arg(list, long) + (long)va_arg(list, double);
  va_end(list);
  return sum;
}

static void show(long result) {
  unsigned long hash = result;
  for (unsigned index = 0; index < sizeof memory; ++index)
    hash = hash * 31 + memory[index], memory[index] = index * 7 + hash % 61;
  printf("%lx\n", hash);
}

int main(void) {
  for (int distance = -40; distance <= 40; distance += 8) {
    void *const from = memory + 240, *const to = memory + 240 + distance;
#define RUN(Type, letter)                                                                                    \
  exchange_##letter(to, from), show(0), in_turn_##letter(to, from), show(0);                                 \
  show((char *)walk_##letter(to, from, 4 + sink * 0) - (char *)from);
    KINDS(RUN)
    show(widened(to));
    show(devices(to) - (long *)from);
    fenced(to, distance), copy(to, from), show(0);
    clear(to), scale(to, from, 9), show(0);
    show(total(9, 1L, 2., 3L, 4., 5L, 6., 7L, 8., 9L, 1., 2L, 3., 4L, 5., 6L, 7., (long)distance, 9.));
  }
}

// The rarer conventions and guaranteed tail calls agree with clang's, whichever side of the call is Pleat's.
// RUN: clang -O2 -DCALLEES -c -emit-llvm %s -o %t.callees.bc && clang -O2 -c -emit-llvm %s -o %t.callers.bc
// RUN: for part in callees callers; do \
// RUN:   llc -relocation-model=pic -filetype=obj %t.$part.bc -o %t.$part.llc.o && \
// RUN:   pleat -relocation-model=pic -filetype=obj --verify-each %t.$part.bc -o %t.$part.2.o && \
// RUN:   pleat -relocation-model=pic -filetype=obj --verify-each -O0 %t.$part.bc -o %t.$part.0.o || exit 1; done
// RUN: for callee in llc 2 0; do for caller in llc 2 0; do \
// RUN:   clang %t.callees.$callee.o %t.callers.$caller.o -o %t && %t | FileCheck %s || exit 1; done; done
// CHECK: most 129, all 141.0, none 330
// CHECK: stack 29, structure 10000000 2 3
#include <stdio.h>

typedef struct {
  long count, first, second;
} Triple;

__attribute__((preserve_most)) long most(long x);
__attribute__((preserve_all)) double all(double x);
__attribute__((preserve_none)) long none(long a, long b, long c, long d, long e, long f, long g, long h,
                                         long i, long j, long k, long l, long m, long rounds);
long onStack(long rounds, long a, long b, long c, long d, long e, long f, long g);
Triple countUp(long rounds, long count, long first, long second);

#ifdef CALLEES
static long overwriteRegisters(long x) {
  char text[64];
  return snprintf(text, sizeof text, "%ld %.1f", x, (double)x);
}

long most(long x) { return overwriteRegisters(x) + x; }
double all(double x) { return (double)overwriteRegisters((long)x) + x; }

__attribute__((preserve_none, noinline)) long rotate(long a, long b, long c, long d, long e, long f, long g,
                                                     long h, long i, long j, long k, long l, long m,
                                                     long rounds) {
  __attribute__((musttail)) return none(a, b, c, d, e, f, g, h, i, j, k, l, m, rounds);
}

__attribute__((noinline)) long none(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                                    long j, long k, long l, long m, long rounds) {
  if (rounds == 0)
    return a + b + c + d + e + f + g + h + i + j + k + l + m * 12;
  __attribute__((musttail)) return rotate(m, a, b, c, d, e, f, g, h, i, j, k, l, rounds - 1);
}

long onStack(long rounds, long a, long b, long c, long d, long e, long f, long g) {
  if (rounds == 0)
    return a + b + c + d + e + f + g + (f == 7);
  __typeof__(onStack) *volatile self = onStack;
  __attribute__((musttail)) return self(rounds - 1, a, b, c, d, e, g, f);
}

Triple countUp(long rounds, long count, long first, long second) {
  if (rounds == 0)
    return (Triple){count, first, second};
  __typeof__(countUp) *volatile self = countUp;
  __attribute__((musttail)) return self(rounds - 1, count + 1, second, first);
}
#else
static volatile long one = 1;

int main(void) {
  const long a = one, b = one * 2, c = one * 3, d = one * 4, e = one * 5, f = one * 6, g = one * 7;
  const double x = (double)one * 10, y = (double)one * 20;
  const long kept = most(a * 92) + a + b + c + d + e + f + g + 2;
  const double keptFloats = all(x * 10 + 2) + x + y;
  const long rotated = none(a, b, c, d, e, f, g, 8, 9, 10, 11, 12, 13, 13000000) + 96;
  printf("most %ld, all %.1f, none %ld\n", kept, keptFloats, rotated);
  const Triple triple = countUp(10000000, 0, b, c);
  printf("stack %ld, structure %ld %ld %ld\n", onStack(10000001, a, b, c, d, e, f, g), triple.count,
         triple.first, triple.second);
}
#endif

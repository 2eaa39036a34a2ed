// The unwinder restores only what the default convention preserves, whatever the callee promises.
// RUN: clang++ -O2 -c -emit-llvm %s -o %t.bc
// RUN: pleat -relocation-model=pic -filetype=obj --verify-each %t.bc -o %t.o && clang++ %t.o -o %t
// RUN: %t | FileCheck %s
// CHECK: caught with 1 2 3 4 5
#include <stdio.h>

__attribute__((noinline, preserve_most)) void fail() { throw 0; }

static volatile long seen[5];

struct Recorder {
  long a, b, c, d, e;
  ~Recorder() {
    seen[0] = a;
    seen[1] = b;
    seen[2] = c;
    seen[3] = d;
    seen[4] = e;
  }
};

__attribute__((noinline)) void record(long a, long b, long c, long d, long e) {
  const Recorder recorder{a, b, c, d, e};
  fail();
}

int main() {
  try {
    record(1, 2, 3, 4, 5);
  } catch (int) {
    printf("caught with %ld %ld %ld %ld %ld\n", seen[0], seen[1], seen[2], seen[3], seen[4]);
  }
}

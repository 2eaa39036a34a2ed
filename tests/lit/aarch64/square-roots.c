// A square root is an instruction, but still sets errno.
// RUN: clang --target=aarch64-linux-gnu -O2 -emit-llvm -c %s -o %t.bc
// RUN: pleat --verify-each %t.bc -o - | FileCheck %s
// RUN: pleat -filetype=obj %t.bc -o %t.o && clang --target=aarch64-linux-gnu -static -fuse-ld=lld %t.o -lm -o %t
// RUN: qemu-aarch64 %t | FileCheck %s --check-prefix RESULT
// RUN: clang -O2 -fPIC -emit-llvm -c %s -o - | pleat --verify-each -relocation-model=pic -filetype=obj -o %t.o
// RUN: clang %t.o -lm -o %t && %t | FileCheck %s --check-prefix RESULT
// RUN: clang --target=aarch64-linux-gnu -O2 -fno-builtin -emit-llvm -c %s -o - | pleat -o - | not grep fsqrt

#include <errno.h>
#include <math.h>
#include <stdio.h>

// CHECK-LABEL: root:
// CHECK: fsqrt d
// CHECK: fcmp
// CHECK: bl sqrt
__attribute__((noinline)) double root(double x) { return sqrt(x); }
__attribute__((noinline)) float narrowRoot(float x) { return sqrtf(x) + x; }

// RESULT: 1.5 6 0
// RESULT-NEXT: 1 1
// RESULT-NEXT: 1 1
int main(void) {
  errno = 0;
  const double wide = root(2.25), narrow = narrowRoot(4);
  printf("%g %g %d\n", wide, narrow, errno);
  for (int turn = 0; turn < 2; ++turn) {
    errno = 0;
    const double wrong = turn == 0 ? root(-1) : narrowRoot(-1);
    printf("%d %d\n", wrong != wrong, errno == EDOM);
  }
}

// A variable that does not change after setjmp has its value at the second return. On the first path each one dies in
// a subtraction, whose result must not take over its spill slot.
// RUN: clang -O2 -fno-slp-vectorize -c -emit-llvm %s -o %t.bc
// RUN: for options in -O0 -O2 --stress-allocator; do \
// RUN:   pleat $options --verify-each -relocation-model=pic -filetype=obj %t.bc -o %t.o && \
// RUN:   clang %t.o -o %t && %t | FileCheck %s || exit 1; done
// CHECK: sum 45
#include <setjmp.h>
#include <stdio.h>

static jmp_buf place;

__attribute__((noinline)) static long hide(long number) {
  __asm__ volatile("" : "+r"(number));
  return number;
}

#define EACH(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9)
#define GET(n) const long kept##n = hide(n);
#define ADD(n) +kept##n
#define SUBTRACT(n) const long less##n = kept##n - step;
#define USE(n) hide(less##n);

int main(void) {
  EACH(GET)
  if (setjmp(place)) {
    printf("sum %ld\n", 0 EACH(ADD));
    return 0;
  }
  const long step = hide(64);
  EACH(SUBTRACT)
  EACH(USE)
  EACH(USE)
  longjmp(place, 1);
}

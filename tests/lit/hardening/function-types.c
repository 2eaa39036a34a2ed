// UBSan's check of calls through pointers finds the callee's type in the words before its first instruction.
// RUN: for way in -O0 -O2 "-O2 -ffunction-sections -fcf-protection" "-O2 -fno-integrated-as"; do \
// RUN:   pleat-cc $way -fsanitize=function %s -o %t && env UBSAN_OPTIONS=symbolize=0 %t 2>&1 | FileCheck %s || exit 1; \
// RUN: done
// RUN: clang -O2 -fsanitize=function -emit-llvm -c %s -o %t.bc && pleat -relocation-model=pic -filetype=obj %t.bc -o %t.o
// RUN: clang -fsanitize=function %t.o -o %t && env UBSAN_OPTIONS=symbolize=0 %t 2>&1 | FileCheck %s

#include <stdio.h>

static long negate(long number) { return -number; }
__attribute__((aligned(64))) long halve(long number) { return number / 2; }

static void *volatile functions[] = {negate, halve};

int main(void) {
  // CHECK-NOT: runtime error
  // CHECK: right: -8 4
  fprintf(stderr, "right: %ld %ld\n", ((long (*)(long))functions[0])(8), ((long (*)(long))functions[1])(8));
  // CHECK: function-types.c:[[@LINE+1]]:{{.*}} incorrect function type 'long (*)(char *)'
  ((long (*)(char *))functions[0])(NULL);
  // CHECK: function-types.c:[[@LINE+1]]:{{.*}} incorrect function type 'int (*)(long)'
  ((int (*)(long))functions[1])(1);
}

// Non-temporal loads and stores use the instructions that pass the cache by, and move the right bytes.
// RUN: for way in -O0 -O2 "-O2 -fno-integrated-as"; do \
// RUN:   pleat-cc $way -msse4.1 %s -o %t && %t && llvm-objdump -d %t | FileCheck %s || exit 1; \
// RUN: done
// RUN: clang -O2 -msse4.1 -emit-llvm -c %s -o %t.bc && pleat %t.bc -filetype=obj -o - | llvm-objdump -d - | FileCheck %s
// RUN: pleat-cc -O2 -mavx2 -S %s -o - | FileCheck %s --check-prefix=AVX
// RUN: pleat-cc -O2 %s -o %t && %t

#include <string.h>

typedef long Pair __attribute__((vector_size(16)));
typedef float Eight __attribute__((vector_size(32)));
typedef Pair UnalignedPair __attribute__((aligned(1)));

#define APART __attribute__((noinline))

// CHECK-LABEL: <storeInt>:
// CHECK: movntil
APART void storeInt(int *to, int value) { __builtin_nontemporal_store(value, to); }

// CHECK-LABEL: <storeConstant>:
// CHECK: movntiq
APART void storeConstant(long *to) { __builtin_nontemporal_store(-2L, to); }

// CHECK-LABEL: <addToPair>:
// CHECK: movntdqa
// CHECK: movnt{{ps|dq}}
APART void addToPair(Pair *to, const Pair *from) {
  __builtin_nontemporal_store(__builtin_nontemporal_load(from) + 1, to);
}

// CHECK-LABEL: <copyEight>:
// CHECK-COUNT-2: movntdqa
// CHECK-COUNT-2: movnt{{ps|dq}}
// AVX-LABEL: copyEight:
// AVX: vmovntdqa {{.*}}%ymm
// AVX: vmovnt{{ps|dq}} %ymm
APART void copyEight(Eight *to, const Eight *from) {
  __builtin_nontemporal_store(__builtin_nontemporal_load(from), to);
}

// The vector instructions would fault here.
// CHECK-LABEL: <storeUnaligned>:
// CHECK-COUNT-2: movntiq
APART void storeUnaligned(UnalignedPair *to, Pair value) { __builtin_nontemporal_store(value, to); }

int main(void) {
  int word = 0;
  long wide = 0;
  Pair pair = {10, 20}, sum;
  Eight eight = {1, 2, 3, 4, 5, 6, 7, 8}, copy;
  _Alignas(16) char bytes[17];
  storeInt(&word, 9);
  storeConstant(&wide);
  addToPair(&sum, &pair);
  copyEight(&copy, &eight);
  storeUnaligned((UnalignedPair *)(bytes + 1), pair);
  return word != 9 || wide != -2 || sum[0] != 11 || sum[1] != 21 || copy[0] != 1 || copy[3] != 4 ||
         copy[4] != 5 || copy[7] != 8 || memcmp(bytes + 1, &pair, sizeof pair) != 0;
}

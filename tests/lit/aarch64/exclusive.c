// The exclusive accesses of arm_acle.h, at each width, with pleat-cc and clang's defaults.
// RUN: pleat-cc --target=aarch64-linux-gnu -O2 -fuse-ld=lld %s -o %t
// RUN: qemu-aarch64 -L /usr/aarch64-linux-gnu %t
// RUN: pleat-cc --target=aarch64-linux-gnu -mcpu=neoverse-n1 -O2 -static -fuse-ld=bfd %s -o %t
// RUN: qemu-aarch64 %t
// RUN: pleat-cc --target=aarch64-linux-gnu -O2 -S %s -o - | FileCheck %s

// The increment carries out of the low half, and must leave the neighbour alone.
#define CHECKED(type, load, store)                                                                           \
  ({                                                                                                         \
    static type pair[2];                                                                                     \
    const type before = (type) - 1 >> 4 * sizeof(type);                                                      \
    *(volatile type *)&pair[0] = before, *(volatile type *)&pair[1] = 5;                                     \
    while (store(load(pair) + 1, pair)) {                                                                    \
    }                                                                                                        \
    pair[0] == before + 1 && pair[1] == 5;                                                                   \
  })
#define BOTH(type)                                                                                           \
  (CHECKED(type, __builtin_arm_ldrex, __builtin_arm_strex) &&                                                \
   CHECKED(type, __builtin_arm_ldaex, __builtin_arm_stlex))

// CHECK-DAG: ldxrb w
// CHECK-DAG: stlxrb w{{[0-9]+}}, w
// CHECK-DAG: ldaxrh w
// CHECK-DAG: stxrh w
// CHECK-DAG: ldxr w
// CHECK-DAG: ldaxr x
// CHECK-DAG: stlxr w{{[0-9]+}}, x
// CHECK-DAG: ldaxp x
// CHECK-DAG: stxp w
int main(void) {
  return !(BOTH(unsigned char) && BOTH(unsigned short) && BOTH(unsigned) && BOTH(unsigned long) &&
           BOTH(unsigned __int128));
}

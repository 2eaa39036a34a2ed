// A branch that cannot reach becomes the opposite branch around a jump, whatever fills the distance.
// RUN: rm -rf %t && mkdir %t && cd %t && clang --target=aarch64-linux-gnu -O2 -emit-llvm -c %s -o far.bc
// RUN: pleat --verify-each -filetype=obj far.bc && pleat far.bc && FileCheck %s < far.s
// RUN: llvm-mc -triple=aarch64 -filetype=obj far.s -o mc.o && aarch64-linux-gnu-as far.s -o as.o
// RUN: for object in far.o mc.o as.o; do \
// RUN:   clang --target=aarch64-linux-gnu -fuse-ld=lld -static $object -o program && qemu-aarch64 program || exit 1; \
// RUN: done

asm(".macro gap bytes\n b 9f\n .space \\bytes\n 9:\n .endm");
#define FUNCTION(name, test, filler)                                                                         \
  __attribute__((noinline)) int name(long x, long y) {                                                       \
    int count = 0;                                                                                           \
    do                                                                                                       \
      asm volatile(filler "\n add %w0, %w0, 1\n lsr %1, %1, 1" : "+r"(count), "+r"(x));                      \
    while (test);                                                                                            \
    return count;                                                                                            \
  }

// CHECK-LABEL: near:
// CHECK:       tbnz
// CHECK-NOT:   {{^.b }}
// CHECK-LABEL: bit:
// CHECK:       tbz {{.*}}, [[SKIP:.*]]
// CHECK-NEXT:  {{^.b }}
// CHECK-NEXT:  [[SKIP]]:
// CHECK-LABEL: zero:
// CHECK:       cbz {{.*}}, [[SKIP:.*]]
// CHECK-NEXT:  {{^.b }}
// CHECK-NEXT:  [[SKIP]]:
FUNCTION(near, x & 1L << 40, "gap 32000")
FUNCTION(bit, x & 1L << 40, ".rept 8200\n nop\n .endr")
FUNCTION(zero, x != 0, "gap 1048576")
FUNCTION(flags, x > y, "b 1f\n .fill 262144, 4, 0\n 1:")

int main(void) {
  return !(near(0xfL << 41, 0) == 5 && bit(3L << 41, 0) == 3 && zero(0x55, 0) == 7 && flags(64, 5) == 4);
}

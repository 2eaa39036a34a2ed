// Each access takes the address mode that suits it, and each operand a register of its set.
// DEFINE: %{modes} = --target-file %root/tests/targets/modes/modes.td -mtriple=modes --verify-each %t.bc
// RUN: clang -O2 --target=riscv64 -march=rv64im -mabi=lp64 -ffreestanding -emit-llvm -c %s -o %t.bc
// RUN: pleat %{modes} -o %t.s && FileCheck %s < %t.s
// RUN: llvm-mc -triple=aarch64 -filetype=obj %t.s -o /dev/null
// RUN: pleat-sim %{modes} && pleat-sim -O0 %{modes} && pleat-sim --stress-allocator %{modes}

#define OPAQUE __attribute__((noinline))

// CHECK-LABEL: scaled:
// CHECK: ldr w0, [x0, #4000]
OPAQUE int scaled(int *p) { return p[1000]; }

// CHECK-LABEL: behind:
// CHECK: ldur x0, [x0, #-16]
OPAQUE long behind(long *p) { return p[-2]; }

// CHECK-LABEL: indexed:
// CHECK: ldr x0, [x0, x1, lsl #3]
OPAQUE long indexed(long *p, long i) { return p[i]; }

// CHECK-LABEL: signedIndex:
// CHECK-NOT: sxtw x
// CHECK: ldr w0, [x0, w1, sxtw #2]
OPAQUE int signedIndex(int *p, int i) { return p[i]; }

// CHECK-LABEL: unsignedIndex:
// CHECK: strh wzr, [x0, w1, uxtw #1]
OPAQUE void unsignedIndex(short *p, unsigned i) { p[i] = 0; }

// CHECK-LABEL: maskedIndex:
// CHECK: ldrb w0, [x0, w1, uxtw #0]
OPAQUE long maskedIndex(unsigned char *p, long i) { return p[i & 0xffffffff]; }

// A scale that the access lacks stays a shift.
// CHECK-LABEL: strided:
// CHECK: lsl [[OFFSET:x[0-9]+]], x1, 4
// CHECK-NEXT: ldr x0, [x0, [[OFFSET]], lsl #0]
OPAQUE long strided(long *p, long i) { return p[2 * i]; }

// CHECK-LABEL: inBothSets:
// CHECK-DAG: mul {{.*}}, {{x(9|10|11|12)$}}
// CHECK-DAG: sdiv {{.*}}, {{x(13|14|27|28)$}}
OPAQUE long inBothSets(long a, long b, long c) { return a * b / b / c * c + a / (b * c); }

int ints[1001] = {[1000] = 7, [2] = 8};
long longs[8] = {10, 11, 12, 13, 14, 15, 16, 17};
unsigned char bytes[4] = {1, 2, 3, 4};
volatile long one = 1;

int main(void) {
  short shorts[4] = {1, 2, 3, 4};
  unsignedIndex(shorts, one + 1);
  volatile int local[4] = {5, 6, 7, 8};
  return scaled(ints) != 7 || behind(longs + 3) != 11 || indexed(longs + 4, -one) != 13 ||
         signedIndex(ints + 5, -3 * one) != 8 || shorts[2] != 0 || shorts[3] != 4 ||
         maskedIndex(bytes, one << 32 | 2) != 3 || strided(longs, one) != 12 || local[(int)one] != 6 ||
         inBothSets(100 * one, 3 * one, 7 * one) != 102;
}

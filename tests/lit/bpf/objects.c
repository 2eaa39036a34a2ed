// The object has the code, data and relocations that llvm-mc makes of the assembly.
// RUN: clang -O2 --target=bpfel -mcpu=v3 -emit-llvm -c %s -o %t.bc
// RUN: pleat --verify-each -filetype=obj %t.bc -o %t.o
// RUN: pleat %t.bc -o - | llvm-mc -triple=bpfel -mcpu=v3 -filetype=obj -o %t.mc.o
// RUN: for section in .text xdp .data; do \
// RUN:   llvm-objdump -dr -s -j $section - < %t.mc.o > %t.expected && \
// RUN:   llvm-objdump -dr -s -j $section - < %t.o | diff %t.expected - || exit 1; done
// RUN: llvm-objdump -dr %t.o | FileCheck %s
// RUN: llvm-readelf -hS %t.o | FileCheck %s --check-prefix=HEADER

// HEADER: Machine: EM_BPF
// HEADER: .relxdp REL
// CHECK-LABEL: <entry>:
// CHECK-DAG: call 0x5
// CHECK-DAG: R_BPF_64_64 counter
// CHECK-DAG: R_BPF_64_32 external
// CHECK-DAG: cmpxchg_64

long counter;
int table[10] = {1, 2};
int *third = &table[3];
int external(int);
static long (*const helper)(void *, long) = (void *)5;

static __attribute__((noinline)) int local(int x) { return x * 3 + table[x]; }

__attribute__((section("xdp"))) int entry(long *packet, int x, unsigned char c) {
  long copy[2] = {packet[0], packet[1]};
  if (c > 10)
    counter = helper(copy, x);
  __sync_val_compare_and_swap(&counter, packet[2], 2);
  return local(x) + external(__sync_fetch_and_or(&table[1], x));
}

// The unwinder finds its way through MIPS frames, and runs their cleanups with the registers that they had.
// DEFINE: %{clang} = clang --target=mipsisa64r6el-linux-gnuabi64 -march=mips64r6
// DEFINE: %{run} = %{clang} --ld-path=/usr/bin/mipsisa64r6el-linux-gnuabi64-ld %t.o -lgcc_s -o %t && \
// DEFINE:   qemu-mips64el -cpu I6400 -L /usr/mipsisa64r6el-linux-gnuabi64 %t | FileCheck %s
// RUN: %{clang} -O2 -fexceptions -emit-llvm -c %s -o %t.bc
// RUN: pleat -relocation-model=pic -filetype=obj %t.bc -o %t.o && %{run}
// RUN: pleat -relocation-model=pic %t.bc -o %t.s && mipsisa64r6el-linux-gnuabi64-as %t.s -o %t.o && %{run}

// CHECK:      0.5
// CHECK-NEXT: 1.5
// CHECK-NEXT: 2.5

#include <pthread.h>
#include <stdio.h>

static void show(const double *value) { printf("%g\n", *value); }

__attribute__((noinline)) void descend(int depth) {
  __attribute__((cleanup(show))) const double mark = depth + 0.5;
  volatile char room[depth + 1];
  room[0] = 0;
  if (depth == 0)
    pthread_exit(NULL);
  descend(depth - 1);
}

int main(int count, char **arguments) { descend(count + 1); }

// Each kind of division traps if its divisor is zero, as in llc's and GCC's code, and otherwise gives its answer.
// DEFINE: %{target} = --target=mipsisa64r6el-linux-gnuabi64
// DEFINE: %{run} = clang %{target} --ld-path=/usr/bin/mipsisa64r6el-linux-gnuabi64-ld %t.o -o %t && \
// DEFINE:   qemu-mips64el -cpu I6400 -L /usr/mipsisa64r6el-linux-gnuabi64 %t | FileCheck %s
// RUN: pleat-cc %{target} -O0 -c %s -o %t.o && %{run}
// RUN: pleat-cc %{target} -O2 -c %s -o %t.o && %{run}
// RUN: pleat-cc %{target} -O2 -S %s -o %t.s && mipsisa64r6el-linux-gnuabi64-as %t.s -o %t.o && %{run}

// CHECK:      14 2 14 2 14 2 14 2
// CHECK-NEXT: trap trap trap trap trap trap trap trap

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static sigjmp_buf place;
static volatile int dividend = 100, divisor;

static void leave(int signal) { siglongjmp(place, signal); }

#define TRY(type, operator)                                                                                  \
  if (sigsetjmp(place, 1))                                                                                   \
    printf("trap ");                                                                                         \
  else                                                                                                       \
    printf("%d ", (int)((type)dividend operator(type) divisor))

static void divideBy(int number) {
  divisor = number;
  TRY(int, /);
  TRY(int, %);
  TRY(unsigned, /);
  TRY(unsigned, %);
  TRY(long, /);
  TRY(long, %);
  TRY(unsigned long, /);
  TRY(unsigned long, %);
  puts("");
}

int main(void) {
  // Linux turns the trap into SIGFPE; some releases of qemu leave it as SIGTRAP.
  signal(SIGFPE, leave);
  signal(SIGTRAP, leave);
  divideBy(7);
  divideBy(0);
}

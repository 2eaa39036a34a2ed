// Operands of inline assembly in the stack pointer, the link register and the zero register.
// DEFINE: %{mips} = --target=mipsisa64r6el-linux-gnuabi64
// RUN: clang -O2 -fPIE -c -emit-llvm %s -o %t.bc && clang %{mips} -O2 -fPIE -c -emit-llvm %s -o %t.mips.bc
// RUN: for flags in -O0 -O2 --stress-allocator; do \
// RUN:   pleat $flags --verify-each -relocation-model=pic -filetype=obj %t.bc -o %t.o && \
// RUN:   clang %t.o -o %t && %t | FileCheck %s && \
// RUN:   pleat $flags --verify-each -relocation-model=pic -filetype=obj %t.mips.bc -o %t.o && \
// RUN:   clang %{mips} --ld-path=/usr/bin/mipsisa64r6el-linux-gnuabi64-ld %t.o -o %t && \
// RUN:   qemu-mips64el -cpu I6400 -L /usr/mipsisa64r6el-linux-gnuabi64 %t | FileCheck %s || exit 1; done
// CHECK: unset 5, indexed 7, later 0 9, link 1 3, zero 0
#include <stdio.h>

#define APART __attribute__((noinline))
#ifdef __mips__
#define STACK "$29"
#else
#define STACK "rsp"
#endif

APART static long hide(long number) {
  __asm__ volatile("" : "+r"(number));
  return number;
}

// The variable has no value, and the stack pointer must keep its own.
APART long unset(long number) {
  register char *stack __asm__(STACK);
  __asm__ volatile("" : "+r"(stack));
  return number;
}

// The stack pointer cannot be the index of an address, although its copy can.
APART long indexed(const char *byte) {
  register unsigned long stack __asm__(STACK);
  __asm__ volatile("" : "=r"(stack));
  volatile unsigned long base = (unsigned long)byte - stack * 4;
  return *(char *)(base + stack * 4);
}

// The value that is put back must not be one from before the prologue.
APART long later(long number) {
  register char *stack __asm__(STACK);
  __asm__ volatile("" : "=r"(stack));
  if (__builtin_expect(number == 0, 1))
    return 0;
  __asm__ volatile("" : "+r"(stack));
  return hide(number) + number + 1;
}

#ifdef __mips__
APART long writesLink(void) {
  register char *link __asm__("$31");
  __asm__ volatile("balc 1f\n1:\tnop" : "=r"(link));
  return link != 0;
}

APART long readsLink(long number) {
  register long link __asm__("$31") = number;
  long result;
  __asm__ volatile("move %0, %1" : "=r"(result) : "r"(link));
  return result;
}

APART long zero(void) {
  register long zero __asm__("$0");
  __asm__ volatile("" : "=r"(zero));
  return zero;
}
#else
long writesLink(void) { return 1; }
long readsLink(long number) { return number; }
long zero(void) { return 0; }
#endif

int main(void) {
  const char seven = hide(7);
  printf("unset %ld, indexed %ld, later %ld %ld, link %ld %ld, zero %ld\n", unset(hide(5)), indexed(&seven),
         later(hide(0)), later(hide(4)), writesLink(), readsLink(hide(3)), zero());
}

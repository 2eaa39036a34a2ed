// Constraints, modifiers, constants and labels in inline assembly, beside code that the linker shortens.
// RUN: clang --target=riscv64-linux-gnu -O2 -emit-llvm -c %s -o %t.bc
// RUN: pleat --verify-each -relocation-model=pic -filetype=obj %t.bc -o %t.o
// RUN: pleat -O0 -relocation-model=pic -filetype=obj %t.bc -o %t.O0.o
// RUN: pleat -relocation-model=pic %t.bc -o %t.s && riscv64-linux-gnu-as %t.s -o %t.as.o
// RUN: for linker in lld bfd; do for kind in o O0.o as.o; do \
// RUN:   clang --target=riscv64-linux-gnu -static -fuse-ld=$linker %t.$kind -o %t && qemu-riscv64 %t || exit 1; \
// RUN: done; done
#include <assert.h>
#include <unistd.h>

#define LOADS(n)                                                                                             \
  assert(({                                                                                                  \
           long x;                                                                                           \
           asm volatile("li %0, " #n : "=r"(x));                                                             \
           x;                                                                                                \
         }) == (long)n)
#define ADD(a, b)                                                                                            \
  ({                                                                                                         \
    long sum;                                                                                                \
    asm("add%i2 %0, %z1, %2" : "=r"(sum) : "rJ"(a), "rI"(b));                                                \
    sum;                                                                                                     \
  })

int words[1024];
long variable = 9;
register void *thread asm("tp");
static volatile long five = 5;
__attribute__((noinline)) void touch(void) { ++five, --five; }

asm(".globl twice\ntwice: slli a0, a0, 1\nret");
long twice(long);

__attribute__((noinline)) static int is_zero(long n) {
  touch();
  asm goto("beqz %0, %l1" : : "r"(n) : : zero);
  touch();
  return 0;
zero:
  return 1;
}

// The table's distances and the branch cross calls that shrink.
extern const int distances[2];
__attribute__((noinline)) static void measure(void) {
  long first, second;
  asm volatile(".Lfirst: auipc %0, 0\nbnez %0, .Lnear\n.Lnear: beqz %0, .Lsecond" : "=r"(first));
  touch();
  touch();
  asm volatile(".Lsecond: auipc %0, 0\n.pushsection .rodata\n.p2align 2\n"
               "distances: .word .Lsecond - .Lfirst, .Lsecond - .\n.popsection"
               : "=r"(second));
  assert(distances[0] == second - first && (long)&distances[1] + distances[1] == second);
}

__attribute__((noinline)) static void aligned(void) {
  long here;
  touch();
  asm volatile(".p2align 5\nauipc %0, 0" : "=r"(here));
  assert(here % 32 == 0);
}

int main(void) {
  LOADS(2048);
  LOADS(-2049);
  LOADS(0x7ffff800);
  LOADS(0x7fffffff);
  LOADS(-0x80000000L);
  LOADS(0x80000000);
  LOADS(0xffffffff);
  LOADS(0x100000000);
  LOADS(0x123456789abcdef0);
  LOADS(0x7fffffffffffffff);
  LOADS(0x8000000000000000);
  LOADS(0xfedcba9876543801);
  LOADS(-0x80000001L);
  assert(ADD(0, 7) == 7 && ADD(five, five) == 10 && ADD(five, -2048) == -2043 && ADD(five, 4096) == 4101);

  long n;
  asm("lui %0, %%hi(0x12345fff)\naddi %0, %0, %%lo(0x12345fff)" : "=r"(n));
  assert(n == 0x12345fff);
  asm("ld %0, %1" : "=r"(n) : "m"(variable));
  assert(n == 9);
  asm("lla %0, %1" : "=r"(n) : "S"(&words[3]));
  assert(n == (long)&words[3]);
  asm("slli %0, %1, %2" : "=cr"(n) : "cr"(five), "K"(4));
  assert(n == 80 && twice(n) == 160);

  int *volatile hidden = words, *pointer = hidden, old, failed;
  asm volatile("1: lr.w %0, %2\naddi %1, %0, 3\nsc.w %1, %1, %2\nbnez %1, 1b"
               : "=&r"(old), "=&r"(failed), "+A"(pointer[7]));
  asm volatile("sw %z1, %0" : "=m"(pointer[1000]) : "rJ"(five));
  assert(old == 0 && words[7] == 3 && words[1000] == 5);

  // A 32-bit result may have anything above it, and a 32-bit input is sign-extended.
  int narrow = five - 6;
  asm("srli %0, %0, 32" : "+r"(narrow));
  assert(narrow == -1);
  asm("slli %0, %1, 32" : "=r"(narrow) : "r"(five));
  assert(narrow < five);

  register void *unset asm("tp");
  asm volatile("mv %0, %1" : "=r"(n) : "r"(unset));
  assert(n != 0 && (void *)n == thread && thread == __builtin_thread_pointer());

  double root;
  asm("fsqrt.d %0, %1" : "=f"(root) : "f"(five * 5.0));
  asm volatile("fsrmi 3\nfcvt.l.d %0, %1\nfsrmi 0" : "=r"(n) : "f"(root + 0.25));
  assert(n == 6);

  // t1 is the compiler's scratch register, and a variable of that name must survive the loads of the others.
  register long a0 asm("a0"), a7 asm("x17") = 172, t1 asm("t1") = five;
  register double fa0 asm("f10") = variable;
  asm volatile("ecall\nfcvt.l.d %1, fa0\nadd %1, %1, t1"
               : "=r"(a0), "=&r"(n)
               : "r"(a7), "r"(t1), "f"(fa0)
               : "memory", "x5", "ft0");
  long process = a0;
  assert(process == getpid() && n == 14);

  assert(is_zero(0) && !is_zero(five));
  measure();
  aligned();
}

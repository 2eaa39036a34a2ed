// Inline assembly runs right at each level, under a stressed allocator, and through an outside assembler.
// DEFINE: %{level} = 0
// DEFINE: %{check} = clang -O%{level} -fPIE -c -emit-llvm %s -o in.bc && \
// DEFINE:   for flags in -O%{level} --stress-allocator; do \
// DEFINE:     pleat $flags --verify-each -relocation-model=pic -filetype=obj in.bc -o direct.o && \
// DEFINE:     pleat $flags -relocation-model=pic in.bc -o out.s && as --fatal-warnings out.s -o as.o && \
// DEFINE:     clang direct.o -o direct && ./direct && clang as.o -o as && ./as || exit 1; done
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -O2 %s -o reference && ./reference
// RUN: %{check}
// REDEFINE: %{level} = 2
// RUN: %{check}
#include <assert.h>
#include <cpuid.h>
#include <fpu_control.h>
#include <string.h>
#include <sys/io.h>
#include <unistd.h>
#include <x86intrin.h>

#define APART __attribute__((noinline))

asm(".macro triple register\n lea (\\register,\\register,2), \\register\n.endm\n"
    ".set answer, 42\n"
    ".globl sumTo\n.type sumTo, @function\n"
    "sumTo: .cfi_startproc\n xor %eax, %eax\n1: add %edi, %eax\n dec %edi\n jnz 1b\n ret\n"
    ".cfi_endproc\n.size sumTo, . - sumTo\n"
    ".pushsection .rodata\ngreeting: .asciz \"a;b#c\\n\"\n.p2align 2\n"
    "squares: .irp n, 1, 2, 3\n.long \\n * \\n\n.endr\n.popsection");
int sumTo(int);
extern const char greeting[];
extern const int squares[];
long global = 7;
_Thread_local int own = 3;

APART __attribute__((naked)) static long nakedSum(long a, long b) { asm("lea (%rdi,%rsi), %rax; ret"); }

APART static void ties(long a, long b) {
  long x = a, y = a, z;
  asm("inc %0; add %3, %1; mov %3, %2" : "+&r"(x), "+&r"(y), "=r"(z) : "r"(a));
  assert(x == a + 1 && y == 2 * a && z == a);
  asm("mov %1, %0; add %2, %0" : "=&r"(z) : "r"(a), "rm"(b) : "cc");
  assert(z == a + b);
  unsigned long low, high;
  asm("mulq %3" : "=a"(low), "=d"(high) : "%0"(~0UL), "rm"(b));
  assert(low == -b && high == b - 1);
  asm("triple %0; add $answer, %0" : "+r"(a));
  assert(a == 3 * x + 39);
}

APART static void memory(int *array, long index) {
  int local = 1;
  asm("lock; addl %2, %0; incl %1" : "+m"(array[index + 1]), "+m"(local) : "ir"(5));
  asm("shlq %1" : "=m"(global) : "m"(global));
  asm("negl %0" : "+m"(own));
  asm("btsl %1, %0" : "+m"(*(int (*)[4])array) : "r"(97));
  assert(array[2] == 5 && array[3] == 2 && local == 2 && global == 14 && own == -3);
  char copy[6], *to = copy;
  const char *from = "hello";
  long count = 6;
  asm volatile("cld; rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
  assert(strcmp(copy, "hello") == 0 && count == 0);
}

APART static long clobbers(long a, long b, double c) {
  asm volatile("xor %%ebx, %%ebx; xor %%edi, %%edi; xor %%esi, %%esi; xorps %%xmm0, %%xmm0" ::
                   : "rbx", "rdi", "rsi", "xmm0");
  return a + b + (long)c;
}

APART static void widths(unsigned short word, float single, long double extended) {
  asm("xchgb %b0, %h0" : "+Q"(word));
  asm("sqrtss %1, %0" : "=x"(single) : "x"(single));
  long double scaled;
  asm("fscale" : "=t"(scaled) : "0"(extended), "u"(2.0L));
  int rounded;
  asm("fistpl %0" : "=m"(rounded) : "t"(scaled) : "st");
  __m128i lanes = _mm_set_epi32(4, 3, 2, 1);
  asm("pshufd %1, %0, %0" : "+x"(lanes) : "n"(0x1b));
  _Bool isBelow;
  asm("cmp %2, %1" : "=@ccb"(isBelow) : "r"(rounded), "I"(13));
  assert(word == 0x3412 && single == 3 && scaled == 12 && rounded == 12 && isBelow &&
         _mm_cvtsi128_si32(lanes) == 4);
}

APART static int jumps(int x) {
  asm goto("sub $1, %0; js %l[negative]; jz %l[zero]" : "+r"(x) : : "cc" : negative, zero);
  return x;
negative:
  return x * 100;
zero:
  return 1000 + x;
}

APART static long machine(void) {
  long result, self;
  register long unused asm("r10") = 0;
  asm volatile(".p2align 4; syscall" : "=a"(result) : "0"(39L), "r"(unused) : "rcx", "r11", "memory");
  asm("mov %%fs:0, %0" : "=r"(self));
  assert(self == (long)__builtin_thread_pointer());
  unsigned a, b, c, d;
  assert(__get_cpuid(1, &a, &b, &c, &d) && (d & bit_SSE2));
  fpu_control_t control;
  _FPU_GETCW(control);
  assert(control == _FPU_DEFAULT);
  const unsigned long long before = __rdtsc();
  __builtin_prefetch(&global, 0, 1);
  assert(before > 0 && __builtin_readcyclecounter() >> 32 >= before >> 32);
  return result;
}

APART static int otherSections(void) {
  int value;
  asm("jmp 2f\n1:\n.pushsection .text.far, \"ax\"\n2: movl 3f(%%rip), %0; jmp 1b\n"
      ".section .rodata\n3: .long 77\n.popsection"
      : "=r"(value));
  return value;
}

static void *buffer[5];
APART static void leave(void) {
  asm volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d" ::: "rbx", "r12");
  __builtin_longjmp(buffer, 1);
}
APART static long comeBack(long kept) {
  if (__builtin_setjmp(buffer))
    return kept + 1;
  leave();
  return 0;
}

int main(int count, char **arguments) {
  assert(sumTo(4) == 10 && strcmp(greeting, "a;b#c\n") == 0 && squares[2] == 9 && nakedSum(2, 3) == 5);
  ties(count + 4, count + 8);
  int array[4] = {};
  memory(array, count);
  assert(clobbers(count, count + 1, count + 2) == 6);
  widths(0x1233 + count, 8 + count, 2 + count);
  assert(jumps(count + 4) == 4 && jumps(count) == 1000 && jumps(-count) == -200);
  assert(machine() == getpid() && otherSections() == 77 && comeBack(count) == 2 && count == 1);
}

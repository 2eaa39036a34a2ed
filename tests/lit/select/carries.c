// Long sums, differences and comparisons are chains of carries, and give what clang's code does.
// DEFINE: %{target} = x86_64
// DEFINE: %{emulator} =
// DEFINE: %{clang} = clang --target=%{target}-linux-gnu -O2 -fno-slp-vectorize -Xclang -fexperimental-max-bitint-width=2048
// DEFINE: %{run} = %{clang} -static -fuse-ld=lld %t.o -o %t && %{emulator} %t
// DEFINE: %{check} = %{clang} -c -emit-llvm %s -o %t.bc && \
// DEFINE:   pleat -filetype=obj %t.bc -o %t.o && %{run} | diff - %t.expected && \
// DEFINE:   pleat -filetype=obj --verify-each --stress-allocator %t.bc -o %t.o && %{run} | diff - %t.expected
// RUN: %{clang} -c %s -o %t.o && %{run} > %t.expected
// RUN: %{check} && pleat %t.bc -o - | FileCheck %s --check-prefix X86
// REDEFINE: %{target} = aarch64
// REDEFINE: %{emulator} = qemu-aarch64
// RUN: %{check} && pleat %t.bc -o - | FileCheck %s --check-prefix A64
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
typedef unsigned long Word;
typedef unsigned __int128 Two;

// X86-LABEL: sum:
// X86-NOT:   {{cmp|set}}
// X86:       addq
// X86-NOT:   addq
// X86:       adcq
// A64-LABEL: sum:
// A64:       adds x0, {{x0, x2|x2, x0}}
// A64-NEXT:  adc x1, {{x1, x3|x3, x1}}
// A64-NEXT:  ret
APART Two sum(Two a, Two b) { return a + b; }

// A64-LABEL: decrement:
// A64:       subs x0, x0, #1
// A64-NEXT:  sbc x1, x1, xzr
APART Two decrement(Two a) { return a - 1; }

// A64-LABEL: negation:
// A64:       subs x0, xzr, x0
// A64-NEXT:  sbc x1, xzr, x1
APART Two negation(Two a) { return -a; }

// X86-LABEL: less:
// X86:       cmpq
// X86-NEXT:  sbbq
// X86-NEXT:  setl
// A64-LABEL: less:
// A64:       cmp x0, x2
// A64-NEXT:  sbcs
// A64-NEXT:  cset w0, lt
APART int less(__int128 a, __int128 b) { return a < b; }

// The flags of the update answer the test.
// X86-LABEL: release:
// X86:       {{decl|addl \$-1,}} (%rdi)
// X86-NEXT:  j{{n?e}}
APART void release(int *count) {
  if (--*count == 0)
    puts("released");
}

// A64-LABEL: clamped:
// A64:       adds
// A64-NEXT:  csel
APART int clamped(int a, int b, int c) {
  const int total = a + (unsigned)b;
  return total == 0 ? c : total;
}

static Word hash;
APART static void note(const void *value, unsigned bytes) {
  for (unsigned index = 0; index < bytes; ++index)
    hash = hash * 1000003 + ((const unsigned char *)value)[index];
}

// X86-LABEL: sum256:
// X86:       addq
// X86-NOT:   {{cmp|set|add}}
// X86:       adcq
// X86-NOT:   {{cmp|set|add}}
// X86:       adcq
// X86-NOT:   {{cmp|set|add}}
// X86:       adcq
// A64-LABEL: sum256:
// A64:       adds
// A64-NEXT:  adcs
// A64-NEXT:  adcs
// A64-NEXT:  adc x
#define WIDTH(bits)                                                                                          \
  typedef unsigned _BitInt(bits) Unsigned##bits;                                                             \
  APART void sum##bits(Unsigned##bits *a, Unsigned##bits *b) { *a += *b; }                                   \
  APART void try##bits(const Word *left, const Word *right) {                                                \
    Unsigned##bits a, b;                                                                                     \
    memcpy(&a, left, sizeof a), memcpy(&b, right, sizeof b);                                                 \
    const _BitInt(bits) x = a, y = b;                                                                        \
    Unsigned##bits results[] = {a,                                                                           \
                                a - b,                                                                       \
                                -a,                                                                          \
                                a + 5,                                                                       \
                                a - 4097,                                                                    \
                                a + (Word)b,                                                                 \
                                a + (b << 64),                                                               \
                                (a + b) >> 64,                                                               \
                                a < b ? a : b,                                                               \
                                x > y ? a - b : b - a,                                                       \
                                (Word)a + (Unsigned##bits)(Word)b};                                          \
    sum##bits(results, &b);                                                                                  \
    for (unsigned index = 0; index < sizeof results / sizeof *results; ++index)                              \
      note(results + index, bits / 8);                                                                       \
    const char answers[] = {a <= b, a > 7, x < y, x >= -3, a < b && x < y, a + b < a, x > 0};                \
    note(answers, sizeof answers);                                                                           \
    if (x <= y)                                                                                              \
      note(left, 1);                                                                                         \
  }
WIDTH(128)
WIDTH(192)
WIDTH(256)
WIDTH(2048)

int main(void) {
  static const Word edges[] = {0, 1, -1UL, -1UL, 1UL << 63, (1UL << 63) - 1, 0, 4096};
  Word seed = 1, left[32], right[32];
  for (int round = 0; round < 2000; ++round) {
    for (int index = 0; index < 32; ++index) {
      seed = seed * 6364136223846793005 + 1442695040888963407;
      left[index] = edges[seed >> 61];
      right[index] = seed >> 40 & 1 ? edges[seed >> 50 & 7] : seed >> 41 & 1 ? left[index] : ~left[index];
    }
    try128(left, right), try192(left, right), try256(left, right), try2048(left, right);
    const Two a = (Two)left[1] << 64 | left[0], b = (Two)right[1] << 64 | right[0];
    const Two results[] = {sum(a, b), decrement(a), negation(a), less(a, b), clamped(a, b, 9)};
    note(results, sizeof results);
    if (round % 100 == 0)
      printf("%lx\n", hash);
  }
  for (int count = 3; count > -2;)
    release(&count), printf("%d\n", count);
}

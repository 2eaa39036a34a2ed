// The unwind tables are right at every instruction, for each kind of frame.
// DEFINE: %{flags} =
// DEFINE: %{level} = -O2
// DEFINE: %{check} = clang %{level} %{flags} -c -emit-llvm %s -o %t.bc && \
// DEFINE:   pleat %{level} -relocation-model=pic -filetype=obj %t.bc -o %t.o && \
// DEFINE:   clang %t.o %t.driver.o -o %t && %t | diff - %t.expected && %t > /dev/null
// RUN: clang -O1 -c %S/Inputs/single_step.c -o %t.driver.o
// RUN: clang -O1 %s %t.driver.o -o %t && %t > %t.expected
// RUN: %{check}
// RUN: pleat -relocation-model=pic %t.bc -o %t.s && gcc %t.s %t.driver.o -o %t && %t > /dev/null
// REDEFINE: %{flags} = -fno-omit-frame-pointer -fstack-protector-strong
// RUN: %{check}
// REDEFINE: %{flags} = -fstack-clash-protection -fcf-protection -mno-red-zone
// RUN: %{check}
// REDEFINE: %{level} = -O0
// RUN: %{check}
#define APART __attribute__((noinline))

static volatile long sink;

APART static long touch(volatile char *bytes, long count) {
  bytes[0] = bytes[count - 1] = (char)count;
  return bytes[0] + sink;
}

APART static long crowdedLeaf(long x) {
  long a = sink, b = sink, c = sink, d = sink, e = sink, f = sink, g = sink, h = sink, i = sink, j = sink;
  long k = sink, l = sink, m = sink, n = sink, o = sink, p = sink, q = sink;
  sink = 1;
  return (((((((a * x + b) * c + d) * e + f) * g + h) * i + j) * k + l) * m + n) * o + p * q;
}

APART static long wrapped(long x) {
  if (__builtin_expect(x < 2, 1))
    return sink;
  const long kept = crowdedLeaf(x);
  return kept + wrapped(x - 1);
}

APART static long huge(long x) {
  char bytes[20000];
  if (x == 3)
    return crowdedLeaf(touch(bytes, 2));
  return touch(bytes, sizeof bytes) + x;
}

APART static long aligned(long x) {
  _Alignas(128) char fixed[40];
  return touch(fixed, 40) + ((long)fixed & 127) + x;
}

APART static long varying(long x) {
  _Alignas(64) char fixed[8];
  long sum = 0;
  for (long count = 1; count < x; ++count) {
    char bytes[count * 3000];
    sum += touch(bytes, count * 3000) + touch(fixed, 8);
  }
  return sum;
}

APART static long variadic(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  long sum = 0;
  while (count-- > 0)
    sum += __builtin_va_arg(list, long);
  __builtin_va_end(list);
  return sum;
}

APART __attribute__((preserve_most)) static long careful(long x) { return aligned(x) + x; }

long traced(long x) {
  __builtin_unwind_init();
  const long sum = wrapped(x) + huge(x) + varying(x) + careful(x) + variadic(8, x, x, x, x, x, x, x, x);
  return x == 1 ? crowdedLeaf(sum) : sum;
}

// Each part of the optimizer on a function that needs it, and no longer when it is left out.
// RUN: clang -O2 -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: pleat --optimize --verify-each -relocation-model=pic %t.bc -o %t.s && FileCheck %s < %t.s
// RUN: for part in promotion inlining effects globals rewrites bounds loads stores library selects threading \
// RUN:   switches rotation hoisting counters idioms unrolling vector-loops packing tail-calls; do \
// RUN:   pleat --optimize-without=$part --verify-each -relocation-model=pic %t.bc -o %t.$part.s && \
// RUN:   not cmp -s %t.s %t.$part.s || { echo "$part changes nothing"; exit 1; }; done
#include <string.h>

void use(long);
struct Pair {
  long first, second;
};
static struct Pair swapped(struct Pair pair) { return (struct Pair){pair.second, pair.first}; }

// CHECK-LABEL: aggregates:
// CHECK-NOT: {{call|rsp}}
// CHECK: ret
long aggregates(long a, long b) {
  const struct Pair pair = swapped((struct Pair){a, b});
  return pair.first - pair.second;
}

__attribute__((noinline)) static int peek(const int *place) { return *place + 1; }
// CHECK-LABEL: effects:
// CHECK-NOT: call
// CHECK: $8, %eax
int effects(int *place) {
  *place = 8;
  peek(place);
  return *place;
}

static int neverWritten = 12;
static const char *greeting(void) { return "hello"; }
// CHECK-LABEL: globals:
// CHECK: $17
int globals(void) { return neverWritten + (int)strlen(greeting()); }

// CHECK-LABEL: bounds:
// CHECK-NOT: use
// CHECK: ret
void bounds(unsigned char byte, int x) {
  if (byte > 300 || (x > 9 && x < 5) || ((x ^ 5) ^ 5) != x)
    use(1);
}

// CHECK-LABEL: aliases:
// CHECK-NOT: $1,
// CHECK: $3, %eax
int aliases(int *number, float *other) {
  *number = 1;
  *number = 3;
  *other = 2;
  return *number;
}

// CHECK-LABEL: merges:
// CHECK-NOT: (%r{{..}}), %e
// CHECK: .size
int merges(int *place, int x) {
  if (x) {
    use(5);
    *place = 1;
  } else {
    *place = 2;
    *(volatile float *)0x100 = 0;
  }
  return *place;
}

// CHECK-LABEL: selects:
// CHECK: cmov
long selects(long a, long b, long c) {
  long result = b;
  if (a > 4)
    result = c;
  return result;
}

// CHECK-LABEL: threads:
// CHECK: {{test|cmp}}
// CHECK-NOT: {{test|cmp|[[:space:]]set}}
// CHECK-LABEL: tables:
void threads(int x) {
  int mode = 0;
  if (x) {
    use(2);
    mode = 1;
  } else {
    use(3);
  }
  if (mode)
    use(4);
}

// CHECK-NOT: jmp{{.*}}*
// CHECK: (%r{{..}},%r{{..}}
int tables(int x) {
  switch (x) {
  case 0: return 1200;
  case 1: return 73;
  case 2: return 900001;
  case 3: return 5;
  case 4: return 61;
  default: return 0;
  }
}

// CHECK-LABEL: hoists:
// CHECK: imul
// CHECK: [[LOOP:.L[A-Za-z0-9_]+]]:
// CHECK-NOT: {{imul|movslq}}
// CHECK: j{{[a-z]+}} [[LOOP]]
void hoists(long *sum, const int *numbers, int count, int a, int b) {
#pragma clang loop vectorize(disable)
  for (int at = 0; at < count; ++at)
    *sum += (unsigned)(numbers[at] ^ (a * b));
}

// CHECK-LABEL: clears:
// CHECK: memset
void clears(int *numbers, long count) {
  for (long at = 0; at < count; ++at)
    numbers[at] = 0;
}

// CHECK-LABEL: copies_by_narrow_counter:
// CHECK: memcpy
void copies_by_narrow_counter(int *restrict to, const int *from, int count) {
  for (int at = 0; at < count; ++at)
    to[at] = from[at];
}

// CHECK-LABEL: unrolls:
// CHECK: $30, %eax
int unrolls(void) {
  int sum = 0;
  for (int n = 1; n <= 4; ++n)
    sum += n * n;
  return sum;
}

// CHECK-LABEL: recurs:
// CHECK-NOT: call
// CHECK: .size
unsigned recurs(unsigned a, unsigned b) { return b == 0 ? a : recurs(b, a % b); }

static inline int isKnown(int x) { return __builtin_constant_p(x) ? 55 : 66; }
static inline long roomAt(void *place) { return __builtin_object_size(place, 0); }
// CHECK-LABEL: asks:
// CHECK: $75, %eax
long asks(void) {
  char room[24];
  return isKnown(3) + roomAt(room + 4);
}

// A function that waits in vain for its only caller to inline it still loses its dead code.
// RUN: not grep never_defined %t.s
void never_defined(void);
static void only_in_dead_code(void) { never_defined(); }
static long called_once(long number) {
  int zero = 0;
  if (zero != 0)
    only_in_dead_code();
  return number;
}
__attribute__((noinline, optnone)) long inlines_nothing(long number) { return called_once(number); }

// CHECK-LABEL: vectorLoops:
// CHECK: paddd
void vectorLoops(int *numbers, int count) {
  for (int index = 0; index < count; ++index)
    numbers[index] += 3;
}

// CHECK-LABEL: packing:
// CHECK: mulpd
void packing(double *point, double factor) {
  point[0] *= factor;
  point[1] *= factor;
}

// What random signatures seldom reach. Each half is built by Pleat in turn, and the other by clang.
// DEFINE: %{flags} = --target=aarch64-linux-gnu -O2 -std=c23 -fuse-ld=lld -static -Qunused-arguments
// RUN: pleat-cc %{flags} -DHALF=1 -c %s -o %t.callees.o
// RUN: clang %{flags} -DHALF=2 %s %t.callees.o -o %t && qemu-aarch64 %t
// RUN: clang %{flags} -DHALF=1 -c %s -o %t.callees.o
// RUN: pleat-cc %{flags} -DHALF=2 %s %t.callees.o -o %t && qemu-aarch64 %t
#include <stdarg.h>

typedef float Floats __attribute__((vector_size(16)));
typedef long OneLong __attribute__((vector_size(8)));
typedef struct {
  _Alignas(16) double a;
  double b;
} Aligned;
typedef struct __attribute__((packed)) {
  Floats a, b;
} Packed;
typedef struct {
  __bf16 parts[3];
} Brains;
typedef struct {
  long words[5];
} Large;
#define EIGHT double, double, double, double, double, double, double, double
#define ZEROS 0, 0, 0, 0, 0, 0, 0, 0

double aligned(EIGHT, double, Aligned pair);
float packed(EIGHT, double, Packed pair);
unsigned short brains(EIGHT, Brains three, short after);
OneLong lone(int, OneLong lane);
Large large(long first);
long double copied(int count, ...);
int isOne(_Bool bit);
__attribute__((preserve_most)) long most(long x);
__attribute__((preserve_all)) long all(long x);
__attribute__((aarch64_vector_pcs)) Floats vectors(Floats x);
void scramble(void);

#if HALF != 2
double aligned(EIGHT, double, Aligned pair) { return pair.b; }
float packed(EIGHT, double, Packed pair) { return pair.b[3]; }
unsigned short brains(EIGHT, Brains three, short after) {
  return __builtin_bit_cast(short, three.parts[2]) + after;
}
OneLong lone(int, OneLong lane) { return lane + 1; }
Large large(long first) { return (Large){{first, [4] = first + 1}}; }
int isOne(_Bool bit) { return bit; }

long double copied(int count, ...) {
  va_list list, copy;
  va_start(list, count);
  long double sum = va_arg(list, __int128);
  va_copy(copy, list);
  for (int index = 0; index < count; ++index)
    sum += va_arg(list, int) + va_arg(list, long double);
  return sum + va_arg(copy, int) + va_arg(copy, long double);
}

// These must save what their callers expect and their callee overwrites.
long most(long x) { return scramble(), x + 1; }
long all(long x) { return scramble(), x + 1; }
Floats vectors(Floats x) { return scramble(), x + 1; }
#endif

#if HALF != 1
void scramble(void) {
  __asm__ volatile("mov x9, xzr; mov x15, xzr; fmov d8, xzr; fmov d15, xzr; fmov d16, xzr; fmov d31, xzr" ::
                       : "x9", "x15", "v8", "v15", "v16", "v31");
}

static volatile Floats given = {1, 2, 3, 4};
static volatile long seven = 7;

int main(void) {
  int wrong = aligned(ZEROS, 0, (Aligned){1, 2}) != 2;
  wrong |= packed(ZEROS, 0, (Packed){given, given}) != 4;
  wrong |= brains(ZEROS, (Brains){{0, 0, 1}}, 1) != 0x3f81;
  wrong |= lone(0, (OneLong){seven})[0] != 8;
  wrong |= large(seven).words[4] != 8;
  wrong |= isOne(seven & 1) != 1;
#define THREE 1, 2.0L, 1, 2.0L, 1, 2.0L
  wrong |= copied(9, (__int128)100, THREE, THREE, THREE) != 130;

  const long kept = seven;
  const Floats keptVector = given;
  wrong |= most(1) != 2;
  wrong |= all(1) != 2;
  wrong |= kept != 7 || keptVector[3] != 4;
  const Floats other = given;
  wrong |= vectors(given)[3] != 5;
  return wrong || other[3] != 4;
}
#endif

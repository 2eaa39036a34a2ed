// Each version of the instruction set prints in the simulator what the host prints.
// RUN: clang -O1 %s -o %t.native && %t.native > %t.expected
// RUN: clang -O2 --target=bpfel -mcpu=v1 -emit-llvm -c %s -o %t.v1.bc
// RUN: pleat-sim --verify-each -mcpu=v1 %t.v1.bc | diff %t.expected -
// RUN: clang -O2 --target=bpfel -mcpu=v3 -emit-llvm -c %s -o %t.v3.bc
// RUN: pleat-sim --verify-each %t.v3.bc | diff %t.expected -
// RUN: pleat-sim --verify-each -O0 %t.v3.bc | diff %t.expected -
// RUN: clang -O2 --target=bpfel -mcpu=v4 -emit-llvm -c %s -o %t.v4.bc
// RUN: pleat-sim --verify-each --stress-allocator -mcpu=v4 %t.v4.bc | diff %t.expected -

int putchar(int);

static __attribute__((noinline)) void show(unsigned long number) {
  do
    putchar('0' + number % 10);
  while (number /= 10);
  putchar('\n');
}

long numbers[] = {0, 1, -1, 127, -128, 40000, -2147483648, 0x123456789abcdef0};
long shared;
struct Record {
  char tag;
  short parts[9];
} records[2] = {{7, {1, -2, 3}}};

#define MIX(Type)                                                                                            \
  static __attribute__((noinline)) long mix_##Type(Type a, Type b) {                                         \
    return (a < b) + 2 * (a >= 100) + (Type)(a >> (b & 7)) * 4UL + (a > b ? a : b ^ 5) +                     \
           (unsigned)a / ((unsigned)b | 1);                                                                  \
  }
typedef signed char byte;
MIX(byte)
MIX(short)
MIX(int)
MIX(unsigned)
MIX(long)

int main(void) {
  for (int i = 0; i < 8; ++i)
    for (int j = 0; j < 8; ++j) {
      const long a = numbers[i], b = numbers[j];
      show(mix_byte(a, b) ^ mix_short(a, b) ^ mix_int(a, b) ^ mix_unsigned(a, b) ^ mix_long(a, b));
      show(__builtin_bswap64(a) + __builtin_bswap16(b) + __builtin_popcountl(a) + __builtin_clzl(b | 1));
      __sync_fetch_and_add(&shared, (short)a);
      records[j & 1] = records[~j & 1];
      records[i & 1].parts[j] += b;
      show(shared + records[0].parts[i]);
    }
  return 0;
}

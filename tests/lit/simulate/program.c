// Every target prints in the simulator what the host prints, and exits with the same status.
// RUN: clang -O1 %s -lm -o %t.native && sh -c '%t.native one two; echo $?' > %t.expected
//
// DEFINE: %{compare} = sh -c 'pleat-sim --verify-each "$@" -- one two; echo $?' -
// RUN: clang -O2 -emit-llvm -c %s -o %t.x86.bc
// RUN: %{compare} %t.x86.bc | diff %t.expected -
// RUN: %{compare} -O0 -relocation-model=pic %t.x86.bc | diff %t.expected -
// RUN: clang -O2 --target=aarch64-linux-gnu -fsigned-char -emit-llvm -c %s -o %t.aarch64.bc
// RUN: %{compare} %t.aarch64.bc | diff %t.expected -
// RUN: clang -O2 --target=mipsisa64r6el-linux-gnuabi64 -mmsa -emit-llvm -c %s -o %t.mips.bc
// RUN: %{compare} %t.mips.bc | diff %t.expected -
// RUN: clang -O2 --target=riscv64-linux-gnu -march=rv64gc_zba_zbb_zbs_zicond -emit-llvm -c %s -o %t.riscv.bc
// RUN: %{compare} %t.riscv.bc | diff %t.expected -
// RUN: %{compare} -O0 -relocation-model=pic %t.riscv.bc | diff %t.expected -
// RUN: clang -O2 --target=riscv32 -emit-llvm -c %s -o %t.tiny.bc
// RUN: %{compare} %t.tiny.bc | diff %t.expected -
// RUN: %{compare} --target-file %root/tests/targets/tiny/tiny.td -mtriple=tiny %t.tiny.bc | diff %t.expected -

typedef __SIZE_TYPE__ size_t;
int printf(const char *, ...), snprintf(char *, size_t, const char *, ...), putchar(int), puts(const char *);
void *malloc(size_t), *realloc(void *, size_t), free(void *), exit(int);
void *memset(void *, int, size_t), *memmove(void *, const void *, size_t);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);
size_t strlen(const char *);
double sqrt(double);

#define OPAQUE __attribute__((noinline))

int started;
__attribute__((constructor)) static void start(void) { started = puts("start") >= 0; }
__attribute__((destructor)) static void finish(void) { puts("finish"); }

OPAQUE int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
OPAQUE int weigh(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}
OPAQUE int dispatch(int which, int x) {
  switch (which) {
  case 0: return x + 1;
  case 1: return x * 7;
  case 2: return x / -3;
  case 3: return fibonacci(x & 7);
  case 4: return x << 4;
  case 5: return ~x;
  default: return 0;
  }
}
int (*volatile chosen)(int) = fibonacci;

int main(int argc, char **argv) {
  printf("%d %s %d %d\n", argc, argv[2], started, strcmp(argv[1], argv[2]) < 0);
  printf("%d %d\n", chosen(10), weigh(argc, 2, 3, 4, 5, 6, 7, 8, 9, 10));
  for (int which = 0; which < 2 * argc + 1; ++which)
    printf("%5d|", dispatch(which, 100 + which));
  putchar('\n');

  const long long wide = 0x123456789abcLL * argc;
  printf("%lld %llx %.6f %g\n", wide / -1001, wide >> argc, sqrt(argc), (float)wide / 7);

  const size_t count = 7 * argc;
  short *numbers = malloc(count * sizeof *numbers);
  for (size_t index = 0; index < count; ++index)
    numbers[index] = (short)(index * index * 99);
  numbers = realloc(numbers, 2 * count * sizeof *numbers);
  memset(numbers + count, 1, count * sizeof *numbers);
  memmove(numbers + 1, numbers, count * sizeof *numbers);
  int sum = 0;
  for (size_t index = 0; index < 2 * count; ++index)
    sum += numbers[index];
  char text[3 * argc];
  snprintf(text, sizeof text, "%d-%c-%s", sum, 'x', argv[1]);
  printf("%s %zu %d\n", text, strlen(text), memcmp(numbers, numbers + 2, count) < 0);
  free(numbers);
  exit(39 + argc);
}

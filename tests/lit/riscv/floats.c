// Floating point that takes several instructions, or a rounding mode of its own, prints what llc's code prints.
// DEFINE: %{link} = clang --target=riscv64-linux-gnu -static -fuse-ld=lld %t.o -lm -o %t && qemu-riscv64 %t
// DEFINE: %{flags} = -mattr=+m,+f,+d -relocation-model=static %t.bc
// RUN: clang --target=riscv64-linux-gnu -march=rv64imafd -mno-relax -fno-pic -O2 -fno-math-errno -emit-llvm -c %s -o %t.bc
// RUN: llc -filetype=obj %{flags} -o %t.o && %{link} > %t.expected
// RUN: pleat -O2 -filetype=obj %{flags} -o %t.o && %{link} | diff %t.expected -
// RUN: pleat -O0 --verify-each -filetype=obj %{flags} -o %t.o && %{link} | diff %t.expected -
// RUN: pleat --stress-allocator --verify-each -filetype=obj %{flags} -o %t.o && %{link} | diff %t.expected -
// RUN: pleat-sim %t.bc | diff %t.expected -
// RUN: pleat %{flags} -o - | grep -E '^\s(call|tail)\s' | not grep -vE 'show|printf|putchar|test'

int printf(const char *, ...);

#define OPAQUE __attribute__((noinline))

OPAQUE static void showInteger(long value) { printf(" %lx", value); }
OPAQUE static void showDouble(double value) {
  showInteger(value != value ? -1 : *(long *)__builtin_memcpy(&(long){0}, &value, sizeof value));
}
// A float that is not boxed would arrive as a NaN.
OPAQUE static void showFloat(float value) { showDouble(value); }

int toInt32f32(float) __asm__("llvm.fptosi.sat.i32.f32"),
    toInt32f64(double) __asm__("llvm.fptosi.sat.i32.f64");
long toInt64f32(float) __asm__("llvm.fptosi.sat.i64.f32"),
    toInt64f64(double) __asm__("llvm.fptosi.sat.i64.f64");
unsigned toUnsigned32f32(float) __asm__("llvm.fptoui.sat.i32.f32"),
    toUnsigned32f64(double) __asm__("llvm.fptoui.sat.i32.f64");
long toUnsigned64f32(float) __asm__("llvm.fptoui.sat.i64.f32"),
    toUnsigned64f64(double) __asm__("llvm.fptoui.sat.i64.f64");

#define TESTS(type, name, f, show)                                                                           \
  OPAQUE void testOne##name(type x) {                                                                        \
    show(__builtin_floor##f(x)), show(__builtin_ceil##f(x)), show(__builtin_trunc##f(x));                    \
    show(__builtin_round##f(x)), show(__builtin_roundeven##f(x)), show(__builtin_rint##f(x));                \
    show(__builtin_nearbyint##f(x)), show(__builtin_canonicalize##f(x)), show(-__builtin_fabs##f(x));        \
    showInteger(toInt32##name(x)), showInteger(toInt64##name(x));                                            \
    showInteger(toUnsigned32##name(x)), showInteger(toUnsigned64##name(x));                                  \
    showInteger(__builtin_isfpclass(x, 0x0d2)), showInteger(__builtin_isfpclass(x, 0x229));                  \
    showInteger(__builtin_isnormal(x)), showInteger(__builtin_isinf(x));                                     \
    show(0), show(-0.0), show(1.5), show(0.1);                                                               \
    if (x > -1e9 && x < 1e9) {                                                                               \
      showInteger(__builtin_lrint##f(x)), showInteger(__builtin_llround##f(x));                              \
      showInteger((int)__builtin_floor##f(x + 1)), showInteger((long)__builtin_ceil##f(x + 1));              \
      showInteger((unsigned)__builtin_round##f(__builtin_fabs##f(x)));                                       \
    }                                                                                                        \
  }                                                                                                          \
  OPAQUE void testTwo##name(type x, type y) {                                                                \
    showInteger((x == y) | (x < y) << 1 | !(x <= y) << 2 | __builtin_islessgreater(x, y) << 3 |              \
                __builtin_isunordered(x, y) << 4);                                                           \
    show(x >= y ? x : y + 1), show(!(x > y) ? 2 : y), show(__builtin_copysign##f(x, y));                     \
    show(__builtin_fmin##f(x, y)), show(__builtin_fmaximum_num##f(x, y)), show(__builtin_fma##f(-x, y, -y)); \
  }
TESTS(float, f32, f, showFloat)
TESTS(double, f64, , showDouble)

static const double sizes[] = {
    0,      0x1p-1074,    0x1p-140,        0.49999999999999994, 0.5,          1.5,
    2.5,    0x1p23 - 0.5, 0x1p31,          0x1p32 - 0.5,        0x1p52 - 0.5, 0x1p63,
    0x1p64, 1e300,        __builtin_inf(), __builtin_nan("")};
enum { Count = 2 * sizeof sizes / sizeof sizes[0] };
static double valueAt(int index) { return index % 2 ? -sizes[index / 2] : sizes[index / 2]; }

int main(void) {
  for (int first = 0; first < Count; ++first) {
    testOnef32(valueAt(first)), testOnef64(valueAt(first));
    for (int second = first % 5; second < Count; second += 5)
      testTwof32(valueAt(first), valueAt(second)), testTwof64(valueAt(first), valueAt(second));
    printf("\n");
  }
}

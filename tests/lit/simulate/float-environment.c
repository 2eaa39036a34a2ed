// The simulator has each target's rounding modes and flags, and shows what the host does.
// DEFINE: %{strict} = clang -O2 -ffp-model=strict -fno-math-errno -Xclang -fexperimental-strict-floating-point
// RUN: %{strict} %s -lm -o %t.native && %t.native > %t.expected
// RUN: %{strict} -emit-llvm -c %s -o - | pleat-sim | diff %t.expected -
// RUN: %{strict} --target=mipsisa64r6el-linux-gnuabi64 -emit-llvm -c %s -o - | pleat-sim | diff %t.expected -
// RUN: %{strict} --target=aarch64-linux-gnu -emit-llvm -c %s -o - | pleat-sim | diff %t.expected -
// RUN: %{strict} --target=riscv64-linux-gnu -emit-llvm -c %s -o - | pleat-sim | diff %t.expected -

#include <fenv.h>
#include <stdio.h>

static volatile double one = 1, three = 3, zero = 0, huge = 1e300, unordered = __builtin_nan("");

static void show(const char *name, double value) {
  static const int flags[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  printf("%s: %llx ", name,
         __builtin_isnan(value) ? 0 : *(unsigned long long *)__builtin_memcpy(&(long long){0}, &value, 8));
  for (int flag = 0; flag < 5; ++flag)
    putchar(fetestexcept(flags[flag]) ? "VZOUI"[flag] : '-');
  putchar('\n');
  feclearexcept(FE_ALL_EXCEPT);
}

int main(void) {
  static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int mode = 0; mode < 4; ++mode) {
    fesetround(modes[mode]);
    printf("mode %d\n", __builtin_flt_rounds());
    show("third", -one / three);
    show("long third", (long double)one / three);
    show("pole", one / zero);
    show("large", huge * huge);
    show("small", one / huge / huge);
    show("root", __builtin_sqrt(-three));
    show("quiet", unordered == one);
    show("signalling", unordered < one);
    show("whole", (unsigned long)(one / three * 8));
  }
}

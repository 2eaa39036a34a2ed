// Rounding needs no library where there are instructions for it, and agrees with the library.
// RUN: clang -O2 -fno-math-errno -msse4.1 -S -emit-llvm %s -o %t.ll
// RUN: pleat -O2 %t.ll -o - | FileCheck %s --implicit-check-not=call
// RUN: pleat -O2 -filetype=obj -relocation-model=pic %t.ll -o %t.o && clang %t.o -lm -o %t && %t
#include <math.h>

// CHECK-LABEL: agrees:
// CHECK-COUNT-4: call{{.*}}*
double (*volatile roundDouble)(double) = round;
float (*volatile roundFloat)(float) = roundf;
long (*volatile longOfDouble)(double) = lrint;
long (*volatile longOfFloat)(float) = lrintf;

__attribute__((noinline)) int agrees(double number, float single) {
  return (round(number) == roundDouble(number)) & (roundf(single) == roundFloat(single)) &
         (lrint(number) == longOfDouble(number)) & (lrintf(single) == longOfFloat(single));
}

// CHECK-LABEL: main:
// CHECK: call{{.*}}agrees
int main(void) {
  static const double numbers[] = {0.49999999999999994, 0.49999997, 0.5, 1.5, 2.5, 8388609,
                                   4503599627370497,    1e18};
#pragma nounroll
  for (int index = 0; index < 16; ++index) {
    const double number = index % 2 ? -numbers[index / 2] : numbers[index / 2];
    if (!agrees(number, (float)number))
      return 1;
  }
  return 0;
}

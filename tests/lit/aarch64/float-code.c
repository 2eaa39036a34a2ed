// Floating point takes the instructions that an expert would.
// RUN: clang --target=aarch64-linux-gnu -O2 -fno-math-errno -emit-llvm -c %s -o %t.bc
// RUN: pleat --verify-each %t.bc -o - | FileCheck %s

typedef float Floats __attribute__((ext_vector_type(4)));
typedef _Float16 Halves __attribute__((ext_vector_type(4)));

// CHECK-LABEL: negatedSum:
// CHECK: fnmadd d0, d0, d1, d2
// CHECK-NEXT: ret
double negatedSum(double a, double b, double c) { return -a * b - c; }

// CHECK-LABEL: fromLoaded:
// CHECK-DAG: ldr b{{[0-9]+}}, [x0, x2]
// CHECK-DAG: ldr s{{[0-9]+}}, [x1, x2, lsl #2]
// CHECK-NOT: cvtf {{.*}}, w
// CHECK: ret
double fromLoaded(unsigned char *bytes, unsigned *words, long index) {
  return (double)bytes[index] + words[index];
}

// CHECK-LABEL: oneConstant:
// CHECK: adrp
// CHECK-NOT: adrp
// CHECK: ret
double oneConstant(double a, double b) { return a / 1.1 + b / 1.1; }

// CHECK-LABEL: distance:
// CHECK: fabd s0, s0, s1
float distance(float a, float b) { return __builtin_fabsf(a - b); }

// CHECK-LABEL: between:
// CHECK: fcmp
// CHECK-NEXT: fccmp
// CHECK-NEXT: fcsel
double between(double x, double low, double high) { return (x > low) & (x < high) ? x : low; }

// CHECK-LABEL: isPositive:
// CHECK: fcmp d0, #0.0
// CHECK-NEXT: cset w0, gt
int isPositive(double x) { return x > 0; }

// CHECK-LABEL: onFlag:
// CHECK-NOT: {{b\.|cbn?z|tbn?z}}
// CHECK: fcsel
float onFlag(_Bool flag, float a, float b) { return flag ? a : b; }

// CHECK-LABEL: roundedDown:
// CHECK: fcvtms x0, d0
long roundedDown(double x) { return __builtin_floor(x); }

// CHECK-LABEL: toFixed:
// CHECK: fcvtzs w0, s0, #16
int toFixed(float x) { return x * 65536; }

// CHECK-LABEL: fromFixed:
// CHECK: ucvtf d0, x0, #53
double fromFixed(unsigned long x) { return x * 0x1p-53; }

// CHECK-LABEL: constants:
// CHECK-NOT: ldr
// CHECK: fmov d{{[0-9]+}}, #-2.5
// CHECK-NOT: ldr
// CHECK: ret
double constants(double x) { return x * -2.5 + 100; }

// CHECK-LABEL: byLane:
// CHECK: fmla v0.4s, v1.4s, v2.s[3]
// CHECK-NEXT: ret
Floats byLane(Floats sum, Floats a, Floats b) { return sum + a * b[3]; }

// CHECK-LABEL: laneFirst:
// CHECK: fmla v0.4s, v1.4s, v2.s[1]
// CHECK-NEXT: ret
Floats laneFirst(Floats sum, Floats a, Floats b) { return __builtin_elementwise_fma(b.yyyy, a, sum); }

// CHECK-LABEL: byScalar:
// CHECK: fmls v0.4s, v1.4s, v2.s[0]
// CHECK-NEXT: ret
Floats byScalar(Floats sum, Floats a, float b) { return sum - a * b; }

// CHECK-LABEL: greatest:
// CHECK: fmaxv s0, v0.4s
float greatest(Floats a) { return __builtin_reduce_maximum(a); }

// CHECK-LABEL: withoutFp16:
// CHECK-COUNT-2: fcvtl
// CHECK-NEXT: fadd v0.4s
// CHECK-NEXT: fcvtn v0.4h, v0.4s
Halves withoutFp16(Halves a, Halves b) { return a + b; }

// CHECK-LABEL: negatedQuad:
// CHECK-NOT: sp
// CHECK: eor v0.16b
long double negatedQuad(long double x) { return -x; }

// Inline assembly writes a float in decimal, and reaches the same instruction in an object file.
// RUN: pleat -filetype=obj %t.bc -o - | llvm-objdump -d - | FileCheck %s --check-prefix OBJECT
// OBJECT: fmov d0, #-0.1328125
double written(void) {
  double result;
  __asm__("fmov %d0, #-1.328125e-1" : "=w"(result));
  return result;
}

// The integer has 16 bits, and keeps its sign.
// CHECK-LABEL: halfToFixed:
// CHECK: fcvtzs h0, h0, #3
// CHECK: {{smov|sxth|sbfm}}
int toFixedHalf(_Float16, int) __asm__("llvm.aarch64.neon.vcvtfp2fxs.i32.f16");
__attribute__((target("fp16"))) int halfToFixed(_Float16 x) { return toFixedHalf(x, 3); }

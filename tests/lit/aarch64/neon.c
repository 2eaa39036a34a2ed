// Ordinary vector code takes NEON's widening, narrowing, pairwise and across-lane forms.
// RUN: clang --target=aarch64-linux-gnu -O2 -c -emit-llvm %s -o %t.bc
// RUN: pleat -O2 --verify-each %t.bc -o %t.s && FileCheck %s < %t.s
// RUN: llvm-mc -triple=aarch64 -mattr=+dotprod -filetype=obj %t.s -o /dev/null
#include <arm_neon.h>

#define VECTOR(type, lanes) type __attribute__((ext_vector_type(lanes)))
#define AS(value, type, lanes) __builtin_convertvector(value, VECTOR(type, lanes))
typedef VECTOR(uint8_t, 16) Bytes;
typedef VECTOR(int16_t, 8) Halves;
typedef VECTOR(int32_t, 4) Words;

// CHECK-LABEL: products:
// CHECK-DAG: smlal v{{[0-9]+}}.4s, v{{[01]}}.4h, v{{[01]}}.4h
// CHECK-DAG: smlal2 v{{[0-9]+}}.4s, v{{[01]}}.8h, v{{[01]}}.8h
void products(VECTOR(int32_t, 8) * sums, Halves a, Halves b) {
  *sums += AS(a, int32_t, 8) * AS(b, int32_t, 8);
}

// CHECK-LABEL: byElement:
// CHECK: mul v0.4s, v0.4s, v1.s[2]
Words byElement(Words a, Words b) { return a * b.z; }

// CHECK-LABEL: mean:
// CHECK: srhadd v0.8h,
Halves mean(Halves a, Halves b) { return AS((AS(a, int32_t, 8) + AS(b, int32_t, 8) + 1) >> 1, int16_t, 8); }

// CHECK-LABEL: saturate:
// CHECK: sqxtun v0.8b,
// CHECK-NEXT: sqxtun2 v0.16b,
Bytes saturate(VECTOR(int16_t, 16) * x) {
  const VECTOR(int16_t, 16) least = 0, most = 255;
  return AS(__builtin_elementwise_min(__builtin_elementwise_max(*x, least), most), uint8_t, 16);
}

// CHECK-LABEL: rounded:
// CHECK: rshrn v0.4h, v0.4s, #5
VECTOR(int16_t, 4) rounded(Words x) { return AS((x + 16) >> 5, int16_t, 4); }

// CHECK-LABEL: narrowDoublewords:
// CHECK: sqshrn v0.2s, v0.2d, #7
int32x2_t narrowDoublewords(int64x2_t x) { return vqshrn_n_s64(x, 7); }

// CHECK-LABEL: doubledProducts:
// CHECK: sqdmlal v0.4s, v1.4h, v2.h[3]
// CHECK-NEXT: sqdmlsl2 v0.4s, v1.8h, v2.8h
int32x4_t doubledProducts(int32x4_t sum, int16x8_t a, int16x8_t b) {
  return vqdmlsl_high_s16(vqdmlal_laneq_s16(sum, vget_low_s16(a), b, 3), a, b);
}

// CHECK-LABEL: doubledMultiple:
// CHECK: sqdmull v0.4s
// CHECK-NEXT: ret
int32x4_t doubledMultiple(int16x4_t x) { return vqdmull_n_s16(x, 1234); }

// CHECK-LABEL: roundedSums:
// CHECK: srsra v0.8h, v1.8h, #1
// CHECK-NEXT: srsra v0.8h, v2.8h, #16
int16x8_t roundedSums(int16x8_t sum, int16x8_t a, int16x8_t b) {
  return vrsraq_n_s16(vrsraq_n_s16(sum, a, 1), b, 16);
}

// CHECK-LABEL: roundedAndSaturated:
// CHECK: sqrshrun v0.8b, v0.8h, #1
// CHECK-NEXT: sqrshrun2 v0.16b, v1.8h, #8
uint8x16_t roundedAndSaturated(int16x8_t a, int16x8_t b) {
  return vcombine_u8(vqrshrun_n_s16(a, 1), vqrshrun_n_s16(b, 8));
}

// CHECK-LABEL: distance:
// CHECK: uabd
// CHECK: uadalp
uint32_t distance(const uint8_t *a, const uint8_t *b) {
  uint32_t sum = 0;
  for (int i = 0; i < 1024; ++i)
    sum += __builtin_abs(a[i] - b[i]);
  return sum;
}

// CHECK-LABEL: dot:
// CHECK: sdot
__attribute__((target("dotprod"))) int32_t dot(const int8_t *a, const int8_t *b) {
  int32_t sum = 0;
  for (int i = 0; i < 1024; ++i)
    sum += a[i] * b[i];
  return sum;
}

// CHECK-LABEL: least:
// CHECK: sminv h0, v0.8h
int16_t least(Halves x) { return __builtin_reduce_min(x); }

// CHECK-LABEL: any:
// CHECK: cmeq
// CHECK-NEXT: umaxv b0, v0.16b
_Bool any(Bytes a, Bytes b) { return __builtin_reduce_or(AS(a == b, _Bool, 16)); }

// CHECK-LABEL: fourBytes:
// CHECK: ldr s0, [x0
// CHECK-NEXT: ushll v0.8h, v0.8b, #0
// CHECK-NEXT: ushll v0.4s, v0.4h, #0
Words fourBytes(VECTOR(uint8_t, 4) * x) { return AS(*x, int32_t, 4); }

// CHECK-LABEL: otherLanes:
// CHECK: movi v0.8h, #18
Words otherLanes(void) { return 0x00120012; }

// CHECK-LABEL: rotate:
// CHECK: shl
// CHECK-NEXT: sri
uint32x4_t rotate(uint32x4_t x) { return x << 7 | x >> 25; }

// CHECK-LABEL: ones:
// CHECK: cnt
// CHECK-NEXT: addv
int ones(uint64_t x) { return __builtin_popcountll(x); }

// ld1r cannot name an entry of the global offset table.
// RUN: pleat -relocation-model=pic %t.bc -o - | FileCheck %s --check-prefix PIC
// PIC-LABEL: addresses:
// PIC: :got_lo12:elsewhere
// PIC: dup v0.2d, x
extern char elsewhere[];
VECTOR(uint64_t, 2) addresses(void) { return (uint64_t)elsewhere; }

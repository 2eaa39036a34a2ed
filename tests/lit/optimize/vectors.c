// What is vectorized, how wide, and what stops the rest. vector_loops.py checks that such code is right.
// DEFINE: %{flags} = -O2 -march=x86-64-v3 -fno-math-errno -fopenmp-simd
// RUN: pleat-cc %{flags} --pleat-optimize -Rpass=vectorize -Rpass-missed=vectorize -fno-caret-diagnostics -S %s \
// RUN:   -o %t.s 2>&1 | FileCheck %s --implicit-check-not remark
// RUN: FileCheck %s --check-prefix CODE < %t.s
// RUN: clang %{flags} -gline-tables-only -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: pleat --optimize --verify-each -pass-remarks=vectorize -pass-remarks-missed=vectorize %t.bc -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not remark:{{.*}}vectors.c
// RUN: llvm-dis %t.bc -o - | pleat --optimize -pass-remarks=vectorize -pass-remarks-analysis=vectorize -o /dev/null 2>&1 | FileCheck %s

void consume(int);

// CODE-LABEL: mayOverlap:
// CODE: vaddps {{.*}}ymm
void mayOverlap(float *a, const float *b, long count) {
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}vectorized loop (vectorization width: 8, interleaved count: 4), after a check
  for (int i = 0; i < count; ++i)
    a[i] += b[i];
}

// CODE-LABEL: narrowLanes:
// CODE-NOT: {{vpaddd|vpmovzxbd}}
// CODE: vpavgb
void narrowLanes(unsigned char *restrict a, const unsigned char *b, int count) {
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}vectorization width: 32
  for (int i = 0; i < count; ++i)
    a[i] = (a[i] + b[i] + 1) / 2;
}

// CODE-LABEL: conditional:
// CODE: v{{p?}}maskmov
void conditional(int *restrict a, const int *b, int count) {
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}vectorization width: 8
  for (int i = 0; i < count; ++i)
    if (b[i] > 0)
      a[i] = b[i];
}

// CODE-LABEL: wholeRecords:
// CODE-NOT: {{shuf|perm|unpck|blend}}
// CODE: ret
void wholeRecords(float (*restrict a)[3], const float (*b)[3]) {
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}vectorization width: 8
  for (int i = 0; i < 800; ++i)
    for (int axis = 0; axis < 3; ++axis)
      a[i][axis] += b[i][axis];
}

// CODE-LABEL: shortRows:
// CODE: vpsadbw
int shortRows(const unsigned char *a, const unsigned char *b, long pitch, int rows) {
  int sum = 0;
  for (int row = 0; row < rows; ++row, a += pitch, b += pitch)
    // CHECK: vectors.c:[[#@LINE+2]]:5: {{.*}}vectorization width: 16
    // CHECK: vectors.c:[[#@LINE-2]]:3: {{.*}}loop not vectorized: it has vector code already
    for (int i = 0; i < 16; ++i)
      sum += __builtin_abs(a[i] - b[i]);
  return sum;
}

void dependences(int *a, int count) {
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}not vectorized: an access depends on one of the iteration before
  for (int i = 0; i < count; ++i)
    a[i + 1] += a[i];
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}(vectorization width: 4, interleaved count: 1)
  for (int i = 0; i < count; ++i)
    a[i + 4] += a[i];
}

void obstacles(int *a, const int *index, int count) {
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}not vectorized: it has a call
  for (int i = 0; i < count; ++i)
    consume(a[i]);
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}not vectorized: it can be left early
  for (int i = 0; i < count && a[i] != 0; ++i)
    --a[i];
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}not vectorized: an indexed access may overlap another
  for (int i = 0; i < count; ++i)
    ++a[index[i]];
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}not vectorized: it has a volatile or atomic access
  for (int i = 0; i < count; ++i)
    ((volatile int *)a)[i] = i;
}

// CODE-LABEL: sumInOrder:
// CODE-NOT: vaddps
// CODE: ret
float sumInOrder(const float *a, int count) {
  float sum = 0;
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}not vectorized: vectors would not be faster
  for (int i = 0; i < count; ++i)
    sum += a[i];
  return sum;
}

// CODE-LABEL: sumInAnyOrder:
// CODE: vaddps {{.*}}ymm
float sumInAnyOrder(const float *a, int count) {
#pragma clang fp reassociate(on)
  float sum = 0;
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}vectorization width: 8
  for (int i = 0; i < count; ++i)
    sum += a[i];
  return sum;
}

// CODE-LABEL: strict:
// CODE: vdivpd {{.*}}ymm
void strict(double *restrict a, const double *b, int count) {
#pragma STDC FENV_ACCESS ON
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}vectorization width: 4
  for (int i = 0; i < count; ++i)
    a[i] = b[i] != 0 ? 1 / b[i] : 0;
}

static inline void disabled(int *a, int count) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < count; ++i)
    a[i] *= 3;
}

void pragmas(int *a, const int *b, const int *index, int count) {
  // CHECK: vectors.c:[[#@LINE-5]]:3: {{.*}}not vectorized: vectorization is turned off for it
  disabled(a, count);
#pragma clang loop vectorize_width(2) interleave_count(8)
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}(vectorization width: 2, interleaved count: 8)
  for (int i = 0; i < count; ++i)
    a[i] ^= i;
#pragma clang loop vectorize(enable) vectorize_predicate(enable)
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}with a masked remainder
  for (int i = 0; i < count; ++i)
    a[i] ^= i;
#pragma clang loop vectorize(assume_safety)
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}vectorized loop ({{[^)]*}}){{( \[|$|, with)}}
  for (int i = 0; i < count; ++i)
    a[i] = b[index[i]];
  // CHECK: vectors.c:[[#@LINE+1]]:1: {{.*}}(vectorization width: 4, interleaved count: {{[0-9]}}){{( \[|$|, with)}}
#pragma omp simd simdlen(4)
  for (int i = 0; i < count; ++i)
    a[i] = b[i] + 1;
}

// CODE-LABEL: unrolling:
// CODE-COUNT-74: call
// CODE-NOT: call
// CODE-LABEL: stores:
void unrolling(int count) {
#pragma clang loop unroll(full)
  for (int i = 0; i < 70; ++i)
    consume(i);
#pragma clang loop unroll(disable)
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}it has a call
  for (int i = 0; i < 2; ++i)
    consume(i);
#pragma clang loop unroll_count(3)
  // CHECK: vectors.c:[[#@LINE+1]]:3: {{.*}}it has a call
  for (int i = 0; i < count; ++i)
    consume(i);
}

// CODE: vmulps
void stores(float *restrict a, const float *b, float factor) {
  a[1] = factor * b[1];
  a[0] = b[0] * factor;
  a[3] = b[3] * factor;
  // CHECK: remark: {{.*}}vectorized 4 stores of f32
  a[2] = b[2] * factor;
}

// The second load may read what the first store has written.
// CODE-LABEL: storesThatOverlap:
// CODE-NOT: vmulpd
void storesThatOverlap(double *a, const double *b) {
  a[0] = b[0] * 3;
  a[1] = b[1] * 3;
}

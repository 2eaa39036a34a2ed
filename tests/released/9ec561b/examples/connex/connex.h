// Vector types and the local store, for programs that run on Connex. They run on x86-64 too.
#pragma once

#ifndef LANES
#define LANES 128
#endif

/// Puts a variable in the local store.
#define LOCAL __attribute__((address_space(1)))

/// One register, or one row of the local store.
typedef short Row __attribute__((ext_vector_type(LANES), aligned(2 * LANES)));
typedef int WideRow __attribute__((ext_vector_type(LANES)));
typedef _Bool Mask __attribute__((ext_vector_type(LANES)));

#define INLINE static inline __attribute__((always_inline))

INLINE WideRow widen(Row row) { return __builtin_convertvector(row, WideRow); }

INLINE Row laneNumbers(void) {
  Row numbers;
#pragma clang loop unroll(full)
  for (int lane = 0; lane < LANES; ++lane)
    numbers[lane] = (short)lane;
  return numbers;
}

/// Lane i gets table[rows[i]][i].
INLINE Row readColumns(const LOCAL Row *table, Row rows) {
  const WideRow indices = widen(rows) * LANES + widen(laneNumbers());
  return __builtin_masked_gather((Mask)1, indices, (const LOCAL short *)table);
}

/// The table may have up to 32,768 elements: clang 22 gets a scatter right only if its indices are as wide as
/// its values.
INLINE void writeColumns(LOCAL Row *table, Row rows, Row values) {
  __builtin_masked_scatter((Mask)1, rows * (short)LANES + laneNumbers(), values, (LOCAL short *)table);
}

/// Lane i gets lane i + distance, round the end. The distance must be a constant.
INLINE Row rotateLanes(Row row, int distance) {
  Row rotated;
#pragma clang loop unroll(full)
  for (int lane = 0; lane < LANES; ++lane)
    rotated[lane] = row[(lane + distance) % LANES];
  return rotated;
}

INLINE int sumOfLanes(Row row) { return __builtin_reduce_add(widen(row)); }

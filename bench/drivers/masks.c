// Loops that need masks, gathers and scatters. The argument is how often they run.
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL static __attribute__((noinline))

enum { Count = 8192, Rows = 128, Bins = 1024, Side = 32, Steps = 48 };

static int32_t columns[Count], starts[Rows + 1], numbers[Count], kept[Count], order[Count], moved[Count],
    bins[Bins];
static float entries[Count], dense[Bins], sums[Rows], levels[Count];
static uint8_t text[Count];

KERNEL void sparseProduct(float *restrict out, const float *restrict vector) {
  for (int row = 0; row < Rows; ++row) {
    float sum = 0;
#pragma clang loop vectorize(enable)
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
      sum += entries[entry] * vector[columns[entry]];
    out[row] = sum;
  }
}

KERNEL int filter(int32_t *restrict out, const int32_t *restrict in, int32_t least, int count) {
  int found = 0, index = 0;
  for (; index + 16 <= count; index += 16) {
    const __m512i lanes = _mm512_loadu_si512(in + index);
    const __mmask16 passes = _mm512_cmpge_epi32_mask(lanes, _mm512_set1_epi32(least));
    _mm512_storeu_si512(out + found, _mm512_maskz_compress_epi32(passes, lanes));
    found += __builtin_popcount(passes);
  }
  for (; index < count; ++index)
    if (in[index] >= least)
      out[found++] = in[index];
  return found;
}

KERNEL void histogram(int32_t *restrict counts, const int32_t *restrict keys, int count) {
  int index = 0;
  for (; index + 16 <= count; index += 16) {
    const __m512i lanes = _mm512_loadu_si512(keys + index), earlier = _mm512_conflict_epi32(lanes);
    // Each round takes the lanes that no waiting lane precedes in their bin.
    for (__mmask16 waiting = 0xffff; waiting != 0;) {
      const __mmask16 ready =
          _mm512_mask_testn_epi32_mask(waiting, earlier, _mm512_broadcastmw_epi32(waiting));
      const __m512i old = _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), ready, lanes, counts, 4);
      _mm512_mask_i32scatter_epi32(counts, ready, lanes, _mm512_add_epi32(old, _mm512_set1_epi32(1)), 4);
      waiting ^= ready;
    }
  }
  for (; index < count; ++index)
    ++counts[keys[index]];
}

KERNEL void conditional(float *restrict out, const float *restrict in, const int32_t *restrict flags,
                        int count) {
  for (int index = 0; index < count; ++index)
    if (flags[index] > 0 && flags[index] % 4 != 0)
      out[index] = in[index] > 3 ? out[index] * 0.5F + in[index] : in[index] - 1;
}

KERNEL void permute(int32_t *restrict out, const int32_t *restrict in, const int32_t *restrict places,
                    int count) {
#pragma clang loop vectorize(assume_safety)
  for (int index = 0; index < count; ++index)
    if (in[index] & 1)
      out[places[index]] = in[index];
}

KERNEL int swapCase(uint8_t *letters, int count) {
  int digits = 0;
  for (int index = 0; index < count; ++index) {
    const uint8_t letter = letters[index];
    digits += letter >= '0' && letter <= '9';
    if ((uint8_t)((letter | 0x20) - 'a') < 26)
      letters[index] = letter ^ 0x20;
  }
  return digits;
}

KERNEL int escapes(float top) {
  __m512i steps = _mm512_setzero_si512();
  const __m512 across =
      _mm512_cvtepi32_ps(_mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
  for (int row = 0; row < Side; ++row) {
    const __m512 real = across / 8 - 1.5F, imaginary = _mm512_set1_ps(top + (float)row / Side);
    __m512 x = real, y = imaginary;
    __mmask16 inside = 0xffff;
    for (int step = 0; step < Steps && inside != 0; ++step) {
      const __m512 next = x * x - y * y + real;
      y = _mm512_mask_mov_ps(y, inside, 2 * x * y + imaginary);
      x = _mm512_mask_mov_ps(x, inside, next);
      inside &= _mm512_cmp_ps_mask(x * x + y * y, _mm512_set1_ps(4), _CMP_LT_OQ);
      steps = _mm512_mask_add_epi32(steps, inside, steps, _mm512_set1_epi32(1));
    }
  }
  return _mm512_reduce_add_epi32(steps);
}

int main(int argc, char **argv) {
  uint32_t state = 1, digest = 0;
  for (int index = 0; index < Count; ++index) {
    state = state * 1664525 + 1013904223;
    columns[index] = (int32_t)(state >> 12) % Bins;
    numbers[index] = (int32_t)state >> 9;
    order[index] = index * 1237 % Count;
    // Small whole numbers add up exactly in any order.
    entries[index] = dense[index % Bins] = (float)(state >> 29);
    text[index] = state >> 25;
  }
  for (int row = 1; row <= Rows; ++row)
    starts[row] = starts[row - 1] + Count / Rows + (row % 2 != 0 ? -5 : 5);

  for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; --round) {
    sparseProduct(sums, dense);
    const int found = filter(kept, numbers, round, Count - 16);
    histogram(bins, columns, Count / 2);
    conditional(levels, entries, numbers, Count);
    permute(moved, numbers, order, Count);
    digest = digest * 31 + found + kept[found / 2] + (uint32_t)sums[round % Rows] + bins[round % Bins] +
             (int32_t)levels[round % Count] + moved[round % Count] + swapCase(text, Count) +
             text[round % Count];
    digest += escapes((float)(round % 8) / -8);
  }
  printf("%08x\n", digest);
  return 0;
}

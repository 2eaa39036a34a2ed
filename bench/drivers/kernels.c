// Loops that the vectorizer takes, from imaging, signals, numerics and text. The argument is how often.
#include "text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL static __attribute__((noinline))

enum { Width = 256, Height = 64, Pixels = Width * Height, Size = 96, Bodies = 256, Taps = 32 };

static uint8_t colour[3 * Pixels], layer[4 * Pixels], canvas[4 * Pixels], grey[Pixels], blurred[Pixels];
static int16_t samples[Pixels], mixed[Pixels];
static int32_t numbers[Pixels];
static float wave[Pixels], filtered[Pixels], left[Size][Size], right[Size][Size], product[Size][Size];
static double grid[Pixels], relaxed[Pixels], x[Bodies], y[Bodies], pullX[Bodies], pullY[Bodies];

KERNEL void toGrey(uint8_t *restrict out, const uint8_t *restrict in, int count) {
  for (long i = 0; i < count; ++i)
    out[i] = (77 * in[3 * i] + 150 * in[3 * i + 1] + 29 * in[3 * i + 2]) >> 8;
}

KERNEL void blur(uint8_t *restrict out, const uint8_t *restrict in, int count) {
  for (long i = Width; i < count - Width; ++i)
    out[i] = (in[i - Width] + in[i - 1] + 4 * in[i] + in[i + 1] + in[i + Width] + 4) / 8;
}

KERNEL void overlay(uint8_t *restrict under, const uint8_t *restrict over, int count) {
  for (long i = 0; i < count; ++i)
    for (long channel = 0, alpha = over[4 * i + 3]; channel < 4; ++channel)
      under[4 * i + channel] =
          (uint16_t)(over[4 * i + channel] * alpha + under[4 * i + channel] * (255 - alpha)) / 255;
}

KERNEL uint32_t distance(const uint8_t *a, const uint8_t *b, int count) {
  uint32_t sum = 0;
  for (long i = 0; i < count; ++i)
    sum += abs(a[i] - b[i]);
  return sum;
}

KERNEL void mix(int16_t *restrict out, const int16_t *restrict in, int gain, int count) {
  for (long i = 0; i < count; ++i) {
    const int sum = out[i] / 2 + (in[i] * gain >> 7);
    out[i] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
  }
}

KERNEL uint32_t correlate(const int16_t *a, const int16_t *b, int count) {
  uint32_t sum = 0;
  for (long i = 0; i < count; ++i)
    sum += a[i] * b[i];
  return sum;
}

KERNEL void filter(float *restrict out, const float *restrict in, int count) {
  for (long i = 0; i < count - Taps; ++i) {
    float sum = 0;
    for (long tap = 0; tap < Taps; ++tap)
      sum += in[i + tap] * (1.0F / (float)(tap + 2));
    out[i] = sum;
  }
}

KERNEL void quantize(int32_t *restrict out, const float *restrict in, int count) {
  for (long i = 0; i < count; ++i)
    out[i] = in[i] < 0 ? (int32_t)(in[i] * 300 - 0.5F) : (int32_t)(in[i] * 1000 + 0.5F);
}

KERNEL void multiplyComplex(float *restrict out, const float *restrict a, const float *restrict b,
                            int count) {
  for (long i = 0; i < count; i += 2) {
    out[i] = a[i] * b[i] - a[i + 1] * b[i + 1];
    out[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
  }
}

KERNEL void multiplyMatrices(int size) {
  for (int i = 0; i < size; ++i)
    for (int k = 0; k < size; ++k)
      for (int j = 0; j < size; ++j)
        product[i][j] += left[i][k] * right[k][j];
}

KERNEL void relax(double *restrict out, const double *restrict in, int count) {
  for (long i = Width; i < count - Width; ++i)
    out[i] = 0.2 * (in[i] + in[i - 1] + in[i + 1] + in[i - Width] + in[i + Width]);
}

KERNEL void attract(int count) {
  for (int other = 0; other < count; other += 8)
    for (int i = 0; i < count; ++i) {
      const double dx = x[other] - x[i], dy = y[other] - y[i], square = dx * dx + dy * dy + 0.01;
      pullX[i] += dx / (square * sqrt(square));
      pullY[i] += dy / (square * sqrt(square));
    }
}

KERNEL uint32_t spread(const int32_t *values, int count) {
  int32_t least = INT32_MAX, most = INT32_MIN;
  uint32_t hash = 0;
  for (long i = 0; i < count; ++i) {
    least = values[i] < least ? values[i] : least;
    most = values[i] > most ? values[i] : most;
    const uint32_t scrambled = (uint32_t)values[i] * 0x9e3779b1U;
    hash ^= (scrambled << 13 | scrambled >> 19) + values[i] % 7;
  }
  return hash + most - least;
}

KERNEL uint32_t capitalize(uint8_t *text, int count) {
  uint32_t spaces = 0;
  for (long i = 0; i < count; ++i) {
    spaces += text[i] == ' ';
    text[i] = text[i] >= 'a' && text[i] <= 'z' ? text[i] - 32 : text[i];
  }
  return spaces;
}

KERNEL uint64_t widenAndCount(const int32_t *values, int count) {
  uint64_t sum = 0;
  for (long i = 0; i < count; ++i)
    sum += (uint64_t)((int64_t)values[i] * values[i]) + __builtin_popcount(values[i]);
  return sum;
}

static void fill(void) {
  uint32_t state = 1;
  for (int i = 0; i < 4 * Pixels; ++i)
    layer[i] = colour[i % (3 * Pixels)] = nextRandom(&state);
  for (int i = 0; i < Pixels; ++i) {
    samples[i] = (int16_t)nextRandom(&state);
    grid[i] = wave[i] = (float)samples[i] / 32768;
    left[i / Size % Size][i % Size] = right[i % Size][i / Size % Size] = wave[i];
    (i % 2 ? x : y)[i / 2 % Bodies] = wave[i];
  }
}

int main(int argc, char **argv) {
  // The compiler must not know the lengths.
  const int rounds = argc > 1 ? atoi(argv[1]) : 1, unknown = argc / 100, count = Pixels + unknown;
  uint64_t sum = 0;
  fill();
  for (int round = 0; round < rounds; ++round) {
    toGrey(grey, colour, count);
    blur(blurred, grey, count);
    overlay(canvas, layer, count / 2);
    sum += distance(grey, blurred, count) + capitalize(blurred, count) + canvas[round % Pixels];
    mix(mixed, samples, 100 + round % 64, count);
    sum += correlate(mixed, samples, count);
    multiplyComplex(filtered, wave, wave + 2, count - 2);
    sum += (int64_t)(filtered[round % Pixels] * 1000);
    filter(filtered, wave, count / 4);
    quantize(numbers, filtered, count);
    sum += spread(numbers, count) + widenAndCount(numbers, count);
    multiplyMatrices(Size / 2 + 16 + unknown);
    relax(relaxed, grid, count);
    attract(Bodies + unknown);
  }
  printf("%llu %.6g %.9g %.9g\n", (unsigned long long)sum, product[5][7], relaxed[Pixels / 2],
         pullX[3] + pullY[9]);
}

// The driver of vector_loops.py. It runs each loop's scalar version, which records the bytes that it touches.
// Then it runs Pleat's version on a copy of just those bytes, once right after a guard page and once right
// before one. The results, the memory and the floating-point flags must be the same.
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { Arrays = 4, Span = 1 << 16, Margin = 256 };

typedef uint64_t Loop(void *, void *, void *, void *, long, int);
struct Case {
  int seed;
  Loop *scalar, *tested;
  const char *kinds;               // For each array: its element's size as a digit, or f or d.
  int mayOverlap, isStrict, count; // A count that is not 0 is the only one to try.
};
extern const struct Case cases[];

static _Alignas(8) unsigned char original[3][Span], reference[Arrays][Span];
static unsigned char *guarded[Arrays];
static long lowest[Arrays], highest[Arrays];

void *touch(void *place, int size) {
  const long distance = (unsigned char *)place - reference[0], region = distance / Span, at = distance % Span;
  lowest[region] = at < lowest[region] ? at : lowest[region];
  highest[region] = at + size > highest[region] ? at + size : highest[region];
  return place;
}

static int sizeOf(char kind) { return kind == 'f' ? 4 : kind == 'd' ? 8 : kind - '0'; }
static const unsigned char *originalFor(char kind) { return original[kind == 'f' ? 1 : kind == 'd' ? 2 : 0]; }

/// Any NaN will do for another.
static int areEqual(char kind, const unsigned char *ours, const unsigned char *theirs, long bytes) {
  if (memcmp(ours, theirs, bytes) == 0)
    return 1;
  for (long at = 0; at < bytes; at += sizeOf(kind))
    if (memcmp(ours + at, theirs + at, sizeOf(kind)) != 0 &&
        !(kind == 'f' ? __builtin_isnan(*(float *)(ours + at)) && __builtin_isnan(*(float *)(theirs + at))
                      : kind == 'd' && __builtin_isnan(*(double *)(ours + at)) &&
                            __builtin_isnan(*(double *)(theirs + at))))
      return 0;
  return 1;
}

static uint64_t run(const struct Case *test, Loop *loop, unsigned char *const *starts, const long *offsets,
                    const int *regions, long n) {
  void *arrays[Arrays];
  for (int array = 0; array < Arrays; ++array)
    arrays[array] = starts[regions[array]] + offsets[array];
  feclearexcept(FE_ALL_EXCEPT);
  const uint64_t result = loop(arrays[0], arrays[1], arrays[2], arrays[3], n, (int)(n * 5 % 7) - 2);
  return result * 64 + (test->isStrict ? fetestexcept(FE_ALL_EXCEPT) : 0);
}

/// Layout 0 keeps the arrays apart. The others put some at a small distance from an earlier one.
static int agrees(const struct Case *test, long n, int layout) {
  static const int distances[] = {0, 1, -1, 2, -3, 4, 7, -8, 15, 16, 17, -31, 32, 33, 63, 64, -65};
  int regions[Arrays];
  long offsets[Arrays];
  unsigned char *starts[Arrays];
  for (int array = 0; array < Arrays; ++array) {
    const unsigned chance = (test->seed + n * 131 + layout * 31 + array * 17) * 2654435761U >> 12;
    const int other = array == 0 ? 0 : chance / 64 % array;
    const char kind = test->kinds[array], theirs = test->kinds[regions[array] = array, regions[other]];
    const int shares = layout != 0 && other != array && (kind == theirs || (kind == '1' && theirs <= '8'));
    regions[array] = shares ? regions[other] : array;
    offsets[array] = Span / 2 + (shares ? distances[chance % 17] * sizeOf(kind) : 0);
    starts[array] = reference[array];
    lowest[array] = Span, highest[array] = 0;
    if (n <= 0 || test->count)
      memcpy(reference[array], originalFor(kind), Span);
  }
  const uint64_t expected = run(test, test->scalar, starts, offsets, regions, n);
  int isRight = 1;
  for (int atEnd = 0; atEnd < 2; ++atEnd) {
    for (int region = 0; region < Arrays; ++region) {
      const long size = sizeOf(test->kinds[region]);
      if (highest[region] == 0)
        lowest[region] = highest[region] = Span / 2;
      lowest[region] &= -size, highest[region] = (highest[region] + size - 1) & -size;
      starts[region] = guarded[region] + (atEnd ? Span - highest[region] : -lowest[region]);
      const long from = lowest[region] - atEnd * Margin;
      memcpy(starts[region] + from, originalFor(test->kinds[region]) + from,
             highest[region] - lowest[region] + Margin);
    }
    isRight &= run(test, test->tested, starts, offsets, regions, n) == expected;
    for (int region = 0; region < Arrays; ++region) {
      const long from = lowest[region] - atEnd * Margin;
      isRight &= areEqual(test->kinds[region], starts[region] + from, reference[region] + from,
                          highest[region] - lowest[region] + Margin);
    }
  }
  for (int region = 0; region < Arrays; ++region)
    memcpy(reference[region] + lowest[region], originalFor(test->kinds[region]) + lowest[region],
           highest[region] - lowest[region]);
  return isRight;
}

int main(void) {
  static const int edges[] = {0, 1, 127, 128, 255, 255, 0, 254};
  uint32_t state = 1;
  for (int at = 0; at < Span; ++at) {
    state = state * 1664525 + 1013904223;
    original[0][at] = state >> 30 == 0 ? edges[state >> 20 & 7] : state >> 16;
    const double number = state >> 28 == 0 ? 0 : ((int)(state >> 16 & 1023) - 400) / 8.0;
    ((float *)original[1])[at / 4] = (float)number;
    ((double *)original[2])[at / 8] = number;
  }
  for (int region = 0; region < Arrays; ++region) {
    guarded[region] =
        (unsigned char *)mmap(0, 3 * Span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + Span;
    if (mprotect(guarded[region], Span, PROT_READ | PROT_WRITE) != 0)
      return 2;
  }
  for (const struct Case *test = cases; test->scalar; ++test)
    for (long n = test->count ? test->count : 0; n <= (test->count ? test->count : 300); n += n < 68 ? 1 : 30)
      for (int layout = 0; layout < (!test->mayOverlap ? 1 : test->count ? 24 : 3); ++layout)
        if (!agrees(test, n, layout)) {
          printf("seed %d differs for %ld iterations in layout %d\n", test->seed, n, layout);
          return 1;
        }
  return 0;
}

// What the kernels' programs share: their input, and the check sum that they print.
#pragma once

#include "connex.h"

int putchar(int);

/// Each kernel is written with vector types, and as plain loops. With LOOPS those work on the local store,
/// and `pleat --optimize` vectorizes them. With SCALAR they work on ordinary memory.
#if defined(SCALAR)
#define SPACE
#define ROWS(name, count) short name[count][LANES]
#elif defined(LOOPS)
#define SPACE LOCAL
#define ROWS(name, count) LOCAL short name[count][LANES] __attribute__((aligned(2 * LANES)))
#else
#define VECTORS
#define SPACE LOCAL
#define ROWS(name, count) LOCAL Row name[count]
#endif
#define ELEMENTS(name) ((SPACE short *)(name))

#define KERNEL __attribute__((noinline)) void kernel

/// Element i becomes a number from 0 to `mask` that depends on i and the seed.
#define FILL(name, seed, mask)                                                                               \
  for (unsigned index = 0; index < sizeof(name) / 2; ++index)                                                \
  ELEMENTS(name)[index] = (short)((index + (seed)) * 2654435761U >> 20 & (mask))

#define PRINT_SUM(name)                                                                                      \
  do {                                                                                                       \
    unsigned sum = 0;                                                                                        \
    for (unsigned index = 0; index < sizeof(name) / 2; ++index)                                              \
      sum = sum * 31 + (unsigned short)ELEMENTS(name)[index];                                                \
    printNumber(sum);                                                                                        \
  } while (0)

static void printNumber(unsigned number) {
  for (int shift = 28; shift >= 0; shift -= 4)
    putchar("0123456789abcdef"[number >> shift & 15]);
  putchar('\n');
}

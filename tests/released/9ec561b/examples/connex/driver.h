// What the kernels' programs share: their input, and the check sum that they print.
#pragma once

#include "connex.h"

int putchar(int);

/// Without SCALAR the data is in the local store, and with it in ordinary memory.
#ifdef SCALAR
#define ROWS(name, count) short name[count][LANES]
#define ELEMENTS(name) ((short *)(name))
#else
#define ROWS(name, count) LOCAL Row name[count]
#define ELEMENTS(name) ((LOCAL short *)(name))
#endif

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

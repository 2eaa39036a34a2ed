// Under a stack protector, large arrays lie highest, then small arrays, then variables whose address is taken.
// So an overrun array reaches the canary, and not those variables. How often each is used makes no difference.
// RUN: for way in "-O0 -fstack-protector-strong" "-O2 -fstack-protector-strong" "-Os -fstack-protector-all" \
// RUN:     "-O2 -fstack-protector-strong -fno-omit-frame-pointer -DALIGNMENT=64"; do \
// RUN:   pleat-cc $way %s -o %t && %t || exit 1; \
// RUN: done

#include <stdint.h>

#ifndef ALIGNMENT
#define ALIGNMENT 8
#endif

struct Record {
  long key;
  char name[12];
};

static uintptr_t placeOf(volatile void *object) {
  volatile uintptr_t place = (uintptr_t)object;
  return place;
}

__attribute__((noinline)) static int largeFirst(void) {
  volatile int large[40];
  _Alignas(ALIGNMENT) volatile short small[2];
  volatile long scalar;
  for (int round = 0; round < 40; ++round)
    large[round] = round, large[0] += large[round];
  return placeOf(large) > placeOf(small) && placeOf(small) > placeOf(&scalar);
}

__attribute__((noinline)) static int scalarFirst(void) {
  _Alignas(ALIGNMENT) volatile long scalar = 0;
  volatile char small[7];
  struct Record record;
  for (int round = 0; round < 40; ++round)
    scalar += small[round % 7] = round;
  return placeOf(&record) > placeOf(small) && placeOf(small) > placeOf(&scalar);
}

int main(void) { return !largeFirst() || !scalarFirst(); }

// Runs each generated function on edge and random inputs, and prints a digest of its results and its stores.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { memoryWords = 48 };

struct Case {
  const char *name;
  uint64_t (*function)(uint64_t, uint64_t, void *);
  uint64_t pivot; // Inputs near its multiples are the likeliest to go wrong.
};
extern const struct Case cases[];

static uint64_t state, digest, pristine[memoryWords];

static uint64_t mix(uint64_t bits) { return (bits ^ bits >> 29) * 0x9e3779b97f4a7c15 + 1; }
static uint64_t next(void) { return state = mix(state); }

static void tryAround(const struct Case *one, uint64_t middle) {
  for (uint64_t input = middle - 1; input != middle + 2; ++input) {
    _Alignas(32) uint64_t memory[memoryWords];
    pristine[(next() >> 32) % memoryWords] = state;
    memcpy(memory, pristine, sizeof memory);
    const uint64_t other = next();
    digest = mix(digest + one->function(input, other >> (other >> 58), memory));
    for (int word = 0; word < memoryWords; ++word)
      digest = digest * 31 + memory[word];
  }
}

int main(void) {
  for (const struct Case *one = cases; one->name; ++one) {
    state = digest = 0;
    for (int word = 0; word < memoryWords; ++word)
      pristine[word] = next();
    for (int64_t small = -150; small < 300; small += 3) {
      tryAround(one, small);
      tryAround(one, small + one->pivot);
    }
    for (int bit = 0; bit < 64; ++bit) {
      const uint64_t mask = ~UINT64_C(0) >> bit, multiple = one->pivot ? mask - mask % one->pivot : mask;
      const uint64_t inputs[] = {mask, ~mask, multiple, -multiple, next() & mask};
      for (int index = 0; index < 5; ++index)
        tryAround(one, inputs[index]);
    }
    printf("%s: %016llx\n", one->name, (unsigned long long)digest);
    fflush(stdout);
  }
}

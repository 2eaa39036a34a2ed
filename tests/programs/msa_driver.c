// Calls each function of the module on the same inputs, and prints a digest of what it wrote.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

extern const struct {
  void (*function)(const void *in, void *out);
  const char *name;
} cases[];

enum { rounds = 200, words = 6 };

static uint64_t next(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state ^ *state >> 32;
}

/// Random bits, or edges of integers and floats of some width.
static uint64_t sample(uint64_t *state) {
  static const uint64_t edges[] = {0,
                                   1,
                                   ~0ULL,
                                   0x8000000000000000,
                                   0x7fffffffffffffff,
                                   0x800000007fffffff,
                                   0x80007fff0001ffff,
                                   0x807f01ff80007f02,
                                   0x3ff8000000000000,
                                   0xc1e0000000000000,
                                   0x7ff0000000000000,
                                   0x3fc00000cf000000,
                                   0x7f8000003e800000};
  const uint64_t choice = next(state) % (2 * sizeof edges / sizeof *edges);
  return choice < sizeof edges / sizeof *edges ? edges[choice] : next(state);
}

int main(void) {
  for (int index = 0; cases[index].function; ++index) {
    const char *name = cases[index].name;
    const int divides = !strncmp(name, "div", 3) || !strncmp(name, "mod", 3);
    uint64_t state = 1, digest = 0;
    for (int round = 0; round < rounds; ++round) {
      _Alignas(16) uint64_t in[words], out[words] = {0};
      for (int word = 0; word < words; ++word) // Some divisors give unpredictable results.
        in[word] = divides && word >= 2 ? (sample(&state) | 0x0202020202020202) & ~0x0101010101010101
                                        : sample(&state);
      cases[index].function(in, out);
      for (int word = 0; word < words; ++word) {
        digest += out[word];
        digest = next(&digest);
      }
    }
    printf("%s: %016llx\n", name, (unsigned long long)digest);
  }
}

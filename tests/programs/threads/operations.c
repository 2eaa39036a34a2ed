// Prints a digest of what each atomic operation gives, and leaves in and around its memory.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { TRIALS = 200, AREA = 48 };

// It ends with a null function.
extern const struct Case {
  void (*run)(void *place, const void *first, const void *second, void *out);
  unsigned size, is_float;
} cases[];

static uint64_t state;

static unsigned next(void) { return (state = state * 6364136223846793005u + 1442695040888963407u) >> 40; }

static void fill(unsigned char *bytes, const struct Case *c) {
  if (c->is_float) {
    const double wide = (int)(next() % 200) / 8.0 - 12.0625;
    const float narrow = (float)wide;
    memcpy(bytes, c->size == 4 ? (const void *)&narrow : &wide, c->size);
    return;
  }
  const unsigned style = next() % 4;
  for (unsigned index = 0; index < c->size; ++index)
    bytes[index] = style == 0 ? 0 : style == 1 ? 0xff : next();
}

int main(void) {
  for (const struct Case *c = cases; c->run; ++c) {
    uint64_t digest = 0;
    for (unsigned trial = 0; trial < TRIALS; ++trial) {
      _Alignas(16) unsigned char area[AREA], first[16], second[16], out[16] = {0};
      for (unsigned index = 0; index < AREA; ++index)
        area[index] = next();
      unsigned char *place = area + 16 + trial * c->size % 16;
      fill(place, c);
      fill(first, c);
      fill(second, c);
      // Often equal, or one bit apart.
      if (trial % 3 != 0)
        memcpy(first, place, c->size);
      if (trial % 3 == 1 && !c->is_float)
        first[next() % c->size] ^= 0x80;
      c->run(place, first, second, out);
      for (unsigned index = 0; index < AREA; ++index)
        digest = (digest * 31 + area[index]) * 31 + out[index % 16];
    }
    printf("f%d %016llx\n", (int)(c - cases), (unsigned long long)digest);
  }
}

// Runs both builds of each function on the same inputs, and names those whose outputs differ. With the
// argument "digests" it prints a digest of one build's outputs instead, and with "inputs" the inputs.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SLOT_BYTES = 256, INPUT_SLOTS = 8, OUTPUT_SLOTS = 24, TRIALS = 300 };

typedef void Function(const void *in, void *out);
// Each list ends with null.
extern Function *const expected_functions[], *const actual_functions[];

#ifdef __x86_64__
// libgcc has this only from version 13 on. A bfloat is returned like a half.
_Float16 __truncsfbf2(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  const uint16_t rounded = isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  _Float16 result;
  memcpy(&result, &rounded, sizeof result);
  return result;
}
#endif

#ifdef __PICOLIBC__
// Debian's picolibc clears bits of large numbers in these.
#define ROUNDINGS(Float, f)                                                                                  \
  Float trunc##f(Float x) { return fabs(x) < 0x1p52 ? copysign((int64_t)x, x) : x + 0; }                     \
  Float floor##f(Float x) { return trunc##f(x) > x ? trunc##f(x) - 1 : trunc##f(x); }                        \
  Float ceil##f(Float x) { return trunc##f(x) < x ? trunc##f(x) + 1 : trunc##f(x); }
ROUNDINGS(double, )
ROUNDINGS(float, f)
#endif

static uint64_t state;

static uint64_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state ^ state >> 29) * 0x9e3779b97f4a7c15u >> 32;
}

static double edge_float(void) {
  static const double edges[] = {0, 0.5, 1, 1.5, 2.5, 255, 0x1p31, 0x1p32 - 256, 0x1p63, INFINITY, NAN};
  const double magnitude = next() % 2 ? edges[next() % (sizeof edges / sizeof *edges)]
                                      : ldexp(next(), (int)(next() % (next() % 2 ? 50 : 250)) - 36);
  return next() % 3 ? magnitude : -magnitude;
}

// RISC-V's conversion drops the sign of a NaN, and the inputs must be the same on every machine.
static float narrow(double value) { return copysignf((float)value, signbit(value) ? -1.0F : 1.0F); }

// Small, a power of two, just below one, the opposite of one of those, or anything.
static void edge_integer(unsigned char *bytes, unsigned size) {
  const unsigned style = next() % 5, bit = next() % 3 ? next() % (8 * size) : 8 * size - 1;
  const unsigned char flip = next() % 2 ? 0xff : 0;
  for (unsigned index = 0; index < size; ++index) {
    const unsigned char power = index == bit / 8 ? 1 << bit % 8 : 0;
    const unsigned char styles[] = {0, index == 0 ? next() % 4 : 0, power, index <= bit / 8 ? power - 1 : 0,
                                    next()};
    bytes[index] = styles[style] ^ flip;
  }
}

static void fill(unsigned char *slot, unsigned style) {
  const unsigned size = style == 6 ? sizeof(float) : style == 7 ? sizeof(double) : 1u << style;
  for (unsigned char *element = slot; element < slot + SLOT_BYTES; element += size) {
    if (style == 6)
      memcpy(element, &(float){narrow(edge_float())}, size);
    else if (style == 7)
      memcpy(element, &(double){edge_float()}, size);
    else
      edge_integer(element, size);
  }
}

static _Alignas(64) unsigned char inputs[TRIALS][INPUT_SLOTS][SLOT_BYTES];
static _Alignas(64) unsigned char expected[OUTPUT_SLOTS][SLOT_BYTES], actual[OUTPUT_SLOTS][SLOT_BYTES];

static void print(const char *label, const unsigned char *slot) {
  printf("  %s", label);
  for (unsigned index = 0; index < 32; ++index)
    printf(index % 8 ? "%02x" : " %02x", slot[index]);
  printf("\n");
}

static int agree(unsigned function, unsigned trial) {
  memset(expected, 0xa5, sizeof expected);
  memset(actual, 0xa5, sizeof actual);
  expected_functions[function](inputs[trial], expected);
  actual_functions[function](inputs[trial], actual);
  for (unsigned slot = 0; slot < OUTPUT_SLOTS; ++slot) {
    if (memcmp(expected[slot], actual[slot], SLOT_BYTES) == 0)
      continue;
    printf("f%u differs in output %u of trial %u\n", function, slot, trial);
    print("expected", expected[slot]);
    print("actual  ", actual[slot]);
    return 0;
  }
  return 1;
}

static void print_digest(unsigned function) {
  uint64_t digest = 0;
  for (unsigned trial = 0; trial < TRIALS; ++trial) {
    memset(actual, 0xa5, sizeof actual);
    actual_functions[function](inputs[trial], actual);
    for (unsigned offset = 0; offset < sizeof actual; offset += sizeof digest) {
      uint64_t word;
      memcpy(&word, (unsigned char *)actual + offset, sizeof word);
      digest = (digest + word) * 0x9e3779b97f4a7c15u;
      digest ^= digest >> 32;
    }
  }
  printf("f%u: %016llx\n", function, (unsigned long long)digest);
}

int main(int count, char **arguments) {
  for (unsigned trial = 0; trial < TRIALS; ++trial)
    for (unsigned slot = 0; slot < INPUT_SLOTS; ++slot)
      fill(inputs[trial][slot], next() % 4 ? trial % 8 : next() % 8);
  if (count > 1 && strcmp(arguments[1], "inputs") == 0) {
    for (unsigned index = 0; index < sizeof inputs; ++index)
      printf(index % sizeof *inputs ? "\\%02x" : "\n\\%02x", ((unsigned char *)inputs)[index]);
    return 0;
  }
  for (unsigned function = 0; expected_functions[function]; ++function)
    if (count > 1)
      print_digest(function);
    else
      for (unsigned trial = 0; trial < TRIALS && agree(function, trial);)
        ++trial;
}

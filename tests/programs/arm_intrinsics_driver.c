// Runs two builds of each intrinsic on edge and random lanes, and prints the first difference of each.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A type is given by the bits of its lanes, which are negated for floats.
struct Function {
  const char *name;
  void (*call)(const char *in, char *out);
  int result, parameters[4];
};
extern const struct Function functions[], expected_functions[];

enum { Slot = 64, Rounds = 400 };

static uint64_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 32;
}

static int fractionBits(int bits) { return bits == 16 ? 10 : bits == 32 ? 23 : 52; }
static uint64_t lowBits(int count) { return ~0ULL >> (64 - count); }

// Small numbers serve as counts of shifts, and powers of two as the bounds of saturation.
static uint64_t someInteger(int bits) {
  const uint64_t top = 1ULL << (bits - 1), power = 1ULL << next() % bits;
  const uint64_t choices[] = {0,     -1,        top,   top - 1, next() % (2 * bits + 5) - bits - 2,
                              power, power - 1, -power};
  return next() % 3 == 0 ? next() : choices[next() % 8];
}

static uint64_t someFloat(int bits) {
  const int fraction = fractionBits(bits);
  const uint64_t top = lowBits(bits - 1 - fraction), one = top / 2;
  const uint64_t exponents[] = {0, top, top - 1, one - 1, one, one + next() % 4, one + next() % 66, next()};
  const uint64_t fractions[] = {0, 1, -1, next() << (fraction - 3), next()};
  return next() << (bits - 1) | (exponents[next() % 8] & top) << fraction |
         (fractions[next() % 5] & lowBits(fraction));
}

static uint64_t laneAt(const char *bytes, int bits) {
  uint64_t lane = 0;
  memcpy(&lane, bytes, bits / 8);
  return lane;
}

static int isNaN(uint64_t lane, int bits) {
  return (lane & lowBits(bits - 1)) > (lowBits(bits - 1) & ~lowBits(fractionBits(bits)));
}

static int agrees(int index) {
  const struct Function *function = &functions[index];
  _Alignas(16) char in[4 * Slot] = {0}, actual[3 * Slot] = {0}, expected[3 * Slot] = {0};
  for (int position = 0; position < 4 && function->parameters[position] != 0; ++position) {
    const int bits = abs(function->parameters[position]);
    for (int byte = 0; byte < Slot; byte += bits / 8) {
      const uint64_t lane = function->parameters[position] < 0 ? someFloat(bits) : someInteger(bits);
      memcpy(in + position * Slot + byte, &lane, bits / 8);
    }
  }
  function->call(in, actual);
  expected_functions[index].call(in, expected);
  if (memcmp(actual, expected, sizeof actual) == 0)
    return 1;
  const int bits = abs(function->result);
  for (int byte = 0; byte < 3 * Slot; byte += bits / 8) {
    const uint64_t got = laneAt(actual + byte, bits), wanted = laneAt(expected + byte, bits);
    // Which NaN comes out depends on the order of the operands, which a compiler may choose.
    if (got == wanted || (function->result < 0 && isNaN(got, bits) && isNaN(wanted, bits)))
      continue;
    printf("%s: byte %d has %#lx, not %#lx; the arguments have", function->name, byte, got, wanted);
    for (int position = 0; position < 4 && function->parameters[position] != 0; ++position)
      printf(" %016lx%016lx", laneAt(in + position * Slot + 8, 64), laneAt(in + position * Slot, 64));
    puts("");
    return 0;
  }
  return 1;
}

int main(void) {
  for (int index = 0; functions[index].name; ++index)
    for (int round = 0; round < Rounds && agrees(index); ++round)
      ;
}

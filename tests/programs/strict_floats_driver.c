// Reads calls from one file, makes each in the four rounding modes, and writes the results to another.
#include <assert.h>
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>

extern void (*const functions[])(const void *in, void *out);

/// In the oracle's numbering.
int take_flags(void) {
  static const int flags[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  const int raised = fetestexcept(FE_ALL_EXCEPT);
  int result = 0;
  for (int flag = 0; flag < 5; ++flag)
    result |= ((raised & flags[flag]) != 0) << flag;
  if (raised)
    feclearexcept(FE_ALL_EXCEPT);
  return result;
}

int main(int count, char **arguments) {
  static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  assert(count == 3);
  FILE *calls = fopen(arguments[1], "rb"), *results = fopen(arguments[2], "wb");
  assert(calls && results);
  struct {
    _Alignas(32) uint8_t in[124];
    uint32_t function;
  } call;
  while (fread(&call, sizeof call, 1, calls) == 1)
    for (int mode = 0; mode < 4; ++mode) {
      struct {
        _Alignas(32) uint8_t out[94];
        uint8_t flags, mode;
      } result = {0};
      fesetround(modes[mode]);
      functions[call.function](call.in, result.out);
      result.flags = take_flags();
      while (modes[result.mode] != fegetround())
        ++result.mode;
      fwrite(&result, sizeof result, 1, results);
    }
  return fclose(results);
}

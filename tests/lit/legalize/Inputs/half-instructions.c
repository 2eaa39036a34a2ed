// Gives both builds of each conversion every half, and floats of every exponent.
#include <stdint.h>
#include <string.h>

typedef void Conversion(const void *from, void *to);
// NOLINTBEGIN(readability-identifier-naming)
Conversion widen1, widen3, widen8, widen19, narrow1, narrow3, narrow8, narrow19;
Conversion plain_widen1, plain_widen3, plain_widen8, plain_widen19;
Conversion plain_narrow1, plain_narrow3, plain_narrow8, plain_narrow19;
// NOLINTEND(readability-identifier-naming)

enum { Words = 20 };

int main(void) {
  Conversion *const pairs[][2] = {{widen1, plain_widen1},   {widen3, plain_widen3},
                                  {widen8, plain_widen8},   {widen19, plain_widen19},
                                  {narrow1, plain_narrow1}, {narrow3, plain_narrow3},
                                  {narrow8, plain_narrow8}, {narrow19, plain_narrow19}};
  if (!__builtin_cpu_supports("avx2"))
    return 0;
  for (uint32_t round = 0; round < 0x10000; ++round) {
    uint32_t input[Words];
    for (uint32_t word = 0; word < Words; ++word)
      input[word] = (round + word * 7919) * 0x10001;
    for (unsigned pair = 0; pair < sizeof pairs / sizeof *pairs; ++pair) {
      uint32_t ours[Words] = {0}, theirs[Words] = {0};
      pairs[pair][0](input, ours);
      pairs[pair][1](input, theirs);
      if (memcmp(ours, theirs, sizeof ours) != 0)
        return 1;
    }
  }
  return 0;
}

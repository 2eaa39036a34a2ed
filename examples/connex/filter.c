// A smoothing filter with the weights 1, 2, 1, along each row. It wraps round at the ends of a row.
#include "driver.h"

enum { Count = 16 };
ROWS(input, Count);
ROWS(output, Count);

#ifdef VECTORS
KERNEL(void) {
  for (int row = 0; row < Count; ++row) {
    const Row middle = input[row];
    output[row] = (rotateLanes(middle, 1) + rotateLanes(middle, LANES - 1) + middle * 2) >> 2;
  }
}
#else
KERNEL(void) {
  for (int row = 0; row < Count; ++row)
    for (int lane = 0; lane < LANES; ++lane) {
      const SPACE short *samples = input[row];
      const short sum = samples[(lane + 1) % LANES] + samples[(lane + LANES - 1) % LANES] + samples[lane] * 2;
      output[row][lane] = sum >> 2;
    }
}
#endif

int main(void) {
  FILL(input, 6, 1023);
  kernel();
  PRINT_SUM(output);
  return 0;
}

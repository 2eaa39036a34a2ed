// A matrix product, modulo 2^16. The left factor is in the host's memory.
#include "driver.h"

enum { Height = 4, Depth = 16 };
short left[Height][Depth];
ROWS(right, Depth);
ROWS(product, Height);

#ifdef VECTORS
KERNEL(void) {
  for (int row = 0; row < Height; ++row) {
    Row sum = 0;
    for (int step = 0; step < Depth; ++step)
      sum += left[row][step] * right[step];
    product[row] = sum;
  }
}
#else
KERNEL(void) {
  for (int row = 0; row < Height; ++row)
    for (int lane = 0; lane < LANES; ++lane) {
      short sum = 0;
      for (int step = 0; step < Depth; ++step)
        sum += left[row][step] * right[step][lane];
      product[row][lane] = sum;
    }
}
#endif

int main(void) {
  for (int row = 0; row < Height; ++row)
    for (int step = 0; step < Depth; ++step)
      left[row][step] = (short)(row * 5 - step);
  FILL(right, 4, 63);
  kernel();
  PRINT_SUM(product);
  return 0;
}

// The sum of absolute differences of two images of 8-bit pixels.
#include "driver.h"

enum { Count = 16 };
ROWS(first, Count);
ROWS(second, Count);
int total;

#ifdef VECTORS
KERNEL(void) {
  Row sums = 0;
  for (int row = 0; row < Count; ++row)
    sums += __builtin_elementwise_abs(first[row] - second[row]);
  total = sumOfLanes(sums);
}
#else
KERNEL(void) {
  int sum = 0;
  for (int row = 0; row < Count; ++row)
    for (int lane = 0; lane < LANES; ++lane)
      sum += __builtin_abs(first[row][lane] - second[row][lane]);
  total = sum;
}
#endif

int main(void) {
  FILL(first, 5, 255);
  FILL(second, 77777, 255);
  kernel();
  printNumber(total);
  return 0;
}

// A histogram of the low bits. Each lane counts in its own column, and then the columns are added up.
#include "driver.h"

enum { Bins = 8, Count = 32 };
ROWS(input, Count);
ROWS(counts, Bins);
int totals[Bins];

#ifdef VECTORS
KERNEL(void) {
  for (int row = 0; row < Count; ++row) {
    const Row bins = input[row] & (Bins - 1);
    writeColumns(counts, bins, readColumns(counts, bins) + 1);
  }
  for (int bin = 0; bin < Bins; ++bin)
    totals[bin] = sumOfLanes(counts[bin]);
}
#elif defined(LOOPS)
KERNEL(void) {
  for (int row = 0; row < Count; ++row)
    for (int lane = 0; lane < LANES; ++lane)
      ++counts[input[row][lane] & (Bins - 1)][lane];
  for (int bin = 0; bin < Bins; ++bin) {
    int total = 0;
    for (int lane = 0; lane < LANES; ++lane)
      total += counts[bin][lane];
    totals[bin] = total;
  }
}
#else
KERNEL(void) {
  for (int row = 0; row < Count; ++row)
    for (int lane = 0; lane < LANES; ++lane)
      ++totals[input[row][lane] & (Bins - 1)];
}
#endif

int main(void) {
  FILL(input, 3, 255);
  kernel();
  for (int bin = 0; bin < Bins; ++bin)
    printNumber(totals[bin]);
  return 0;
}

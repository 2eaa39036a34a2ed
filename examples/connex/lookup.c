// Table look-up. Each lane has a table of its own, in its column.
#include "driver.h"

enum { Entries = 16, Count = 16 };
ROWS(table, Entries);
ROWS(input, Count);
ROWS(output, Count);

#ifdef VECTORS
KERNEL(void) {
  for (int row = 0; row < Count; ++row)
    output[row] = readColumns(table, input[row]);
}
#else
KERNEL(void) {
  for (int row = 0; row < Count; ++row)
    for (int lane = 0; lane < LANES; ++lane)
      output[row][lane] = table[input[row][lane]][lane];
}
#endif

int main(void) {
  FILL(table, 1, 4095);
  FILL(input, 2, Entries - 1);
  kernel();
  PRINT_SUM(output);
  return 0;
}

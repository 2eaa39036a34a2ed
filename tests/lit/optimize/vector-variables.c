// A debugger sees no stale value within a vector loop, and the right ones after it.
// RUN: pleat-cc -O2 -g --pleat-optimize -Rpass=loop-vectorize %s -o %t 2>&1 | grep 'vector-variables.c:15:.*vectorized loop'
// RUN: gdb -batch -ex 'tbreak 16' -ex 'break stop' -ex run -ex 'print sum' -ex continue -ex up -ex 'info locals' \
// RUN:   -ex continue -ex up -ex 'info locals' %t | FileCheck %s

// CHECK: $1 = <optimized out>
// CHECK: sum = 6048
// CHECK: last = 63
// CHECK: sum = 6633
// CHECK: last = 66
__attribute__((noinline)) void stop(int seen) { __asm__ volatile("" : : "r"(seen)); }

__attribute__((noinline)) int total(const int *numbers, int count) {
  int sum = 0, last = -1;
  for (int index = 0; index < count; ++index)
    sum += (last = numbers[index]) * 3;
  stop(sum);
  return sum + last;
}

int numbers[100];
int main(int count, char **arguments) {
  for (int index = 0; index < 100; ++index)
    numbers[index] = index;
  return total(numbers, 64 * count) + total(numbers, 67 * count) == 0;
}

// Thread-local variables of each linkage, with and without initial values.
#include <assert.h>
#include <stdint.h>

_Thread_local long exported = 5;
__attribute__((visibility("hidden"))) _Thread_local short hidden = 7;
static _Thread_local _Alignas(32) int table[100];
static _Thread_local struct {
  char tag;
  double sum;
} record = {'r', 1.5};

long *address_of_exported(void) { return &exported; }

// Checks that this thread's variables are fresh, and changes them. The arguments live across the accesses.
long use_variables(long number, double step, int count) {
  assert(exported == 5 && hidden == 7 && record.tag == 'r' && record.sum == 1.5);
  assert((uintptr_t)(volatile void *)table % 32 == 0);
  for (int index = 0; index < count; ++index) {
    assert(table[index] == 0);
    table[index] = index;
    if (index % 2)
      record.sum += step;
  }
  record.tag = 's';
  exported += number;
  hidden -= 1;
  return exported + hidden + table[count - 1] + table[3] + (long)record.sum;
}

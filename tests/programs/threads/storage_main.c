// Each thread sees its own copy of the program's variables and of the library's.
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

extern _Thread_local long exported;
long *address_of_exported(void);
long use_variables(long number, double step, int count);

_Thread_local int own = 3;

static void *work(void *argument) {
  const long number = (long)argument;
  assert(own++ == 3 && &exported == address_of_exported());
  assert(use_variables(number, 2, 10) == number + 34);
  assert(own == 4 && exported == 5 + number);
  return &exported;
}

int main(void) {
  void *first = work(NULL), *other;
  for (long number = 1; number < 4; ++number) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void *)number);
    pthread_join(thread, &other);
    assert(other != first && exported == 5);
  }
  puts("done");
}

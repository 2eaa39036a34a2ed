// Loads the library late, so that the first access of each thread has to allocate its variables.
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static long (*use_variables)(long number, double step, int count);

static void *work(void *argument) {
  assert(use_variables((long)argument, 2, 10) == (long)argument + 34);
  return NULL;
}

int main(int count, char **arguments) {
  void *library = dlopen(arguments[count - 1], RTLD_NOW);
  assert(library);
  use_variables = dlsym(library, "use_variables");
  work(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, work, (void *)9);
  pthread_join(thread, NULL);
  puts("done");
}

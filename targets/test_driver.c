// Runs the code that `pleat-target test` generates, on the processor or under an emulator. It knows no
// target.
//
// usage: test_driver REQUEST RESPONSE. Both files are 64-bit words. The request has: the address and size of
// the space to reserve; the regions in it, each an address, a size, whether it is code, and a list of
// contents; the ranges to watch, each an address and a number of words; the function to call, which gets the
// space's address; and the jobs. A job lists the watched words that differ from the contents, as pairs of a
// position and a value. The response has for each job the signal that ended it or 0, and such a list. Each
// list follows its length.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MostWatched = 4096 };

static FILE *request, *response;
static uint64_t *places[MostWatched], contents[MostWatched];
static uint64_t watched;
static sigjmp_buf afterSignal;

static void require(int holds, const char *what) {
  if (holds)
    return;
  perror(what);
  exit(1);
}

static uint64_t next(void) {
  uint64_t word = 0;
  require(fread(&word, sizeof word, 1, request) == 1, "reading the request");
  return word;
}

static void *nextAddress(void) { return (void *)(uintptr_t)next(); } // NOLINT(performance-no-int-to-ptr)

static void *mapMemory(void) {
  void *space = nextAddress();
  require(mmap(space, next(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == space, "reserving memory");
  for (uint64_t regions = next(); regions > 0; --regions) {
    char *start = nextAddress();
    const uint64_t size = next(), isCode = next(), words = next();
    require(mprotect(start, size, PROT_READ | PROT_WRITE) == 0, "mapping memory");
    require(fread(start, sizeof(uint64_t), words, request) == words, "reading the request");
    require(!isCode || mprotect(start, size, PROT_READ | PROT_EXEC) == 0, "mapping code");
    __builtin___clear_cache(start, start + size);
  }
  for (uint64_t ranges = next(); ranges > 0; --ranges) {
    uint64_t *place = nextAddress();
    for (uint64_t words = next(); words > 0; --words) {
      require(watched < MostWatched, "too much to watch");
      contents[watched] = *place;
      places[watched++] = place++;
    }
  }
  return space;
}

static void leave(int signal) { siglongjmp(afterSignal, signal); }

/// The code under test moves the stack pointer, so handlers need a stack of their own.
static void catchSignals(void) {
  static char room[1 << 17];
  const stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
  const struct sigaction action = {.sa_handler = leave, .sa_flags = SA_ONSTACK | SA_NODEFER};
  const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  require(sigaltstack(&stack, NULL) == 0, "sigaltstack");
  for (size_t index = 0; index < sizeof signals / sizeof signals[0]; ++index)
    require(sigaction(signals[index], &action, NULL) == 0, "sigaction");
}

static void respond(int signal) {
  static uint64_t words[2 + 2 * MostWatched];
  size_t count = 2;
  for (uint64_t position = 0; position < watched; ++position) {
    if (*places[position] == contents[position])
      continue;
    words[count++] = position;
    words[count++] = *places[position];
    *places[position] = contents[position];
  }
  words[0] = signal;
  words[1] = count / 2 - 1;
  require(fwrite(words, sizeof words[0], count, response) == count, "writing the response");
}

static int call(void (*function)(void *), void *argument) {
  const int signal = sigsetjmp(afterSignal, 0);
  if (signal == 0)
    function(argument);
  return signal;
}

int main(int argc, char **argv) {
  require(argc == 3 && (request = fopen(argv[1], "rb")) && (response = fopen(argv[2], "wb")),
          "opening the files");
  void *space = mapMemory();
  void (*function)(void *) = (void (*)(void *))nextAddress();
  catchSignals();
  for (uint64_t jobs = next(); jobs > 0; --jobs) {
    for (uint64_t changes = next(); changes > 0; --changes) {
      uint64_t *place = places[next()];
      *place = next();
    }
    respond(call(function, space));
  }
  require(fclose(response) == 0, "writing the response");
  return 0;
}

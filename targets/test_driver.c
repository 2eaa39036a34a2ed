// Runs the code that `pleat-target test` generates, on the processor or under an emulator. It knows no
// target.
//
// usage: test_driver <REQUEST >RESPONSE. Both files are 64-bit words. The request has: the address and size
// of the space to reserve; the regions in it, each an address, a size, whether it is code, and a list of
// contents; the ranges to watch, each an address and a number of words; the function to call, which gets the
// space's address; and the jobs. A job lists the watched words that differ from the contents, as pairs of a
// position and a value. The response has for each job the signal that ended it or 0, and such a list. Each
// list follows its length.
//
// For a target with no C library, compile it with -ffreestanding and define SYSTEM_CALL as the assembly of a
// function that makes a system call. It gets six arguments, a zero, and the number in Linux's generic table.
#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>

#ifndef SYSTEM_CALL
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#else
long systemCall(long, long, long, long, long, long, long, long number);
__asm__(".text\nsystemCall: " SYSTEM_CALL);

enum { SIGILL = 4, SIGTRAP = 5, SIGBUS = 7, SIGFPE = 8, SIGSEGV = 11 };
enum { SA_ONSTACK = 1 << 27, SA_NODEFER = 1 << 30 };
enum { PROT_NONE = 0, PROT_READ = 1, PROT_WRITE = 2, PROT_EXEC = 4, MAP_PRIVATE = 2, MAP_ANONYMOUS = 0x20 };
typedef struct {
  void *ss_sp;
  int ss_flags;
  size_t ss_size;
} stack_t;
struct sigaction {
  void (*sa_handler)(int);
  unsigned long sa_flags, rest[4];
};

#define CALL(number, a, b, c, d) systemCall((long)(a), (long)(b), (long)(c), (long)(d), -1, 0, 0, number)
#define read(file, bytes, count) CALL(63, file, bytes, count, 0)
#define write(file, bytes, count) CALL(64, file, bytes, count, 0)
#define _exit(status) CALL(93, status, 0, 0, 0)
#define sigaltstack(stack, old) CALL(132, stack, old, 0, 0)
#define sigaction(signal, action, old) CALL(134, signal, action, old, 8)
#define mmap(start, size, protection, flags, file, offset) (void *)CALL(222, start, size, protection, flags)
#define mprotect(start, size, protection) CALL(226, start, size, protection, 0)
#define main _start
#endif

enum { MostWatched = 4096, BufferedWords = 1 << 14 };

static uint64_t *places[MostWatched], contents[MostWatched];
static size_t watched, jobsLeft;
static void *space;
static void (*function)(void *);
static uint64_t response[BufferedWords];
static size_t responseWords;

#define REQUIRE(holds, what) require(holds, "test_driver: " what " failed\n", sizeof(what) + 20)
static void require(int holds, const char *message, size_t size) {
  if (!holds)
    _exit(write(2, message, size) < 0 ? 2 : 1);
}

static uint64_t next(void) {
  static uint64_t words[BufferedWords];
  static size_t position, count;
  if (position == count) {
    const long bytes = read(0, words, sizeof words);
    REQUIRE(bytes > 0 && bytes % sizeof words[0] == 0, "reading the request");
    position = 0;
    count = bytes / sizeof words[0];
  }
  return words[position++];
}

static void *nextAddress(void) { return (void *)(uintptr_t)next(); } // NOLINT(performance-no-int-to-ptr)

static void mapMemory(void) {
  space = nextAddress();
  REQUIRE(mmap(space, next(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == space, "reserving memory");
  for (uint64_t regions = next(); regions > 0; --regions) {
    uint64_t *start = nextAddress();
    const size_t size = next(), isCode = next(), words = next();
    REQUIRE(mprotect(start, size, PROT_READ | PROT_WRITE) == 0, "mapping memory");
    for (size_t word = 0; word < words; ++word)
      start[word] = next();
    REQUIRE(!isCode || mprotect(start, size, PROT_READ | PROT_EXEC) == 0, "mapping code");
#ifndef SYSTEM_CALL
    __builtin___clear_cache((char *)start, (char *)start + size);
#endif
  }
  for (uint64_t ranges = next(); ranges > 0; --ranges) {
    uint64_t *place = nextAddress();
    for (uint64_t words = next(); words > 0; --words) {
      REQUIRE(watched < MostWatched, "watching so much");
      contents[watched] = *place;
      places[watched++] = place++;
    }
  }
}

static void flush(void) {
  const long bytes = (long)(responseWords * sizeof response[0]);
  REQUIRE(write(1, response, bytes) == bytes, "writing the response");
  responseWords = 0;
}

static void respond(int signal) {
  if (responseWords + 2 + 2 * watched > BufferedWords)
    flush();
  uint64_t *words = response + responseWords;
  size_t count = 2;
  for (size_t position = 0; position < watched; ++position) {
    if (*places[position] == contents[position])
      continue;
    words[count++] = position;
    words[count++] = *places[position];
    *places[position] = contents[position];
  }
  words[0] = signal;
  words[1] = count / 2 - 1;
  responseWords += count;
}

static void runJobs(void) {
  while (jobsLeft > 0) {
    --jobsLeft;
    for (uint64_t changes = next(); changes > 0; --changes) {
      uint64_t *place = places[next()];
      *place = next();
    }
    function(space);
    respond(0);
  }
  flush();
  _exit(0);
}

/// The handler never returns: it runs the remaining jobs itself.
static void goOnAfter(int signal) {
  respond(signal);
  runJobs();
}

/// The code under test moves the stack pointer, so each signal starts afresh on a stack of the handler's own.
static void catchSignals(void) {
  static char room[1 << 17];
  static const stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
  static const struct sigaction action = {.sa_handler = goOnAfter, .sa_flags = SA_ONSTACK | SA_NODEFER};
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  REQUIRE(sigaltstack(&stack, NULL) == 0, "sigaltstack");
  for (size_t index = 0; index < sizeof signals / sizeof signals[0]; ++index)
    REQUIRE(sigaction(signals[index], &action, NULL) == 0, "sigaction");
}

int main(void) {
  mapMemory();
  function = (void (*)(void *))nextAddress();
  jobsLeft = next();
  catchSignals();
  runJobs();
  return 0;
}

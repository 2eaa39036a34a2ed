// The canary is checked before a frame is left by a throw, a rethrow or the end of a cleanup.
// RUN: for way in -O0 -O2; do \
// RUN:   pleat-c++ $way -fstack-protector-strong %s -o %t && %t 0 && %t 1 && %t 2 && %t 3 || exit 1; \
// RUN:   for exit in 0 1 2 3; do not --crash %t $exit overrun 2>&1 | FileCheck %s || exit 1; done; \
// RUN: done
// CHECK: stack smashing detected

#include <cstdint>
#include <cstdlib>

namespace {

bool overruns;
volatile int cleanups;

struct Cleanup {
  ~Cleanup() { cleanups = cleanups + 1; }
};

/// Changes only the canary, so that nothing else can stop the program.
[[gnu::noinline]] void use(volatile uint64_t *buffer) {
  uint64_t canary = 0;
  asm("movq %%fs:0x28, %0" : "=r"(canary));
  buffer[0] = buffer[1] = 0;
  for (int index = 2; overruns && index < 8; ++index)
    if (buffer[index] == canary) {
      buffer[index] = 0;
      return;
    }
}

[[gnu::noinline]] void mayThrow() {
  if (cleanups >= 0)
    throw 1;
}

void throws() {
  uint64_t buffer[2];
  use(buffer);
  throw 1;
}

void throwsPastCleanup() {
  const Cleanup cleanup;
  uint64_t buffer[2];
  use(buffer);
  throw 1;
}

void rethrows() {
  uint64_t buffer[2];
  try {
    mayThrow();
  } catch (int) {
    use(buffer);
    throw;
  }
}

void resumes() {
  const Cleanup cleanup;
  uint64_t buffer[2];
  use(buffer);
  mayThrow();
}

} // namespace

int main(int count, char **arguments) {
  void (*const functions[])() = {throws, throwsPastCleanup, rethrows, resumes};
  overruns = count > 2;
  try {
    functions[std::atoi(arguments[1])]();
  } catch (int) {
    std::_Exit(0);
  }
  return 1;
}

// What jit_tools.py loads into the JIT. It finds the lines that it expects by the comments at their ends.
extern "C" {

long initialized = 42;
long zeroed;

struct Cleanup {
  ~Cleanup() { zeroed += 1; }
};

[[gnu::noinline]] static long inner(long (*callback)(long), long depth) {
  volatile long local[20] = {depth * 2};
  return callback(local[0]) + initialized; // inner's call
}

[[gnu::noinline]] static long spin(long (*callback)(long)) {
  volatile long sum = callback(0);
  // clang-format off
  for (long round = 0; round < 100'000'000; ++round) sum = sum + round; // spin's loop
  // clang-format on
  return sum;
}

// Its unwind table names a personality.
[[gnu::noinline]] long middle(long (*callback)(long)) {
  const Cleanup cleanup;
  return spin(callback) + 1; // middle's call
}

long outer(long (*callback)(long)) {
  zeroed = 7;
  return inner(callback, 5) + 1; // outer's call
}

long work(long (*callback)(long)) {
  return middle(callback) + 1; // work's call
}
}

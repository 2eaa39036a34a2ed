// Threads update neighbouring counters at once. An update that is not indivisible loses counts.
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 20001 };
#define ORDER __ATOMIC_SEQ_CST

// With ONLY_WORK, another compiler makes a second copy of `work`, which the first knows as OTHER_WORK.
#ifdef ONLY_WORK
#define SHARED extern
#else
#define SHARED
#endif
#ifndef OTHER_WORK
#define OTHER_WORK work
#endif

SHARED struct {
  unsigned char bytes[2];
  unsigned short half;
  unsigned word, bits, greatest;
  unsigned long doubleword;
  unsigned __int128 pair;
  double sum;
} shared;
SHARED int lock, guarded;
SHARED pthread_barrier_t start;
void *OTHER_WORK(void *);

void *work(void *argument) {
  const unsigned own = 1u << (long)argument;
  pthread_barrier_wait(&start);
  for (unsigned round = 0; round < ROUNDS; ++round) {
    __atomic_fetch_add(&shared.bytes[0], 1, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&shared.bytes[1], 3, ORDER);
    unsigned short seen = __atomic_load_n(&shared.half, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&shared.half, &seen, seen + 1, 1, ORDER, __ATOMIC_RELAXED)) {
    }
    assert(__atomic_add_fetch(&shared.word, 1, ORDER) > round);
    assert((__atomic_fetch_or(&shared.bits, own, ORDER) & own) == 0);
    assert((__atomic_fetch_xor(&shared.bits, own, ORDER) & own) != 0);
    __atomic_fetch_max(&shared.greatest, round * own, ORDER);
    __atomic_fetch_add(&shared.doubleword, 1ul << 33, ORDER);
    const unsigned __int128 pair = __atomic_add_fetch(&shared.pair, ((unsigned __int128)1 << 64) + 1, ORDER);
    const unsigned __int128 later = __atomic_load_n(&shared.pair, ORDER);
    assert(later >= pair && later >> 64 == (unsigned long)later);
    __atomic_fetch_add(&shared.sum, 0.5, ORDER);

    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE))
      sched_yield();
    ++guarded;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
  }
  return NULL;
}

#ifndef ONLY_WORK
int main(void) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&start, NULL, THREADS);
  for (long index = 0; index < THREADS; ++index)
    pthread_create(&threads[index], NULL, index % 2 ? OTHER_WORK : work, (void *)index);
  for (int index = 0; index < THREADS; ++index)
    pthread_join(threads[index], NULL);

  const unsigned long total = THREADS * ROUNDS;
  assert(shared.bytes[0] == (unsigned char)total && shared.bytes[1] == (unsigned char)(-3 * total));
  assert(shared.half == (unsigned short)total && shared.word == total && shared.doubleword == total << 33);
  assert(shared.bits == 0 && shared.greatest == (ROUNDS - 1) << (THREADS - 1));
  assert(shared.pair == ((unsigned __int128)total << 64) + total && shared.sum == total * 0.5);
  assert(guarded == total);
  puts("done");
}
#endif

// Threads for work that lasts only milliseconds. Linux may queue a new or a woken thread on the processor of
// the thread that started or woke it, and take tens of milliseconds to separate the two. These keep a thread
// from waiting there.
#pragma once

#include <mutex>
#include <pthread.h>
#include <sched.h>
#include <thread>

namespace pleat {

/// Starts the thread on another processor than the caller's, if the process may use one. From there on it is
/// free to move.
template <class Work>
std::jthread startThreadElsewhere(Work work) {
  std::jthread thread(std::move(work));
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    cpu_set_t others = allowed;
    CPU_CLR(sched_getcpu(), &others);
    pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
  }
  return thread;
}

/// For a lock that is held for microseconds. A thread that finds it taken tries again for a while before it
/// goes to sleep.
template <class Mutex>
class BriefMutex : public Mutex {
public:
  void lock() {
    constexpr unsigned maxTries = 2000;
    for (unsigned tries = 0; tries < maxTries; ++tries) {
      if (Mutex::try_lock())
        return;
      std::this_thread::yield();
    }
    Mutex::lock();
  }
};

} // namespace pleat

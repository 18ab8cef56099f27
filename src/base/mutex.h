#pragma once

#include <pthread.h>

#define HEDDLE_GUARDED_BY(mutex) __attribute__((guarded_by(mutex)))
#define HEDDLE_REQUIRES(...) __attribute__((requires_capability(__VA_ARGS__)))
#define HEDDLE_EXCLUDES(...) __attribute__((locks_excluded(__VA_ARGS__)))
#define HEDDLE_ACQUIRE(...) __attribute__((acquire_capability(__VA_ARGS__)))
#define HEDDLE_RELEASE(...) __attribute__((release_capability(__VA_ARGS__)))
#define HEDDLE_NO_LOCK_ANALYSIS __attribute__((no_thread_safety_analysis))

namespace heddle {

// For short critical sections that reach no safepoint and run no Java code: a thread that waits here holds up the GC.
class __attribute__((capability("mutex"))) Mutex {
 public:
  constexpr Mutex() = default;
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;

  void Lock() HEDDLE_ACQUIRE() HEDDLE_NO_LOCK_ANALYSIS { pthread_mutex_lock(&mutex_); }
  void Unlock() HEDDLE_RELEASE() HEDDLE_NO_LOCK_ANALYSIS { pthread_mutex_unlock(&mutex_); }

 private:
  friend class Condition;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class __attribute__((scoped_lockable)) MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) HEDDLE_ACQUIRE(mutex) : mutex_(mutex) { mutex_.Lock(); }
  ~MutexLock() HEDDLE_RELEASE() { mutex_.Unlock(); }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;

 private:
  Mutex& mutex_;
};

// For the VM's own threads. Java threads block through the scheduler instead.
class Condition {
 public:
  constexpr Condition() = default;
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;

  void Wait(Mutex& mutex) HEDDLE_REQUIRES(mutex) { pthread_cond_wait(&condition_, &mutex.mutex_); }
  void NotifyOne() { pthread_cond_signal(&condition_); }
  void NotifyAll() { pthread_cond_broadcast(&condition_); }

 private:
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace heddle

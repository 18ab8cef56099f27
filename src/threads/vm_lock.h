#pragma once

#include "src/base/mutex.h"
#include "src/threads/thread.h"
#include "src/threads/wait_queue.h"

namespace heddle {

// A lock with one condition for runtime code that waits for other Java threads. Unlike a Mutex it blocks through the
// scheduler, in the safe state, so it may be held across safepoints. Lock and Wait are safepoints. It is not
// reentrant, ignores interrupts, and leaves LockSupport's permit alone.
class VmLock {
 public:
  constexpr VmLock() = default;

  void Lock(Thread& self);
  void Unlock(Thread& self);
  // May return spuriously.
  void Wait(Thread& self);
  void NotifyAll(Thread& self);

 private:
  Mutex mutex_;
  bool held_ HEDDLE_GUARDED_BY(mutex_) = false;
  WaitQueue entering_ HEDDLE_GUARDED_BY(mutex_);
  WaitQueue waiting_ HEDDLE_GUARDED_BY(mutex_);
};

class VmLocker {
 public:
  VmLocker(Thread& self, VmLock& lock) : self_(self), lock_(lock) { lock_.Lock(self_); }
  ~VmLocker() { lock_.Unlock(self_); }
  VmLocker(const VmLocker&) = delete;
  VmLocker& operator=(const VmLocker&) = delete;

 private:
  Thread& self_;
  VmLock& lock_;
};

}  // namespace heddle

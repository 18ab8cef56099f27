#include "src/threads/vm_lock.h"

#include "src/threads/java_thread.h"
#include "src/threads/scheduler.h"

namespace heddle {
namespace {

void Enqueue(WaitQueue& queue, Thread& self) {
  self.java().queue_state.store(QueueState::kEntering, std::memory_order_relaxed);
  queue.PushBack(self.java());
}

void BlockWhileQueued(Thread& self) {
  while (self.java().queue_state.load(std::memory_order_acquire) == QueueState::kEntering) {
    scheduler->Block(self, kNoDeadline, WakeHint::kSoon);
  }
}

}  // namespace

void VmLock::Lock(Thread& self) {
  InvalidateRefs();
  for (;;) {
    {
      MutexLock lock(mutex_);
      if (!std::exchange(held_, true)) return;
      Enqueue(entering_, self);
    }
    BlockWhileQueued(self);
  }
}

void VmLock::Unlock(Thread& /*self*/) {
  JavaThread* next = nullptr;
  {
    MutexLock lock(mutex_);
    held_ = false;
    next = entering_.PopFront();
  }
  if (next == nullptr) return;
  next->queue_state.store(QueueState::kHeir, std::memory_order_release);
  scheduler->Wake(*next);
}

void VmLock::Wait(Thread& self) {
  {
    MutexLock lock(mutex_);
    Enqueue(waiting_, self);
  }
  Unlock(self);
  BlockWhileQueued(self);
  Lock(self);
}

// The waiters are woken one by one as the lock comes free.
void VmLock::NotifyAll(Thread& self) {
  {
    MutexLock lock(mutex_);
    while (JavaThread* waiter = waiting_.PopFront()) entering_.PushBack(*waiter);
    if (std::exchange(held_, true)) return;
  }
  Unlock(self);
}

}  // namespace heddle

#pragma once

#include <atomic>
#include <cstdint>

#include "src/base/mutex.h"
#include "src/object/ref.h"
#include "src/threads/asymmetric_fence.h"
#include "src/threads/java_thread.h"
#include "src/threads/wait_queue.h"

namespace heddle {

// An inflated monitor. Owners are named by JavaThread::index. Functions that take `self` and block are safepoints, and
// keep the monitor from being deflated meanwhile.
class alignas(64) FatMonitor {
 public:
  static constexpr uint32_t kNoOwner = 0;

  // With no holds it has no owner.
  FatMonitor(Ref object, uint32_t owner, uint32_t holds);

  RefSlot& object() { return object_; }
  uint32_t owner() const { return owner_.load(std::memory_order_relaxed); }
  bool IsOwnedBy(uint32_t thread) const { return owner() == thread; }
  // Nobody owns it, wants it or waits on it. The world is stopped.
  bool IsIdle();

  bool TryEnter(uint32_t me) {
    const uint32_t owner = owner_.load(std::memory_order_relaxed);
    if (owner != me) return owner == kNoOwner && TryAcquire(me);
    ++reentries_;
    return true;
  }
  // After TryEnter has failed.
  void EnterContended(Thread& self);

  // The rest are for the owner.
  void Exit() {
    if (reentries_ == 0) return Release();
    --reentries_;
  }
  // True if it was notified; otherwise it met an interrupt or the deadline.
  bool Wait(Thread& self, int64_t deadline);
  void Notify(Thread& self, bool all);

 private:
  bool TryAcquire(uint32_t thread) {
    uint32_t expected = kNoOwner;
    if (!owner_.compare_exchange_strong(expected, thread)) return false;
    acquisitions_.store(acquisitions_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return true;
  }
  void Release() {
    if (StoreThenLoad(owner_, kNoOwner, needs_heir_)) [[unlikely]]
      WakeSuccessor();
  }

  void Arrive(JavaThread& me);
  void Contend(Thread& self);
  bool Spin(Thread& self);
  void GiveUp(JavaThread& me, bool starving);
  void ContendUnmounted(Thread& self, bool is_queued);
  void WakeSuccessor();
  JavaThread* ChooseSuccessor() HEDDLE_REQUIRES(mutex_);
  JavaThread* ChooseRetrier() HEDDLE_REQUIRES(mutex_);
  void SetHeir(bool awake) HEDDLE_REQUIRES(mutex_);

  // The owner's cache line.
  std::atomic<uint32_t> owner_;
  std::atomic<uint32_t> acquisitions_ = 0;  // Tells a spinner whether the lock is in heavy use. It may wrap.
  uint64_t reentries_;
  // Some queue has nobody awake to answer for it. Wrongly set: one needless look at the queue. Wrongly clear: a hang.
  std::atomic<bool> needs_heir_ = false;
  bool may_have_waiters_ = false;  // Spares notify the lock. Only the owner uses it.
  RefSlot object_;                 // Weak.
  WaitQueue waiting_ HEDDLE_GUARDED_BY(mutex_);
  WaitQueue unmounted_ HEDDLE_GUARDED_BY(mutex_);

  // The contenders' cache line.
  alignas(64) Mutex mutex_;
  WaitQueue entering_ HEDDLE_GUARDED_BY(mutex_);
  int64_t queue_moved_at_ HEDDLE_GUARDED_BY(mutex_) = 0;
  bool heir_is_awake_ HEDDLE_GUARDED_BY(mutex_) = false;
  bool retrier_is_awake_ HEDDLE_GUARDED_BY(mutex_) = false;
  uint32_t spin_limit_;  // In pauses. The heir's.
};

}  // namespace heddle

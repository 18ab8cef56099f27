// The inflated monitor. Entry is one CAS, and exit is a plain store and a load.
//
// At most one contender is awake: the heir. The others sleep in the entry queue, and may join it without a fence,
// because the heir answers for them. It ends its term under the queue's lock in one of two ways:
//   - It gets the monitor. If others are queued it sets needs_heir_, which its own exit will read.
//   - It gives up. It queues, sets needs_heir_, calls HeavyFence and reads the owner again. An exit stores the owner
//     and reads needs_heir_. So either the exit sees the flag or the heir sees the monitor free, and whichever does
//     wakes a successor. Without the fence both could miss, and the queue would sleep for ever.
// So an exit makes no system call while an heir is awake, and a fence is paid only by a thread that is about to sleep.
//
// Throughput under contention depends on how seldom the monitor changes cores. An heir that sees it taken again and
// again therefore keeps away for some microseconds before it barges in. Two rules bound the unfairness: a newcomer
// gives way to the queue if that has not moved for a millisecond, and an heir that has been failing for as long is
// handed the monitor at the next exit. Handing over at every exit was rejected: it costs a wake-up for each entry.
//
// Virtual threads that unmount have a queue of their own, with a retrier in the heir's role. A retrier may wait long
// for a carrier, perhaps for one that is itself queued here. So it is never handed the monitor, and never answers for
// the other queue.
//
// notify only moves a thread to the entry queue, so it is woken once, when the monitor is free.
//
// test/threads/monitors_test.cc has the tests.
#include "src/threads/fat_monitor.h"

#include <algorithm>
#include <utility>

#include "src/threads/futex.h"
#include "src/threads/scheduler.h"

namespace heddle {
namespace {

constexpr int64_t kFairnessNanos = kNanosPerMilli;

// In pauses. The longest spin is about what a sleep and a wake-up cost.
constexpr uint32_t kShortestSpin = 32;
constexpr uint32_t kLongestSpin = 2048;
constexpr uint32_t kUnmountedSpin = 96;  // About what unmounting and coming back cost.
constexpr uint32_t kPatience = 768;      // How long an heir leaves a monitor in heavy use to its owner.
constexpr uint32_t kQuietPauses = 3;     // A monitor that stays free this long is not in heavy use.
constexpr uint32_t kLongestNap = 32;     // Between looks at a monitor that is held.

// Shows in the wait-for graph what the thread is blocked on.
class Awaiting {
 public:
  Awaiting(JavaThread& thread, FatMonitor& monitor)
      : thread_(thread), outer_(std::exchange(thread.awaited_monitor, &monitor)) {}
  ~Awaiting() { thread_.awaited_monitor = outer_; }
  Awaiting(const Awaiting&) = delete;
  Awaiting& operator=(const Awaiting&) = delete;

 private:
  JavaThread& thread_;
  FatMonitor* outer_;
};

}  // namespace

FatMonitor::FatMonitor(Ref object, uint32_t owner, uint32_t holds)
    : owner_(holds == 0 ? kNoOwner : owner), reentries_(holds == 0 ? 0 : holds - 1), spin_limit_(kLongestSpin) {
  object_.set(object);
}

bool FatMonitor::IsIdle() {
  MutexLock lock(mutex_);
  return IsOwnedBy(kNoOwner) && !heir_is_awake_ && !retrier_is_awake_ && entering_.empty() && unmounted_.empty() &&
         waiting_.empty();
}

void FatMonitor::SetHeir(bool awake) {
  heir_is_awake_ = awake;
  const bool needs_heir = (!awake && !entering_.empty()) || (!retrier_is_awake_ && !unmounted_.empty());
  // The flag shares the owner's cache line.
  if (needs_heir_.load(std::memory_order_relaxed) != needs_heir) needs_heir_.store(needs_heir);
}

JavaThread* FatMonitor::ChooseSuccessor() {
  if (heir_is_awake_ || entering_.empty()) return nullptr;
  JavaThread* next = entering_.PopFront();
  const bool granted = std::exchange(next->is_starving, false) && TryAcquire(next->index);
  SetHeir(!granted);
  if (!entering_.empty()) queue_moved_at_ = scheduler->MonotonicNanos();
  next->queue_state.store(granted ? QueueState::kGranted : QueueState::kHeir, std::memory_order_release);
  return next;
}

JavaThread* FatMonitor::ChooseRetrier() {
  if (retrier_is_awake_ || unmounted_.empty()) return nullptr;
  JavaThread* next = unmounted_.PopFront();
  retrier_is_awake_ = true;
  SetHeir(heir_is_awake_);
  next->queue_state.store(QueueState::kHeir, std::memory_order_release);
  return next;
}

void FatMonitor::WakeSuccessor() {
  JavaThread* heir = nullptr;
  JavaThread* retrier = nullptr;
  {
    MutexLock lock(mutex_);
    heir = ChooseSuccessor();
    retrier = ChooseRetrier();
  }
  if (heir != nullptr) scheduler->Wake(*heir);
  if (retrier != nullptr) scheduler->Wake(*retrier);
}

// Makes the caller the heir, or queues it behind one.
void FatMonitor::Arrive(JavaThread& me) {
  JavaThread* next = nullptr;
  {
    MutexLock lock(mutex_);
    if (!heir_is_awake_ && (entering_.empty() || scheduler->MonotonicNanos() - queue_moved_at_ < kFairnessNanos)) {
      SetHeir(true);
      me.queue_state.store(QueueState::kHeir, std::memory_order_relaxed);
      return;
    }
    me.queue_state.store(QueueState::kEntering, std::memory_order_relaxed);
    entering_.PushBack(me);
    next = ChooseSuccessor();
  }
  if (next != nullptr) scheduler->Wake(*next);
}

void FatMonitor::GiveUp(JavaThread& me, bool starving) {
  {
    MutexLock lock(mutex_);
    me.is_starving = starving;
    me.queue_state.store(QueueState::kEntering, std::memory_order_relaxed);
    entering_.PushFront(me);
    SetHeir(false);
  }
  HeavyFence();
  if (owner_.load() == kNoOwner) WakeSuccessor();
}

bool FatMonitor::Spin(Thread& self) {
  const uint32_t me = self.java().index;
  if (!scheduler->MaySpin()) return TryAcquire(me);
  uint32_t seen = acquisitions_.load(std::memory_order_relaxed);
  uint32_t conceded = 0;
  for (uint32_t spent = 0, nap = 1; spent < spin_limit_;) {
    const bool is_patient = conceded < kPatience;
    if (is_patient && IsOwnedBy(kNoOwner)) Pause(kQuietPauses);
    const uint32_t count = acquisitions_.load(std::memory_order_relaxed);
    if (is_patient && count != seen) {
      const uint32_t pauses = (2 * conceded) + kShortestSpin;
      Pause(pauses);
      conceded += pauses;
      seen = acquisitions_.load(std::memory_order_relaxed);
      Pause(kQuietPauses);
    } else if (IsOwnedBy(kNoOwner) && TryAcquire(me)) {
      spin_limit_ = std::min(2 * spin_limit_, kLongestSpin);
      return true;
    } else {
      Pause(nap);
      spent += nap;
      nap = std::min(2 * nap, kLongestNap);
    }
    self.Poll();
  }
  spin_limit_ = std::max(spin_limit_ / 2, kShortestSpin);
  return false;
}

// The caller is queued or is the heir.
void FatMonitor::Contend(Thread& self) {
  JavaThread& me = self.java();
  for (int64_t starves_at = kNoDeadline;;) {
    if (me.queue_state.load(std::memory_order_acquire) == QueueState::kEntering) {
      const ScopedStatus status(self, ThreadStatus::kBlocked);
      do {
        scheduler->Block(self, kNoDeadline, WakeHint::kLate);
      } while (me.queue_state.load(std::memory_order_acquire) == QueueState::kEntering);
    }
    if (me.queue_state.load(std::memory_order_acquire) == QueueState::kGranted) return;
    if (Spin(self)) break;
    if (starves_at == kNoDeadline) starves_at = scheduler->DeadlineAfter(kFairnessNanos);
    GiveUp(me, scheduler->HasPassed(starves_at));
  }
  MutexLock lock(mutex_);
  SetHeir(false);
}

void FatMonitor::ContendUnmounted(Thread& self, bool is_queued) {
  JavaThread& me = self.java();
  for (bool is_retrier = is_queued;; is_retrier = true, is_queued = true) {
    while (is_queued && me.queue_state.load(std::memory_order_acquire) == QueueState::kEntering) {
      scheduler->Block(self, kNoDeadline, WakeHint::kUnmount);
    }
    bool acquired = TryAcquire(me.index);
    for (uint32_t spent = 0; !acquired && spent < kUnmountedSpin && scheduler->MaySpin(); spent += kQuietPauses) {
      Pause(kQuietPauses);
      acquired = IsOwnedBy(kNoOwner) && TryAcquire(me.index);
    }
    if (acquired && !is_retrier) return;
    bool is_announced = false;  // A retrier, or a thread further up the queue, answers for this one.
    {
      MutexLock lock(mutex_);
      if (is_retrier) retrier_is_awake_ = false;
      if (!acquired) {
        me.queue_state.store(QueueState::kEntering, std::memory_order_relaxed);
        is_retrier ? unmounted_.PushFront(me) : unmounted_.PushBack(me);
        is_announced = retrier_is_awake_ || (!is_retrier && &me != unmounted_.front());
      }
      SetHeir(heir_is_awake_);
    }
    if (acquired) return;
    if (is_announced) continue;
    HeavyFence();
    if (owner_.load() == kNoOwner) WakeSuccessor();
  }
}

void FatMonitor::EnterContended(Thread& self) {
  const Awaiting awaiting(self.java(), *this);
  if (scheduler->CanUnmount(self)) return ContendUnmounted(self, false);
  Arrive(self.java());
  Contend(self);
}

bool FatMonitor::Wait(Thread& self, int64_t deadline) {
  JavaThread& me = self.java();
  const ScopedStatus status(self, deadline == kNoDeadline ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
  const Awaiting awaiting(me, *this);
  const bool unmounts = scheduler->CanUnmount(self);
  {
    MutexLock lock(mutex_);
    me.waits_unmounted = unmounts;
    me.queue_state.store(QueueState::kWaiting, std::memory_order_relaxed);
    waiting_.PushBack(me);
  }
  may_have_waiters_ = true;
  const uint64_t reentries = std::exchange(reentries_, 0);
  Release();

  const auto is_waiting = [&] { return me.queue_state.load(std::memory_order_acquire) == QueueState::kWaiting; };
  while (is_waiting() && !IsInterrupted(self) && !scheduler->HasPassed(deadline)) {
    scheduler->Block(self, deadline, unmounts ? WakeHint::kUnmount : WakeHint::kSoon);
  }
  // The lock decides between a notification and an interrupt or a timeout, so that no notification is lost.
  bool notified = !is_waiting();
  if (!notified) {
    MutexLock lock(mutex_);
    notified = !is_waiting();
    if (!notified) {
      waiting_.Remove(me);
      me.queue_state.store(QueueState::kNone, std::memory_order_relaxed);
    }
  }
  if (notified) {
    unmounts ? ContendUnmounted(self, true) : Contend(self);
  } else if (!TryAcquire(me.index)) {
    EnterContended(self);
  }
  reentries_ = reentries;
  return notified;
}

void FatMonitor::Notify(Thread& self, bool all) {
  if (!may_have_waiters_) return;
  MutexLock lock(mutex_);
  while (JavaThread* waiter = waiting_.PopFront()) {
    SetStatus(self, *waiter, ThreadStatus::kBlocked);
    waiter->queue_state.store(QueueState::kEntering, std::memory_order_release);
    (waiter->waits_unmounted ? unmounted_ : entering_).PushBack(*waiter);
    if (waiter->waits_unmounted) thread_fields->NoteNotified(self, waiter->object.get());
    if (!all) break;
  }
  may_have_waiters_ = !waiting_.empty();
  SetHeir(heir_is_awake_);
}

}  // namespace heddle

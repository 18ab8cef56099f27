// A thread unmounts by setting the state that VirtualThread.afterYield expects, and yielding. Java then takes care of
// timeouts and interrupts. A Wake lists it for the JDK's unblocker thread, which sets its blockPermit and resubmits it.
//
// The waiter raises is_unmounting and then looks for the token; a waker posts the token and then looks at the flag. So
// the waiter stays, or it is listed. A listing that comes late is a spurious wake-up, which Block allows.
#include "src/runtime/virtual_scheduler.h"

#include <algorithm>
#include <vector>

#include "src/base/memory.h"
#include "src/gc/access.h"
#include "src/runtime/loader.h"
#include "src/runtime/virtual_threads.h"
#include "src/threads/futex.h"
#include "src/threads/java_thread.h"
#include "src/threads/safepoint.h"
#include "src/threads/scheduler.h"

namespace heddle {
namespace {

// VirtualThread.state.
constexpr int32_t kRunning = 2;
constexpr int32_t kBlocking = 12;
constexpr int32_t kBlocked = 13;
constexpr int32_t kWaiting = 15;
constexpr int32_t kWait = 16;
constexpr int32_t kTimedWaiting = 17;
constexpr int32_t kTimedWait = 18;

constexpr AccessMode kVolatile = AccessMode::kVolatile;

// Found on first use, with no safepoint.
struct Offsets {
  uint32_t state, notified, timeout, next, on_waiting_list;
};

const Offsets& OffsetsIn(Ref thread) {
  static const Offsets offsets = [&] {
    const auto find = [&](std::string_view name) {
      const Field* field = KlassOf(thread)->FindField(name);
      if (field == nullptr) Fatal("this JDK has no field VirtualThread.{}", name);
      return field->offset;
    };
    return Offsets{find("state"), find("notified"), find("timeout"), find("next"), find("onWaitingList")};
  }();
  return offsets;
}

class VirtualScheduler final : public Scheduler {
 public:
  explicit VirtualScheduler(Scheduler& platform) : platform_(platform) {}

  bool CanUnmount(Thread& self) override {
    if (self.host() == nullptr || WhyPinned(self) != Pinned::kNo) return false;
    // In any other state it is halfway through a park or a yield.
    const Ref thread = self.current_thread.get();
    return heap::Load<int32_t>(self, thread, OffsetsIn(thread).state, kVolatile) == kRunning;
  }

  void Block(Thread& self, int64_t deadline, WakeHint hint) override {
    if (hint == WakeHint::kUnmount) return Unmount(self, deadline);
    if (self.host() == nullptr || !self.is_running()) return platform_.Block(self, deadline, hint);
    // Java reads a pinned thread's state from its carrier.
    JavaThread& carrier = self.host()->java();
    SetStatus(self, carrier, self.java().status.load(std::memory_order_relaxed));
    platform_.Block(self, deadline, hint);
    SetStatus(self, carrier, ThreadStatus::kRunnable);
  }

  void Wake(JavaThread& target) override {
    platform_.Wake(target);
    // Java interrupts and unparks a pinned thread through its carrier.
    if (JavaThread* guest = target.guest.load()) platform_.Wake(*guest);
    if (!target.is_unmounting.load() || !target.is_unmounting.exchange(false)) return;
    {
      MutexLock lock(mutex_);
      listed_.push_back(&target);
    }
    listing_.Post();
  }

  void Yield(Thread& self) override { platform_.Yield(self); }
  bool MaySpin() override { return platform_.MaySpin(); }
  bool Start(JavaThread& identity, size_t stack_bytes, void (*body)(Thread&)) override {
    return platform_.Start(identity, stack_bytes, body);
  }
  int64_t MonotonicNanos() override { return platform_.MonotonicNanos(); }
  int64_t WallClockNanos() override { return platform_.WallClockNanos(); }

  std::vector<JavaThread*> AwaitListed(Thread& self) {
    if (!listing_.TryTake()) {
      const ScopedBlocked blocked(self);
      listing_.TakeBySleeping(kNoDeadline);
    }
    MutexLock lock(mutex_);
    return std::exchange(listed_, {});
  }

 private:
  void Unmount(Thread& self, int64_t deadline) {
    JavaThread& me = self.java();
    me.is_unmounting.store(true);
    atomics::Fence(FenceKind::kFull);
    if (!me.parker.TryTake()) {
      SetYieldingState(self, deadline);
      YieldInVm(self);
      me.parker.TryTake();
    }
    me.is_unmounting.store(false, std::memory_order_relaxed);
    InvalidateRefs();
  }

  // A notifier moves the thread and then sets `notified`. So if that is lost here, the move is seen.
  void SetYieldingState(Thread& self, int64_t deadline) {
    const Ref thread = self.current_thread.get();
    const Offsets& at = OffsetsIn(thread);
    heap::Store<bool>(self, thread, at.notified, false, kVolatile);
    int32_t state = kBlocking;
    if (self.java().queue_state.load() == QueueState::kWaiting)
      state = deadline == kNoDeadline ? kWaiting : kTimedWaiting;
    if (state == kTimedWaiting) {
      const int64_t nanos = std::max<int64_t>(deadline - MonotonicNanos(), 1);
      heap::Store<int64_t>(self, thread, at.timeout, ((nanos - 1) / kNanosPerMilli) + 1);
    }
    heap::Store<int32_t>(self, thread, at.state, state, kVolatile);
  }

  Scheduler& platform_;
  Mutex mutex_;
  std::vector<JavaThread*> listed_ HEDDLE_GUARDED_BY(mutex_);
  Parker listing_;
};

constinit VirtualScheduler* virtual_scheduler = nullptr;

}  // namespace

bool IsVirtualThread(Ref thread) {
  static const Symbol* const name = Symbol::Intern("java/lang/VirtualThread");
  return KlassOf(thread)->name == name;
}

void InstallVirtualScheduler() {
  static Immortal<VirtualScheduler> instance(*scheduler);
  scheduler = virtual_scheduler = &*instance;
}

void NoteVirtualThreadNotified(Thread& self, Ref thread) {
  const Offsets& at = OffsetsIn(thread);
  heap::Store<bool>(self, thread, at.notified, true, kVolatile);
  const auto state = heap::Load<int32_t>(self, thread, at.state, kVolatile);
  if (state == kWait || state == kTimedWait) heap::CompareExchange<int32_t>(self, thread, at.state, state, kBlocked);
}

Ref TakeVirtualThreadsToUnblock(Thread& self) {
  std::vector<JavaThread*> listed = virtual_scheduler->AwaitListed(self);
  std::ranges::reverse(listed);
  Ref first;
  for (const JavaThread* identity : listed) {
    // The identity may have passed to another thread by now, even to a platform thread.
    const Ref thread = identity->object.get();
    if (!thread || !IsVirtualThread(thread)) continue;
    const Offsets& at = OffsetsIn(thread);
    if (heap::Load<bool>(self, thread, at.on_waiting_list, kVolatile)) continue;
    heap::Store<bool>(self, thread, at.on_waiting_list, true, kVolatile);
    heap::Store<Ref>(self, thread, at.next, first, kVolatile);
    first = thread;
  }
  return first;
}

}  // namespace heddle

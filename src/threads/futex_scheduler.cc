// The scheduler of native threads. One whose Java thread has ended waits a while for another to carry, which saves
// that thread's start the mapping of a stack, its page faults and the kernel's clone.
#include <sched.h>

#include <algorithm>
#include <vector>

#include "src/base/bits.h"
#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/base/os.h"
#include "src/threads/futex.h"
#include "src/threads/java_thread.h"
#include "src/threads/native_thread.h"
#include "src/threads/safepoint.h"
#include "src/threads/scheduler.h"

namespace heddle {
namespace {

constexpr size_t kMostIdleCarriers = 64;
constexpr int64_t kIdleNanos = kNanosPerSecond;

bool HasSeveralCores() {
  static const bool several = os::ProcessorCount() > 1;
  return several;
}

struct Carrier : NativeObject {
  size_t stack_bytes = 0;
  JavaThread* identity = nullptr;
  void (*body)(Thread&) = nullptr;
  Parker parker;
};

class IdleCarriers {
 public:
  // The most recent one with such a stack, or null.
  Carrier* Take(size_t stack_bytes) {
    MutexLock lock(mutex_);
    const auto found = std::find_if(idle_.rbegin(), idle_.rend(),
                                    [&](const Carrier* carrier) { return carrier->stack_bytes == stack_bytes; });
    if (found == idle_.rend()) return nullptr;
    Carrier* carrier = *found;
    idle_.erase(std::next(found).base());
    return carrier;
  }

  // False if the carrier should end.
  bool AwaitWork(Carrier& carrier) {
    if (!Add(carrier)) return false;
    if (HasSeveralCores() && carrier.parker.TakeBySpinning(kNoDeadline)) return true;
    int64_t deadline = os::MonotonicNanos() + kIdleNanos;
    while (!carrier.parker.TakeBySleeping(deadline)) {
      if (Withdraw(carrier)) return false;
      deadline = kNoDeadline;  // It has just been taken, and the token is on its way.
    }
    return true;
  }

 private:
  bool Add(Carrier& carrier) {
    MutexLock lock(mutex_);
    if (idle_.size() == kMostIdleCarriers) return false;
    idle_.push_back(&carrier);
    return true;
  }

  bool Withdraw(Carrier& carrier) {
    MutexLock lock(mutex_);
    return std::erase(idle_, &carrier) != 0;
  }

  Mutex mutex_;
  std::vector<Carrier*> idle_ HEDDLE_GUARDED_BY(mutex_);
};

IdleCarriers& TheIdleCarriers() {
  static Immortal<IdleCarriers> carriers;
  return *carriers;
}

void* RunCarrier(void* argument) {
  auto* carrier = static_cast<Carrier*>(argument);
  do {
    Thread& self = Thread::Attach(*carrier->identity);
    carrier->body(self);
    self.Detach();
  } while (TheIdleCarriers().AwaitWork(*carrier));
  delete carrier;
  return nullptr;
}

class FutexScheduler final : public Scheduler {
 public:
  void Block(Thread& self, int64_t deadline, WakeHint hint) override {
    InvalidateRefs();
    Parker& parker = self.java().parker;
    if (parker.TryTake()) return;
    const ScopedBlocked blocked(self);
    if (hint == WakeHint::kSoon && MaySpin() && parker.TakeBySpinning(deadline)) return;
    parker.TakeBySleeping(deadline);
  }

  void Wake(JavaThread& target) override { target.parker.Post(); }

  void Yield(Thread& self) override {
    const ScopedBlocked blocked(self);
    sched_yield();
  }

  bool MaySpin() override { return HasSeveralCores(); }

  bool Start(JavaThread& identity, size_t stack_bytes, void (*body)(Thread&)) override {
    const size_t native_bytes = AlignUp(stack_bytes + kStackReserve, os::kPageSize);
    Carrier* idle = TheIdleCarriers().Take(native_bytes);
    Carrier& carrier = idle != nullptr ? *idle : *new Carrier;
    carrier.stack_bytes = native_bytes;
    carrier.identity = &identity;
    ReserveFutexesFor(identity.index);
    carrier.body = body;
    if (idle != nullptr) {
      carrier.parker.Post();
      return true;
    }
    if (SpawnNativeThread(RunCarrier, &carrier, native_bytes)) return true;
    delete &carrier;
    return false;
  }

  int64_t MonotonicNanos() override { return os::MonotonicNanos(); }
  int64_t WallClockNanos() override { return os::WallClockNanos(); }
};

constinit FutexScheduler futex_scheduler;

}  // namespace

constinit Scheduler* scheduler = &futex_scheduler;

}  // namespace heddle
